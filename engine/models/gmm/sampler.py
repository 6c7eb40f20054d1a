"""Gibbs sampling of a mixture that keeps its number of units."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import InputError
from engine.late import LATE_IMPORT
from engine.models.gmm.settings import GmmSettings
from engine.models.mixture.chain import MixtureChain
from engine.models.mixture.schedule import FIRST_FRAMES, halve
from engine.models.mixture.sweep import Sweep

_FIRST_FRAMES_PER_UNIT = 300
_SEEDING_FRAMES_PER_UNIT = 30


class Gmm(MixtureChain[GmmSettings]):
    """The DPGMM's exact label step and nothing else, from k-means++ centres."""

    first_phase = "burn-in"

    def first_labels(self, points: Floats) -> Ints:
        with LATE_IMPORT:
            from sklearn.cluster import kmeans_plusplus  # slow, and a stored run does not need it
            from sklearn.metrics import pairwise_distances_argmin

        units = self.settings.units
        if units > len(points):
            raise InputError(f"{units} units cannot be found in {len(points)} frames of speech")
        first = halve(len(points), down_to=max(FIRST_FRAMES, _FIRST_FRAMES_PER_UNIT * units))
        frames = points[:first] @ self.training.whitening.inverse
        few = frames[: max(FIRST_FRAMES, _SEEDING_FRAMES_PER_UNIT * units)]
        centres, _ = kmeans_plusplus(few, units, random_state=self.settings.seed)
        return pairwise_distances_argmin(frames, centres).astype(np.int32)

    def move(self, sweep: Sweep) -> None:
        sweep.exact_labels(self.partition, *sweep.draw_parameters(self.partition))
