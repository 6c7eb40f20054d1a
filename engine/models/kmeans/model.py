"""k-means: scikit-learn's seeding, and then a few passes of Lloyd's algorithm an iteration."""

import numpy as np
from threadpoolctl import threadpool_limits

from engine.arrays import Doubles, Floats, Ints, State
from engine.cluster.shards import Shards
from engine.errors import InputError
from engine.features.features import Features
from engine.late import LATE_IMPORT
from engine.models.framewise import FramewiseSnapshot
from engine.models.kmeans.centres import Centres
from engine.models.kmeans.lloyd import assign
from engine.models.mixture.training_set import shard_spans
from engine.models.protocol import SILENCE_UNIT, Model, Snapshot, Status, sample_rows, with_silence
from engine.models.settings import FixedUnits, ModelSettings

PASSES = 5
"""Passes of Lloyd's algorithm in one iteration."""

TOLERANCE = 3e-4
"""The model has settled once an iteration lowers the squared error by less than this share."""

_SEEDING_FRAMES_PER_UNIT = 200


class Kmeans(Model):
    """Clusters the features as they are: no whitening, and no PCA."""

    def __init__(self, features: Features, settings: ModelSettings) -> None:
        with LATE_IMPORT:
            from sklearn.cluster import KMeans

        assert isinstance(settings, FixedUnits)
        frames, speech, rows = features.frames, features.speech, np.flatnonzero(features.speech)
        self.frames, self.silence = len(rows), 1 - len(rows) / len(frames)
        self.sample = frames[rows[sample_rows(len(rows))]]
        self.iteration, self.settled = 0, False
        self._shards = Shards[tuple[int, int]](lambda b: (frames[slice(*b)], speech[slice(*b)]))
        rng = np.random.default_rng(settings.seed)
        few = frames[rows[rng.permutation(len(rows))[: _SEEDING_FRAMES_PER_UNIT * settings.units]]]
        if (distinct := len(np.unique(few, axis=0))) <= settings.units:
            raise InputError(
                f"{settings.units} units cannot be found in {distinct} distinct frames"
            )
        # On several threads, scikit-learn sums in the order in which they happen to finish.
        with threadpool_limits(1, user_api="openmp"):
            seeded = KMeans(settings.units, max_iter=1, random_state=settings.seed).fit(few)
        self.centres = Centres(seeded.cluster_centers_, seeded.inertia_ / few.size)
        self.counts = np.bincount(seeded.labels_, minlength=settings.units).astype(float)
        self._bounds = [(rows[s.start], rows[s.stop - 1] + 1) for s in shard_spans(len(rows))]
        self._next: Floats | None = None

    def step(self) -> None:
        self.iteration += 1
        before = self.centres.variance
        means = self._pass(self.centres.means)[0] if self._next is None else self._next
        for _ in range(PASSES - 1):
            means = self._pass(means)[0]
        self._next, self.counts, error = self._pass(means)
        self.centres = Centres(means, error / (self.frames * means.shape[1]))
        self.settled = self.iteration > 1 and self.centres.variance >= before * (1 - TOLERANCE)

    def _pass(self, means: Floats) -> tuple[Floats, Doubles, float]:
        """Return the next means, and the counts and squared error under these."""
        jobs = [(bounds, None) for bounds in self._bounds]
        _, (shifts, counts, error) = self._shards.sweep(assign, jobs, means)
        return (means + shifts / np.maximum(counts, 1)[:, None]).astype(np.float32), counts, error

    def snapshot(self) -> Snapshot:
        loglik = self.centres.log_densities(self.sample).mean()
        status = Status(self.iteration, "fitting", self.settled, float(loglik), self.frames)
        ids = SILENCE_UNIT + 1 + np.arange(len(self.counts))
        return FramewiseSnapshot(
            status, *with_silence(ids, self.counts, self.silence), self.centres
        )

    @staticmethod
    def restore_snapshot(status: Status, ids: Ints, shares: Floats, state: State) -> Snapshot:
        return FramewiseSnapshot(status, ids, shares, Centres.restore(state))

    def state(self) -> State:
        counters = np.array([self.iteration, self.settled])
        return self.centres.state() | {"counters": counters, "counts": self.counts}

    def restore(self, state: State) -> None:
        self.iteration, self.settled = int(state["counters"][0]), bool(state["counters"][1])
        self.centres, self.counts = Centres.restore(state), state["counts"]
        self._next = None
