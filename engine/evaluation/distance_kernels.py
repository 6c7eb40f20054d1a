"""Distances from some frames, the rows, to others that were transposed into a *panel*.

Every lane does the same operations in the same order, so the distance between two frames has the
same bits wherever they fall, and whichever is the row.
"""

from typing import Any

import numpy as np

from engine import simd
from engine.arrays import Floats
from engine.jit import kernel
from engine.simd import aligned

ANGULAR, KL, EUCLIDEAN, IDENTITY = range(4)

WIDE = 2 * simd.LANES
"""The columns in a tile of a panel, which is tiles × dimensions × columns."""

# arccos(c) / (π √(1 - c)) on [0, 1], highest power first: Abramowitz and Stegun, 4.4.46.
_ARCCOS = tuple(
    np.float32(coefficient / np.pi)
    for coefficient in (
        *(-0.0012624911, 0.0066700901, -0.0170881256, 0.0308918810),
        *(-0.0501743046, 0.0889789874, -0.2145988016, np.pi / 2),
    )
)


def frame_distances(metric: int, rows: Floats, columns: Floats) -> Floats:
    """Return the rows × columns distances between two items."""
    line = len(columns) + -len(columns) % WIDE
    panel, out = aligned(line * columns.shape[1]), aligned(line * (len(rows) + 3))
    pack(columns, 0, len(columns), panel)
    fill(metric, rows, 0, len(rows), panel, line, out)
    return out.reshape(-1, line)[: len(rows), : len(columns)].copy()


@kernel
def pack(frames: Floats, first: int, stop: int, panel: Floats) -> None:
    """Put frames `first` to `stop` in the panel."""
    size = frames.shape[1]
    for j in range(stop - first):
        source, target = (first + j) * size, j // WIDE * size * WIDE + j % WIDE
        for k in range(size):
            panel[np.uint64(target + k * WIDE)] = simd.item(frames, source + k)


@kernel
def _finish(metric: int, total: Any) -> Any:
    """Turn sums over dimensions into distances."""
    if metric == ANGULAR:
        cosine = simd.minimum(simd.maximum(total, 0 - total), 1)
        series = cosine * _ARCCOS[0] + _ARCCOS[1]
        series = (series * cosine + _ARCCOS[2]) * cosine + _ARCCOS[3]
        series = (series * cosine + _ARCCOS[4]) * cosine + _ARCCOS[5]
        series = (series * cosine + _ARCCOS[6]) * cosine + _ARCCOS[7]
        angle = simd.sqrt(1 - cosine) * series
        return simd.where(total < 0, 1 - angle, angle)
    if metric == KL:
        return total * 0.5
    if metric == EUCLIDEAN:
        return simd.sqrt(total)
    return simd.minimum(total, 1)


@kernel
def fill(
    metric: int, rows: Floats, first: int, stop: int, panel: Floats, line: int, out: Floats
) -> None:
    """Write the distances from rows `first` to `stop` to `line` columns, in whole tiles.

    Rows go four at a time, so up to three more are written. Differences are taken before
    products, so that equal frames are at exactly 0.
    """
    size = rows.shape[1]
    half = size // 2
    # A factor that the compiler cannot drop moves a quarter of KL's subtractions, with the same
    # bits, from the adders to the multipliers, which some processors would leave half idle.
    one = np.float32(min(size, 1))
    for j in range(0, line, WIDE):
        column = j * size
        for i in range(first, stop, 4):
            r0, r1 = i * size, min(i + 1, stop - 1) * size
            r2, r3 = min(i + 2, stop - 1) * size, min(i + 3, stop - 1) * size
            t0 = t1 = t2 = t3 = simd.splat(np.float32(0), WIDE)
            if metric == ANGULAR:
                for k in range(size):
                    y = simd.load(panel, column + k * WIDE, WIDE)
                    t0 += y * simd.item(rows, r0 + k)
                    t1 += y * simd.item(rows, r1 + k)
                    t2 += y * simd.item(rows, r2 + k)
                    t3 += y * simd.item(rows, r3 + k)
            elif metric == KL:  # a row is probabilities, and then their logarithms
                for k in range(half):
                    y = simd.load(panel, column + k * WIDE, WIDE)
                    log = simd.load(panel, column + (half + k) * WIDE, WIDE)
                    d0 = y * one - simd.item(rows, r0 + k)
                    t0 += d0 * (log * one - simd.item(rows, r0 + half + k))
                    t1 += (y - simd.item(rows, r1 + k)) * (log - simd.item(rows, r1 + half + k))
                    t2 += (y - simd.item(rows, r2 + k)) * (log - simd.item(rows, r2 + half + k))
                    t3 += (y - simd.item(rows, r3 + k)) * (log - simd.item(rows, r3 + half + k))
            else:
                for k in range(size):
                    y = simd.load(panel, column + k * WIDE, WIDE)
                    d0, d1 = y - simd.item(rows, r0 + k), y - simd.item(rows, r1 + k)
                    d2, d3 = y - simd.item(rows, r2 + k), y - simd.item(rows, r3 + k)
                    t0, t1, t2, t3 = t0 + d0 * d0, t1 + d1 * d1, t2 + d2 * d2, t3 + d3 * d3
            at = (i - first) * line + j
            simd.store(out, at, t0)
            simd.store(out, at + line, t1)
            simd.store(out, at + 2 * line, t2)
            simd.store(out, at + 3 * line, t3)
    for at in range(0, (stop - first) * line, WIDE):
        simd.store(out, at, _finish(metric, simd.load(out, at, WIDE)))
