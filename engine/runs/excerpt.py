"""A recording as one time axis, and as much of it as is on a screen."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, get_args
from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Doubles, Floats, Ints
from engine.corpus.audio import read_audio
from engine.corpus.corpus import SAMPLE_RATE, Tier, Utterance
from engine.corpus.formats.annotation import TierKind
from engine.features.features import Features
from engine.models.protocol import Segments, Snapshot
from engine.runs.examples import Stretch
from engine.runs.speech import Speech

LONGEST_SECONDS = 30
"""Of a view. An excerpt has up to half as much again at each end."""

_LEAST_POSTERIOR = 0.04
_NEAR_SECONDS = 2.5  # on each side of a short span, where its utterance is too long to show it
_TRACKS: WeakKeyDictionary[Speech, list[list[int]]] = WeakKeyDictionary()

Span = tuple[float, float]
"""A start and an end, in seconds in the recording."""


@dataclass(frozen=True)
class Track:
    """The utterances that were cut from one channel of one recording, by their indices."""

    speech: Speech
    members: tuple[int, ...]

    @classmethod
    def of(cls, speech: Speech, utterance: int) -> Self:
        """Return the track that holds an utterance."""
        if speech not in _TRACKS:
            keys = [(each.audio or each.id, each.mix) for each in speech.corpus.utterances]
            members = defaultdict(list)
            for index, key in enumerate(keys):
                members[key].append(index)
            _TRACKS[speech] = [members[key] for key in keys]
        return cls(speech, tuple(_TRACKS[speech][utterance]))

    @cached_property
    def spans(self) -> Doubles:
        """Each member's start and end."""
        members = (self.speech.corpus.utterances[index] for index in self.members)
        return np.array([(each.start, each.start + each.seconds) for each in members])

    @property
    def seconds(self) -> float:
        """Where its last utterance ends."""
        return float(self.spans.max())

    def clipped(self, start: float, end: float) -> Span:
        """Return a span that lies in the track and can be viewed, as near as may be."""
        length = float(np.clip(np.nan_to_num(end - start), 0.005, LONGEST_SECONDS))
        start = max(0.0, min(float(np.nan_to_num(start)), self.seconds - length))
        return start, min(start + length, self.seconds)

    def view_of(self, utterance: int, span: Span | None) -> Span:
        """Return what to show of an utterance: all of it or, if it is long, what is near a span."""
        start, end = self.spans[self.members.index(utterance)].tolist()
        if span and (end - start > 2.5 * _NEAR_SECONDS or span[0] < start or span[1] > end):
            start, end = span[0] - _NEAR_SECONDS, span[1] + _NEAR_SECONDS
        return self.clipped(start, end)

    def stretch(self, span: Span, rather: int) -> Stretch:
        """Return the most of a span that one utterance holds, taking `rather` on a tie."""
        held = np.minimum(self.spans[:, 1], span[1]) - np.maximum(self.spans[:, 0], span[0])
        place = int(np.argmax(held + 1e-6 * np.equal(self.members, rather)))
        start, end = np.clip(span, *self.spans[place]) - self.spans[place, 0]
        return Stretch(self.members[place], float(start), float(end))

    def samples(self, span: Span, *, gaps: bool = True) -> Floats:
        """Return the recording's sound. Without `gaps`, that between its utterances is silenced."""
        first = self.speech.corpus.utterances[self.members[0]]
        samples = read_audio(replace(first, start=0.0, seconds=self.seconds), *span)
        kept = np.full(len(samples), gaps)
        for start, stop in np.rint((self.spans - span[0]) * SAMPLE_RATE).clip(0).astype(int):
            kept[start:stop] = True
        return samples * kept


