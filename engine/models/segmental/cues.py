"""Spectral change, as a cue to where segments meet."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from engine import simd
from engine.arrays import Flags, Floats, Ints, State
from engine.jit import kernel
from engine.simd import LANES

REACH_SECONDS = 0.03
"""Change is measured between this much speech before a frame and this much from it on."""

_SLOWNESS_POWER = 4
_LEAST_WEIGHT = 1e-4
_LEAST_CHANGE, _MOST_CHANGE = 0.1, 2.0  # as multiples of the median


@dataclass(frozen=True)
class Change:
    """Measures spectral change, as a multiple of its median in the training corpus.

    Coordinates count by how slowly they vary. So cepstra count and their deltas do not, though
    nothing says which columns are which.
    """

    weights: Floats
    reach: int

    @classmethod
    def fit(cls, points: Floats, bounds: Ints, dimensions: int, frame_rate: float) -> Self:
        """Fit to the points of some pieces."""
        reach, x = max(1, round(REACH_SECONDS * frame_rate)), points[:, :dimensions]
        slowness = (x[reach:] * x[:-reach]).sum(axis=0, dtype=np.float64) / len(x)
        weights = (slowness.clip(0) ** _SLOWNESS_POWER + _LEAST_WEIGHT).astype(np.float32)
        changes = cls(weights, reach).measure(points, bounds)[0]
        median = np.median(changes[changes > 0]) if changes.any() else 1
        return cls(weights / np.float32(median) ** 2, reach)

    def measure(self, points: Floats, bounds: Ints) -> tuple[Floats, Flags]:
        """Return the change into each point, and whether it peaks there."""
        changes, peaks = np.empty(len(points), np.float32), np.zeros(len(points), bool)
        weights = np.pad(self.weights, (0, -len(self.weights) % LANES))
        _measure(points, bounds, weights, self.reach, changes, peaks)
        return changes, peaks

    def state(self) -> State:
        """Return what `restore` needs."""
        return {"change_weights": self.weights, "change_reach": np.array(self.reach)}

    @classmethod
    def restore(cls, state: State) -> Self:
        """Rebuild a saved measure."""
        return cls(state["change_weights"], int(state["change_reach"]))


class Cues(NamedTuple):
    """The factor on a boundary: a power of the spectral change, and more or less at its peaks."""

    power: float = 0.0
    at_peaks: float = 1.0
    elsewhere: float = 1.0

    def gates(self, changes: Floats, peaks: Flags) -> Floats:
        """Return the factor on a boundary before each frame."""
        factors = changes.clip(_LEAST_CHANGE, _MOST_CHANGE).astype(np.float64) ** self.power
        return (factors * np.where(peaks, self.at_peaks, self.elsewhere)).astype(np.float32)


@kernel
def _measure(
    points: Floats, bounds: Ints, weights: Floats, reach: int, changes: Floats, peaks: Flags
) -> None:
    zero = simd.splat(np.float32(0), LANES)
    for piece in range(len(bounds) - 1):
        first, last = bounds[piece], bounds[piece + 1] - 1
        for t in range(first, last + 1):
            squares = zero
            for d in range(0, len(weights), LANES):
                step = zero
                for i in range(reach):
                    later = simd.load(points, (min(t + i, last), d), LANES)
                    step += later - simd.load(points, (max(t - 1 - i, first), d), LANES)
                squares += step * step * simd.load(weights, d, LANES)
            changes[t] = np.sqrt(simd.total(squares))
        for t in range(first + 1, last):
            peaks[t] = changes[t] > changes[t - 1] and changes[t] >= changes[t + 1]
