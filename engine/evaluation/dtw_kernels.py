"""Dynamic time warping of many pairs at once, with one pair in each lane of a vector.

Up to `LANES` column items are laid end to end in a panel, and the frames of the row items stream
past it a *strip* at a time. A strip's distances are found with no padding, and only then dealt out
to the lanes, where the *front* of the warping moves down them row by row.
"""

import numpy as np

from engine import simd
from engine.arrays import Floats, Ints
from engine.evaluation.distance_kernels import WIDE, fill, pack
from engine.jit import kernel
from engine.simd import LANES, aligned

_STRIP = 16
_INFINITY = np.float32(np.inf)

Side = tuple[Floats, Ints, Ints, Ints]
"""Items' frames, the bounds of each in them, their ids, and their origins in the result."""

Workspace = tuple[Floats, Floats, Floats, Floats, Ints]


def workspace(lengths: Ints, dimensions: int) -> Workspace:
    """Make the buffers that `warp_pairs` needs for column items of these lengths."""
    line = int(np.sort(lengths)[-LANES:].sum()) + WIDE
    width = int(lengths.max(initial=0)) + 8
    panel, strip = aligned(line * dimensions), aligned(line * _STRIP + width)
    lanes, front = aligned(width * LANES * _STRIP), aligned(width * LANES * 3)
    return panel, strip, lanes, front, np.zeros(LANES, np.int64)


@kernel
def _deal(
    strip: Floats, at: int, starts: Ints, count: int, width: int, out: Floats, to: int
) -> None:
    """Copy `width` distances from each of `count` starts after `strip[at]` to a lane of `out`."""
    for lane in range(0, count, 8):
        for j in range(0, width, 8):
            block = simd.transpose(
                (
                    simd.load(strip, at + j + simd.item(starts, lane), 8),
                    simd.load(strip, at + j + simd.item(starts, lane + 1), 8),
                    simd.load(strip, at + j + simd.item(starts, lane + 2), 8),
                    simd.load(strip, at + j + simd.item(starts, lane + 3), 8),
                    simd.load(strip, at + j + simd.item(starts, lane + 4), 8),
                    simd.load(strip, at + j + simd.item(starts, lane + 5), 8),
                    simd.load(strip, at + j + simd.item(starts, lane + 6), 8),
                    simd.load(strip, at + j + simd.item(starts, lane + 7), 8),
                )
            )
            for step in range(8):
                simd.store(out, to + (j + step) * LANES + lane, block[step])


@kernel
def _advance(lanes: Floats, at: int, width: int, is_first: bool, front: Floats) -> None:
    """Move the warping's front down by the row of distances that starts at `lanes[at]`.

    For each column, the front has the least cost, and the length of its path with X on the rows
    and with X on the columns. The two differ only in which way a tie between left and up goes.
    """
    left = simd.splat(_INFINITY, LANES)
    if is_first:
        for j in range(width):
            simd.store(front, 3 * j * LANES, left)
    left_n = left_m = corner_n = corner_m = simd.splat(np.float32(0), LANES)
    corner = corner_n if is_first else left
    for j in range(width):
        here = 3 * j * LANES
        up = simd.load(front, here, LANES)
        up_n, up_m = (
            simd.load(front, here + LANES, LANES),
            simd.load(front, here + 2 * LANES, LANES),
        )
        sideways = simd.minimum(left, up) < corner
        left_n = simd.where(sideways, simd.where(up < left, up_n, left_n), corner_n) + 1
        left_m = simd.where(sideways, simd.where(left < up, left_m, up_m), corner_m) + 1
        left = simd.minimum(left, simd.minimum(up, corner)) + simd.load(
            lanes, at + j * LANES, LANES
        )
        simd.store(front, here, left)
        simd.store(front, here + LANES, left_n)
        simd.store(front, here + 2 * LANES, left_m)
        corner, corner_n, corner_m = up, up_n, up_m


@kernel
def warp_pairs(
    metric: int,
    mean: bool,
    mirrored: bool,
    columns: Side,
    rows: Side,
    first_row: Ints,
    stop_row: Ints,
    space: Workspace,
    out: Floats,
) -> None:
    """Warp each column item `c` against the row items `first_row[c]` to `stop_row[c]`.

    With X the column, the distance goes to `out[X's origin + the row's id]`; if `mirrored`, also
    the reverse. It is the sum along the cheapest path, or the `mean` along that path. `first_row`
    must not fall from one column to the next.
    """
    column_frames, column_bounds, column_ids, column_origins = columns
    row_frames, row_bounds, row_ids, row_origins = rows
    panel, strip, lanes, front, starts = space
    stop = 0
    while stop < len(column_ids):
        first, row, end = stop, first_row[stop], stop_row[stop]
        while stop < min(first + LANES, len(column_ids)) and stop_row[stop] == end:
            stop += 1
        if row >= end:
            continue
        pack(column_frames, column_bounds[first], column_bounds[stop], panel)
        live, width = first, 0  # columns join as the rows that they need come up
        for top in range(row_bounds[row], row_bounds[end], _STRIP):
            bottom = min(top + _STRIP, row_bounds[end])
            while live < stop and row_bounds[first_row[live]] < bottom:
                starts[live - first] = column_bounds[live] - column_bounds[first]
                width = max(width, column_bounds[live + 1] - column_bounds[live])
                live += 1
            line = (column_bounds[live] - column_bounds[first] + WIDE - 1) // WIDE * WIDE
            dealt = (width + 7) // 8 * 8 * LANES
            fill(metric, row_frames, top, bottom, panel, line, strip)
            for i in range(bottom - top):
                _deal(strip, i * line, starts, live - first, width, lanes, i * dealt)
            for i in range(top, bottom):
                _advance(lanes, (i - top) * dealt, width, i == row_bounds[row], front)
                if i + 1 < row_bounds[row + 1]:
                    continue
                for c in range(first, live):
                    if first_row[c] > row:
                        break
                    at = 3 * (column_bounds[c + 1] - column_bounds[c] - 1) * LANES + c - first
                    cost = np.float64(front[at])  # so that equal ratios round to equal bits
                    steps = front[at + 2 * LANES] if mean else 1.0
                    out[column_origins[c] + row_ids[row]] = cost / steps
                    if mirrored:
                        steps = front[at + LANES] if mean else 1.0
                        out[row_origins[row] + column_ids[c]] = cost / steps
                row += 1
