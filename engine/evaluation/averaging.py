"""From the errors of cells to one error rate, with its interval."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine import workers
from engine.arrays import Doubles, Ints
from engine.evaluation.cells import Cells
from engine.evaluation.task import Task

_RESAMPLES = 1000
_MOST_DRAWS = 1 << 16
_MOST_PENDING = 1 << 20


class PairError(NamedTuple):
    """How often an X of phone `a` was found nearer to phone `b` than to its own."""

    a: str
    b: str
    error: float
    cells: int
    triplets: int


@dataclass(frozen=True)
class AbxError:
    """The ABX error of one speaker condition. Chance is 0.5."""

    error: float
    interval: tuple[float, float] | None
    """95%, by a bootstrap over phone pairs. None if there is only one pair."""
    cells: int
    triplets: int
    pairs: tuple[PairError, ...]
    """Each ordered phone pair that has a cell, worst first. `error` is the mean of theirs."""

    def matrix(self) -> tuple[tuple[str, ...], Doubles]:
        """Return the phones, and A × B errors with NaN where a pair has no cell."""
        phones = sorted({phone for pair in self.pairs for phone in (pair.a, pair.b)})
        index = {phone: i for i, phone in enumerate(phones)}
        errors = np.full((len(phones), len(phones)), np.nan)
        for pair in self.pairs:
            errors[index[pair.a], index[pair.b]] = pair.error
        return tuple(phones), errors


class Tally:
    """Sums the cells of one speaker condition as they come, by phone pair and `level`.

    Cells are averaged within a level, then levels within a phone pair, then phone pairs.
    """

    def __init__(self, task: Task, phones: tuple[str, ...], level: Ints, across: bool) -> None:
        self._task, self._phones, self._level, self._across = task, phones, level, across
        self._levels = level.max(initial=0) + 1
        self._keys: list[Ints] = [np.empty(0, np.int64)]
        self._sums: list[Doubles] = [np.empty((3, 0))]  # errors of cells, cells, triplets
        self._pending = 0

    def add(self, cells: Cells) -> None:
        """Take in those of the cells that are of this speaker condition."""
        task = self._task
        mine = (task.speaker[cells.x] != task.speaker[cells.b]) == self._across
        x, b, half_errors, triplets, whole = (column[mine] for column in cells)
        pair = task.phone[x] * len(self._phones) + task.phone[b]
        self._keys.append(pair * self._levels + self._level[b])
        self._sums.append(np.stack((half_errors / (2 * whole), triplets / whole, triplets)))
        self._pending += len(x)
        if self._pending > max(_MOST_PENDING, len(self._keys[0])):
            self._merge()

    def _merge(self) -> tuple[Ints, Doubles]:
        keys, sums = _sum_by(np.concatenate(self._keys), np.concatenate(self._sums, axis=1))
        self._keys, self._sums, self._pending = [keys], [sums], 0
        return keys, sums

    def result(self) -> AbxError | None:
        """Return the average, or None if there was no cell."""
        keys, (errors, cells, triplets) = self._merge()
        if not len(keys):
            return None
        cells = np.rint(cells)
        pairs, (errors, levels, cells, triplets) = _sum_by(
            keys // self._levels, np.stack((errors / cells, np.ones(len(keys)), cells, triplets))
        )
        errors /= levels
        a, b = np.divmod(pairs, len(self._phones))
        names, order = np.array(self._phones, object), np.lexsort((-triplets, -errors))
        columns = names[a], names[b], errors, cells.astype(np.int64), triplets.astype(np.int64)
        return AbxError(
            error=float(errors.mean()),
            interval=_interval(errors, np.minimum(a, b) * len(names) + np.maximum(a, b)),
            cells=int(cells.sum()),
            triplets=int(triplets.sum()),
            pairs=tuple(
                map(PairError, *(column[order].tolist() for column in columns), strict=True)
            ),
        )


def _sum_by(keys: Ints, values: Doubles) -> tuple[Ints, Doubles]:
    distinct, index = np.unique(keys, return_inverse=True)
    return distinct, np.stack([np.bincount(index, row, len(distinct)) for row in values])


def _interval(errors: Doubles, contrast: Ints) -> tuple[float, float] | None:
    """Resample phone pairs. (A, B) and (B, A) share their items, so they are drawn together."""
    _, (sums, counts) = _sum_by(contrast, np.stack((errors, np.ones(len(errors)))))
    if len(sums) < 2:
        return None
    both = sums + 1j * counts  # so that one gather fetches a pair's two numbers

    def resample(span: slice) -> Doubles:
        shape = span.stop - span.start, len(both)
        drawn = np.random.default_rng(span.start).integers(len(both), size=shape)
        totals = both.take(drawn).sum(axis=1)
        return totals.real / totals.imag

    means = workers.run(resample, workers.spans(_RESAMPLES, _MOST_DRAWS // len(both) + 1))
    low, high = np.quantile(np.concatenate(means), (0.025, 0.975))
    return float(low), float(high)
