"""The units that training starts from."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.models.segmental.space import Space
from engine.models.segmental.statistics import Statistics
from engine.models.segmental.trellis import LEAVES

_NOISE = 0.1


def first_statistics(
    space: Space,
    frames: Floats,
    pieces: Ints,
    shape: tuple[int, int, int],
    rng: np.random.Generator,
) -> Statistics:
    """Return statistics for units × states × Gaussians that lie near the centre of the data."""
    statistics = Statistics.zeros(*shape, space.dimensions)
    means = rng.normal(0, _NOISE, (*shape, space.dimensions))
    points = np.concatenate([means, 1 + means**2, np.ones((*shape, 1))], axis=-1)
    statistics.moments[:] = 100 * points
    statistics.moves[..., LEAVES] = 25
    return statistics
