"""Tiers together with whose they are, and the arithmetic of cutting and joining them."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np

from engine.arrays import Flags
from engine.corpus.corpus import SILENCE, Tier

ROUNDING = 0.0151
"""Seconds by which intervals may overlap: three times with two decimals can be this far out."""

Span = tuple[float, float]
Interval = tuple[float, float, str]
"""Start, end and label."""

_SLIVER = 1e-4
_MOST_SHARED = 0.2


@dataclass(frozen=True)
class Layer:
    """A cleaned tier of one recording."""

    name: str
    kind: str
    tier: Tier
    file: Path
    speaker: str | None = None
    channel: int | None = None
    """Counted from 0."""

    def between(self, start: float, end: float) -> Layer:
        """Return the part between two times, counted from the first."""
        return replace(self, tier=between(self.tier, start, end))


Layers = dict[str, list[Layer]]
"""By the id of a recording, or of a Kaldi segment."""


def tier_of(rows: Sequence[Interval]) -> Tier:
    """Return the tier of rows that are in order."""
    starts, ends, labels = zip(*rows, strict=True) if rows else ((), (), ())
    return Tier(np.array(starts, float).round(9), np.array(ends, float).round(9), labels)


def rows_of(tier: Tier) -> list[Interval]:
    """Return the start, the end and the label of each interval."""
    return list(zip(tier.starts.tolist(), tier.ends.tolist(), tier.labels, strict=True))


def between(tier: Tier, start: float, end: float) -> Tier:
    """Return the part of a tier between two times, counted from the first."""
    near = slice(np.searchsorted(tier.ends, start), np.searchsorted(tier.starts, end))
    starts, ends = (
        (times[near].clip(start, end) - start).round(9) for times in (tier.starts, tier.ends)
    )
    is_point = tier.starts[near] == tier.ends[near]
    return _only(Tier(starts, ends, tier.labels[near]), is_point | (ends - starts > _SLIVER))


def spoken(tier: Tier) -> Tier:
    """Return the intervals that are not silence."""
    return _only(tier, np.array([label != SILENCE for label in tier.labels], bool))


def _only(tier: Tier, kept: Flags) -> Tier:
    return Tier(tier.starts[kept], tier.ends[kept], tuple(compress(tier.labels, kept)))


def spoken_spans(layers: Iterable[Layer], *, bridge: float = 0.0) -> list[Span]:
    """Return the stretches in which the layers have speech, joined across gaps up to `bridge`."""
    rows = [row for each in layers if each.kind != "other" for row in rows_of(spoken(each.tier))]
    return union((row[:2] for row in rows), bridge=bridge)


def union(spans: Iterable[Span], *, bridge: float = 0.0) -> list[Span]:
    """Return the time that any span covers, in order."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start - joined[-1][1] <= bridge:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def without(spans: Iterable[Span], holes: Sequence[Span]) -> list[Span]:
    """Return what is left of spans outside some holes. Both are in order, and do not overlap."""
    left, index = [], 0
    for first, end in spans:
        start = first
        while index < len(holes) and holes[index][0] < end:
            left.append((start, holes[index][0]))
            start = max(start, holes[index][1])
            if holes[index][1] > end:
                break
            index += 1
        left.append((start, end))
    return [(start, end) for start, end in left if end - start > _SLIVER]


def length(spans: Iterable[Span]) -> float:
    """Return the seconds of spans that do not overlap."""
    return sum(end - start for start, end in spans)


def shared(span: Span, spans: Sequence[Span]) -> float:
    """Return the seconds of a span that others cover. They are in order, and do not overlap."""
    start, end = span
    first = bisect_left(spans, start, key=lambda each: each[1])
    near = spans[first : bisect_left(spans, (end,))]
    return length((max(start, each[0]), min(end, each[1])) for each in near)


def take_turns(parties: Sequence[Sequence[Span]]) -> bool:
    """Whether several parties, each given as spans that do not overlap, seldom speak at once."""
    lengths = [length(spans) for spans in parties]
    at_once = sum(lengths) - length(union(span for spans in parties for span in spans))
    return len(parties) > 1 and at_once < _MOST_SHARED * min(lengths)


def merge(layers: Sequence[Layer], everyone: Sequence[Layer]) -> Tier:
    """Join the layers that several speakers or channels have under one name.

    There is silence only where no other speaker of `everyone` speaks, and phones that are spoken
    at once are unknown.
    """
    owners = {(layer.speaker, layer.channel) for layer in layers}
    others = [each for each in everyone if each.speaker and (each.speaker, None) not in owners]
    if len(layers) == 1 and not (layers[0].speaker and others):
        return layers[0].tier
    rows = sorted(row for layer in layers for row in rows_of(layer.tier))
    said = [row for row in rows if row[2] != SILENCE]
    pauses = union(row[:2] for row in rows if row[2] == SILENCE)
    pauses = without(pauses, spoken_spans([*layers, *others]))
    if layers[0].kind == "phone" and said:
        starts, ends = (np.array([row[side] for row in said]) for side in (0, 1))
        clash = np.maximum.accumulate(ends)[:-1] - starts[1:] > ROUNDING
        late, early = np.r_[False, clash], np.r_[ends[:-1] - starts[1:] > ROUNDING, False]
        said = list(compress(said, ~(late | early)))
    tier = tier_of(sorted([*said, *((*span, SILENCE) for span in pauses)]))
    return replace(tier, ends=np.minimum(tier.ends, np.append(tier.starts[1:], np.inf)))
