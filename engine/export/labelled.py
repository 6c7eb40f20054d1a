"""A snapshot that has labelled one corpus already."""

from dataclasses import dataclass
from typing import Self

from engine.arrays import Floats, Ints, Rows, State
from engine.features.features import Features
from engine.models.protocol import Snapshot
from engine.progress import Progress


@dataclass(frozen=True)
class Labelled(Snapshot):
    """Serves labels from memory, for the features that it was made with and no others."""

    original: Snapshot
    known: Ints

    @classmethod
    def of(cls, snapshot: Snapshot, features: Features, progress: Progress) -> Self:
        """Label every frame."""
        known = snapshot.all_labels(features, progress=progress)
        return cls(snapshot.status, snapshot.unit_ids, snapshot.unit_shares, snapshot, known)

    def labels(self, features: Features, rows: Rows) -> Ints:
        return self.known[rows]

    def posteriorgram(self, features: Features, rows: Rows) -> Floats:
        return self.original.posteriorgram(features, rows)

    def mean_log_density(self, features: Features) -> float:
        return self.original.mean_log_density(features)

    def name(self, unit: int) -> str:
        return self.original.name(unit)

    def state(self) -> State:
        return self.original.state()
