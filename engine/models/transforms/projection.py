"""Linear maps of stacked frames, and linear discriminant analysis (LDA), which finds one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import eigh

from engine import workers
from engine.arrays import Doubles, Floats, Ints, State
from engine.features.features import Features
from engine.models.protocol import ROWS_PER_JOB
from engine.models.transforms.centring import Centring

RIDGE = 1e-3
"""Added to the variance within units. Stacked frames with deltas are nearly collinear."""


@dataclass(frozen=True)
class Projection:
    """Multiplies the centred frames at some offsets from a row, side by side, by a matrix."""

    offsets: Ints
    matrix: Floats

    @classmethod
    def identity(cls, dimensions: int) -> Self:
        """Return the projection that gives each centred frame as it is."""
        return cls(np.zeros(1, np.int64), np.eye(dimensions, dtype=np.float32))

    def leading(self, dimensions: int) -> Self:
        """Return the projection on the first few directions alone."""
        return type(self)(self.offsets, np.ascontiguousarray(self.matrix[:, :dimensions]))

    def apply(self, centring: Centring, features: Features, rows: Ints) -> Floats:
        """Return the projections of some rows."""
        return centring.stacked(features, rows, self.offsets) @ self.matrix

    def state(self) -> State:
        """Return the arguments that rebuild it."""
        return {"offsets": self.offsets, "matrix": self.matrix}


def discriminants(batch: Callable[[slice], tuple[Floats, Floats]], count: int) -> Floats:
    """Return the directions that best tell units apart, as columns, the best first.

    `batch` gives the frames and the units' posteriors for any span of `count` rows. There are fewer
    directions than units. Along each, the variance within units is 1.
    """

    def sums(span: slice) -> tuple[Doubles, Doubles, Doubles]:
        frames, posteriors = (part.astype(np.float64) for part in batch(span))
        return frames.T @ frames, posteriors.T @ frames, posteriors.sum(axis=0)

    parts = workers.run(sums, workers.spans(count, ROWS_PER_JOB))
    scatter, totals, shares = (np.sum(each, axis=0) / count for each in zip(*parts, strict=True))
    of_means = totals.T @ (totals / np.maximum(shares, 1e-30)[:, None])
    mean = totals.sum(axis=0)
    between, within = of_means - np.outer(mean, mean), scatter - of_means
    directions = eigh(between, within + RIDGE * np.eye(len(within)))[1][:, ::-1]
    return np.ascontiguousarray(directions[:, : max(1, len(shares) - 1)], np.float32)
