"""What every model offers. The runner, the store, evaluation and the views use nothing else."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

import numpy as np

from engine import workers
from engine.arrays import Doubles, Floats, Ints, Rows, State
from engine.errors import InputError
from engine.features.features import Features
from engine.models.settings import ModelSettings
from engine.progress import Progress, quiet

SILENCE_UNIT = 0
"""The id of the unit that holds the frames which are not speech."""

ROWS_PER_JOB = 4096
SAMPLE_SIZE = 4096


@dataclass(frozen=True)
class Status:
    """Where training stands."""

    iteration: int
    phase: str
    settled: bool
    loglik: float
    frames_in_use: int


@dataclass(frozen=True)
class Dial:
    """A live setting. Its distance from `origin` moves on a log scale from `low` to `high`."""

    value: float
    low: float
    high: float
    origin: float = 0


@dataclass(frozen=True)
class Segments:
    """Stretches of frames with one unit, in time order."""

    starts: Ints
    stops: Ints
    units: Ints

    @classmethod
    def of(cls, labels: Ints) -> Self:
        """Find those of one utterance's labels."""
        starts = np.flatnonzero(np.diff(labels, prepend=-1))
        return cls(starts, np.append(starts[1:], len(labels)), labels[starts])


@dataclass(frozen=True)
class Descent:
    """Frames passed from one unit to another: a split made `to`, or a merge ended `source`."""

    iteration: int
    kind: Literal["split", "merge"]
    source: int
    to: int


@dataclass(frozen=True)
class Snapshot(ABC):
    """A model at one iteration. It never changes, and any thread may read it."""

    status: Status
    unit_ids: Ints
    """The units in the order of the posteriorgram's columns. An id is never used again."""
    unit_shares: Floats
    """Each unit's share of the frames."""

    distance: ClassVar[Literal["kl", "angular"]] = "kl"
    """The distance that suits `representation`."""

    @abstractmethod
    def posteriorgram(self, features: Features, rows: Rows) -> Floats:
        """Return each unit's posterior probability at the given rows: rows × units."""

    @abstractmethod
    def mean_log_density(self, features: Features) -> float:
        """Return the mean log density of all speech frames, in nats."""

    @abstractmethod
    def state(self) -> State:
        """Return what `Model.restore_snapshot` needs besides the fields above."""

    def representation(self, features: Features, rows: Rows) -> Floats:
        """Return the frames that ABX compares at the given rows."""
        return self.posteriorgram(features, rows)

    def learned(self) -> dict[str, float]:
        """Return the hyperparameters that the model infers, by their names on the page."""
        return {}

    def transitions(self) -> Floats | None:
        """Return the chance of each unit (column) after each (row), if the model has such."""
        return None

    def lineage(self, unit: int) -> list[Descent]:
        """Return the splits and merges that made a unit, earliest first."""
        return []

    def name(self, unit: int) -> str:
        """Return what the unit with this id is called."""
        return "sil" if unit == SILENCE_UNIT else str(unit)

    def labels(self, features: Features, rows: Rows) -> Ints:
        """Return the id of the most likely unit at the given rows."""
        return self.unit_ids[self.posteriorgram(features, rows).argmax(axis=1)]

    def segments(self, features: Features, utterance: int) -> Segments:
        """Return an utterance's segments, in frames from its start."""
        return Segments.of(self.labels(features, features.rows(utterance)))

    def all_labels(self, features: Features, *, progress: Progress = quiet) -> Ints:
        """Return the id of the most likely unit at every frame of a corpus."""
        parts = workers.run(
            lambda rows: self.labels(features, rows),
            workers.spans(len(features.frames), ROWS_PER_JOB),
            progress=progress,
            task="Labelling frames",
        )
        return np.concatenate(parts)


class Model(ABC):
    """A model in training. One thread drives it; the others read its snapshots."""

    notes: tuple[str, ...] = ()
    """What the user should know of how the features were used."""
    read_only = False
    """Whether it cannot train."""

    @abstractmethod
    def __init__(self, features: Features, settings: ModelSettings) -> None:
        """Stand at iteration 0, on the speech frames of `features`."""

    @classmethod
    def taken_up(cls, features: Features, settings: ModelSettings, state: State) -> Self:
        """Return a model that is about to be restored to `state`, with the least work."""
        return cls(features, settings)

    @abstractmethod
    def step(self) -> None:
        """Take one iteration."""

    def configure(self, settings: ModelSettings) -> None:  # noqa: B027
        """Use other live settings from the next iteration, or raise `InputError` and keep the old.

        Only a model that has live settings needs this, and `dials`.
        """

    def inherit(self, source: Snapshot) -> None:
        """Before the first step, take another run's posterior as the prior."""
        raise InputError("this model takes no prior")

    def dials(self) -> dict[str, Dial]:
        """Return each live setting as it stands, with its range on this corpus."""
        return {}

    @abstractmethod
    def snapshot(self) -> Snapshot:
        """Return the model as it stands."""

    @staticmethod
    @abstractmethod
    def restore_snapshot(status: Status, ids: Ints, shares: Floats, state: State) -> Snapshot:
        """Rebuild a snapshot that was saved."""

    @abstractmethod
    def state(self) -> State:
        """Return all that `restore` needs to carry on to the same bits."""

    @abstractmethod
    def restore(self, state: State) -> None:
        """Return to a saved state. The features and settings must be those it was saved with."""


def sample_rows(frames: int) -> Ints:
    """Return which training frames make the fixed sample whose mean log density is `loglik`."""
    return np.linspace(0, frames - 1, min(frames, SAMPLE_SIZE)).astype(np.int64)


def with_silence(ids: Ints, counts: Doubles, silence: float) -> tuple[Ints, Floats]:
    """Return a snapshot's unit ids and shares, led by the silence unit if any frames are silent."""
    shares = counts / counts.sum() * (1 - silence)
    if silence > 0:
        ids, shares = np.append(SILENCE_UNIT, ids), np.append(silence, shares)
    return ids, shares.astype(np.float32)
