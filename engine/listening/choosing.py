"""Choosing the segments by which a unit is heard."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.arrays import Doubles, Ints
from engine.evaluation.labels import turns_of
from engine.listening.index import Index
from engine.listening.table import evenly
from engine.runs.examples import Stretch

Kind = Literal["typical", "random", "borderline"]

_CANDIDATES = 1500
_AUDIBLE_SECONDS = {"typical": 0.05, "borderline": 0.03}
_LONGEST_SECONDS = 0.5
_CORE_SECONDS = 0.03


@dataclass(frozen=True)
class Example:
    """A segment of a unit."""

    stretch: Stretch
    core: Stretch
    """Its surest 30 ms, or frame."""
    confidence: float
    """The unit's mean posterior in it."""
    rival: int | None
    """The unit with the next largest, if any other has some."""


def examples(
    index: Index,
    unit: int,
    kind: Kind,
    *,
    speaker: str | None = None,
    count: int = 12,
    seed: int = 0,
) -> list[Example]:
    """Return up to `count` segments of a unit, taking the speakers in turn unless one is named.

    Typical ones are sure and near the unit's mean frame, and borderline ones are the least sure.
    Both are long enough to hear, where the unit has such. Only random ones depend on the seed.
    """
    table, column = index.table, index.column(unit)
    segments = table.of_column(column)
    if speaker is not None:
        place = index.speakers.index(speaker) if speaker in index.speakers else -1
        segments = segments[index.segment_speakers[segments] == place]
    if not len(segments) or count < 1:
        return []
    most = max(_CANDIDATES, count)
    if kind == "random":
        rng = np.random.default_rng(seed)
        ranked = rng.choice(segments, min(len(segments), most), replace=False)
    else:
        segments = evenly(_audible(index, segments, _AUDIBLE_SECONDS[kind], count), most)
        faults = _oddness(index, segments) if kind == "typical" else table.confidences[segments]
        ranked = segments[np.argsort(faults, kind="stable")]
        if kind == "typical":  # a speaker's turn does not make a poor example typical
            ranked = ranked[: max(len(ranked) * 2 // 3, count)]
        else:
            ranked = ranked[: max(len(ranked) // 3, count)]
    chosen = ranked[turns_of(index.segment_speakers[ranked])[:count]]
    cores, rivals = zip(*(_inside(index, each) for each in chosen.tolist()), strict=True)
    stretches, confidences = index.segment_stretches(chosen), table.confidences[chosen].tolist()
    return list(
        map(
            Example,
            stretches,
            index.stretches(*np.array(cores).T),
            confidences,
            rivals,
            strict=True,
        )
    )


def _audible(index: Index, segments: Ints, least: float, count: int) -> Ints:
    """Keep the segments of a good length to hear, or else the `count` that are nearest to one."""
    seconds = index.table.lengths[segments] / index.frame_rate
    misfits = np.maximum(np.maximum(least - 1e-9 - seconds, (seconds - _LONGEST_SECONDS) / 100), 0)
    rank = min(count, len(segments)) - 1
    return segments[misfits <= np.partition(misfits, rank)[rank]]


def _oddness(index: Index, segments: Ints) -> Doubles:
    """Add each segment's ranks in doubt and in distance from the rest."""
    table = index.table
    if (frames := index.acoustics) is not None:
        points = frames[index.rows(table.middles(segments)), :64]
    else:
        points = np.log(table.lengths[segments, None], dtype=np.float32)
    distances = np.square(points - points.mean(axis=0)).sum(axis=1)
    faults = distances, -table.confidences[segments]
    return np.sum([np.searchsorted(np.sort(each), each) for each in faults], axis=0, dtype=float)


def _inside(index: Index, segment: int) -> tuple[tuple[int, int], int | None]:
    """Return the frames of a segment's core, and its rival."""
    start, stop = index.table.bounds[segment : segment + 2].tolist()
    columns, weights = index.columns[start:stop], index.weights[start:stop].astype(np.float64)
    is_own = columns == index.table.columns[segment]
    width = min(max(round(_CORE_SECONDS * index.frame_rate), 1), stop - start)
    sums = np.convolve((weights * is_own).sum(axis=1), np.ones(width), "valid")
    surest = np.flatnonzero(sums == sums.max())
    first = start + int(surest[len(surest) // 2])
    others = np.bincount(columns.ravel(), (weights * ~is_own).ravel())
    rival = int(index.snapshot.unit_ids[others.argmax()]) if others.any() else None
    return (first, first + width), rival
