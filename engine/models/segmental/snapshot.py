"""The snapshot of a segmental model: its loop, under the posterior-mean parameters."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from engine import workers
from engine.arrays import Doubles, Floats, Ints, Rows, State
from engine.errors import InputError
from engine.features.features import Features
from engine.models.protocol import SILENCE_UNIT, Snapshot, Status
from engine.models.segmental.cues import Cues
from engine.models.segmental.decoding import Decoder
from engine.models.segmental.pieces import Shard, passages_of, shards_of, spoken_passages
from engine.models.segmental.posterior import Posterior, Prior
from engine.models.segmental.space import Space
from engine.models.segmental.statistics import Statistics
from engine.models.segmental.sweep import Parameters, Wanted, sweep
from engine.models.segmental.trellis import ENDS, Graph
from engine.models.transforms.network import unit_rows
from engine.progress import Progress, quiet

_POSTERIORS_LENGTH = 0.3


@dataclass(frozen=True)
class SegmentalSnapshot(Snapshot):
    """Frames that are not speech belong wholly to the silence unit, where there is one."""

    space: Space
    posterior: Posterior
    cues: Cues
    language: Doubles
    """The chance of each unit (column) after each and then after a pause; or that last row only."""
    hyperparameters: dict[str, float]

    @property
    def _has_silence(self) -> bool:
        return bool(self.unit_ids[0] == SILENCE_UNIT)

    @cached_property
    def _decoder(self) -> Decoder:
        weights, arcs = self.posterior.mean()
        graph = Graph.of(arcs, self.language)
        parameters = Parameters(self.space, weights, graph, self.posterior.prior.scale, self.cues)
        return Decoder(parameters, self._has_silence)

    def posteriorgram(self, features: Features, rows: Rows) -> Floats:
        return self._decoder.posteriorgram(features, rows)

    def all_labels(self, features: Features, *, progress: Progress = quiet) -> Ints:
        self.space.check(features)
        decoder, ids = self._decoder, self.unit_ids[self._has_silence :]
        labels = np.full(len(features.frames), SILENCE_UNIT, ids.dtype)

        def label(passages: Ints) -> None:
            rows, posteriors = decoder.decode(features, passages)
            labels[rows] = ids[posteriors.argmax(axis=1)]

        shards = shards_of(passages_of(features.offsets))
        workers.run(label, shards, progress=progress, task="Labelling frames")
        return labels

    def mean_log_density(self, features: Features) -> float:
        """Return that of the HMM itself: at an acoustic scale of 1, and with no cues."""
        self.space.check(features)
        shards = shards_of(spoken_passages(features.offsets, features.speech))
        if not shards:
            raise InputError("there is no speech to score")
        plain = replace(self._decoder.parameters, scale=1.0, cues=Cues())

        def total(passages: Ints) -> float:
            shard = Shard.of(features.frames, features.speech, passages)
            return sweep(shard, plain, Wanted.NOTHING)[1]

        return sum(workers.run(total, shards)) / int(np.count_nonzero(features.speech))

    def learned(self) -> dict[str, float]:
        return dict(self.hyperparameters)

    def transitions(self) -> Floats | None:
        if len(self.language) == 1:
            return None
        if not self._has_silence:
            return self.language[:-1].astype(np.float32)
        statistics = self.posterior.statistics
        ends = statistics.moves[..., ENDS].sum(axis=1) / np.maximum(statistics.segments, 1)
        pauses = np.append(np.minimum(ends, 1), 0)[:, None]
        chances = np.hstack([pauses, (1 - pauses) * self.language])
        return np.roll(chances, 1, axis=0).astype(np.float32)

    def state(self) -> State:
        return {
            **self.space.state(),
            **self.posterior.statistics.state(),
            "prior": np.array(self.posterior.prior),
            "cues": np.array(self.cues),
            "language": self.language,
            "learned_names": np.array(list(self.hyperparameters), np.str_),
            "learned": np.array(list(self.hyperparameters.values())),
        }

    @classmethod
    def restore(cls, status: Status, ids: Ints, shares: Floats, state: State) -> Self:
        """Rebuild a saved snapshot."""
        posterior = Posterior(Prior(*state["prior"].tolist()), Statistics.restore(state))
        learned = dict(zip(state["learned_names"].tolist(), state["learned"].tolist(), strict=True))
        space, cues = Space.restore(state), Cues(*state["cues"].tolist())
        return cls(status, ids, shares, space, posterior, cues, state["language"], learned)


@dataclass(frozen=True)
class FramedSnapshot(SegmentalSnapshot):
    """For features that tell phones apart more finely than any 100 units do."""

    distance = "angular"

    def representation(self, features: Features, rows: Rows) -> Floats:
        """Return each frame at length 1, and then the square roots of its posteriors, shorter."""
        roots = np.sqrt(self.posteriorgram(features, rows)) * np.float32(_POSTERIORS_LENGTH)
        return np.hstack([unit_rows(features.frames[rows]), roots])

    def state(self) -> State:
        return super().state() | {"framed": np.array(True)}
