"""Which frames belong to which unit: the state of a mixture's chain."""

from dataclasses import dataclass, field

import numpy as np

from engine import workers
from engine.arrays import Doubles, Ints
from engine.models.mixture.lineage import MERGE, SPLIT

_LABELS_PER_JOB = 2**17


@dataclass
class Partition:
    """Labels index the rows of `moments` and `ids`. No unit is empty.

    When a unit splits or two merge, the larger side keeps the id. `moments` and `ids` are replaced
    and never written to, since snapshots share them.
    """

    labels: Ints
    moments: Doubles
    ids: Ints
    next_id: int
    inherited: int = 0
    """Units with ids under this were made under other settings."""
    passed: list[tuple[int, int, int]] = field(default_factory=list)
    """Splits and merges that the chain has yet to record: `SPLIT` or `MERGE`, and two ids."""

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def counts(self) -> Doubles:
        """The number of frames in each unit."""
        return self.moments[:, 0]

    def update(self, labels: Ints, moments: Doubles) -> None:
        """Take new labels and their moments, and drop the units that they leave empty.

        Labels past the last unit's are new units.
        """
        born = len(moments) - len(self)
        self.ids = np.append(self.ids, self.next_id + np.arange(born))
        self.next_id += born
        self.labels, self.moments = labels, moments
        if not self.counts.all():
            self.regroup(np.arange(len(self)), np.arange(len(self)))

    def regroup(self, parents: Ints, groups: Ints) -> None:
        """Make a unit of each group of parts, where labels and moments are now those of parts.

        Part i was in the unit `parents[i]`, and goes to the group `groups[i]`.
        """
        parts = np.argsort(-self.counts, kind="stable")[: np.count_nonzero(self.counts)]
        _, first, inverse = np.unique(groups[parts], return_index=True, return_inverse=True)
        heads = parts[first]  # the largest part of each group
        moments = self.moments[heads]
        for part, unit in zip(np.delete(parts, first), np.delete(inverse, first), strict=True):
            moments[unit] += self.moments[part]
        heirs = parts[np.unique(parents[parts], return_index=True)[1]]  # each parent's largest
        ids, is_new = self.ids[parents[heads]], ~np.isin(heads, heirs)
        ids[is_new] = self.next_id + np.arange(is_new.sum())
        moves = np.stack(
            [np.where(is_new, SPLIT, MERGE)[inverse], self.ids[parents[parts]], ids[inverse]]
        )
        self.passed += sorted(set(zip(*moves[:, moves[1] != moves[2]].tolist(), strict=True)))
        table = np.zeros(len(groups), np.int32)
        table[parts] = inverse
        labels = self.labels

        def relabel(span: slice) -> None:
            labels[span] = table.take(labels[span])

        workers.run(relabel, workers.spans(len(labels), _LABELS_PER_JOB))
        self.moments, self.ids, self.next_id = moments, ids, self.next_id + int(is_new.sum())

    def split(self, unit: int, rows: Ints, sides: Ints, halves: Doubles) -> None:
        """Split one unit, given the side of each of its rows and the moments of both sides."""
        small = int(halves[0, 0] >= halves[1, 0])
        self.labels[rows[sides == small]] = len(self)
        self.moments = np.vstack([self.moments, halves[small]])
        self.moments[unit] = halves[1 - small]
        self.passed.append((SPLIT, int(self.ids[unit]), self.next_id))
        self.ids = np.append(self.ids, self.next_id)
        self.next_id += 1

    def merge(self, a: int, b: int) -> None:
        """Merge two units."""
        units = np.arange(len(self))
        self.regroup(units, np.where(units == b, a, units))
