"""A corpus's utterances as a table that can be searched."""

import unicodedata
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.corpus.corpus import SILENCE, Corpus
from engine.runs.examples import Stretch
from engine.runs.speech import Speech

_KINDS_WITH_TEXT = ("sentence", "word")
_CATALOGUES: "WeakKeyDictionary[Speech, Catalogue]" = WeakKeyDictionary()


class Entry(NamedTuple):
    """One utterance."""

    utterance: int
    id: str
    speaker: str
    seconds: float
    text: str
    """What its first sentence tier says, or else its first word tier."""


class Catalogue:
    """Searches ids, speakers, and the text of all sentence and word tiers."""

    def __init__(self, corpus: Corpus) -> None:
        names = [
            n for kind in _KINDS_WITH_TEXT for n, own in corpus.tier_kinds.items() if own == kind
        ]
        self.entries: list[Entry] = []
        self._texts: list[str] = []
        for index, utterance in enumerate(corpus.utterances):
            tiers = corpus.tiers.get(utterance.id, {})
            texts = [" ".join(filter(None, tiers[name].labels)) for name in names if name in tiers]
            shown = next(filter(None, texts), "")
            self.entries.append(
                Entry(index, utterance.id, utterance.speaker, utterance.seconds, shown)
            )
            self._texts.append(_folded("\n".join([utterance.id, utterance.speaker, *texts])))

    @classmethod
    def of(cls, speech: Speech) -> "Catalogue":
        """Return a corpus's catalogue, which is made once."""
        if speech not in _CATALOGUES:
            _CATALOGUES[speech] = cls(speech.corpus)
        return _CATALOGUES[speech]

    def search(self, query: str) -> list[Entry]:
        """Return the utterances that hold every word of the query, in any letter case."""
        words = _folded(query).split()
        pairs = zip(self.entries, self._texts, strict=True)
        return [entry for entry, text in pairs if all(word in text for word in words)]


def said(corpus: Corpus, stretch: Stretch, kind: str) -> str:
    """Return the labels, in the first tier of a kind that has any, of a stretch's middle half."""
    middle = stretch.widened(-stretch.seconds / 4)
    for name, tier in corpus.tiers.get(corpus.utterances[stretch.utterance].id, {}).items():
        inside = np.flatnonzero((tier.ends > middle.start) & (tier.starts < middle.end))
        labels = [tier.labels[index] for index in inside if tier.labels[index] not in ("", SILENCE)]
        if labels and corpus.tier_kinds[name] == kind:
            return " ".join(labels)
    return ""


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text.casefold())
