"""The linear map under which the training frames have mean zero and unit covariance.

The prior is centred on the data's mean and shaped like its covariance, so the model is the same in
any coordinates. In these the prior is diagonal, and float32 is precise at any scale.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from engine import workers
from engine.arrays import Doubles, Floats, Ints, State
from engine.errors import InputError

MOST_DIMENSIONS = 80
COLUMN_STEP = 8

_ROWS_PER_JOB = 16384
_LEAST_VARIANCE = 1e-8  # of a direction, among columns of variance 1; less is rounding noise


@dataclass(frozen=True)
class Whitening:
    """Maps a frame x to the *point* [1, (x − mean) · matrix, 0, …] that the kernels work on.

    The leading 1 lets one matrix hold a Gaussian's mean and covariance, and one outer product give
    a frame's count, sum and scatter. The zeros fill the row up to a multiple of `COLUMN_STEP`.
    """

    mean: Floats
    matrix: Floats

    @classmethod
    def fit(cls, frames: Floats, rows: Ints) -> Self:
        """Fit to some rows, leaving out the directions in which they do not vary."""
        count, columns = len(rows), frames.shape[1]
        if count <= min(columns, MOST_DIMENSIONS):
            raise InputError(
                f"too little speech to train on: {count} frames of {columns} dimensions, "
                "and there must be more frames than dimensions"
            )
        mean, covariance = _mean_and_covariance(frames, rows)
        if not np.isfinite(covariance).all():
            raise InputError("the features hold NaN or infinite values")
        basis = np.eye(columns)[:, covariance.diagonal() > 0]
        if basis.shape[1] == 0:
            raise InputError(f"all {count} frames are the same, so there are no units to find")
        if basis.shape[1] > MOST_DIMENSIONS:
            variances, directions = np.linalg.eigh(covariance)
            leading = variances >= max(variances[-MOST_DIMENSIONS], variances[-1] * 1e-12)
            basis = directions[:, leading][:, -MOST_DIMENSIONS:]
        basis /= np.sqrt((basis.T @ covariance @ basis).diagonal())
        variances, directions = np.linalg.eigh(basis.T @ covariance @ basis)
        varying = variances > _LEAST_VARIANCE
        matrix = basis @ (directions[:, varying] / np.sqrt(variances[varying]))
        return cls(mean.astype(np.float32), np.ascontiguousarray(matrix, np.float32))

    def state(self) -> State:
        """Return what `restore` needs."""
        return {"mean": self.mean, "whitening": self.matrix}

    @classmethod
    def restore(cls, state: State) -> Self:
        """Rebuild a saved whitening."""
        return cls(state["mean"], state["whitening"])

    @property
    def dimensions(self) -> int:
        """The number of directions that are kept."""
        return self.matrix.shape[1]

    @property
    def width(self) -> int:
        """The length of a point."""
        return -(-(self.dimensions + 1) // COLUMN_STEP) * COLUMN_STEP

    @cached_property
    def log_jacobian(self) -> float:
        """What turns the log density of a point into that of its frame."""
        triangle = np.linalg.qr(self.matrix.astype(np.float64)).R
        return float(np.log(np.abs(triangle.diagonal())).sum())

    @cached_property
    def _padded(self) -> Floats:
        return np.pad(self.matrix, ((0, 0), (1, self.width - self.dimensions - 1)))

    @cached_property
    def inverse(self) -> Doubles:
        """Takes points back to frames, less the mean."""
        # Inverting the padded matrix would blow up the rounding errors of its zero singular values.
        inverse = np.linalg.pinv(self.matrix.astype(np.float64))
        return np.pad(inverse, ((1, self.width - self.dimensions - 1), (0, 0)))

    def points(self, frames: Floats) -> Floats:
        """Return the frames as points."""
        points = (frames - self.mean) @ self._padded
        points[:, 0] = 1
        return points

    def notes(self) -> tuple[str, ...]:
        """Say so if dimensions were left out."""
        columns, kept = self.matrix.shape
        if kept == columns:
            return ()
        if kept == MOST_DIMENSIONS:
            return (f"The features were reduced by PCA from {columns} to {kept} dimensions.",)
        return (
            f"The model uses {kept} of {columns} dimensions: "
            "the others are constant, or follow from these.",
        )


def _mean_and_covariance(frames: Floats, rows: Ints) -> tuple[Doubles, Doubles]:
    centre = frames[rows[0]].astype(np.float64)  # constant columns then sum to exactly zero

    def sums(span: slice) -> Doubles:
        part = np.ones((span.stop - span.start, frames.shape[1] + 1))
        with np.errstate(invalid="ignore"):
            np.subtract(frames[rows[span]], centre, out=part[:, 1:])
            return part.T @ part

    moments = np.zeros((frames.shape[1] + 1,) * 2)
    with np.errstate(invalid="ignore"):
        for part in workers.imap(sums, workers.spans(len(rows), _ROWS_PER_JOB)):
            moments += part / len(rows)
        offset = moments[0, 1:]
        return centre + offset, moments[1:, 1:] - np.outer(offset, offset)
