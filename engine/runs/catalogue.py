"""A corpus's utterances as a table that can be searched."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.corpus.corpus import SILENCE, Corpus
from engine.runs.examples import Stretch
from engine.runs.speech import Speech

_KINDS_WITH_TEXT = ("sentence", "word")
_ACCENTS = re.compile("[\u0300-\u036f]")
_CATALOGUES: WeakKeyDictionary[Speech, Catalogue] = WeakKeyDictionary()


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
        self._corpus = corpus
        self._names = names = [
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
    def of(cls, speech: Speech) -> Catalogue:
        """Return a corpus's catalogue, which is made once."""
        if speech not in _CATALOGUES:
            _CATALOGUES[speech] = cls(speech.corpus)
        return _CATALOGUES[speech]

    def search(self, query: str) -> list[Entry]:
        """Return the utterances that hold every word of the query."""
        holds, pairs = _test_of(query), zip(self.entries, self._texts, strict=True)
        return [entry for entry, text in pairs if holds(text)]

    def next_place(self, query: str, after: Stretch) -> Stretch | None:
        """Return the next interval of text that holds the query, going round from a stretch.

        Where only an utterance as a whole does, or its id is the query, the stretch is empty.
        """
        found = self.search(query)
        if named := [each for each in found if each.id == query.strip()]:
            return Stretch(named[0].utterance, 0, 0)
        later = [each for each in found if each.utterance >= after.utterance]
        places = [place for each in later[:2] for place in self._places(each, query)]
        beyond = (
            each
            for each in places
            if (each.utterance, each.start) > (after.utterance, after.start + 1e-3)
        )
        return next(beyond, self._places(found[0], query)[0] if found else None)

    def _places(self, entry: Entry, query: str) -> list[Stretch]:
        holds, tiers = _test_of(query), self._corpus.tiers.get(entry.id, {})
        for tier in (tiers[name] for name in reversed(self._names) if name in tiers):
            rows = zip(tier.starts.tolist(), tier.ends.tolist(), tier.labels, strict=True)
            if own := [Stretch(entry.utterance, a, b) for a, b, t in rows if holds(_folded(t))]:
                return own
        return [Stretch(entry.utterance, 0, 0)]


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
    """Return text in lower case: with its accents, and then again without them."""
    parted = unicodedata.normalize("NFD", text.casefold())
    return f"{unicodedata.normalize('NFC', parted)}\n{_ACCENTS.sub('', parted)}"


def _test_of(query: str) -> Callable[[str], bool]:
    """A word that is typed without accents or tone marks matches any, in any letter case."""
    words = unicodedata.normalize("NFC", query.casefold()).split()
    return lambda folded: all(word in folded for word in words)
