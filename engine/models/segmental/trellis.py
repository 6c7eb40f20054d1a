"""Kernels for paths through the loop: forward, backward, the best path and a sampled one.

State `s` of unit `u` is column `u * states + s`. A piece starts in the first state of a unit and
ends in any state. Probabilities are float32, scaled at each frame, and those under `_BEAM` of the
frame's total are dropped, so that nothing underflows and some path always survives.
"""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from engine import simd
from engine.arrays import Doubles, Flags, Floats, Ints
from engine.jit import kernel
from engine.models.segmental.space import padded
from engine.simd import LANES

STAYS, LEAVES, ENDS = range(3)
"""The rows of `moves`: how often a state is kept, is left, and ends a piece."""

_BEAM = 1e-20
_HEADROOM = 2.0**40  # keeps products of small numbers clear of the denormals, which are slow
_LEAST_POSTERIOR = 1e-12


class Graph(NamedTuple):
    """The weights of the loop's arcs, by state."""

    units: int
    states: int
    stay: Floats
    advance: Floats
    leave: Floats
    entry: Floats
    """Into a unit at the start of a piece and, if there are no links, after any unit."""
    links: Floats
    """From each unit to each, and then the transpose; or empty."""

    @classmethod
    def of(cls, within: Doubles, language: Doubles) -> Self:
        """Lay out units × states × weights of staying and moving on, and those between units.

        `language` has a row of weights after each unit and then after a pause, or that last only.
        """
        units, states, _ = within.shape
        stay, move, links = within[..., 0], within[..., 1], language[:-1]
        arcs = np.zeros((4, padded(units * states)), np.float32)
        by_unit = arcs[:, : units * states].reshape(4, units, states)
        by_unit[0], by_unit[1, :, :-1], by_unit[2, :, -1] = stay, move[:, :-1], move[:, -1]
        by_unit[3, :, 0] = language[-1]
        both = np.zeros((2 if len(links) else 0, units, padded(units)), np.float32)
        if len(links):
            both[:, :, :units] = links, links.T
        return cls(units, states, arcs[0], arcs[1], arcs[2], arcs[3], both)

    def __reduce__(self) -> tuple[Any, ...]:
        """Be laid out again on arrival, for a worker whose vectors may have another width."""
        size, shape = self.units * self.states, (self.units, self.states)
        within = np.stack([self.stay[:size], self.advance[:size] + self.leave[:size]], axis=1)
        links = self.links[:1, :, : self.units].reshape(-1, self.units)
        language = np.vstack([links, self.entry[: size : self.states]])
        return Graph.of, (within.reshape(*shape, 2), language)


@kernel
def _follow(links: Floats, weights: Floats, best: bool, out: Floats) -> None:
    """Multiply weights by links, taking the largest term of each sum if `best`."""
    last = len(links) - 1
    for v in range(0, links.shape[1], LANES):
        even = odd = simd.splat(np.float32(0), LANES)
        for u in range(0, len(links), 2):  # the weights end in a spare 0
            a = simd.load(links, (u, v), LANES) * simd.item(weights, u)
            b = simd.load(links, (min(u + 1, last), v), LANES) * simd.item(weights, u + 1)
            even = simd.maximum(even, a) if best else even + a
            odd = simd.maximum(odd, b) if best else odd + b
        simd.store(out, v, simd.maximum(even, odd) if best else even + odd)


@kernel
def forward(
    logs: Floats, scale: float, gates: Floats, graph: Graph, best: bool, before: Floats, now: Floats
) -> float:
    """Return the log of the summed weight of all paths through `len(gates)` frames.

    `gates[t]` multiplies the arcs between units into frame t. `before[t]` and `now[t]` get each
    state's weight without and with frame t. With `best`, which needs links, they are those of the
    best path to the state, for `trace`.
    """
    units, states, stay, advance, leave, entry, links = graph
    width, zero = len(stay), simd.splat(np.float32(0), LANES)
    kept, moved = np.zeros(width, np.float32), np.zeros(width + 1, np.float32)
    entering, lanes = entry.copy(), np.empty(LANES, np.float32)
    leaving, arriving = np.zeros(units + 1, np.float32), np.empty(width, np.float32)
    total, inflow = 0.0, np.float32(1)
    for t in range(len(gates)):
        tops = zero - np.inf
        for j in range(0, width, LANES):
            a, b = simd.load(kept, j, LANES), simd.load(moved, j, LANES)
            b += simd.load(entering, j, LANES) * inflow
            weight = simd.maximum(a, b) if best else a + b
            lost = weight < _BEAM
            simd.store(before, (t, j), simd.where(lost, zero, weight))
            tops = simd.maximum(tops, simd.where(lost, tops, simd.load(logs, (t, j), LANES)))
        simd.store(lanes, 0, tops)
        top = lanes[0]
        for lane in range(1, LANES):
            top = max(top, lanes[lane])
        sums = zero
        for j in range(0, width, LANES):
            density = simd.exp(simd.minimum((simd.load(logs, (t, j), LANES) - top) * scale, 0))
            weight = simd.load(before, (t, j), LANES) * _HEADROOM * density
            simd.store(now, (t, j), weight)
            sums += weight
        mass = simd.total(sums)
        total += math.log(mass / _HEADROOM) + scale * top
        sums, least, inverse = zero, mass * _BEAM, 1 / mass
        for j in range(0, width, LANES):
            weight = simd.load(now, (t, j), LANES)
            weight = simd.where(weight < least, zero, weight) * inverse
            simd.store(now, (t, j), weight)
            simd.store(kept, j, weight * simd.load(stay, j, LANES))
            simd.store(moved, j + 1, weight * simd.load(advance, j, LANES))
            sums += weight * simd.load(leave, j, LANES)
        inflow = gates[min(t + 1, len(gates) - 1)]
        if len(links):
            for u in range(units):
                j = (u + 1) * states - 1
                leaving[u] = simd.item(now, (t, j)) * simd.item(leave, j)
            _follow(links[0], leaving, best, arriving)
            for u in range(units):
                entering[u * states] = arriving[u]
        else:
            inflow *= simd.total(sums)
    return total


