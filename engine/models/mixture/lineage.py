"""The splits and merges that made a mixture's units."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Ints, State
from engine.models.framewise import FramewiseSnapshot
from engine.models.protocol import Descent

SPLIT, MERGE = 0, 1
MOST_EVENTS = 4096

NO_EVENTS: Ints = np.empty((0, 4), np.int64)
"""Rows of the iteration, `SPLIT` or `MERGE`, and the ids that frames passed from and to."""


@dataclass(frozen=True)
class MixtureSnapshot(FramewiseSnapshot):
    """A mixture with the record of how it came about."""

    events: Ints

    def lineage(self, unit: int) -> list[Descent]:
        kin, found = {unit}, []
        for iteration, kind, source, to in reversed(self.events.tolist()):
            if to in kin or source in kin:
                found.append(Descent(iteration, "split" if kind == SPLIT else "merge", source, to))
                kin.add(source)
        return found[::-1]

    def state(self) -> State:
        return super().state() | {"lineage": self.events}


def recorded(
    events: Ints, iteration: int, passed: Sequence[tuple[int, int, int]], living: Ints
) -> Ints:
    """Return the events with those of one more iteration.

    Past the limit, the oldest are dropped, but last of all the splits that living units came from.
    """
    if not passed:
        return events
    events = np.vstack([events, [(iteration, *each) for each in passed]])
    if len(events) <= MOST_EVENTS:
        return events
    line, is_birth = set(living.tolist()), np.zeros(len(events), bool)
    for row, (_, kind, source, to) in reversed(list(enumerate(events.tolist()))):
        if kind == SPLIT and to in line:
            is_birth[row] = True
            line.add(source)
    return events[np.sort(np.argsort(is_birth, kind="stable")[-3 * MOST_EVENTS // 4 :])]
