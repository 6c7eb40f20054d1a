"""The bookkeeping of a Markov chain over a mixture's labels. Subclasses supply the moves."""

from abc import abstractmethod
from typing import Self, cast

import numpy as np

from engine import workers
from engine.arrays import Floats, Ints, State
from engine.features.features import Features
from engine.models.keys import Key
from engine.models.mixture.density import Mixture
from engine.models.mixture.lineage import NO_EVENTS, MixtureSnapshot, recorded
from engine.models.mixture.partition import Partition
from engine.models.mixture.prior import Prior
from engine.models.mixture.schedule import Schedule
from engine.models.mixture.sweep import Layout, Sweep
from engine.models.mixture.training_set import TrainingSet
from engine.models.mixture.whitening import Whitening
from engine.models.protocol import SILENCE_UNIT, Dial, Model, Snapshot, Status, with_silence
from engine.models.settings import FEWEST_FRAMES, ModelSettings, PriorSettings


class MixtureChain[Settings: PriorSettings](Model):
    """Starts on a few frames, and takes more frames as the unit count levels off."""

    layout = Layout()
    first_phase = "search"
    schedule: Schedule

    def __init__(self, features: Features, settings: ModelSettings) -> None:
        self.features = features
        self.training = TrainingSet(features, settings.seed)
        self.notes = self.training.whitening.notes()
        self.iteration = 0
        self.events = NO_EVENTS
        self._adopt(settings)
        labels = self.first_labels(self.training.points[: self._wanted_frames])
        moments = self._sweep(len(labels)).moments(slice(None), labels, int(labels.max()) + 1)
        self.partition = Partition(labels, moments, np.empty(0, np.int64), SILENCE_UNIT + 1)
        self.partition.update(labels, moments)
        self._observe()

    @classmethod
    def taken_up(cls, features: Features, settings: ModelSettings, state: State) -> Self:
        """Read no more than a sample of the frames until the first step."""
        chain = cls.__new__(cls)
        chain.features = features
        chain.training = TrainingSet(features, settings.seed, Whitening.restore(state))
        chain.notes = chain.training.whitening.notes()
        chain._adopt(settings)
        chain.restore(state)
        return chain

    @abstractmethod
    def first_labels(self, points: Floats) -> Ints:
        """Return the labels that the chain starts from, for as many points as it starts on."""

    @abstractmethod
    def move(self, sweep: Sweep) -> None:
        """Move the partition on by one iteration."""

    def resize(self, sweep: Sweep) -> None:
        """Take the partition to more frames, or fewer."""
        sweep.resize(self.partition, self.mixture.gaussians)

    def step(self) -> None:
        self.iteration += 1
        in_use = len(self.partition.labels)
        frames = self.schedule.next_frames(in_use, self._wanted_frames)
        sweep = self._sweep(frames)
        if frames != in_use:
            self.resize(sweep)
            self.schedule = Schedule()
        self.move(sweep)
        passed, self.partition.passed = self.partition.passed, []
        self.events = recorded(self.events, self.iteration, passed, self.partition.ids)
        self._observe()
        self.schedule.record(
            len(self.partition),
            self.loglik,
            self.prior.dimensions,
            all_frames_in=frames == self._wanted_frames,
        )

    def configure(self, settings: ModelSettings) -> None:
        self._adopt(settings)
        self.partition.inherited = self.partition.next_id

    def _adopt(self, settings: ModelSettings) -> None:
        self.prior = Prior.of(cast(Settings, settings), self.training.whitening.dimensions)
        self.settings = cast(Settings, settings)
        self.schedule = Schedule()

    def dials(self) -> dict[str, Dial]:
        frames, settings = len(self.training), self.settings
        own = {
            "nu0": Dial(self.prior.nu0, 1e-2, 1e4, origin=self.prior.dimensions + 1),
            "frames": Dial(self._wanted_frames, min(FEWEST_FRAMES, frames), frames),
        }
        return {
            name: own.get(name) or Dial(getattr(settings, name), *settings.param[name].softbounds)
            for name in settings.live
        }

    def snapshot(self) -> Snapshot:
        schedule, partition = self.schedule, self.partition
        phase = "sampling" if schedule.sampled else self.first_phase
        status = Status(self.iteration, phase, schedule.settled, self.loglik, len(partition.labels))
        units = with_silence(partition.ids, partition.counts, self.training.silence)
        return MixtureSnapshot(status, *units, self.mixture, self.events)

    @staticmethod
    def restore_snapshot(status: Status, ids: Ints, shares: Floats, state: State) -> Snapshot:
        events = state.get("lineage", NO_EVENTS)
        return MixtureSnapshot(status, ids, shares, Mixture.restore(state), events)

    def state(self) -> State:
        schedule, partition = self.schedule, self.partition
        sampled = -1 if schedule.sampled is None else schedule.sampled
        return self.training.whitening.state() | {
            "counters": np.array([self.iteration, partition.next_id, partition.inherited, sampled]),
            "history": np.array([schedule.units, schedule.logliks]),
            "labels": partition.labels.copy(),
            "moments": partition.moments,
            "ids": partition.ids,
            "lineage": self.events,
        }

    def restore(self, state: State) -> None:
        # Another processor can find other axes, in which the saved moments would mean nothing.
        if not np.array_equal(state["whitening"], self.training.whitening.matrix):
            whitening = Whitening.restore(state)
            self.training = TrainingSet(self.features, self.settings.seed, whitening)
        self.iteration, next_id, inherited, sampled = state["counters"].tolist()
        self.events = state.get("lineage", NO_EVENTS)
        units, logliks = state["history"].tolist()
        self.schedule = Schedule(units, logliks, None if sampled < 0 else sampled)
        self.partition = Partition(
            state["labels"].copy(), state["moments"], state["ids"], next_id, inherited
        )
        self._observe()

    @property
    def _wanted_frames(self) -> int:
        return min(self.settings.frames or len(self.training), len(self.training))

    def _sweep(self, frames: int) -> Sweep:
        key = Key(self.settings.seed, self.iteration)
        own = self.training
        return Sweep(own.points[:frames], own.shards, own.whitening, self.prior, key, self.layout)

    def _observe(self) -> None:
        self.mixture = Mixture.of(self.training.whitening, self.prior, self.partition.moments)
        sample = self.training.sample
        totals = workers.run(
            lambda rows: self.mixture.log_densities(sample[rows]).sum(),
            workers.spans(len(sample), max(256, 2**16 // len(self.mixture))),
        )
        self.loglik = float(sum(totals)) / len(sample)
