"""A corpus together with its frames: what a model trains on, and what a snapshot is applied to."""

from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import Any, Self

import numpy as np

from engine.corpus.corpus import Corpus, Source
from engine.corpus.opening import open_corpus
from engine.corpus.summary import summarise
from engine.errors import InputError
from engine.evaluation.labels import encode
from engine.evaluation.reference import PhoneReference, phone_reference
from engine.features.features import Features
from engine.features.front_end import FrontEnd
from engine.features.settings import FrontEndSettings
from engine.models.fusion.frames import covered
from engine.progress import Progress, quiet
from engine.runs.imprint import Imprint

_MOST_SKIPPED = 3


@dataclass(frozen=True, eq=False)
class Speech:
    """The first two stages of a run, and their result."""

    corpus: Corpus
    front_end: FrontEnd
    features: Features

    @cached_property
    def imprint(self) -> Imprint:
        """What a run keeps of these frames."""
        return Imprint.of(self)

    @cached_property
    def reference(self) -> PhoneReference | None:
        """The alignment laid on the frames, if there is one."""
        return phone_reference(self.features, self.corpus)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The corpus's summary with what the front end found, ready for JSON."""
        features, warps = self.features, self.front_end.warps(self.corpus)
        own, names = encode([each.speaker for each in self.corpus.utterances])
        frames, utterances = np.bincount(own, np.diff(features.offsets)), np.bincount(own)
        speech = np.bincount(
            own, np.add.reduceat(features.speech, features.offsets[:-1], dtype=int)
        )
        by_speaker = [
            {
                "speaker": name,
                "utterances": int(utterances[index]),
                "seconds": float(frames[index] / features.frame_rate),
                "speech_share": float(speech[index] / frames[index]),
                "warp": warps[name],
            }
            for index, name in sorted(enumerate(names), key=itemgetter(1))
        ]
        return summarise(self.corpus) | {
            "speech_share": float(features.speech.mean()),
            "by_speaker": by_speaker,
        }

    @property
    def notes(self) -> list[str]:
        """What was guessed about the corpus, or left out of it."""
        skipped = [f"Skipped {each.file}: {each.cause}" for each in self.corpus.skipped]
        if len(skipped) > _MOST_SKIPPED:
            skipped[_MOST_SKIPPED:] = [f"Skipped {len(skipped)} files in all; `info` lists them"]
        return [*self.corpus.notes, *skipped]

    @classmethod
    def load(
        cls, source: Source, front_end: FrontEnd | FrontEndSettings, *, progress: Progress = quiet
    ) -> Self:
        """Open a corpus and pass it through a front end: a fitted one, or one fitted to it here."""
        return cls.of(open_corpus(source, progress=progress), front_end, progress=progress)

    @classmethod
    def of(
        cls, corpus: Corpus, front_end: FrontEnd | FrontEndSettings, *, progress: Progress = quiet
    ) -> Self:
        """Do as `load` does, for a corpus that is open."""
        if isinstance(front_end, FrontEndSettings):
            front_end = FrontEnd.fit(corpus, front_end, progress=progress)
        elif not front_end.ready_made and corpus.utterances[0].features:
            raise InputError(
                f"{corpus.source.features or corpus.source.path}: the run computes its own "
                "features from audio, and cannot use .npy files"
            )
        corpus, features = covered(front_end, corpus, progress)
        return cls(corpus, front_end, features)


def speaker_rows(summary: dict[str, Any]) -> list[tuple[str, ...]]:
    """Return a summary's speakers in words, beneath a header and above their total."""
    grouped = "Recording" if summary["speaker_rule"] == "recording" else "Speaker"
    rows = [
        (
            row.get("speaker", "All"),
            f"{row['utterances']:,}",
            f"{row['seconds'] / 60:,.1f}",
            f"{row['speech_share']:.0%}",
            f"{row['warp']:.2f}" if "warp" in row else "",
        )
        for row in (*summary["by_speaker"], summary)
    ]
    return [(grouped, "Utterances", "Minutes", "Speech", "VTLN warp"), *rows]
