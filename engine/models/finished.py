"""A model that is made whole elsewhere, and then only kept."""

import json
from dataclasses import asdict
from typing import Self

import numpy as np

from engine.arrays import State
from engine.errors import InputError
from engine.features.features import Features
from engine.features.states import nested, part
from engine.models.imported.model import ImportedSnapshot
from engine.models.protocol import Model, Snapshot, Status
from engine.models.settings import ModelSettings

_READ_ONLY = "this run is read-only: it was finished when it was made"


class Finished(Model):
    """Holds the snapshot that `of` or `restore` gives it, and until then one of no units."""

    read_only = True

    def __init__(self, features: Features, settings: ModelSettings) -> None:
        status = Status(0, "empty", True, 0.0, 0)
        self._snapshot: Snapshot = ImportedSnapshot(status, np.zeros(0, int), np.zeros(0, "f4"), ())
        self.notes = ()

    @classmethod
    def of(cls, features: Features, snapshot: Snapshot, notes: tuple[str, ...] = ()) -> Self:
        """Return the model that holds this snapshot."""
        model = cls(features, ModelSettings())
        model._snapshot, model.notes = snapshot, notes
        return model

    def step(self) -> None:
        raise InputError(_READ_ONLY)

    def configure(self, settings: ModelSettings) -> None:
        raise InputError(_READ_ONLY)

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
