"""Small made-up data, and chains on it."""

import numpy as np

from engine.features.features import Features
from engine.models.dpgmm.sampler import Dpgmm
from engine.models.dpgmm.settings import DpgmmSettings


def features_of(frames, speech=None):
    frames = np.ascontiguousarray(frames, np.float32)
    speech = np.ones(len(frames), bool) if speech is None else speech
    return Features(frames, np.array([0, len(frames)]), speech, 100.0)


def blobs(units, dimensions, count, *, spread=6.0, seed=0):
    """Return frames from well-separated Gaussians of different shapes, and their true labels."""
    rng = np.random.default_rng(seed)
    means = rng.normal(0, spread, (units, dimensions))
    if dimensions <= 2:
        means = np.zeros((units, dimensions))
        means[:, 0] = 2 * spread * np.arange(units)
    shapes = np.eye(dimensions) + rng.normal(0, 0.3 / dimensions**0.5, (units, *[dimensions] * 2))
    truth = rng.integers(units, size=count)
    noise = np.einsum("nij,nj->ni", shapes[truth], rng.standard_normal((count, dimensions)))
    return features_of(means[truth] + noise), truth


def dpgmm(features, **settings):
    return Dpgmm(features, DpgmmSettings().changed(**settings))


def settle(model, most=1000):
    for _ in range(most):
        model.step()
        if model.snapshot().status.settled:
            return model.snapshot()
    raise AssertionError(f"not settled after {most} iterations")


def large_units(snapshot):
    """Count the units that are more than the crumbs which the posterior always has a few of."""
    return int(np.sum(snapshot.unit_shares > 0.01))


def planted(units=5, utterances=40, segments=12, dimensions=8, *, rate=100.0, cycle=False, seed=0):
    """Return utterances of three-part units in a random order or in a cycle, and their labels."""
    rng = np.random.default_rng(seed)
    means = rng.normal(0, 3, (units, 1, dimensions)) + rng.normal(0, 1, (units, 3, dimensions))
    steps = rng.integers(1, 2 if cycle else units, utterances * segments)
    lengths = rng.integers(max(1, rate // 50), rate // 20 + 1, (len(steps), 3))
    states = np.repeat(np.cumsum(steps)[:, None] % units * 3 + np.arange(3), lengths.ravel())
    frames = means.reshape(-1, dimensions)[states] + rng.normal(size=(len(states), dimensions))
    offsets = np.append(0, np.cumsum(lengths.reshape(utterances, -1).sum(axis=1)))
    return Features(frames.astype("f4"), offsets, np.ones(len(states), bool), rate), states // 3


def same_state(a, b):
    return a.keys() == b.keys() and all(np.array_equal(a[name], b[name]) for name in a)
