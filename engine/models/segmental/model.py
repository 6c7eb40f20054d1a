"""The bookkeeping of a segmental model. Subclasses supply the pass and the units' chances."""

from abc import abstractmethod
from functools import partial
from typing import Self, cast

import numpy as np

from engine.arrays import Doubles, Floats, Ints, State
from engine.cluster.shards import Shards
from engine.errors import InputError
from engine.features.features import Features
from engine.models.keys import Key
from engine.models.levelling import has_levelled
from engine.models.protocol import SILENCE_UNIT, Dial, Model, Snapshot, Status, with_silence
from engine.models.segmental.cues import Cues
from engine.models.segmental.merging import merge_twins
from engine.models.segmental.pieces import Shard, lengths_of, shards_of, spoken_passages
from engine.models.segmental.posterior import Posterior, Prior
from engine.models.segmental.seeding import first_statistics
from engine.models.segmental.settings import SegmentalSettings
from engine.models.segmental.snapshot import FramedSnapshot, SegmentalSnapshot
from engine.models.segmental.space import Space
from engine.models.segmental.statistics import Statistics
from engine.models.segmental.sweep import Parameters, Wanted, shard_step
from engine.models.settings import ModelSettings

MOST_STATES = 8

WINDOW = 5
"""The iterations in each of the two windows that are compared to see if training has settled."""

_SAMPLE_VALUES = 2**22
_FEWEST_SAMPLED = 30_000  # frames
_LEAST_STAY = 0.1
_KAPPA0 = 1.0


