"""The DPGMM's own sampler, watched one move at a time.

Every move is made by the sampler's functions, on its random numbers, so with all moves on the chain
is `Dpgmm`'s to the bit. Those functions keep no ratios: each is worked out again from what they
drew, and each outcome is read off the partition.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, cast

import numpy as np

from engine.arrays import Doubles, Floats, Ints
from engine.features.features import Features
from engine.lessons.ellipses import roots_of
from engine.models.dpgmm import merges, search, sequential
from engine.models.dpgmm.collapsed import reseat
from engine.models.dpgmm.odds import log_split_odds, log_weights
from engine.models.dpgmm.sampler import Dpgmm
from engine.models.dpgmm.settings import DpgmmSettings
from engine.models.mixture.gaussians import Gaussians
from engine.models.mixture.moments import sum_moments
from engine.models.mixture.neighbours import Lists
from engine.models.mixture.sweep import Sweep

Stage = Literal["gaussians", "labels", "clusters", "pairs", "reseat"]


@dataclass(frozen=True)
class Proposal:
    """A split of some points into two sides, or a merge of those sides."""

    kind: Literal["split", "merge"]
    rows: Ints
    sides: Ints
    log_odds: float
    """log R: the posterior odds of the sides apart against together."""
    log_correction: float | None
    """What is added to that: H in search, or −log q. None if the sampler refused without it."""
    accepted: bool

    @property
    def log_ratio(self) -> float:
        """The log of the chance of acceptance, where that is under 1. Without q, a bound on it."""
        apart = self.log_odds + (self.log_correction or 0)
        return apart if self.kind == "split" else -apart


@dataclass(frozen=True)
class Move:
    """One thing that the sampler did."""

    stage: Stage
    units: Ints
    """The id of each point's unit afterwards."""
    proposal: Proposal | None = None
    drawn: dict[int, Floats] = field(default_factory=dict)
    """The root of each unit's Gaussian, by id, if the move draws or uses those."""


@dataclass(frozen=True)
class _KeepingSweep(Sweep):
    """Keeps what the label step gave, before splits and merges write over it."""

    kept: list[Any] = field(default_factory=list)

    def over_shards(self, *arguments: Any) -> tuple[Ints, Sequence[Doubles]]:
        labels, statistics = super().over_shards(*arguments)
        self.kept[:] = [each.copy() for each in (labels, *statistics)]
        return labels, statistics


