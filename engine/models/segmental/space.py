"""The coordinates in which units are modelled, and the points that the kernels read."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine import simd
from engine.arrays import Doubles, Floats, Ints, State
from engine.features.features import Features
from engine.jit import kernel
from engine.models.mixture.whitening import MOST_DIMENSIONS, Whitening
from engine.models.segmental.cues import Change
from engine.models.segmental.pieces import Shard
from engine.simd import LANES

_FARTHEST = 1e3  # standard deviations; squares stay finite on any other corpus
_FEWEST_PASSAGES = 8
_LEAST_INERTIA_SECONDS = 1.0
_STANDARD_ERRORS = 2


def padded(count: int, step: int = LANES) -> int:
    """Round up to whole vectors."""
    return -(-count // step) * step


@dataclass(frozen=True)
class Space:
    """Maps a frame to coordinates x of mean 0 and variance 1, and to the *point* [x, x², 1, 0, …].

    A diagonal Gaussian's log density is linear in the point, and its statistics are a sum of them.
    """

    whitening: Whitening
    inertia: Doubles
    """For each coordinate, w: a passage of n speech frames loses n / (n + w) of its mean."""
    change: Change
    frame_rate: float

    @classmethod
    def fit(cls, shard: Shard, frame_rate: float, *, centre: bool) -> Self:
        """Fit to some passages. The features keep their axes, unless there are too many."""
        passages, pieces = shard.bounds()
        whitening = Whitening.fit(shard.frames, np.flatnonzero(shard.speech))
        if len(whitening.mean) <= MOST_DIMENSIONS:
            spreads = (shard.frames[shard.speech] - whitening.mean).std(axis=0, dtype=np.float64)
            matrix = np.eye(len(spreads))[:, spreads > 0] / spreads[spreads > 0]
        else:  # the principal axes, which whitening leaves mixed
            axes, scales, _ = np.linalg.svd(whitening.matrix.astype(np.float64), False)
            matrix = axes * scales
        whitening = Whitening(whitening.mean, np.ascontiguousarray(matrix, np.float32))
        dimensions = whitening.dimensions
        inertia = np.full(dimensions, np.inf)
        points = _points(whitening, inertia, shard, passages)
        if centre:
            least = _LEAST_INERTIA_SECONDS * frame_rate
            inertia = np.maximum(_inertia(points[:, :dimensions], passages), least)
            points = _points(whitening, inertia, shard, passages)
        change = Change.fit(points, pieces, dimensions, frame_rate)
        return cls(whitening, inertia, change, frame_rate)

    @property
    def dimensions(self) -> int:
        """The number of coordinates."""
        return self.whitening.dimensions

    def check(self, features: Features) -> None:
        """Raise `InputError` unless the features are of the kind that it was fitted to."""
        features.check_fit(len(self.whitening.mean), self.frame_rate)

    def points(self, shard: Shard, passages: Ints) -> Floats:
        """Return the points of the speech frames, given the first of `shard.bounds()`."""
        return _points(self.whitening, self.inertia, shard, passages)

    def log_jacobian(self, passages: Ints) -> float:
        """Return what turns the log density of those points into that of their frames."""
        centring = np.log1p(np.diff(passages)[:, None] / self.inertia).sum()
        return float(passages[-1] * self.whitening.log_jacobian - centring)

    def state(self) -> State:
        """Return what `restore` needs."""
        own = {"inertia": self.inertia, "frame_rate": np.array(self.frame_rate)}
        return self.whitening.state() | self.change.state() | own

    @classmethod
    def restore(cls, state: State) -> Self:
        """Rebuild a saved space."""
        whitening, change = Whitening.restore(state), Change.restore(state)
        return cls(whitening, state["inertia"], change, float(state["frame_rate"]))


def _inertia(x: Floats, passages: Ints) -> Doubles:
    """Return the shrinkage that best estimates a passage's offset: its voice, room or microphone.

    What the first and last thirds of a passage share is the offset, and the rest is their content.
    """
    thirds = np.diff(passages) // 3
    starts, stops, thirds = passages[:-1][thirds > 0], passages[1:][thirds > 0], thirds[thirds > 0]
    if len(thirds) < _FEWEST_PASSAGES:
        return np.full(x.shape[1], np.inf)
    sums = np.vstack([np.zeros(x.shape[1]), np.cumsum(x, axis=0, dtype=np.float64)])
    first = (sums[starts + thirds] - sums[starts]) / thirds[:, None]
    last = (sums[stops] - sums[stops - thirds]) / thirds[:, None]
    products = first * last * (thirds / thirds.mean())[:, None]
    shared = products.mean(axis=0) - _STANDARD_ERRORS * products.std(axis=0) / len(thirds) ** 0.5
    content = ((first - last) ** 2 * thirds[:, None]).mean(axis=0) / 2
    return np.divide(content, shared, out=np.full(len(shared), np.inf), where=shared > 0)


def _points(whitening: Whitening, inertia: Doubles, shard: Shard, passages: Ints) -> Floats:
    dimensions, rows = whitening.dimensions, np.flatnonzero(shard.speech)
    matrix = np.zeros((len(whitening.mean), padded(dimensions)), np.float32)
    matrix[:, :dimensions] = whitening.matrix
    used = abs(matrix).reshape(len(matrix), -1, LANES).max(axis=2) > 0  # rows each vector needs
    bands = np.stack([used.argmax(axis=0), len(used) - used[::-1].argmax(axis=0)], axis=1)
    points = np.zeros((len(rows), padded(2 * dimensions + 1)), np.float32)
    frames = np.asarray(shard.frames).view()
    frames.flags.writeable = False  # one compiled version serves mapped frames and others
    _project(frames, rows, passages, whitening.mean, matrix, bands, inertia, points)
    return points


@kernel
def _project(
    frames: Floats,
    rows: Ints,
    passages: Ints,
    mean: Floats,
    matrix: Floats,
    bands: Ints,
    inertia: Doubles,
    points: Floats,
) -> None:
    """A point has the same bits whichever other passages are there, which BLAS would not give."""
    dimensions, zero = len(inertia), simd.splat(np.float32(0), LANES)
    offset = np.empty(matrix.shape[1], np.float32)
    for passage in range(len(passages) - 1):
        start, stop = passages[passage], passages[passage + 1]
        for first in range(0, matrix.shape[1], LANES):
            total, low, high = zero, bands[first // LANES, 0], bands[first // LANES, 1]
            for at in range(start, stop):
                x, row = zero, rows[at]
                for column in range(low, high):
                    value = simd.item(frames, (row, column)) - simd.item(mean, column)
                    x += simd.load(matrix, (column, first), LANES) * value
                x = simd.minimum(simd.maximum(x, -_FARTHEST), _FARTHEST)
                simd.store(points, (at, first), x)
                total += x
            simd.store(offset, first, total)
        for d in range(dimensions):
            offset[d] /= stop - start + inertia[d]
        for at in range(start, stop):
            point, squares = points[at], points[at, dimensions:]
            for d in range(dimensions):
                point[d] -= offset[d]
                squares[d] = point[d] * point[d]
            squares[dimensions] = 1
