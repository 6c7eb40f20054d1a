"""Kernels for one block of points, laid out with the points along the vector lanes."""

from typing import Any

import numpy as np

from engine import simd
from engine.arrays import Floats, Ints
from engine.jit import kernel
from engine.simd import CACHE_LINE, aligned

BLOCK = 2 * simd.LANES
"""Points in a block. Four rows of sums then fill eight registers, enough to hide FMA latency."""

TILE = 4
_AHEAD = BLOCK  # how many points ahead of their use memory is asked for
_LANE_NUMBERS = np.arange(BLOCK, dtype=np.float32)


@kernel
def new_block(rows: int) -> Floats:
    """Return `rows` × `BLOCK` zeros that start on a cache line."""
    return aligned(rows * BLOCK).reshape(rows, BLOCK)


@kernel
def count_up(count: int) -> Ints:
    """Return 0, 1, … count − 1, in the type of an order."""
    numbers = np.empty(count, np.int32)
    for number in range(count):
        numbers[number] = number
    return numbers


@kernel
def group(keys: Ints, count: int) -> tuple[Ints, Ints]:
    """Sort by counting. Return the order, and where each key from 0 to `count` starts in it."""
    starts = np.zeros(count + 2, np.int32)
    for key in keys:
        starts[np.uint32(key + 2)] += 1
    for key in range(count):
        starts[key + 2] += starts[key + 1]
    order = np.empty(len(keys), np.int32)
    for index in range(len(keys)):
        slot = np.uint32(keys[index] + 1)
        order[np.uint32(starts[slot])] = index
        starts[slot] += 1
    return order, starts


@kernel
def fetch_ahead(points: Floats, order: Ints, position: int) -> None:
    """Start to load the point that comes a block after `position` in the order."""
    row = simd.item(order, min(position + _AHEAD, len(order) - 1))
    width = points.shape[1]
    for column in range(0, width + CACHE_LINE - 8, CACHE_LINE):
        simd.prefetch(points, row * width + column)


@kernel
def gather(points: Floats, order: Ints, start: int, stop: int, block: Floats) -> None:
    """Copy the points `order[start:stop]` to the lanes of a block. Spare lanes repeat the last."""
    width = points.shape[1]
    for position in range(start, stop):
        fetch_ahead(points, order, position)
    last = stop - 1
    for lane in range(0, stop - start, 4):
        a = simd.item(order, start + lane) * width
        b = simd.item(order, min(start + lane + 1, last)) * width
        c = simd.item(order, min(start + lane + 2, last)) * width
        d = simd.item(order, min(start + lane + 3, last)) * width
        for column in range(0, width, 4):
            w, x, y, z = simd.transpose(
                (
                    simd.load(points, a + column, 4),
                    simd.load(points, b + column, 4),
                    simd.load(points, c + column, 4),
                    simd.load(points, d + column, 4),
                )
            )
            simd.store(block, column * BLOCK + lane, w)
            simd.store(block, (column + 1) * BLOCK + lane, x)
            simd.store(block, (column + 2) * BLOCK + lane, y)
            simd.store(block, (column + 3) * BLOCK + lane, z)


@kernel
def tiled(roots: Floats) -> Floats:
    """Lay out roots in the order in which `score` reads them: units × elements."""
    count, size = roots.shape[:2]
    padded = (size + TILE - 1) // TILE * TILE
    tiles = np.zeros((count, padded * (padded + 1) // 2), np.float32)
    for unit in range(count):
        for row in range(1, size):  # the first row gives the constant 1, and stays zero
            top = row // TILE * TILE
            at = top * (top + 1) // 2 + row - top
            for column in range(top):
                tiles[unit, at + column * TILE] = roots[unit, row, column]
            at += top * TILE
            for column in range(top, row + 1):
                tiles[unit, at] = roots[unit, row, column]
                at += TILE - 1 - (column - top)
    return tiles


@kernel
def score(block: Floats, tiles: Floats, units: Ints, offsets: Floats, scores: Floats) -> None:
    """Write offsets[j] − |W p|² / 2 to scores[j], for the root W of each of `units`."""
    length = tiles.shape[1]
    for j in range(len(units)):
        at = simd.item(units, j) * length
        end, top = at + length, 0
        squares = simd.splat(np.float32(0), BLOCK)
        while at < end:
            y0 = y1 = y2 = y3 = simd.splat(np.float32(0), BLOCK)
            for column in range(top):
                x = simd.load(block, column * BLOCK, BLOCK)
                y0 += x * simd.item(tiles, at)
                y1 += x * simd.item(tiles, at + 1)
                y2 += x * simd.item(tiles, at + 2)
                y3 += x * simd.item(tiles, at + 3)
                at += 4
            x = simd.load(block, top * BLOCK, BLOCK)
            y0 += x * simd.item(tiles, at)
            y1 += x * simd.item(tiles, at + 1)
            y2 += x * simd.item(tiles, at + 2)
            y3 += x * simd.item(tiles, at + 3)
            x = simd.load(block, (top + 1) * BLOCK, BLOCK)
            y1 += x * simd.item(tiles, at + 4)
            y2 += x * simd.item(tiles, at + 5)
            y3 += x * simd.item(tiles, at + 6)
            x = simd.load(block, (top + 2) * BLOCK, BLOCK)
            y2 += x * simd.item(tiles, at + 7)
            y3 += x * simd.item(tiles, at + 8)
            y3 += simd.load(block, (top + 3) * BLOCK, BLOCK) * simd.item(tiles, at + 9)
            squares = squares + y0 * y0 + y1 * y1 + y2 * y2 + y3 * y3
            at += 10
            top += TILE
        simd.store(scores, j * BLOCK, simd.item(offsets, j) - squares * 0.5)


@kernel
def exponentiate(scores: Floats, count: int, totals: Floats) -> None:
    """Replace `count` rows of scores by exp(score − best). Write the best and the sum to totals."""
    best = simd.load(scores, 0, BLOCK)
    for j in range(1, count):
        best = simd.maximum(best, simd.load(scores, j * BLOCK, BLOCK))
    total = simd.splat(np.float32(0), BLOCK)
    for j in range(count):
        odds = simd.exp(simd.load(scores, j * BLOCK, BLOCK) - best)
        simd.store(scores, j * BLOCK, odds)
        total += odds
    simd.store(totals, 0, best)
    simd.store(totals, BLOCK, total)


@kernel
def surprise(own: Any, other: Any, lanes: int) -> float:
    """Sum −log(chance of `own`) over the first lanes, given two vectors of log odds.

    For labels that were drawn by those odds, this estimates their entropy.
    """
    gap = other - own
    odds = simd.exp(0 - simd.maximum(gap, 0 - gap))
    ratio = odds / (odds + 2)  # log(1 + odds) = 2 artanh(ratio), whose series is short
    square = ratio * ratio
    logarithm = ratio * (2 + square * (2 / 3 + square * (2 / 5 + square * (2 / 7 + square / 4))))
    counted = simd.load(_LANE_NUMBERS, 0, BLOCK) < lanes
    return simd.total(simd.where(counted, simd.maximum(gap, 0) + logarithm, 0))
