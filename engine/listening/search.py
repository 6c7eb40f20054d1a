"""Find by example: the stretches of a corpus that sound most like a given one.

The whole index is searched on posteriorgrams. The best few hundred places are then searched again
on posteriorgrams and features together, and once more with the best three blended into the query.
"""

import math
from dataclasses import dataclass

import numpy as np

from engine import simd
from engine.arrays import Flags, Floats, Ints
from engine.errors import InputError
from engine.evaluation.labels import changes, ranges
from engine.jit import kernel
from engine.listening.index import Index, standard_frames
from engine.listening.likeness import directions
from engine.listening.silences import silent_units
from engine.listening.table import BEST, WHOLE, Columns, Weights
from engine.listening.warping import Fits, best_fits, padded
from engine.models.protocol import SILENCE_UNIT
from engine.progress import Progress, quiet
from engine.runs.examples import Stretch
from engine.simd import LANES

SHORTEST_SECONDS, LONGEST_SECONDS = 0.03, 5.0

_ROOTS = ((np.arange(WHOLE + 1) / WHOLE) ** 0.2).astype(np.float32)
"""Posteriors are far too sure of themselves. Their fifth roots let the runners-up count."""
_SMOOTHING = 0.5
_TOLL = 0.15
_CANDIDATES = 400
_MARGIN_SECONDS = 0.08
_FEATURE_SHARE = 0.6
_BLENDED = 3
_VALUES_AT_ONCE = 1 << 21


@dataclass(frozen=True)
class Match:
    """A stretch that is like the query."""

    stretch: Stretch
    score: float
    """From 0 to 1; higher is nearer."""


def find_similar(
    index: Index,
    query: Stretch,
    *,
    count: int = 50,
    refine: bool = True,
    progress: Progress = quiet,
) -> list[Match]:
    """Return the best matches in the index's utterances. None overlaps another, or the query.

    Silence at the query's ends is left out. Without `refine`, posteriorgrams alone decide.
    """
    source, spoken, touched = _query_frames(index, query)
    frames = int(index.offsets[-1])
    breaks, barred = np.zeros(frames, bool), np.zeros(frames, bool)
    breaks[index.offsets[:-1]] = True
    barred[touched] = source is index
    roots = _roots(source, spoken)
    table = _table(index, roots)
    fits = best_fits(
        lambda span: _costs(index.columns[span], index.weights[span], _ROOTS, table),
        len(spoken),
        breaks=breaks,
        barred=barred,
        toll=_TOLL,
        count=max(_CANDIDATES, 2 * count) if refine else max(count, 0),
        progress=progress,
    )
    if refine and len(fits.starts):
        sounds = None if index.acoustics is None else directions(standard_frames(source, spoken))
        fits = _refined(index, fits, roots, sounds, barred, max(count, 0))
    stretches = index.stretches(fits.starts, fits.stops)
    return list(map(Match, stretches, (1 - fits.costs).clip(0, 1).tolist(), strict=True))


def _query_frames(index: Index, query: Stretch) -> tuple[Index, Ints, slice]:
    """Return an index that holds a query, its frames less silent ends, and all that it touches."""
    source, own = index.holding(query.utterance)
    if not SHORTEST_SECONDS - 1e-6 <= query.seconds <= LONGEST_SECONDS + 1e-6:
        raise InputError(
            f"the stretch to find must last from {SHORTEST_SECONDS:g} to {LONGEST_SECONDS:g} s, "
            f"not {query.seconds:.3f} s"
        )
    length = own.stop - own.start
    start, end = (min(max(t * index.frame_rate, 0), length) for t in (query.start, query.end))
    if end <= start:
        raise InputError("the stretch to find lies outside its utterance")
    first = min(round(start), length - 1)
    frames = own.start + np.arange(first, max(round(end), first + 1))
    columns = source.columns[frames, 0]
    if silent_units(index)[columns].all():
        raise InputError("the stretch to find is all silence; select some speech")
    spoken = frames[index.snapshot.unit_ids[columns] != SILENCE_UNIT]
    touched = slice(own.start + math.floor(start + 1e-6), own.start + math.ceil(end - 1e-6))
    return source, np.arange(spoken[0], spoken[-1] + 1), touched


