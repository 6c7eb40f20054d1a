"""A bigram hierarchical Pitman-Yor model, as the Chinese restaurants of Teh (2006).

There is a restaurant for each context, and a last one, the root, whose customers are the others'
tables. The root's dishes are drawn uniformly.
"""

from typing import NamedTuple, Self

import numpy as np

from engine.arrays import Doubles, Ints
from engine.jit import kernel

DISCOUNT, STRENGTH = range(2)
FIRST_HYPERPARAMETERS = ((0.5, 1.0), (0.5, 1.0))
"""The discount and strength of the contexts, and of the root."""


class Seating(NamedTuple):
    """Who sits where. The first three are restaurants × dishes."""

    customers: Ints
    tables: Ints
    first: Ints
    """Where a dish's tables start in `sizes`."""
    sizes: Ints
    totals: Ints
    """Restaurants × their customers and their tables."""

    @classmethod
    def empty(cls, counts: Ints) -> Self:
        """Make room for contexts × units counts."""
        room = np.vstack([counts, counts.sum(axis=0)])
        first, nobody = np.cumsum(room).reshape(room.shape) - room, np.zeros_like(room)
        sizes, totals = np.zeros(room.sum(), np.int64), np.zeros((len(room), 2), np.int64)
        return cls(nobody, nobody.copy(), first, sizes, totals)

    def sweep(self, counts: Ints, hyperparameters: Doubles, rng: np.random.Generator) -> None:
        """Seat every customer who is not yet seated, or else seat as many again, by Gibbs steps."""
        _sweep(self, counts, hyperparameters, rng)

    def predictive(self, hyperparameters: Doubles) -> Doubles:
        """Return the chance of each unit (column) in each context (row)."""
        chances: Doubles = np.full(self.customers.shape[1], 1 / self.customers.shape[1])
        for rows, (discount, strength) in zip(_LEVELS[::-1], hyperparameters[::-1], strict=True):
            customers, tables = self.totals[rows].T[..., None]
            own = self.customers[rows] - discount * self.tables[rows]
            chances = (own + (strength + discount * tables) * chances) / (strength + customers)
        return chances

    def draw_hyperparameters(self, current: Doubles, rng: np.random.Generator) -> Doubles:
        """Take a Gibbs step by Teh's auxiliary variables, under Beta(1, 1) and Gamma(1, 1)."""
        drawn = []
        for rows, sizes, (discount, strength) in zip(
            _LEVELS, np.split(self.sizes, [self.first[-1, 0]]), current, strict=True
        ):
            customers, tables = self.totals[rows].T
            x = rng.beta(strength + 1, customers[customers > 1] - 1)
            i, reached = _over(tables)
            y = rng.binomial(reached, strength / (strength + discount * i)).sum()
            j, grown = _over(sizes)
            not_z = rng.binomial(grown, (1 - discount) / (j - discount)).sum()
            discount = rng.beta(1 + reached.sum() - y, 1 + not_z)
            drawn.append((discount, rng.gamma(1 + y) / (1 - np.log(x).sum())))
        return np.array(drawn)


_LEVELS = slice(0, -1), slice(-1, None)


def _over(values: Ints) -> tuple[Ints, Ints]:
    """Return 1, 2, … and how many of the values exceed each."""
    exceeding = np.cumsum(np.bincount(values)[::-1])[::-1][2:]
    return np.arange(1, len(exceeding) + 1), exceeding


@kernel
def _sweep(
    seating: Seating, counts: Ints, hyperparameters: Doubles, rng: np.random.Generator
) -> None:
    customers, tables, first, sizes, totals = seating
    root, dishes = counts.shape
    for context in range(root):
        for dish in range(dishes):
            for _ in range(counts[context, dish]):
                # A random customer leaves. If that clears a table, one leaves the root too.
                for level in range(2 if customers[context, dish] == counts[context, dish] else 0):
                    r = root if level else context
                    table, left = first[r, dish], int(rng.random() * customers[r, dish])
                    while left >= sizes[table]:
                        table, left = table + 1, left - sizes[table]
                    sizes[table] -= 1
                    customers[r, dish] -= 1
                    totals[r, 0] -= 1
                    if sizes[table]:
                        break
                    tables[r, dish] -= 1
                    totals[r, 1] -= 1
                    last = first[r, dish] + tables[r, dish]
                    sizes[table], sizes[last] = sizes[last], 0

                # A customer arrives. If that opens a table, one arrives at the root too.
                discount, strength = hyperparameters[1, DISCOUNT], hyperparameters[1, STRENGTH]
                own = customers[root, dish] - discount * tables[root, dish]
                fresh = (strength + discount * totals[root, 1]) / dishes
                of_root = (own + fresh) / (strength + totals[root, 0])
                for level in range(2):
                    r, base = (root, 1 / dishes) if level else (context, of_root)
                    discount = hyperparameters[level, DISCOUNT]
                    fresh = (hyperparameters[level, STRENGTH] + discount * totals[r, 1]) * base
                    mass = rng.random() * (customers[r, dish] - discount * tables[r, dish] + fresh)
                    table, stop = first[r, dish], first[r, dish] + tables[r, dish]
                    while table < stop and mass >= sizes[table] - discount:
                        table, mass = table + 1, mass - (sizes[table] - discount)
                    sizes[table] += 1
                    customers[r, dish] += 1
                    totals[r, 0] += 1
                    if table < stop:
                        break
                    tables[r, dish] += 1
                    totals[r, 1] += 1
