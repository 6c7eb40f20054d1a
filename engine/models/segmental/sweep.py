"""A pass over a shard: a pure function of its frames, the parameters and a key."""

from dataclasses import dataclass
from enum import Flag, auto
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Doubles, Flags, Floats, Ints
from engine.jit import kernel
from engine.models.keys import Key
from engine.models.segmental.cues import Cues
from engine.models.segmental.emissions import PANEL, TILE, accumulate, panels_of, score
from engine.models.segmental.pieces import Shard
from engine.models.segmental.space import Space
from engine.models.segmental.statistics import Statistics
from engine.models.segmental.trellis import (
    ENDS,
    LEAVES,
    STAYS,
    Graph,
    backward,
    choose,
    forward,
    trace,
)
from engine.simd import aligned


class Wanted(Flag):
    """What a pass works out besides the frames' log weight."""

    NOTHING = 0
    EXPECTED = auto()
    """Statistics over all paths."""
    SAMPLED = auto()
    """One path drawn from the posterior, and its statistics."""
    BEST = auto()
    """The best path. The loop must have links."""
    POSTERIORS = auto()


@dataclass(frozen=True)
class Parameters:
    """All that a pass needs of a model."""

    space: Space
    weights: Doubles
    """Units × states × Gaussians × what multiplies a point to give a weighted log density."""
    graph: Graph
    scale: float
    """The power to which each frame's density is raised."""
    cues: Cues

    @cached_property
    def panels(self) -> Floats:
        """The weights as the kernels read them."""
        return panels_of(self.weights)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "panels"}


class Found(NamedTuple):
    """The results of a pass, for each speech frame in turn. Those not wanted are empty."""

    moments: Doubles
    moves: Doubles
    path: Ints
    starts: Flags
    posteriors: Floats


def shard_step(
    frames: Floats,
    offsets: Ints,
    speech: Flags,
    parameters: Parameters,
    key: tuple[Key, int],
    wanted: Wanted = Wanted.EXPECTED,
) -> tuple[Statistics, float]:
    """Return a shard's statistics and the log weight of all its paths. `key` ends in its number."""
    shard = Shard(frames, offsets, speech)
    rng = key[0].rng("paths", key[1]) if Wanted.SAMPLED in wanted else None
    found, log_weight = sweep(shard, parameters, wanted, rng)
    units, states, gaussians, length = parameters.weights.shape
    pairs = np.zeros((units + 1, units))
    if len(found.path):
        firsts = np.flatnonzero(found.starts)
        sequence = found.path[firsts] // states
        previous = np.where(np.isin(firsts, shard.bounds()[1]), units, np.roll(sequence, 1))
        np.add.at(pairs, (previous, sequence), 1)
    moments = found.moments[..., :length].reshape(units, states, gaussians, length)
    moves = found.moves[:, : units * states].T.reshape(units, states, 3)
    return Statistics(moments, moves, pairs), log_weight


def sweep(
    shard: Shard,
    parameters: Parameters,
    wanted: Wanted,
    rng: np.random.Generator | None = None,
) -> tuple[Found, float]:
    """Pass over a shard. A passage gives the same bits whichever others go with it."""
    graph, (passages, bounds) = parameters.graph, shard.bounds()
    points = parameters.space.points(shard, passages)
    gates = parameters.cues.gates(*parameters.space.change.measure(points, bounds))

    def size(count: int, when: Wanted) -> int:
        return count if wanted & when else 0

    states = size(graph.units * graph.states, Wanted.EXPECTED | Wanted.SAMPLED)
    traced = size(len(points), Wanted.SAMPLED | Wanted.BEST)
    found = Found(
        np.zeros((states, parameters.weights.shape[2], points.shape[1])),
        np.zeros((3, len(graph.stay))),
        np.zeros(traced, np.int64),
        np.zeros(traced, bool),
        np.empty((size(len(points), Wanted.POSTERIORS), graph.units), np.float32),
    )
    uniforms = rng.random((2, traced)) if rng else np.full((2, traced), -1.0)
    best, sampled = Wanted.BEST in wanted, Wanted.SAMPLED in wanted
    scale, panels = float(parameters.scale), parameters.panels
    total = _sweep(points, bounds, gates, panels, graph, scale, best, sampled, uniforms, found)
    return found, total + scale * parameters.space.log_jacobian(passages)


@kernel
def _sweep(
    points: Floats,
    bounds: Ints,
    all_gates: Floats,
    panels: Floats,
    graph: Graph,
    scale: float,
    best: bool,
    sampled: bool,
    uniforms: Doubles,
    found: Found,
) -> float:
    moments, moves, path, starts, posteriors = found
    longest, width, gaussians = 0, len(graph.stay), moments.shape[1]
    for piece in range(len(bounds) - 1):
        longest = max(longest, bounds[piece + 1] - bounds[piece])
    scores, logs = _table(longest + TILE, len(panels) * PANEL), _table(longest, width)
    before, now = _table(longest, width), _table(longest, width)
    total = 0.0
    for piece in range(len(bounds) - 1):
        a, b = bounds[piece], bounds[piece + 1]
        gates = all_gates[a:b]
        score(points[a:b], panels, gaussians, scores, logs)
        for turn in range(1 + best):
            maximising = best and turn == 0
            log_weight = forward(logs, scale, gates, graph, maximising, before, now)
            if maximising or sampled:
                trace(gates, graph, now, uniforms[0, a:b], path[a:b], starts[a:b])
        total += log_weight
        if sampled:
            _commit(path[a:b], starts[a:b], uniforms[1, a:b], gaussians, now, scores, moves)
        elif len(moments) or len(posteriors):
            backward(gates, graph, before, now, moves)
        if len(moments):
            accumulate(points[a:b], now, scores, moments)
        if len(posteriors):
            _by_unit(now, graph.states, posteriors[a:b])
    return total


@kernel
def _table(rows: int, columns: int) -> Floats:
    return aligned(rows * columns).reshape(rows, columns)


@kernel
def _commit(
    path: Ints,
    starts: Flags,
    uniforms: Doubles,
    gaussians: int,
    occupancy: Floats,
    scores: Floats,
    moves: Doubles,
) -> None:
    """Give each frame wholly to its state, and to a Gaussian drawn from the state's."""
    width, shares = occupancy.shape[1], np.empty(gaussians, np.float32)
    for t in range(len(path)):
        state = path[t]
        for j in range(width):
            occupancy[t, j] = j == state
        for g in range(gaussians):
            shares[g], scores[t, g * width + state] = scores[t, g * width + state], 0
        scores[t, choose(shares, gaussians, uniforms[t]) * width + state] = 1
        if t == len(path) - 1:
            moves[ENDS, state] += 1
        else:
            moves[LEAVES if starts[t + 1] or path[t + 1] != state else STAYS, state] += 1


@kernel
def _by_unit(occupancy: Floats, states: int, posteriors: Floats) -> None:
    for t in range(len(posteriors)):
        total = np.float32(0)
        for u in range(posteriors.shape[1]):
            mass = np.float32(0)
            for s in range(states):
                mass += occupancy[t, u * states + s]
            posteriors[t, u] = mass
            total += mass
        for u in range(posteriors.shape[1]):
            posteriors[t, u] /= total