class _KeepingGenerator:
    """Passes calls on to a generator, and keeps the last result of each method."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self.kept: dict[str, Any] = {}

    def __getattr__(self, name: str) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            self.kept[name] = getattr(self._rng, name)(*arguments)
            return self.kept[name]

        return call


class WatchedChain(Dpgmm):
    """A chain on at most 1,000 points, with or without the moves that change its unit count."""

    def __init__(
        self, points: Floats, settings: DpgmmSettings, *, splits: bool, reseats: bool
    ) -> None:
        count = len(points)
        super().__init__(Features(points, np.array([0, count]), np.ones(count, bool), 1), settings)
        self.splits, self.reseats = splits, reseats
        self.moves: list[Move] = []
        """Those of the last iteration."""
        self.watching = True
        """Whether they include its proposals, which take as long again to describe."""

    @property
    def searching(self) -> bool:
        """Whether the next iteration makes the moves of search, which are not exact."""
        return self.splits and self.schedule.searching

    @property
    def units(self) -> Ints:
        """The id of each point's unit, in the order of `training.points`."""
        return self.partition.ids[self.partition.labels]

    def move(self, sweep: Sweep) -> None:
        partition = self.partition
        gaussians, nearest = sweep.draw_parameters(partition)
        drawn = dict(zip(partition.ids.tolist(), roots_of(gaussians), strict=True))
        self.moves = [Move("gaussians", self.units, drawn=drawn)]
        if self.searching:
            self._search(_KeepingSweep(**vars(sweep)), gaussians, nearest)
        else:
            sweep.exact_labels(partition, gaussians, nearest)
            self.moves.append(Move("labels", self.units, drawn=drawn))
        if self.splits and self.watching:
            self._try_pairs(sweep)
        elif self.splits:
            sequential.split_or_merge(sweep, partition, self.settings.alpha)
        if self.reseats:
            reseat(sweep, partition, self.settings.alpha)
            self.moves.append(Move("reseat", self.units))

    def _search(self, sweep: _KeepingSweep, gaussians: Gaussians, nearest: Ints) -> None:
        """Search settles all its splits and merges at once. Tell them one after another."""
        partition, alpha, ids = self.partition, self.settings.alpha, self.partition.ids
        before = partition.moments  # merges are judged by the labels that the iteration began with
        self.halves = search.search(sweep, partition, self.halves, gaussians, nearest, alpha)
        halves, moments, entropies, overlaps = sweep.kept
        labels, final, left, right = halves // 2, self.units, moments[::2], moments[1::2]
        self.moves.append(Move("labels", ids[labels], drawn=self.moves[0].drawn))

        def tell(kind: Any, rows: Ints, sides: Ints, odds: float, entropy: float) -> None:
            accepted = (np.ptp(final[rows]) > 0) == (kind == "split")
            units = self.moves[-1].units.copy()
            if accepted:
                units[rows] = final[rows]
            proposal = Proposal(kind, rows, sides, odds, entropy, bool(accepted))
            self.moves.append(Move("clusters", units, proposal))

        whole = set(labels.tolist())
        for a, b, odds, entropy in self._neighbours(before, nearest, overlaps):
            if a in whole and b in whole:
                rows = np.flatnonzero((labels == a) | (labels == b))
                merged = final[labels == a][0] == final[labels == b][0]
                sides = (labels[rows] == b).astype(np.int32)
                tell("merge", rows, sides, odds, entropy)
                whole -= {a, b} if merged else set()
            else:  # one has just emptied: if the other has not split, they may have merged
                whole -= {unit for unit in (a, b) if len(set(final[labels == unit])) == 1}
        split_odds = log_split_odds(sweep.prior, alpha, left, right)
        for unit in sorted(whole):
            rows = np.flatnonzero(labels == unit)
            tell("split", rows, halves[rows] % 2, split_odds[unit], entropies[unit])

    def _neighbours(
        self, moments: Doubles, nearest: Ints, overlaps: Doubles
    ) -> list[tuple[int, int, float, float]]:
        """Return the pairs of units that `find_merges` tried, with log R and H."""
        count, alpha = len(moments), self.settings.alpha
        near = nearest[:, 1 : 1 + merges.CANDIDATES]
        a, b = np.divmod(np.unique(merges._pair_numbers(nearest[:, :1], near, count)), count)
        if len(a) == 0:
            return []
        lists = Lists.own(nearest[:, : search._LISTED])
        shared, _ = merges._overlaps(lists.listed_by, lists.members, overlaps, a, b, count)
        alone = log_weights(self.prior, alpha, moments)
        odds = alone[a] + alone[b] - log_weights(self.prior, alpha, moments[a] + moments[b])
        return [(a[i], b[i], odds[i], shared[i]) for i in merges._pair_off(a, b, odds + shared)]

    def _try_pairs(self, sweep: Sweep) -> None:
        """Do as `split_or_merge` does, and tell each proposal."""
        rng, count = sweep.key.rng("sequential"), len(sweep.points)
        proposals = min(sequential.MOST_PROPOSALS, count // 2)
        for first, second in rng.integers(count, size=(proposals, 2)):
            if first != second:
                proposal = self._try_pair(sweep, first, second, _KeepingGenerator(rng))
                self.moves.append(Move("pairs", self.units, proposal))

    def _try_pair(self, sweep: Sweep, first: int, second: int, rng: _KeepingGenerator) -> Proposal:
        partition, prior, alpha = self.partition, sweep.prior, self.settings.alpha
        labels, before = partition.labels.copy(), len(partition)
        sequential._propose(sweep, partition, alpha, first, second, cast(Any, rng))
        a, b = labels[first], labels[second]
        members = np.setdiff1d(np.flatnonzero((labels == a) | (labels == b)), [first, second])
        rows = np.concatenate([[first, second], rng.kept.get("permutation", members)])
        points, sides, correction = sweep.points[rows], (labels[rows] != a).astype(np.int32), None
        if "random" in rng.kept:
            uniforms = rng.kept["random"]
            correction = -sequential._allocate(points, sides, uniforms, prior.diagonal, prior.nu0)
        moments = sum_moments(points, sides, 2, prior.dimensions)
        odds = log_split_odds(prior, alpha, moments[:1], moments[1:])[0]
        kind: Any = "split" if a == b else "merge"
        return Proposal(kind, rows, sides, odds, correction, len(partition) != before)