def _refined(
    index: Index, fits: Fits, roots: Floats, sounds: Floats | None, barred: Flags, count: int
) -> Fits:
    """Search around the first fits again, and then with the best of those added to the query."""
    places, margin = index.places(fits.starts), round(_MARGIN_SECONDS * index.frame_rate)
    starts = np.maximum(fits.starts - margin, index.offsets[places])
    stops = np.minimum(fits.stops + margin, index.offsets[places + 1])
    near = np.zeros(len(barred), bool)
    near[ranges(starts, stops - starts)] = True
    frames, length = np.flatnonzero(near), len(roots)
    breaks = changes(index.places(frames), frames - np.arange(len(frames)))

    def search(roots: Floats, sounds: Floats | None, count: int) -> Fits:
        table = _table(index, roots)

        def costs_at(span: slice) -> Floats:
            own = frames[span]
            costs = _costs(index.columns[own], index.weights[own], _ROOTS, table)
            if sounds is not None:
                across, step = padded(sounds), _VALUES_AT_ONCE // sounds.shape[1]
                for start in range(0, len(own), step):
                    part = costs[start : start + step]
                    cosines = directions(standard_frames(index, own[start : start + step])) @ across
                    part += _FEATURE_SHARE * (1 - cosines - part)
            return costs

        found = best_fits(
            costs_at, length, breaks=breaks, barred=barred[frames], toll=_TOLL, count=count
        )
        return Fits(frames[found.starts], frames[found.stops - 1] + 1, found.costs)

    best = search(roots, sounds, _BLENDED)
    steps = (np.arange(length) + 0.5) / length
    if others := [a + (steps * (b - a)).astype(int) for a, b in zip(*best[:2], strict=True)]:
        roots = directions(roots + np.mean([_roots(index, each) for each in others], axis=0))
        if sounds is not None:
            like = [directions(standard_frames(index, each)) for each in others]
            sounds = directions(sounds + np.mean(like, axis=0, dtype=np.float32))
    return search(roots, sounds, count)


def _roots(index: Index, frames: Ints) -> Floats:
    """Return frames × units roots of posteriors, in rows of length 1."""
    roots = np.zeros((len(frames), len(index.snapshot.unit_ids)), np.float32)
    places = np.arange(len(frames))[:, None], index.columns[frames]
    np.add.at(roots, places, _ROOTS[index.weights[frames]])
    return directions(roots)


def _table(index: Index, roots: Floats) -> Floats:
    """Return units × query frames: the roots, with some of each unit's given to those like it."""
    likeness, smooth = index.likeness, roots.copy()
    own = roots[:, likeness.columns]
    used = np.flatnonzero(own.any(axis=0))
    spread = directions(own[:, used] @ np.square(likeness.similarities[used]))
    smooth[:, likeness.columns] += _SMOOTHING * spread
    return padded(directions(smooth))


@kernel
def _costs(columns: Columns, weights: Weights, roots: Floats, table: Floats) -> Floats:
    """Return 1 less the cosine of each frame's roots with each of the table's columns."""
    costs = np.empty((len(columns), table.shape[1]), np.float32)
    own = np.empty(BEST, np.float32)
    for frame in range(len(columns)):
        square = np.float32(1e-12)
        for rank in range(BEST):
            own[rank] = roots[weights[frame, rank]]
            square += own[rank] * own[rank]
        scale = np.float32(-1) / np.sqrt(square)
        for i in range(0, table.shape[1], LANES):
            total = simd.splat(np.float32(0), LANES)
            for rank in range(BEST):
                total += simd.load(table, (columns[frame, rank], i), LANES) * own[rank]
            simd.store(costs, (frame, i), total * scale + 1)
    return costs
