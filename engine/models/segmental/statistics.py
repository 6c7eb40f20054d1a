"""What a pass over some frames finds. Statistics add, whether from shards or from another run."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.arrays import Doubles, Ints, State
from engine.models.segmental.trellis import ENDS, LEAVES


@dataclass(frozen=True)
class Statistics:
    """Expected or sampled counts, by unit."""

    moments: Doubles
    """Units × states × Gaussians × the sums of x, x² and 1."""
    moves: Doubles
    """Units × states × how often the state is kept, is left, and ends a piece."""
    pairs: Doubles
    """How often each unit (column) follows each, in decoded paths. The last row is a pause's."""

    @classmethod
    def zeros(cls, units: int, states: int, gaussians: int, dimensions: int) -> Self:
        """Return those of no frames."""
        moments = np.zeros((units, states, gaussians, 2 * dimensions + 1))
        return cls(moments, np.zeros((units, states, 3)), np.zeros((units + 1, units)))

    def __len__(self) -> int:
        return len(self.moments)

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.moments + other.moments, self.moves + other.moves, self.pairs + other.pairs
        )

    def __mul__(self, weight: float) -> Self:
        return type(self)(self.moments * weight, self.moves * weight, self.pairs * weight)

    @property
    def frames(self) -> Doubles:
        """The frames of each unit."""
        return self.moments[..., -1].sum(axis=(1, 2))

    @property
    def segments(self) -> Doubles:
        """The segments of each unit."""
        return self.moves[:, 0, LEAVES] + self.moves[:, 0, ENDS]

    def of_units(self, units: Ints) -> Self:
        """Return those of some units."""
        pairs = self.pairs[np.append(units, len(self))][:, units]
        return type(self)(self.moments[units], self.moves[units], pairs)

    def placed(self, units: Ints, count: int) -> Self:
        """Return `count` units, with each of these added to the one that `units` names."""
        _, states, gaussians, length = self.moments.shape
        wide = self.zeros(count, states, gaussians, length // 2)
        np.add.at(wide.moments, units, self.moments)
        np.add.at(wide.moves, units, self.moves)
        np.add.at(wide.pairs, np.ix_(np.append(units, count), units), self.pairs)
        return wide

    def state(self, prefix: str = "") -> State:
        """Return what `restore` needs."""
        return {prefix + name: array for name, array in vars(self).items()}

    @classmethod
    def restore(cls, state: State, prefix: str = "") -> Self:
        """Rebuild saved statistics."""
        return cls(state[f"{prefix}moments"], state[f"{prefix}moves"], state[f"{prefix}pairs"])
