"""Restricted Gibbs sampling: parameters given labels, then labels given parameters.

Each is a map, over units or over shards, and results are summed in a fixed order.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from engine import workers
from engine.arrays import Doubles, Floats, Ints
from engine.cluster import shards
from engine.models.keys import Key
from engine.models.mixture.blocks import BLOCK
from engine.models.mixture.gaussians import UNITS_PER_JOB, Gaussians
from engine.models.mixture.labels import draw_labels, first_ranks
from engine.models.mixture.moments import sum_moments
from engine.models.mixture.neighbours import Lists, Shapes, nearest_units
from engine.models.mixture.partition import Partition
from engine.models.mixture.prior import Prior
from engine.models.mixture.training_set import shard_spans
from engine.models.mixture.whitening import Whitening

_NEW_POINTS_PER_JOB = 8192


@dataclass(frozen=True)
class Layout:
    """How the work is cut up. It sets how fast the chain mixes, and not its stationary law."""

    list_length: int = 12
    shards: int | None = None
    block: int = BLOCK
    sequential_frames: int = 1000
    """The most frames that an exact split or merge deals out."""
    collapsed_frames: int = 1000
    """The most frames in use for which the collapsed sweep runs."""


class Shard(NamedTuple):
    """What a step is told of a shard besides its points."""

    number: int
    labels: Ints
    key: Key
    dimensions: int

    def rng(self, purpose: str) -> np.random.Generator:
        """Return one of its random streams."""
        return self.key.rng(purpose, self.number)

    def ranks(self) -> Doubles:
        """Return the random rank of each point."""
        return self.rng("ranks").random(len(self.labels))

    def outcome(self, points: Floats, labels: Ints, count: int) -> tuple[Ints, Doubles]:
        """Return new labels under `count`, in few bytes, and their moments."""
        short = labels.astype(np.int16) if count <= 2**15 else labels
        return short, sum_moments(points, labels, count, self.dimensions)


@dataclass(frozen=True)
class Sweep:
    """What the moves of one iteration work with."""

    points: Floats
    """The points in use."""
    held: shards.Shards[tuple[int, int]]
    whitening: Whitening
    prior: Prior
    key: Key
    layout: Layout

    def draw_parameters(self, partition: Partition) -> tuple[Gaussians, Ints]:
        """Draw the weights (Eq. 5) and the Gaussians (Eq. 6), and find each unit's nearest units.

        The weight of all the empty units is left out: it scales every score alike.
        """
        weights = self.key.rng("weights").standard_gamma(partition.counts)

        def draw(units: slice) -> tuple[Gaussians, Shapes]:
            rng = self.key.rng("gaussians", units.start)
            roots = self.prior.draw_roots(partition.moments[units], rng)
            return Gaussians.of(roots, weights[units]), Shapes.of(roots)

        parts = workers.run(draw, workers.spans(len(partition), UNITS_PER_JOB))
        gaussians = Gaussians.join([part[0] for part in parts])
        shapes = [part[1] for part in parts]
        return gaussians, nearest_units(shapes, gaussians.offsets, self.layout.list_length)

    def over_shards(
        self, step: Callable[..., tuple[Ints, *tuple[Doubles, ...]]], labels: Ints, *shared: Any
    ) -> tuple[Ints, Sequence[Doubles]]:
        """Run `step(points, shard, *shared)` on each shard. Join its labels, and sum the rest."""
        parts, totals = self.held.sweep(step, self._shards(labels), *shared)
        return np.concatenate(parts, dtype=np.int32), totals

    def _shards(self, labels: Ints) -> list[tuple[tuple[int, int], Shard]]:
        return [
            ((span.start, span.stop), Shard(number, labels[span], self.key, self.prior.dimensions))
            for number, span in enumerate(shard_spans(len(self.points), self.layout.shards))
        ]

    def exact_labels(self, partition: Partition, gaussians: Gaussians, nearest: Ints) -> None:
        """Draw new labels (Eq. 7) in a way that leaves the posterior invariant.

        The frames are ranked at random, and each unit's first stays, so that no unit can empty.
        """
        shared = gaussians, Lists.exact(nearest), self._pins(partition), self.layout.block
        labels, (moments,) = self.over_shards(_exact_step, partition.labels, *shared)
        partition.update(labels, moments)

    def _pins(self, partition: Partition) -> Doubles:
        def first(shard: Shard) -> Doubles:
            return first_ranks(shard.labels, shard.ranks(), len(partition))

        firsts = workers.run(first, [shard for _, shard in self._shards(partition.labels)])
        return np.stack(firsts).min(axis=0)

    def resize(self, partition: Partition, gaussians: Gaussians) -> None:
        """Fit the partition to the points in use. New ones draw their label among all units."""
        known = min(len(partition.labels), len(self.points))
        spans = workers.spans(len(self.points) - known, _NEW_POINTS_PER_JOB)
        jobs = [(span.start, self.points[known:][span]) for span in spans]
        drawn = shards.imap(_first_step, jobs, gaussians, Lists.of_all(len(partition)), self.key)
        labels = np.concatenate([partition.labels[:known], *drawn])
        _, (moments,) = self.held.sweep(_counting_step, self._shards(labels), len(partition))
        partition.update(labels, moments)

    def moments(self, span: slice, labels: Ints, count: int) -> Doubles:
        """Return the moments of some points for each label."""
        return sum_moments(self.points[span], labels, count, self.prior.dimensions)


def _exact_step(
    points: Floats, shard: Shard, gaussians: Gaussians, lists: Lists, pins: Doubles, block: int
) -> tuple[Ints, Doubles]:
    rng, ranks = shard.rng("labels"), shard.ranks()
    block = min(block, BLOCK)  # a worker's vectors may be narrower
    labels, _ = draw_labels(
        points, shard.labels, gaussians, lists, rng, ranks=ranks, pins=pins, block=block
    )
    return shard.outcome(points, labels, len(gaussians))


def _first_step(job: tuple[int, Floats], gaussians: Gaussians, lists: Lists, key: Key) -> Ints:
    start, points = job
    rng = key.rng("new labels", start)
    return draw_labels(points, np.zeros(len(points), np.int32), gaussians, lists, rng)[0]


def _counting_step(points: Floats, shard: Shard, units: int) -> tuple[None, Doubles]:
    return None, sum_moments(points, shard.labels, units, shard.dimensions)