class SegmentalModel[Settings: SegmentalSettings](Model):
    """Its posterior is that of its own statistics, plus a share of those that it inherited."""

    phase: str
    """Twins are merged in the first phase only."""

    def __init__(self, features: Features, settings: ModelSettings) -> None:
        self._attend(features, settings)
        self._seed(self.key.rng("start"))

    @classmethod
    def taken_up(cls, features: Features, settings: ModelSettings, state: State) -> Self:
        model = cls.__new__(cls)
        model._attend(features, settings)
        model.restore(state)
        return model

    def _attend(self, features: Features, settings: ModelSettings) -> None:
        self.features, self.settings = features, cast(Settings, settings)
        self.passages = spoken_passages(features.offsets, features.speech)
        self.frames = int(np.count_nonzero(features.speech))
        if not self.frames:
            raise InputError("there is no speech to train on")
        self._shards = Shards[bytes](partial(_shard, features))
        self.iteration = 0
        self.history: list[tuple[float, float]] = []
        """The unit count and `loglik` of the last iterations, since anything was changed."""

    def _seed(self, rng: np.random.Generator) -> None:
        """Fit the space and the first units to a sample of the passages."""
        features, settings = self.features, self.settings
        share = self.frames / lengths_of(self.passages).sum()
        wanted = max(_SAMPLE_VALUES / features.dimensions, _FEWEST_SAMPLED) / share
        passages = rng.permutation(self.passages)
        enough = np.searchsorted(np.cumsum(lengths_of(passages)), wanted) + 1
        sample = Shard.of(features.frames, features.speech, passages[:enough])
        self.space = Space.fit(sample, features.frame_rate, centre=settings.centre)
        units = settings.units - (self.frames < len(features.frames))
        states = int(np.clip(settings.shortest * features.frame_rate + 0.51, 1, MOST_STATES))
        bounds, pieces = sample.bounds()
        points, shape = self.space.points(sample, bounds), (units, states, settings.gaussians)
        seeds = first_statistics(points, pieces, self.space.change, shape, rng)
        self._start(seeds * (self.frames / len(points)))

    def _start(self, statistics: Statistics) -> None:
        self.notes = self.space.whitening.notes()
        self.own, self.source = statistics, statistics * 0
        self.ids = SILENCE_UNIT + 1 + np.arange(len(statistics))
        normal = -self.space.dimensions / 2 * (np.log(2 * np.pi) + 1)
        self.loglik = float(normal + self.space.whitening.log_jacobian)

    @abstractmethod
    def move(self) -> float:
        """Pass over the corpus once, replace `own`, and return the objective."""

    @abstractmethod
    def language(self, units: Ints) -> tuple[Doubles, dict[str, float]]:
        """Return a snapshot's weights for these units, and the hyperparameters behind them."""

    @property
    def key(self) -> Key:
        """The random numbers of this iteration."""
        return Key(self.settings.seed, self.iteration)

    @property
    def prior(self) -> Prior:
        """What the settings say of the HMMs."""
        settings, states = self.settings, self.own.moves.shape[1]
        stay = max(1 - states / (settings.duration * self.space.frame_rate), _LEAST_STAY)
        return Prior(_KAPPA0, settings.acoustic_scale, stay, settings.learn_transitions)

    @property
    def cues(self) -> Cues:
        """How spectral change weighs on boundaries."""
        return Cues(self.settings.cues, float(np.exp(self.settings.cues)))

    @property
    def inherited(self) -> Statistics:
        """The source's statistics, scaled down to `strength` times the frames of this corpus."""
        most = self.settings.strength * self.frames
        return self.source * (most / max(self.source.frames.sum(), most))

    @property
    def settled(self) -> bool:
        """Whether `train` may stop."""
        return self.has_levelled

    @property
    def has_levelled(self) -> bool:
        """Whether the unit count and `loglik` have levelled off."""
        units, logliks = np.reshape(self.history, (-1, 2)).T.tolist()
        return has_levelled(units, logliks, self.space.dimensions, WINDOW)

    def gather(
        self, passages: Ints, parameters: Parameters, wanted: Wanted
    ) -> tuple[Statistics, float]:
        """Return the statistics and log weight of some passages, summed over shards in order."""
        jobs = [(own.tobytes(), (self.key, i)) for i, own in enumerate(shards_of(passages))]
        _, (statistics, log_weight) = self._shards.sweep(_step, jobs, parameters, wanted)
        return statistics, log_weight

    def step(self) -> None:
        self.iteration += 1
        self.loglik = self.move() / (self.frames * self.settings.acoustic_scale)
        if self.phase == type(self).phase and not self.source.frames.any():
            self.own = merge_twins(self.own, self.prior)
        self.history = [*self.history[-2 * WINDOW :], (len(self._held()[0]), self.loglik)]

    def configure(self, settings: ModelSettings) -> None:
        self.settings, self.history = cast(Settings, settings), []

    def inherit(self, source: Snapshot) -> None:
        if not isinstance(source, SegmentalSnapshot):
            raise InputError("a prior can come only from a phone loop, a bigram loop or a DP-HMM")
        source.space.check(self.features)
        self.space = source.space
        self._start(source.posterior.statistics * 0)
        self.source, self.ids = source.posterior.statistics, source.unit_ids[-len(self.own) :]

    def dials(self) -> dict[str, Dial]:
        settings = self.settings
        return {
            name: Dial(getattr(settings, name), *settings.param[name].softbounds)
            for name in settings.live
            if name != "strength" or self.source.frames.any()
        }

    def _held(self) -> tuple[Ints, Doubles]:
        """Return the units that hold a frame or more, and their frames."""
        frames = self.own.frames if self.own.frames.any() else self.source.frames
        units = np.flatnonzero(frames >= min(1, frames.max()))
        return units, frames[units]

    def snapshot(self) -> Snapshot:
        status = Status(self.iteration, self.phase, self.settled, self.loglik, self.frames)
        units, frames = self._held()
        silence = 1 - self.frames / len(self.features.frames)
        posterior = Posterior(self.prior, (self.own + self.inherited).of_units(units))
        weights, learned = self.language(units)
        return (FramedSnapshot if self.settings.abx_on_frames else SegmentalSnapshot)(
            status,
            *with_silence(self.ids[units], frames, silence),
            self.space,
            posterior,
            self.cues,
            weights / weights.sum(axis=1, keepdims=True),
            learned,
        )

    @staticmethod
    def restore_snapshot(status: Status, ids: Ints, shares: Floats, state: State) -> Snapshot:
        kind = FramedSnapshot if "framed" in state else SegmentalSnapshot
        return kind.restore(status, ids, shares, state)

    def state(self) -> State:
        return {
            **self.space.state(),
            **self.own.state(),
            **self.source.state("source_"),
            "ids": self.ids,
            "iteration": np.array(self.iteration),
            "phase": np.array(self.phase),
            "loglik": np.array(self.loglik),
            "history": np.array(self.history),
        }

    def restore(self, state: State) -> None:
        self.space = Space.restore(state)
        self._start(Statistics.restore(state))
        self.source, self.ids = Statistics.restore(state, "source_"), state["ids"]
        self.iteration, self.phase = int(state["iteration"]), str(state["phase"])
        self.loglik, self.history = float(state["loglik"]), list(map(tuple, state["history"]))


def _shard(features: Features, name: bytes) -> Shard:
    """A shard's name is the bytes of its passages."""
    return Shard.of(features.frames, features.speech, np.frombuffer(name, np.int64).reshape(-1, 2))


def _step(
    shard: Shard, key: tuple[Key, int], parameters: Parameters, wanted: Wanted
) -> tuple[None, Statistics, float]:
    return None, *shard_step(*shard, parameters, key, wanted)
