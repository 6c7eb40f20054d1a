"""Spectral change, as a cue to where segments meet."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.models.segmental.space import Space


@dataclass(frozen=True)
class Cues:
    """How spectral change weighs on a boundary."""

    weight: float = 0.0

    def gates(self, space: Space, points: Floats, bounds: Ints) -> Floats:
        """Return the factor on a boundary before each point."""
        return np.ones(len(points), np.float32)
