"""A model that is made whole elsewhere, and then only kept."""

import json
from dataclasses import asdict
from typing import Self

import numpy as np

from engine.arrays import State
from engine.errors import InputError
from engine.features.features import Features
from engine.features.states import nested, part
from engine.models.protocol import Model, Snapshot, Status
from engine.models.settings import ModelSettings


class Finished(Model):
    """Holds a snapshot. Subclasses say how it is restored."""

    read_only = True
    _refusal = "this run is read-only: it was finished when it was made"

    def __init__(self, snapshot: Snapshot, notes: tuple[str, ...]) -> None:
        self._snapshot, self.notes = snapshot, notes

    @classmethod
    def taken_up(cls, features: Features, settings: ModelSettings, state: State) -> Self:
        return cls(unpacked(cls, state), tuple(state["notes"].tolist()))

    def step(self) -> None:
        raise InputError(self._refusal)

    def configure(self, settings: ModelSettings) -> None:
        raise InputError(self._refusal)

    def snapshot(self) -> Snapshot:
        return self._snapshot

    def state(self) -> State:
        return packed(self._snapshot) | {"notes": np.array(self.notes, str)}

    def restore(self, state: State) -> None:
        self._snapshot, self.notes = unpacked(type(self), state), tuple(state["notes"].tolist())


def packed(snapshot: Snapshot) -> State:
    """Return all of a snapshot as arrays."""
    return {
        "status": np.array(json.dumps(asdict(snapshot.status))),
        "ids": snapshot.unit_ids,
        "shares": snapshot.unit_shares,
        **nested("snapshot", snapshot.state()),
    }


def unpacked(model: type[Model], state: State) -> Snapshot:
    """Return the snapshot that was `packed`."""
    status = Status(**json.loads(state["status"].item()))
    return model.restore_snapshot(status, state["ids"], state["shares"], part("snapshot", state))


def distinct(names: list[str]) -> list[str]:
    """Return the names of a model's parts, numbered if any two are the same."""
    if len(set(names)) == len(names):
        return names
    return [f"{name}-{number}" for number, name in enumerate(names, 1)]
