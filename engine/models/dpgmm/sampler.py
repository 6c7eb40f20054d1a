"""One iteration of the sampler, in the order of Section 2.2 of Chen et al. (2015)."""

from dataclasses import fields

import numpy as np

from engine.arrays import Floats, Ints, State
from engine.features.features import Features
from engine.models.dpgmm.collapsed import reseat, sweep_up
from engine.models.dpgmm.search import Halves, search
from engine.models.dpgmm.sequential import split_or_merge
from engine.models.dpgmm.settings import DpgmmSettings
from engine.models.mixture.chain import MixtureChain
from engine.models.mixture.schedule import FIRST_FRAMES, halve
from engine.models.mixture.sweep import Sweep
from engine.models.settings import ModelSettings


class Dpgmm(MixtureChain[DpgmmSettings]):
    """Searches with the paper's moves until it levels off, then samples with exact ones."""

    def __init__(self, features: Features, settings: ModelSettings) -> None:
        super().__init__(features, settings)
        self.halves = Halves.none(self.partition)

    def first_labels(self, points: Floats) -> Ints:
        return np.zeros(halve(len(points), down_to=FIRST_FRAMES), np.int32)

    def move(self, sweep: Sweep) -> None:
        partition, alpha = self.partition, self.settings.alpha

        if (
            self.schedule.searching and not self.schedule.units
        ):  # the frames or the settings have just changed
            sweep_up(sweep, partition)

        # (1) Restricted Gibbs sampling: weights and Gaussians given the labels (Eqs. 5 and 6) …
        gaussians, nearest = sweep.draw_parameters(partition)

        if self.schedule.searching:
            # … and labels given those (Eq. 7). (2-a) Each unit's two halves (Eqs. 8 to 10).
            # (2-b) Units split into their halves, and neighbours merge (Eqs. 11 to 18).
            self.halves = search(sweep, partition, self.halves, gaussians, nearest, alpha)
        else:
            # … and labels given those (Eq. 7), with one frame of each unit pinned.
            sweep.exact_labels(partition, gaussians, nearest)
            self.halves = Halves.none(partition)

        # Exact moves that change the number of units: for small units, and for little data.
        split_or_merge(sweep, partition, alpha)
        reseat(sweep, partition, alpha)

    def resize(self, sweep: Sweep) -> None:
        sweep_up(sweep, self.partition)  # or the new frames would feed them
        self._observe()
        super().resize(sweep)

    def state(self) -> State:
        halves = {f"halves_{name}": array for name, array in vars(self.halves).items()}
        return super().state() | halves

    def restore(self, state: State) -> None:
        super().restore(state)
        self.halves = Halves(*(state[f"halves_{field.name}"] for field in fields(Halves)))
