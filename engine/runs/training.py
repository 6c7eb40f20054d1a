"""A model in training on a corpus, and its trace."""

import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from engine.arrays import State
from engine.cluster import shards, steps
from engine.cluster.errors import ClusterError
from engine.errors import InputError
from engine.features.features import Features
from engine.models.protocol import Model
from engine.models.registry import KINDS, MODELS
from engine.models.settings import ModelSettings
from engine.progress import Progress, quiet
from engine.runs.outcome import Outcome
from engine.runs.speech import Speech
from engine.runs.trace import TraceRow

_MOST_TOY_ITERATIONS = 200


class Training:
    """Steps a model and times it. The model is given the frames, and never the alignment."""

    def __init__(
        self,
        speech: Speech,
        kind: str,
        settings: ModelSettings,
        *,
        model: Model | None = None,
        state: State | None = None,
        progress: Progress = quiet,
    ) -> None:
        """With a `state`, the model is about to be restored to that."""
        self.speech, self.kind, self.settings = speech, kind, settings
        self.heldout: Features | None = None
        self.origin: tuple[Path, str] | None = None
        """The run and the checkpoint that it was taken up from."""
        self._needs_kernels = model is None and kind in MODELS
        if state is None:  # a run that is only opened has no need of them
            self.get_ready(progress)
        began = time.perf_counter()
        try:
            if model is None and state is not None:
                model = KINDS[kind].model.taken_up(speech.features, settings, state)
            self.model = model or KINDS[kind].model(speech.features, settings)
        except InputError as error:
            raise InputError(f"{speech.corpus.source.path}: {error}") from error
        self.snapshot = self.model.snapshot()
        self.seconds = time.perf_counter() - began
        self.trace: list[TraceRow] = []

    def get_ready(self, progress: Progress = quiet) -> None:
        """Have the kernels that train, which the trace's times leave out."""
        if self._needs_kernels:
            progress("Compiling the model's kernels", 0)
            compile_kernels(self.kind)

    def configure(self, settings: ModelSettings) -> None:
        """Use other values of the live settings from the next iteration of the same chain."""
        if settings.to_dict() != self.settings.to_dict():
            self.model.configure(settings)
            self.settings, self.snapshot = settings, self.model.snapshot()

    def step(self) -> None:
        """Take an iteration, and add it to the trace."""
        self.get_ready()
        began = time.perf_counter()
        self._move()
        self.snapshot = snapshot = self.model.snapshot()
        self.seconds += time.perf_counter() - began
        status = snapshot.status
        self.trace.append(
            TraceRow(
                status.iteration,
                round(self.seconds, 4),
                len(snapshot.unit_ids),
                status.loglik,
                status.phase,
                status.frames_in_use,
                {name: float(dial.value) for name, dial in self.model.dials().items()},
                snapshot.mean_log_density(self.heldout) if self.heldout else None,
            )
        )

    def _move(self) -> None:
        """Step the model. If the cluster fails, leave it as it was, to be saved or to go on."""
        if shards.cluster() is None:
            with steps.here():  # even if one is set meanwhile
                return self.model.step()
        before = self.model.state()  # a model changes none of these arrays before a sweep is over
        try:
            return self.model.step()
        except ClusterError:
            self.model.restore(before)
            raise

    def is_done(self, iterations: int | None) -> bool:
        """Return whether that many iterations are done in all or, given None, it has settled."""
        status = self.snapshot.status
        return status.settled if iterations is None else status.iteration >= iterations

    def outcome(self, name: str) -> Outcome:
        """Return the run as it stands."""
        return Outcome(
            name, self.speech, self.kind, self.settings, self.snapshot, tuple(self.trace)
        )

    def summary(self) -> dict[str, Any]:
        """Return where training stands, ready for JSON."""
        status, scored = self.snapshot.status, {row.heldout_loglik is None for row in self.trace}
        gaps = ["Some iterations were taken without a held-out corpus."] if len(scored) > 1 else []
        return {
            "iterations": status.iteration,
            "settled": status.settled,
            "units": len(self.snapshot.unit_ids),
            "loglik": status.loglik,
            "seconds": self.seconds,
            "notes": [*self.speech.notes, *self.model.notes, *gaps],
        }


@cache
def compile_kernels(kind: str) -> None:
    """Compile all of a model's kernels, or load them from the cache, by training it on a toy."""
    frames = np.random.default_rng(0).standard_normal((120, 2), np.float32)
    toy = Features(frames, np.array([0, len(frames)]), np.ones(len(frames), bool), 100.0)
    with steps.here(), suppress(InputError):  # a model may need more speech than this
        model = MODELS[kind].model(toy, MODELS[kind].settings())
        for _ in range(_MOST_TOY_ITERATIONS):
            if model.snapshot().status.settled:
                break
            model.step()
        model.snapshot().posteriorgram(toy, toy.rows(0))
