"""The search phase: the paper's sub-cluster splits, and merges of neighbours. Quick, not exact.

Both are judged by log R + H, where H is the entropy of the division of the frames between the two
sides. R scores a single labelling; adding H counts all those that are as good. Without it, two true
Gaussians 3σ apart would never split, and would be merged if they had.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine import workers
from engine.arrays import Doubles, Flags, Floats, Ints
from engine.models.dpgmm.halves import cut, draw_sides
from engine.models.dpgmm.merges import find_merges
from engine.models.dpgmm.odds import log_split_odds
from engine.models.mixture.gaussians import UNITS_PER_JOB, Gaussians
from engine.models.mixture.labels import draw_labels
from engine.models.mixture.neighbours import Lists
from engine.models.mixture.partition import Partition
from engine.models.mixture.sweep import Shard, Sweep

_PATIENCE = 15
"""Iterations that a unit's halves get to split before they are cut afresh."""

MANY_UNITS, LEAST_SHARE = 512, 1 / 2048
"""Among more units than this, both halves of a split must hold this share of the frames.

Where speech is repeated, as in an augmented corpus, the posterior would give a unit to the copies
of every few frames.
"""

_LISTED = 9  # a unit and its 8 nearest; with the units that list it, about 12


@dataclass(frozen=True)
class Halves:
    """The sub-clusters of some units, with the iterations since each unit last split or merged."""

    ids: Ints
    moments: Doubles
    ages: Ints

    @classmethod
    def none(cls, partition: Partition) -> Self:
        """Return the halves of no unit."""
        nothing = np.empty(0, np.int64)
        return cls(nothing, np.empty((0, 2, partition.moments.shape[1])), nothing)


def search(
    sweep: Sweep,
    partition: Partition,
    halves: Halves,
    gaussians: Gaussians,
    nearest: Ints,
    alpha: float,
) -> Halves:
    """Draw labels and sides, then split and merge. Return the halves of the units left alone."""
    sides, ages = _draw_half_gaussians(sweep, partition, halves, alpha)
    lists = Lists.own(nearest[:, :_LISTED])
    labels, (moments, entropies, overlaps) = sweep.over_shards(
        _step, partition.labels, gaussians, lists, sides
    )
    halves = Halves(partition.ids, moments.reshape(len(partition), 2, -1), ages + 1)
    units = np.arange(len(partition))
    merged_into = find_merges(sweep, partition, nearest, lists, overlaps, alpha)
    merging = np.bincount(merged_into)[merged_into] > 1
    splitting = _splits(sweep, halves, entropies, alpha) & ~merging

    groups = np.stack([merged_into, np.where(splitting, len(units) + units, merged_into)], axis=1)
    partition.labels, partition.moments = labels, moments
    partition.regroup(units.repeat(2), groups.ravel())
    kept = ~merging & ~splitting
    return Halves(halves.ids[kept], halves.moments[kept], halves.ages[kept])


def _step(
    points: Floats, shard: Shard, gaussians: Gaussians, lists: Lists, sides: Gaussians
) -> tuple[Ints, Doubles, Doubles, Doubles]:
    """Draw a shard's labels and then their sides. Return 2 · label + side, and the statistics."""
    rng = shard.rng("labels")
    labels, overlaps = draw_labels(
        points, shard.labels, gaussians, lists, rng, measure_overlap=True
    )
    labels, entropies = draw_sides(points, labels, sides, rng)
    return *shard.outcome(points, labels, len(sides)), entropies, overlaps


def _draw_half_gaussians(
    sweep: Sweep, partition: Partition, halves: Halves, alpha: float
) -> tuple[Gaussians, Ints]:
    """Draw the halves' weights (Eq. 8) and Gaussians (Eq. 9), cutting some units afresh."""
    _, with_halves, places = np.intersect1d(partition.ids, halves.ids, return_indices=True)
    place = np.full(len(partition), -1)
    place[with_halves] = places
    ages = np.zeros(len(partition), np.int64)
    ages[with_halves] = halves.ages[places]

    stuck = np.zeros(len(partition), bool)
    stuck[with_halves] = halves.moments[places, :, 0].min(axis=1) == 0
    tries = ages // _PATIENCE

    def draw(units: slice) -> Gaussians:
        rng = sweep.key.rng("halves", units.start)
        fresh = (ages[units] % _PATIENCE == 0) | stuck[units]
        moments = np.empty((len(fresh), 2, partition.moments.shape[1]))
        moments[~fresh] = halves.moments[place[units][~fresh]]
        if fresh.any():
            moments[fresh] = cut(
                partition.moments[units][fresh], tries[units][fresh], sweep.whitening, rng
            )
        sides = moments.reshape(2 * len(fresh), -1)
        weights = rng.standard_gamma(sides[:, 0] + alpha / 2)
        return Gaussians.of(sweep.prior.draw_roots(sides, rng), weights)

    return Gaussians.join(workers.run(draw, workers.spans(len(partition), UNITS_PER_JOB))), ages


def _splits(sweep: Sweep, halves: Halves, entropies: Doubles, alpha: float) -> Flags:
    """Return whether each unit splits into its halves."""
    parts = workers.run(
        lambda units: log_split_odds(sweep.prior, alpha, *halves.moments[units].swapaxes(0, 1)),
        workers.spans(len(entropies), 2 * UNITS_PER_JOB),
    )
    threshold = -sweep.key.rng("splits").standard_exponential(len(entropies))
    least = LEAST_SHARE * len(sweep.points) if len(entropies) > MANY_UNITS else 0
    are_large = halves.moments[:, :, 0].min(axis=1) >= least
    return (np.concatenate(parts) + entropies > threshold) & are_large
