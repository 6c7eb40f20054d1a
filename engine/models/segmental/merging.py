"""Merging twins: units that share one sound, which passes alone take very long to undo."""

import numpy as np
from scipy.spatial.distance import cdist

from engine.models.segmental.posterior import Posterior, Prior
from engine.models.segmental.statistics import Statistics


def merge_twins(statistics: Statistics, prior: Prior) -> Statistics:
    """Merge units with their nearest, where the pooled frames have more evidence than apart.

    The lower bound cannot fall: the merged unit's greater weight makes up for the entropy that is
    lost. The larger unit takes the frames, and the smaller is left empty.
    """
    frames = statistics.frames
    units = np.flatnonzero(frames > 0)
    if len(units) < 2:
        return statistics
    held = statistics.of_units(units)
    sums = held.moments.sum(axis=2)
    means = (sums[..., : sums.shape[-1] // 2] / (sums[..., -1:] + 1)).reshape(len(units), -1)
    nearest = (cdist(means, means) + np.diag(np.full(len(units), np.inf))).argmin(axis=1)
    apart = Posterior(prior, held).evidence()
    gains = Posterior(prior, held + held.of_units(nearest)).evidence() - apart - apart[nearest]

    targets, taken = np.arange(len(statistics)), set[int]()
    for index in np.argsort(-gains)[: np.count_nonzero(gains > 0)]:
        smaller, larger = sorted(units[[index, nearest[index]]], key=frames.__getitem__)
        if taken.isdisjoint((smaller, larger)):
            targets[smaller] = larger
            taken |= {smaller, larger}
    return statistics.placed(targets, len(statistics)) if taken else statistics
