"""A pass of Lloyd's algorithm over one shard."""

import numpy as np

from engine import simd, workers
from engine.arrays import Doubles, Flags, Floats
from engine.jit import kernel
from engine.simd import LANES

_PRODUCTS_AT_ONCE = 2**17


def assign(
    shard: tuple[Floats, Flags], _: None, means: Floats
) -> tuple[None, Doubles, Doubles, float]:
    """Return the summed offsets of each mean's speech frames, their counts, and the error."""
    frames, speech = shard
    centre = means.mean(axis=0)  # float32 is precise about it, wherever the frames lie
    means, spare = means - centre, -len(means) % LANES
    weights = np.ascontiguousarray(np.pad(means, ((0, spare), (0, 0))).T)
    halves: Floats = np.pad(np.square(means).sum(axis=1) / 2, (0, spare), constant_values=1e38)
    shifts, counts, error = np.zeros(means.shape), np.zeros(len(means)), 0.0
    for span in workers.spans(len(frames), max(256, _PRODUCTS_AT_ONCE // len(means))):
        points = frames[span].compress(speech[span], axis=0) - centre
        error += _tally(points, points @ weights, halves, means, shifts, counts)
    return None, shifts, counts, error


@kernel
def _tally(
    points: Floats,
    products: Floats,
    halves: Floats,
    means: Floats,
    shifts: Doubles,
    counts: Doubles,
) -> float:
    error, tops, starts = 0.0, np.empty(LANES, np.float32), np.empty(LANES, np.float32)
    for row in range(len(points)):
        top = simd.load(products, (row, 0), LANES) - simd.load(halves, 0, LANES)
        start = simd.splat(np.float32(0), LANES)
        for unit in range(LANES, len(halves), LANES):
            score = simd.load(products, (row, unit), LANES) - simd.load(halves, unit, LANES)
            start, top = simd.where(top < score, unit, start), simd.maximum(top, score)
        simd.store(tops, 0, top)
        simd.store(starts, 0, start)
        lane, highest = 0, tops[0]
        for other in range(1, min(LANES, len(means))):
            lane, highest = other if tops[other] > highest else lane, max(highest, tops[other])
        nearest = min(int(starts[lane]) + lane, len(means) - 1)
        point, mean, shift = points[row], means[nearest], shifts[nearest]
        for column in range(len(point)):
            offset = np.float64(point[column] - mean[column])
            shift[column] += offset
            error += offset * offset
        counts[nearest] += 1
    return error
