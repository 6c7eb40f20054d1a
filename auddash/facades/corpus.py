"""A corpus, for Python users."""

import os
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from engine.arrays import Floats
from engine.corpus.corpus import Source
from engine.corpus.files import absolute
from engine.errors import InputError
from engine.evaluation.settings import AbxSettings
from engine.models.protocol import Snapshot
from engine.runs.scoring import AbxTest, make_items
from engine.runs.speech import Speech

AnyPath = str | os.PathLike[str]


class Corpus:
    """Utterances and their frames. `open_corpus` gives one."""

    def __init__(self, speech: Speech) -> None:
        self._speech = speech
        self._indices = {each.id: index for index, each in enumerate(speech.corpus.utterances)}

    def __repr__(self) -> str:
        corpus = self._speech.corpus
        return (
            f"<Corpus {corpus.name!r}: {len(corpus.utterances):,} utterances, "
            f"{len(corpus.speakers):,} speakers, {corpus.seconds / 60:,.1f} minutes>"
        )

    @property
    def utterances(self) -> list[str]:
        """The utterances' ids."""
        return list(self._indices)

    @property
    def speakers(self) -> dict[str, str]:
        """Each utterance's speaker, by its id."""
        return {each.id: each.speaker for each in self._speech.corpus.utterances}

    @property
    def frame_rate(self) -> float:
        """Frames a second. Frame i of an utterance lasts from i / rate to (i + 1) / rate."""
        return self._speech.features.frame_rate

    def info(self) -> dict[str, Any]:
        """Return what `auddash info --json` prints, with what was guessed and skipped."""
        return dict(self._speech.summary)

    def frames(self, utterance_id: str) -> Floats:
        """Return an utterance's features: frames × dimensions."""
        features = self._speech.features
        return features.frames[features.rows(self._index(utterance_id))].copy()

    def abx(self, *, items: AnyPath | None = None, **settings: Any) -> dict[str, Any]:
        """Return the ABX errors of the features themselves. The options are those of `Run.abx`."""
        return self._abx(None, items, settings)

    def _abx(
        self, snapshot: Snapshot | None, items: AnyPath | None, chosen: Mapping[str, Any]
    ) -> dict[str, Any]:
        speech, settings = self._speech, AbxSettings().changed(**chosen)
        test = AbxTest(speech, snapshot, make_items(speech, settings, text_of(items)), settings)
        return self._with_notes(test.score().to_dict())

    def _with_notes(self, scores: dict[str, Any]) -> dict[str, Any]:
        return scores | {"notes": self._speech.notes + scores["notes"]}

    def _index(self, utterance_id: str) -> int:
        if utterance_id not in self._indices:
            near = get_close_matches(str(utterance_id), self._indices, n=3, cutoff=0)
            raise InputError(
                f"{self._speech.corpus.name}: has no utterance {utterance_id!r}; "
                f"the nearest ids are {', '.join(near)}"
            )
        return self._indices[utterance_id]


Corpora = Corpus | AnyPath | Sequence[Corpus | AnyPath]
"""A corpus, open or by its path, or several to use together."""


def source_of(corpora: Corpora) -> Source:
    """Return where a corpus is, or several are."""
    if isinstance(corpora, Corpus):
        return corpora._speech.corpus.source
    if isinstance(corpora, str | os.PathLike):
        return Source(os.fspath(corpora))
    if not corpora:
        raise InputError("name at least one corpus")
    return Source.joined(*map(source_of, corpora))


def path_of(path: AnyPath) -> Path:
    """Return a path that stays right if the working folder changes."""
    return absolute(os.fspath(path))


def text_of(path: AnyPath | None) -> str | None:
    """Return a path, if there is one, as text."""
    return None if path is None else os.fspath(path)