@dataclass(frozen=True)
class Excerpt:
    """Part of a track. All its times are seconds in the recording."""

    track: Track
    start: float
    end: float

    @classmethod
    def around(cls, track: Track, view: Span) -> Self:
        """Return a view with room to move on each side."""
        room = max(view[1] - view[0], 2 * _NEAR_SECONDS) / 2
        return cls(track, max(0.0, view[0] - room), min(track.seconds, view[1] + room))

    def holds(self, view: Span) -> bool:
        """Return whether all of a view lies in it."""
        return self.start <= view[0] and view[1] <= self.end

    def tiers(self) -> dict[str, Tier]:
        """Return its part of each of the user's tiers, phones first."""
        corpus = self.track.speech.corpus
        own = [corpus.tiers.get(corpus.utterances[each].id, {}) for each in self.track.members]
        kinds = corpus.tier_kinds
        names = {name for tiers in own for name in tiers}
        ordered = sorted(kinds, key=lambda name: get_args(TierKind).index(kinds[name]))
        return {
            name: self.tier(lambda each, name=name: corpus.tiers.get(each.id, {}).get(name))  # type: ignore[misc]
            for name in ordered
            if name in names
        }

    def tier(self, of: Callable[[Utterance], Tier | None]) -> Tier:
        """Join the parts of a tier that are in the excerpt, given each utterance's own."""
        starts: list[float] = []
        ends: list[float] = []
        labels: list[str] = []
        for utterance, _ in self._members():
            if tier := of(utterance):
                own = tier.starts + utterance.start, tier.ends + utterance.start
                inside = np.flatnonzero((own[1] > self.start) & (own[0] < self.end))
                if len(inside) and labels and labels[-1] == tier.labels[inside[0]]:
                    at_cut = np.allclose([ends[-1], own[0][inside[0]]], utterance.start, 0, 0.011)
                    if at_cut:  # one interval, which was cut with the recording
                        ends[-1], inside = own[1][inside[0]], inside[1:]
                starts.extend(own[0][inside])
                ends.extend(own[1][inside])
                labels.extend(tier.labels[index] for index in inside)
        return Tier(np.array(starts), np.array(ends), tuple(labels))

    def segments(self, snapshot: Snapshot, features: Features) -> tuple[Doubles, Doubles, Ints]:
        """Return the starts, ends and units of its segments, under any run of this corpus."""
        return self._runs(features, lambda rows: snapshot.labels(features, rows))

    def speech_times(self) -> tuple[Doubles, Doubles]:
        """Return the starts and ends of its stretches of speech."""
        features = self.track.speech.features
        starts, ends, is_speech = self._runs(features, lambda rows: features.speech[rows] * 1)
        return starts[is_speech == 1], ends[is_speech == 1]

    def posteriors(self, snapshot: Snapshot, features: Features) -> tuple[Doubles, Ints, Floats]:
        """Return the time, unit and value of each posterior that is large enough to see."""
        parts = []
        for origin, rows in self._rows(features):
            posteriors = snapshot.posteriorgram(features, rows)
            frames, columns = np.nonzero(posteriors >= _LEAST_POSTERIOR)
            times = origin + frames / features.frame_rate
            parts.append((times, snapshot.unit_ids[columns], posteriors[frames, columns]))
        return _joined(parts)

    def _members(self) -> Iterator[tuple[Utterance, int]]:
        spans, utterances = self.track.spans, self.track.speech.corpus.utterances
        for place in np.flatnonzero((spans[:, 1] > self.start) & (spans[:, 0] < self.end)):
            yield utterances[self.track.members[place]], self.track.members[place]

    def _rows(self, features: Features) -> Iterator[tuple[float, slice]]:
        """Yield each utterance's rows that are in the excerpt, after the time of the first."""
        for utterance, index in self._members():
            rows, rate = features.rows(index), features.frame_rate
            first = max(0, int((self.start - utterance.start) * rate))
            stop = min(rows.stop, rows.start + int((self.end - utterance.start) * rate) + 1)
            if rows.start + first < stop:
                yield utterance.start + first / rate, slice(rows.start + first, stop)

    def _runs(
        self, features: Features, values: Callable[[slice], Ints]
    ) -> tuple[Doubles, Doubles, Ints]:
        found = [(origin, Segments.of(values(rows))) for origin, rows in self._rows(features)]
        rate = features.frame_rate
        return _joined([(t + s.starts / rate, t + s.stops / rate, s.units) for t, s in found])


def _joined(parts: Sequence[tuple[np.ndarray, ...]]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    first, second, third = (
        np.concatenate([p[i] for p in parts] or [np.empty(0)]) for i in range(3)
    )
    return first, second, third
