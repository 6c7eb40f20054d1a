"""The phases of the contrast model, each of which learns from what those before it found."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from engine import workers
from engine.arrays import Floats, Ints, State
from engine.features.features import Features
from engine.features.states import nested, part
from engine.models.contrast.matching import Windows, window_rows
from engine.models.contrast.settings import ContrastSettings
from engine.models.contrast.snapshot import ContrastSnapshot, Views
from engine.models.contrast.teaching import Course, untrained
from engine.models.gmm.sampler import Gmm
from engine.models.gmm.settings import GmmSettings
from engine.models.keys import Key
from engine.models.mixture.density import Mixture
from engine.models.protocol import ROWS_PER_JOB, Model, Snapshot, Status, with_silence
from engine.models.settings import ModelSettings
from engine.models.transforms.centring import Centring
from engine.models.transforms.context import balanced_rows, taps
from engine.models.transforms.projection import Projection, discriminants

MOST_FRAMES = 90_000
"""That the mixtures and the projection are fitted to."""
FRAMES_PER_UNIT = 100
"""With fewer, a mixture gets fewer units."""
FIRST_UNITS, FIRST_ITERATIONS = 64, 20
PROJECTED, MODELLED = 40, 20
"""The directions of the projection that ABX compares, and those that the units model."""
ROUNDS = 2
"""Of matching windows and teaching the network. The second matches by the network's output."""
MOST_SOUGHT = 40_000
"""Windows whose matches are sought in a round."""
SOUGHT_PER_BATCH = 32
"""A round has a batch for every so many of them."""

_TAP_SECONDS = 0.03
_SOUGHT_PER_STEP, _BATCHES_PER_STEP = 8192, 125
_NO_PAIRS = np.empty((0, 2), np.int64)


