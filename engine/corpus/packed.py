"""Many tiers in a few arrays. As objects they are slow to make, and slow garbage collection."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from engine.arrays import Doubles, Ints
from engine.corpus.corpus import Tier
from engine.evaluation.labels import bounds_of, encode, ranges


@dataclass(frozen=True)
class PackedTiers:
    """The intervals of one tier after another."""

    bounds: Ints
    """The interval at which each tier starts, and then their number."""
    starts: Doubles
    ends: Doubles
    codes: Ints
    labels: tuple[str, ...]
    """What the codes stand for, sorted. Each is in use."""

    @classmethod
    def of(cls, tiers: Iterable[Tier]) -> Self:
        """Pack some tiers."""
        tiers = list(tiers)
        return cls(
            bounds_of(np.array([len(tier.labels) for tier in tiers], np.int64)),
            np.concatenate([[], *(tier.starts for tier in tiers)]),
            np.concatenate([[], *(tier.ends for tier in tiers)]),
            *encode([label for tier in tiers for label in tier.labels]),
        )

    def __call__(self, number: int) -> Tier:
        """Return one of them."""
        own = slice(self.bounds[number], self.bounds[number + 1])
        labels = tuple(map(self.labels.__getitem__, self.codes[own].tolist()))
        return Tier(self.starts[own], self.ends[own], labels)

    def some(self, numbers: Ints) -> Self:
        """Return some of them."""
        sizes = np.diff(self.bounds)[numbers]
        rows = ranges(self.bounds[numbers], sizes)
        codes = self.codes[rows]
        used = np.flatnonzero(np.bincount(codes))
        labels = tuple(self.labels[code] for code in used)
        starts, ends = self.starts[rows], self.ends[rows]
        return type(self)(bounds_of(sizes), starts, ends, np.searchsorted(used, codes), labels)


class OnDemand(Mapping[str, Any]):
    """Makes a value of its recipe whenever it is asked for."""

    def __init__(self, recipes: dict[str, Any], make: Callable[[Any], Any]) -> None:
        self.recipes, self.make = recipes, make

    def __getitem__(self, key: str) -> Any:
        return self.make(self.recipes[key])

    def __contains__(self, key: object) -> bool:
        return key in self.recipes

    def __iter__(self) -> Iterator[str]:
        return iter(self.recipes)

    def __len__(self) -> int:
        return len(self.recipes)


def packed(tiers: Mapping[str, Tier], ids: Iterable[str]) -> PackedTiers:
    """Return the tiers with these ids, without making each if they are packed already."""
    if isinstance(tiers, OnDemand) and isinstance(tiers.make, PackedTiers):
        return tiers.make.some(np.array([tiers.recipes[id_] for id_ in ids], np.int64))
    return PackedTiers.of(tiers[id_] for id_ in ids)
