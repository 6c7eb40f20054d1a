"""Subsequence dynamic time warping: where in a stream of frames a query fits, and how well.

A path takes one frame of the stream for one of the query, two for one, or one for two, so a match
is from half to twice as long as the query. Each query frame counts once in its cost: two stream
frames that share one count half each. Costs of matches of different lengths therefore compare.

No step stays within one frame of the stream, so a whole column of the table is one vector sum.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine import simd, workers
from engine.arrays import Flags, Floats, Ints
from engine.jit import kernel
from engine.progress import Progress, quiet
from engine.simd import LANES

_INFINITY = np.float32(np.inf)
_CELLS_AT_ONCE, _FRAMES_AT_ONCE = 1 << 21, 1 << 15


class Fits(NamedTuple):
    """Runs of a stream's frames, the best first."""

    starts: Ints
    stops: Ints
    costs: Floats
    """The mean over the query's frames."""


def padded(query: Floats) -> Floats:
    """Turn a query's frames × dimensions about, and widen it with zeros to whole vectors."""
    return np.ascontiguousarray(np.pad(query, ((0, -len(query) % LANES), (0, 0))).T, np.float32)


def best_fits(
    costs_at: Callable[[slice], Floats],
    length: int,
    *,
    breaks: Flags,
    barred: Flags,
    toll: float,
    count: int,
    progress: Progress = quiet,
) -> Fits:
    """Return the best matches of a query of `length` frames that overlap nothing.

    `costs_at` gives some frames of the stream × the `padded` query's frames. No match reaches back
    past a frame flagged in `breaks`, or holds one flagged in `barred`. A step that changes pace
    costs `toll` more.
    """
    frames, width = len(breaks), length + -length % LANES
    totals, spans = np.empty(frames, np.float32), np.empty(frames, np.int32)
    front = np.full((3, 3, LANES + width), np.inf, np.float32)
    for span in workers.spans(frames, min(_CELLS_AT_ONCE // width, _FRAMES_AT_ONCE)):
        _warp(costs_at(span), length, toll, span.start, breaks, front, totals, spans)
        progress("Searching", span.stop / frames)
    # A match rules out those that end within it, or up to twice the query's length after it.
    most = min(4 * length * (count + 1) + int(np.count_nonzero(barred)), frames)
    ranked = np.flatnonzero(totals <= np.partition(totals, most - 1)[most - 1])
    ranked = ranked[np.argsort(totals[ranked], kind="stable")]
    ends = _apart(totals, spans, ranked, barred.copy(), min(count, frames))
    return Fits(ends + 1 - spans[ends], ends + 1, totals[ends])


@kernel
def _warp(
    costs: Floats,
    length: int,
    toll: float,
    first: int,
    breaks: Flags,
    front: Floats,
    totals: Floats,
    spans: Ints,
) -> None:
    """Write the cost and the length of the best match that ends at each frame from `first` on.

    The front has three frames' totals, spans and local costs. Query frame `i` is at `LANES + i`,
    and before it stands the empty path.
    """
    width, fee = costs.shape[1], np.float32(toll)
    for row in range(len(costs)):
        frame = first + row
        now, last, older = frame % 3, (frame + 2) % 3, (frame + 1) % 3
        if breaks[frame]:
            front[:, 0] = _INFINITY
        front[last, 0, LANES - 1] = front[last, 1, LANES - 1] = 0
        for i in range(0, width, LANES):
            simd.store(front, (now, 2, LANES + i), simd.load(costs, (row, i), LANES))
        for i in range(LANES, LANES + width, LANES):
            here = simd.load(costs, (row, i - LANES), LANES)
            best = simd.load(front, (last, 0, i - 1), LANES) + here
            span = simd.load(front, (last, 1, i - 1), LANES)
            shared = (simd.load(front, (last, 2, i), LANES) + here) * 0.5
            slow = simd.load(front, (older, 0, i - 1), LANES) + shared + fee
            span = simd.where(slow < best, simd.load(front, (older, 1, i - 1), LANES) + 1, span)
            best = simd.minimum(slow, best)
            both = simd.load(front, (now, 2, i - 1), LANES) + here
            fast = simd.load(front, (last, 0, i - 2), LANES) + both + fee
            span = simd.where(fast < best, simd.load(front, (last, 1, i - 2), LANES), span)
            simd.store(front, (now, 0, i), simd.minimum(fast, best))
            simd.store(front, (now, 1, i), span + 1)
        totals[frame] = front[now, 0, LANES + length - 1] / length
        spans[frame] = min(front[now, 1, LANES + length - 1], 2 * length)


@kernel
def _apart(totals: Floats, spans: Ints, ranked: Ints, taken: Flags, count: int) -> Ints:
    """Return the first `count` of the ranked ends whose matches overlap nothing taken before."""
    ends, found = np.empty(count, np.int64), 0
    for end in ranked:
        if found == count or totals[end] == _INFINITY:
            break
        start = end + 1 - spans[end]
        if not taken[end] and not taken[start : end + 1].any():
            taken[start : end + 1] = True
            ends[found] = end
            found += 1
    return ends[:found]
