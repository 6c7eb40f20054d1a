"""Kernels for the states' Gaussian mixtures: scoring points, and summing them by weight.

`scores` has a row for each frame and, for each Gaussian of a state in turn, a run of `width`
columns: one for each state of the loop, and then padding.
"""

import numpy as np

from engine import simd
from engine.arrays import Doubles, Floats
from engine.jit import kernel
from engine.models.segmental.space import padded
from engine.simd import LANES

PANEL = 2 * LANES
TILE = 6
"""Frames that are scored together. `scores` needs as many spare rows."""

_FRAMES_IN_CACHE = 8 * TILE
_BLOCK = 8
_NEGLIGIBLE = 1e-4  # of a frame; a Gaussian with less in a block of frames gets nothing from it


def panels_of(weights: Doubles) -> Floats:
    """Lay out units × states × Gaussians × point weights for `score`."""
    units, states, gaussians, length = weights.shape
    width = padded(units * states)
    columns = np.zeros((padded(gaussians * width, PANEL), length), np.float32)
    by_gaussian = columns[: gaussians * width].reshape(gaussians, width, length)
    by_gaussian[:, : units * states] = weights.reshape(-1, gaussians, length).swapaxes(0, 1)
    panels = simd.aligned(columns.size).reshape(-1, length, PANEL)
    panels[:] = columns.reshape(-1, PANEL, length).swapaxes(1, 2)
    return panels


@kernel
def score(points: Floats, panels: Floats, gaussians: int, scores: Floats, logs: Floats) -> None:
    """Write each state's log density to `logs`, and each Gaussian's share of it to `scores`."""
    last, width = len(points) - 1, logs.shape[1]
    for start in range(0, len(points), _FRAMES_IN_CACHE):
        stop = min(start + _FRAMES_IN_CACHE, len(points))
        for panel in range(len(panels)):
            for t in range(start, stop, TILE):
                t1, t2, t3 = min(t + 1, last), min(t + 2, last), min(t + 3, last)
                t4, t5 = min(t + 4, last), min(t + 5, last)
                a = b = c = d = e = f = simd.splat(np.float32(0), PANEL)
                for k in range(panels.shape[1]):
                    weights = simd.load(panels, (panel, k, 0), PANEL)
                    a += weights * simd.item(points, (t, k))
                    b += weights * simd.item(points, (t1, k))
                    c += weights * simd.item(points, (t2, k))
                    d += weights * simd.item(points, (t3, k))
                    e += weights * simd.item(points, (t4, k))
                    f += weights * simd.item(points, (t5, k))
                simd.store(scores, (t, panel * PANEL), a)
                simd.store(scores, (t + 1, panel * PANEL), b)
                simd.store(scores, (t + 2, panel * PANEL), c)
                simd.store(scores, (t + 3, panel * PANEL), d)
                simd.store(scores, (t + 4, panel * PANEL), e)
                simd.store(scores, (t + 5, panel * PANEL), f)
        for t in range(start, stop):
            for j in range(0, width, LANES):
                top = simd.load(scores, (t, j), LANES)
                if gaussians == 1:
                    simd.store(logs, (t, j), top)
                    simd.store(scores, (t, j), simd.splat(np.float32(1), LANES))
                    continue
                for g in range(1, gaussians):
                    top = simd.maximum(top, simd.load(scores, (t, g * width + j), LANES))
                total = simd.splat(np.float32(0), LANES)
                for g in range(gaussians):
                    term = simd.exp(simd.load(scores, (t, g * width + j), LANES) - top)
                    simd.store(scores, (t, g * width + j), term)
                    total += term
                inverse = 1 / total
                for g in range(gaussians):
                    term = simd.load(scores, (t, g * width + j), LANES)
                    simd.store(scores, (t, g * width + j), term * inverse)
                # log(total) = 8 atanh(r), whose series is short for a total from 1 to 16.
                root = simd.sqrt(simd.sqrt(total))
                r = (root - 1) / (root + 1)
                s = r * r
                series = 8 + s * (8 / 3 + s * (8 / 5 + s * (8 / 7 + s * (8 / 9 + s * (8 / 11)))))
                simd.store(logs, (t, j), top + r * series)


@kernel
def accumulate(points: Floats, occupancy: Floats, scores: Floats, moments: Doubles) -> None:
    """Add the points to states × Gaussians × point `moments`, by state and Gaussian posteriors."""
    width = occupancy.shape[1]
    held, weights = np.empty(width, np.float32), np.empty(_BLOCK, np.float32)
    for start in range(0, len(points), _BLOCK):
        count = min(_BLOCK, len(points) - start)
        for j in range(0, width, LANES):
            mass = simd.splat(np.float32(0), LANES)
            for t in range(start, start + count):
                mass += simd.load(occupancy, (t, j), LANES)
            simd.store(held, j, mass)
        for j in range(len(moments)):
            if simd.item(held, j) < _NEGLIGIBLE:
                continue
            for g in range(moments.shape[1]):
                total = np.float32(0)
                for i in range(count):
                    share = simd.item(scores, (start + i, g * width + j))
                    weights[i] = share * simd.item(occupancy, (start + i, j))
                    total += weights[i]
                if total < _NEGLIGIBLE:
                    continue
                for k in range(0, points.shape[1], LANES):
                    part = simd.splat(np.float32(0), LANES)
                    for i in range(count):
                        part += simd.load(points, (start + i, k), LANES) * simd.item(weights, i)
                    before = simd.load(moments, (j, g, k), LANES)
                    simd.store(moments, (j, g, k), before + simd.widen(part))
