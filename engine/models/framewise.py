"""The snapshot of any model that labels each frame by itself."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from engine import workers
from engine.arrays import Doubles, Floats, Ints, Rows, State
from engine.errors import InputError
from engine.features.features import Features
from engine.models.protocol import ROWS_PER_JOB, Snapshot


class Density(Protocol):
    """A mixture over frames."""

    @property
    def columns(self) -> int:
        """The length of a frame."""

    def __len__(self) -> int:
        """Return the number of units."""

    def posteriors(self, frames: Floats, out: Floats, rows: Ints) -> None:
        """Write each unit's posterior probability to the last columns of `out[rows]`."""

    def log_densities(self, frames: Floats) -> Doubles:
        """Return the log of the density at each frame."""

    def state(self) -> State:
        """Return the arrays from which it can be rebuilt."""


@dataclass(frozen=True)
class FramewiseSnapshot(Snapshot):
    """Frames that are not speech belong wholly to the silence unit, where there is one."""

    density: Density

    def posteriorgram(self, features: Features, rows: Rows) -> Floats:
        frames = self._frames(features, rows)
        posteriors = np.zeros((len(frames), len(self.unit_ids)), np.float32)
        speech = features.speech[rows] | (len(self.unit_ids) == len(self.density))
        posteriors[~speech, 0] = 1
        self.density.posteriors(frames[speech], posteriors, np.flatnonzero(speech))
        return posteriors

    def mean_log_density(self, features: Features) -> float:
        rows = np.flatnonzero(features.speech)
        if len(rows) == 0:
            raise InputError("there is no speech to score")
        totals = workers.run(
            lambda span: self.density.log_densities(self._frames(features, rows[span])).sum(),
            workers.spans(len(rows), ROWS_PER_JOB),
        )
        return float(sum(totals)) / len(rows)

    def state(self) -> State:
        return self.density.state()

    def _frames(self, features: Features, rows: Rows) -> Floats:
        features.check_fit(self.density.columns)
        return features.frames[rows]
