"""What all visitors work on: one corpus, read once, with no word of where it lies."""

import math
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path
from typing import Any, Self

from engine.corpus.corpus import Corpus, Source
from engine.corpus.files import DEMO, absolute
from engine.corpus.opening import open_corpus
from engine.evaluation.abx import AbxScores
from engine.features.settings import FrontEndSettings
from engine.lessons import demo
from engine.progress import Progress
from engine.runs.folders import is_run
from engine.runs.scoring import BASELINES, baseline
from engine.runs.speech import Speech
from engine.runs.store import StoredRun

MOST_MINUTES = 20
"""Of speech for visitors, since each chain holds a copy of the frames."""


class _Unnamed(Path):
    """A file that opens as usual, and that no message names."""

    def __format__(self, _: str) -> str:
        return "a recording"


@dataclass(frozen=True, eq=False)
class Material:
    """Nothing that a visitor does reads more than its audio, or writes to the feature cache."""

    speech: Speech
    baselines: dict[str, Speech]
    notes: tuple[str, ...] = ()
    """For the owner."""
    baseline_scores: dict[tuple[object, ...], AbxScores] = field(default_factory=dict)
    """They are the same for everyone, so the first to ask finds them for all."""

    @classmethod
    def load(cls, source: Source, progress: Progress) -> Self:
        """Read a corpus, or a run's corpus, through the default front end."""
        if source.path != DEMO and is_run(folder := absolute(source.path)):
            source = StoredRun.open(folder).source
        notes = []
        if source == Source(DEMO):
            speech = demo.speech.wait(progress)
        else:
            whole = open_corpus(source, progress=progress)
            speech = Speech.of(_part(whole), FrontEndSettings(), progress=progress)
            if (count := len(speech.corpus.utterances)) < len(whole.utterances):
                notes.append(
                    f"Visitors get {count:,} of the {len(whole.utterances):,} utterances, "
                    f"evenly spaced: {speech.corpus.seconds / 60:.0f} minutes."
                )
        is_scored = speech.corpus.phones and speech.corpus.has_audio
        others = {
            name: _discreet(baseline(speech, name, progress=progress))
            for name in (BASELINES if is_scored else ())
        }
        return cls(_discreet(speech), others, tuple(notes))


def _part(corpus: Corpus) -> Corpus:
    """Return every utterance, or every second or third and so on, up to `MOST_MINUTES`."""
    most = 60 * MOST_MINUTES
    spaced = corpus.utterances[:: math.ceil(corpus.seconds / most)]
    totals = accumulate((each.seconds for each in spaced), initial=0.0)
    kept = tuple(each for each, before in zip(spaced, totals, strict=False) if before < most)
    ids = {each.id for each in kept}
    own: dict[str, Any] = {
        name: {id_: value for id_, value in getattr(corpus, name).items() if id_ in ids}
        for name in ("phones", "tiers", "topics")
    }
    return replace(corpus, utterances=kept, **own)


def _discreet(speech: Speech) -> Speech:
    """Return it without its folder's path, or the names of any other files there."""
    corpus = speech.corpus
    utterances = tuple(
        replace(
            each,
            audio=each.audio and _Unnamed(each.audio),
            features=each.features and _Unnamed(each.features),
        )
        for each in corpus.utterances
    )
    bare: dict[str, Any] = {"skipped": (), "notes": (), "left_out": (), "annotation_files": {}}
    return replace(
        speech, corpus=replace(corpus, source=Source(corpus.name), utterances=utterances, **bare)
    )