@kernel
def backward(gates: Floats, graph: Graph, before: Floats, now: Floats, moves: Doubles) -> None:
    """Turn `now` into the states' posteriors, and add the expected counts to `moves`.

    Each frame's posterior follows from the next one's, so no densities are needed.
    """
    units, states, stay, advance, leave, entry, links = graph
    width, zero = len(stay), simd.splat(np.float32(0), LANES)
    ratios, onward = np.zeros(width + 1, np.float32), np.ones(width, np.float32)
    entered, returning = np.zeros(units + 1, np.float32), np.empty(width, np.float32)
    for j in range(width):
        moves[ENDS, j] += now[len(gates) - 1, j]
    for t in range(len(gates) - 1, 0, -1):
        sums = zero
        for j in range(0, width, LANES):
            prior = simd.maximum(simd.load(before, (t, j), LANES), _BEAM)
            ratio = simd.load(now, (t, j), LANES) / prior
            simd.store(ratios, j, ratio)
            sums += ratio * simd.load(entry, j, LANES)
        outflow = gates[t]
        if len(links):
            for u in range(units):
                entered[u] = simd.item(ratios, u * states)
            _follow(links[1], entered, len(links) == 0, returning)
            for u in range(units):
                onward[(u + 1) * states - 1] = returning[u]
        else:
            outflow *= simd.total(sums)
        for j in range(0, width, LANES):
            weight = simd.load(now, (t - 1, j), LANES)
            stays = weight * (simd.load(stay, j, LANES) * simd.load(ratios, j, LANES))
            out = simd.load(leave, j, LANES) * simd.load(onward, j, LANES) * outflow
            leaves = weight * (simd.load(advance, j, LANES) * simd.load(ratios, j + 1, LANES) + out)
            both = stays + leaves
            simd.store(now, (t - 1, j), simd.where(both < _LEAST_POSTERIOR, zero, both))
            simd.store(moves, (STAYS, j), simd.load(moves, (STAYS, j), LANES) + simd.widen(stays))
            before_now = simd.load(moves, (LEAVES, j), LANES)
            simd.store(moves, (LEAVES, j), before_now + simd.widen(leaves))


@kernel
def choose(weights: Floats, count: int, uniform: float) -> int:
    """Draw one of the first `count` by weight or, given a negative number, take the heaviest."""
    total, heaviest = 0.0, 0
    for i in range(count):
        total += weights[i]
        if weights[i] > weights[heaviest]:
            heaviest = i
    if uniform >= 0:
        left = uniform * total
        for i in range(count):
            left -= weights[i]
            if left < 0:
                return i
    return heaviest


@kernel
def trace(
    gates: Floats, graph: Graph, now: Floats, uniforms: Doubles, path: Ints, starts: Flags
) -> None:
    """After `forward`, write a path's states and which frames start a segment.

    The path is drawn with a uniform number for each frame. Negative ones give the best path.
    """
    units, states, stay, advance, leave, entry, links = graph
    weights, last = np.empty(units + 1, np.float32), len(gates) - 1
    j = path[last] = choose(now[last], units * states, uniforms[last])
    starts[0] = True
    for t in range(last, 0, -1):
        weights[0], count, is_first = now[t - 1, j] * stay[j], 1, j % states == 0
        if not is_first:
            weights[1], count = now[t - 1, j - 1] * advance[j - 1], 2
        elif gates[t] > 0:
            count += units
            for u in range(units):
                link = links[1, j // states, u] if len(links) else entry[j]
                end = (u + 1) * states - 1
                weights[u + 1] = now[t - 1, end] * leave[end] * link * gates[t]
        chosen = choose(weights, count, uniforms[t - 1])
        starts[t] = is_first and chosen > 0
        if chosen > 0:
            j = chosen * states - 1 if is_first else j - 1
        path[t - 1] = j
