"""The units that training starts from: clusters of the segments between peaks of change."""

import warnings

import numpy as np
from threadpoolctl import threadpool_limits

from engine.arrays import Doubles, Floats, Ints
from engine.late import LATE_IMPORT
from engine.models.segmental.cues import Change
from engine.models.segmental.statistics import Statistics
from engine.models.segmental.trellis import LEAVES, STAYS

_PASSES = 15
_LEAST_PEAK = 0.9  # of the median change
_SLOWNESS_POWER = 1 / 8  # of the weights of change: coordinates of mere noise count for less
_SPREAD = 0.3  # standard deviations between a state's mean and those of its Gaussians


def first_statistics(
    points: Floats,
    bounds: Ints,
    change: Change,
    shape: tuple[int, int, int],
    rng: np.random.Generator,
) -> Statistics:
    """Return statistics of at most so many units × states × Gaussians, from some pieces."""
    (units, states, gaussians), dimensions = shape, len(change.weights)
    changes, peaks = change.measure(points, bounds)
    edges = np.union1d(bounds, np.flatnonzero(peaks & (changes > _LEAST_PEAK)))

    # Each state has an equal part of a segment, and one frame at least.
    cuts = edges[:-1, None] + np.diff(edges)[:, None] * np.arange(states) // states
    parts = np.add.reduceat(points[:, : 2 * dimensions + 1], cuts.ravel(), dtype=np.float64)
    parts = parts.reshape(len(cuts), states, -1)
    means = parts[..., :dimensions].sum(axis=1) / parts[..., -1:].sum(axis=1)
    means *= change.weights**_SLOWNESS_POWER
    labels = np.unique(_clusters(means, min(units, len(means)), rng), return_inverse=True)[1]

    sums = np.zeros((labels.max() + 1, *parts.shape[1:]))
    np.add.at(sums, labels, parts)
    statistics = Statistics.zeros(len(sums), states, gaussians, dimensions)
    statistics.moments[:] = _divided(sums, gaussians, rng)
    statistics.moves[..., LEAVES] = np.bincount(labels)[:, None]
    statistics.moves[..., STAYS] = sums[..., -1] - statistics.moves[..., LEAVES]
    return statistics


def _clusters(means: Doubles, count: int, rng: np.random.Generator) -> Ints:
    with LATE_IMPORT:
        from sklearn.cluster import KMeans  # slow, and a stored run does not need it
        from sklearn.exceptions import ConvergenceWarning

    estimator = KMeans(count, max_iter=_PASSES, random_state=rng.integers(2**32))
    # On several threads, scikit-learn sums in the order in which they happen to finish.
    with (
        threadpool_limits(1),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        return estimator.fit_predict(means)


def _divided(sums: Doubles, gaussians: int, rng: np.random.Generator) -> Doubles:
    """Share each state's moments among Gaussians whose means are a little apart."""
    counts = sums[..., None, -1:]
    mean, square = np.split(sums[..., None, :-1] / counts, 2, axis=-1)
    variance = np.maximum(square - mean**2, 0)
    noise = rng.normal(0, _SPREAD, (*sums.shape[:2], gaussians, mean.shape[-1]))
    mean = mean + (noise - noise.mean(axis=2, keepdims=True)) * np.sqrt(variance)
    points = np.concatenate([mean, variance + mean**2, np.ones_like(mean[..., :1])], axis=-1)
    return points * counts / gaussians
