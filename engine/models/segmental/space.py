"""The coordinates in which units are modelled, and the points that the kernels read."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine import simd
from engine.arrays import Floats, Ints, State
from engine.errors import InputError
from engine.features.features import Features
from engine.jit import kernel
from engine.models.mixture.whitening import MOST_DIMENSIONS, Whitening
from engine.models.segmental.cues import Change
from engine.models.segmental.pieces import bounds_of, rows_of
from engine.simd import LANES

_FARTHEST = 1e3  # standard deviations; squares stay finite on any other corpus


def padded(count: int, step: int = LANES) -> int:
    """Round up to whole vectors."""
    return -(-count // step) * step


@dataclass(frozen=True)
class Space:
    """Maps a frame to coordinates x of mean 0 and variance 1, and to the *point* [x, x², 1, 0, …].

    A diagonal Gaussian's log density is linear in the point, and its statistics are a sum of them.
    """

    whitening: Whitening
    frame_rate: float
    change: Change

    @classmethod
    def fit(cls, features: Features, pieces: Ints) -> Self:
        """Fit to some pieces. The features keep their axes, unless there are too many."""
        rows = rows_of(pieces)
        whitening = Whitening.fit(features.frames, rows)
        frames = features.frames[rows] - whitening.mean
        if features.dimensions <= MOST_DIMENSIONS:
            spreads = frames.std(axis=0, dtype=np.float64)
            matrix = np.eye(len(spreads))[:, spreads > 0] / spreads[spreads > 0]
            whitening = Whitening(whitening.mean, np.ascontiguousarray(matrix, np.float32))
        points, rate = _points(whitening, features.frames, rows), features.frame_rate
        return cls(
            whitening, rate, Change.fit(points, bounds_of(pieces), whitening.dimensions, rate)
        )

    @property
    def dimensions(self) -> int:
        """The number of coordinates."""
        return self.whitening.dimensions

    def check(self, features: Features) -> None:
        """Raise `InputError` unless the features are of the kind that it was fitted to."""
        if features.dimensions != len(self.whitening.mean):
            raise InputError(
                f"these features have {features.dimensions} dimensions, "
                f"but the model was trained on {len(self.whitening.mean)}"
            )
        if not np.isclose(features.frame_rate, self.frame_rate, rtol=0.05):
            raise InputError(
                f"these features have {features.frame_rate:g} frames a second, "
                f"but the model was trained on {self.frame_rate:g}"
            )

    def points(self, frames: Floats, rows: Ints) -> Floats:
        """Return the points of some rows. Each has the same bits whichever others are asked for."""
        return _points(self.whitening, frames, rows)

    def state(self) -> State:
        """Return what `restore` needs."""
        rate = np.array(self.frame_rate)
        return self.whitening.state() | self.change.state() | {"frame_rate": rate}

    @classmethod
    def restore(cls, state: State) -> Self:
        """Rebuild a saved space."""
        return cls(Whitening.restore(state), float(state["frame_rate"]), Change.restore(state))


def _points(whitening: Whitening, frames: Floats, rows: Ints) -> Floats:
    dimensions = whitening.dimensions
    matrix = np.pad(whitening.matrix, ((0, 0), (0, padded(dimensions) - dimensions)))
    points = np.zeros((len(rows), padded(2 * dimensions + 1)), np.float32)
    frames = np.asarray(frames).view()
    frames.flags.writeable = False  # one compiled version serves mapped frames and others
    _project(frames, rows, whitening.mean, matrix, dimensions, points)
    return points


@kernel
def _project(
    frames: Floats, rows: Ints, mean: Floats, matrix: Floats, dimensions: int, points: Floats
) -> None:
    mapped = np.empty(matrix.shape[1], np.float32)
    for at in range(len(rows)):
        row = rows[at]
        for first in range(0, matrix.shape[1], LANES):
            x = simd.splat(np.float32(0), LANES)
            for column in range(len(mean)):
                value = simd.item(frames, (row, column)) - simd.item(mean, column)
                x += simd.load(matrix, (column, first), LANES) * value
            simd.store(mapped, first, simd.minimum(simd.maximum(x, -_FARTHEST), _FARTHEST))
        point, squares = points[at], points[at, dimensions:]
        for d in range(dimensions):
            point[d], squares[d] = mapped[d], mapped[d] * mapped[d]
        squares[dimensions] = 1