class Contrast(Model):
    """First units → projection → (matching → network) twice → units."""

    def __init__(self, features: Features, settings: ModelSettings) -> None:
        assert isinstance(settings, ContrastSettings)
        self.features, self.settings, self.iteration = features, settings, 0
        self.rows = balanced_rows(features, MOST_FRAMES, 4, self._rng("frames"))
        centring = Centring.fit(features, self.rows)
        identity = Projection.identity(centring.dimensions)
        self.views = Views(centring, identity, identity)
        self.pairs: Ints = _NO_PAIRS
        self.averages: Floats = np.empty((2, 0), np.float32)
        self._windows: Windows | None = None
        self._most_units = max(2, len(self.rows) // FRAMES_PER_UNIT)
        self.notes = centring.whitening.notes()
        if self._most_units < settings.units:
            self.notes += (f"There is speech enough for only {self._most_units} units.",)
        self._plan = self._planned()
        self._start_chain()

    def _planned(self) -> list[tuple[str, Callable[[], None]]]:
        """Return the phase and the work of each step before the last chain's."""
        plan: list[tuple[str, Callable[[], None]]] = []
        plan += [("first units", lambda: self.chain.step())] * FIRST_ITERATIONS
        plan += [("projection", self._project)]
        for round_ in range(ROUNDS):
            rows = window_rows(self.features, self._rng("windows", round_))
            sought = np.sort(self._rng("sought", round_).permutation(len(rows))[:MOST_SOUGHT])
            batches = len(sought) // SOUGHT_PER_BATCH
            for span in workers.spans(len(sought), _SOUGHT_PER_STEP):
                plan += [("matching", partial(self._match, rows, sought[span], span.start == 0))]
            for span in workers.spans(batches, _BATCHES_PER_STEP):
                plan += [("network", partial(self._teach, batches, span))]
        return plan

    def step(self) -> None:
        self.iteration += 1
        if not self._is_last_chain:
            self._plan[self.iteration - 1][1]()
            return
        if self.iteration == len(self._plan) + 1:
            self.views = replace(self.views, space=self.views.projection.leading(MODELLED))
            self.pairs, self.averages, self._windows = _NO_PAIRS, self.averages[:, :0].copy(), None
            self._start_chain()
        self.chain.step()

    @property
    def _is_last_chain(self) -> bool:
        return self.iteration > len(self._plan)

    def _start_chain(self) -> None:
        parts = workers.run(
            lambda span: self.views.in_space(self.features, self.rows[span]),
            workers.spans(len(self.rows), ROWS_PER_JOB),
        )
        count, rate = len(self.rows), self.features.frame_rate
        sample = Features(np.concatenate(parts), np.array([0, count]), np.ones(count, bool), rate)
        units = min(self.settings.units if self._is_last_chain else FIRST_UNITS, self._most_units)
        self.chain = Gmm(sample, GmmSettings(units=units, seed=self.settings.seed))

    def _project(self) -> None:
        """Find the directions of stacked frames that best tell the first units apart."""
        centring, mixture = self.views.centring, self.chain.mixture
        offsets = taps(1, _TAP_SECONDS, self.features.frame_rate)

        def batch(span: slice) -> tuple[Floats, Floats]:
            frames = self.chain.features.frames[span]
            posteriors = np.zeros((len(frames), len(mixture)), np.float32)
            mixture.posteriors(frames, posteriors, np.arange(len(frames)))
            return centring.stacked(self.features, self.rows[span], offsets), posteriors

        projection = Projection(offsets, discriminants(batch, len(self.rows)))
        self.views = replace(self.views, projection=projection.leading(PROJECTED))

    def _match(self, rows: Ints, sought: Ints, afresh: bool) -> None:
        """Find the matches of some more windows, by the best view that there is."""
        views = self.views
        if afresh:
            self.pairs, self._windows = _NO_PAIRS, None
        if self._windows is None:
            projected = partial(views.projection.leading(MODELLED).apply, views.centring)
            view = views.through_network if views.network else projected
            self._windows = Windows.of(self.features, rows, partial(view, self.features))
        self.pairs = np.concatenate([self.pairs, self._windows.pairs(sought)])

    def _teach(self, batches: int, span: slice) -> None:
        """Train the network on some more batches of the pairs."""
        if not len(self.pairs):
            return
        centring = self.views.centring
        network = self.views.network or untrained(centring, self._rng("network"))
        if span.start == 0:
            self.averages = np.zeros((2, len(network.parameters)), np.float32)
        course = Course(centring, self.features, self.pairs, batches)
        rng = partial(self._rng, "batch")
        network, self.averages = course.teach(network, self.averages, span, rng)
        self.views = replace(self.views, network=network)

    def _rng(self, purpose: str, job: int = 0) -> np.random.Generator:
        return Key(self.settings.seed, self.iteration).rng(purpose, job)

    def snapshot(self) -> Snapshot:
        chain, last = self.chain, self._is_last_chain
        phase = "units" if last else self._plan[max(self.iteration - 1, 0)][0]
        settled, partition = last and chain.schedule.settled, chain.partition
        status = Status(self.iteration, phase, settled, chain.loglik, len(partition.labels))
        silence = 1 - np.count_nonzero(self.features.speech) / len(self.features.speech)
        ids = partition.ids + last * FIRST_UNITS  # those of the first units are not used again
        units = with_silence(ids, partition.counts, silence)
        return ContrastSnapshot(status, *units, chain.mixture, self.views)

    @staticmethod
    def restore_snapshot(status: Status, ids: Ints, shares: Floats, state: State) -> Snapshot:
        mixture = Mixture.restore(part("mixture", state))
        return ContrastSnapshot(status, ids, shares, mixture, Views.restore(state))

    def state(self) -> State:
        own = {
            "iteration": np.array(self.iteration),
            "pairs": self.pairs,
            "averages": self.averages,
        }
        return own | self.views.state() | nested("chain", self.chain.state())

    def restore(self, state: State) -> None:
        self.iteration, self.views = int(state["iteration"]), Views.restore(state)
        self.pairs, self.averages, self._windows = state["pairs"], state["averages"], None
        self._start_chain()
        self.chain.restore(part("chain", state))
