"""A fusion behind the model protocol: its units are those of all its members."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints, Rows, State
from engine.errors import InputError
from engine.features.features import Features
from engine.features.states import nested, part
from engine.models.finished import Finished, packed, unpacked
from engine.models.fusion.frames import FusedFeatures
from engine.models.protocol import Snapshot, Status
from engine.models.registry import KINDS


class Member(NamedTuple):
    """A copy of a run's model."""

    name: str
    kind: str
    weight: float
    snapshot: Snapshot


@dataclass(frozen=True)
class FusedSnapshot(Snapshot):
    """Each member's columns, in order, times its weight."""

    members: tuple[Member, ...]

    @cached_property
    def _names(self) -> dict[int, str]:
        names = (
            f"{member.name}:{member.snapshot.name(unit)}"
            for member in self.members
            for unit in member.snapshot.unit_ids.tolist()
        )
        return dict(zip(self.unit_ids.tolist(), names, strict=True))

    def name(self, unit: int) -> str:
        return self._names[unit] if unit else super().name(unit)

    def posteriorgram(self, features: Features, rows: Rows) -> Floats:
        return self._joined(features, rows, lambda own: own.posteriorgram)

    def representation(self, features: Features, rows: Rows) -> Floats:
        """Join the distributions that ABX compares for each member alone."""
        return self._joined(
            features,
            rows,
            lambda own: own.representation if own.distance == "kl" else own.posteriorgram,
        )

    def _joined(
        self,
        features: Features,
        rows: Rows,
        method: Callable[[Snapshot], Callable[[Features, Rows], Floats]],
    ) -> Floats:
        if not isinstance(features, FusedFeatures):
            raise InputError("a fusion needs the frames of its own front ends")
        parts, rows = [], features.numbers(rows)
        for member, own in zip(self.members, features.members, strict=True):
            distinct, places = np.unique(features.under(own, rows), return_inverse=True)
            found = method(member.snapshot)(own.features, distinct)
            parts.append(np.float32(member.weight) * found[places])
        return np.hstack(parts)

    def mean_log_density(self, features: Features) -> float:
        raise InputError("a fusion is not one model, and so gives speech no likelihood")

    def state(self) -> State:
        names, kinds, weights, snapshots = zip(*self.members, strict=True)
        state = {"names": np.array(names), "kinds": np.array(kinds), "weights": np.array(weights)}
        for number, snapshot in enumerate(snapshots):
            state |= nested(number, packed(snapshot))
        return state


class Fusion(Finished):
    """Read-only, and whole without its members' folders."""

    @staticmethod
    def restore_snapshot(status: Status, ids: Ints, shares: Floats, state: State) -> Snapshot:
        described = zip(*(state[n].tolist() for n in ("names", "kinds", "weights")), strict=True)
        members = (
            Member(name, kind, weight, unpacked(KINDS[kind].model, part(number, state)))
            for number, (name, kind, weight) in enumerate(described)
        )
        return FusedSnapshot(status, ids, shares, tuple(members))
