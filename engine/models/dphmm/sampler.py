"""A blocked Gibbs sampler: the parameters given the paths, then each piece's path given those."""

import numpy as np

from engine.arrays import Doubles, Ints
from engine.models.dphmm.settings import DphmmSettings
from engine.models.segmental.cues import Cues
from engine.models.segmental.model import SegmentalModel
from engine.models.segmental.posterior import Posterior
from engine.models.segmental.sweep import Parameters, Wanted
from engine.models.segmental.trellis import Graph

SAMPLING = "sampling"
SAMPLING_ITERATIONS = 5

_LEAST_WEIGHT = 1e-15  # a unit with less would not get a frame, and is not scored


class Dphmm(SegmentalModel[DphmmSettings]):
    """Searches, merging twins, until it levels off; then takes Gibbs steps alone.

    The Dirichlet process is truncated to its weak limit: a symmetric Dirichlet over all units.
    """

    phase = "search"

    @property
    def cues(self) -> Cues:
        """A boundary variable sits on each peak of spectral change, and nowhere else."""
        chance, soft = self.settings.boundary_prior, super().cues
        return Cues(soft.power, soft.at_peaks * chance / (1 - chance), 0.0)

    @property
    def settled(self) -> bool:
        return self.phase == SAMPLING and len(self.history) >= SAMPLING_ITERATIONS

    def move(self) -> float:
        if self.phase != SAMPLING and self.has_levelled:
            self.phase, self.history = SAMPLING, []
        rng, known = self.key.rng("parameters"), self.own + self.inherited

        # The units' weights and HMMs. Those of an empty unit come from the prior.
        weights = rng.dirichlet(known.segments + self.settings.alpha / len(known))
        units = np.flatnonzero(weights > _LEAST_WEIGHT)
        gaussians, arcs = Posterior(self.prior, known.of_units(units)).draw(rng)

        # Boundaries, units, states and Gaussians, by forward filtering and backward sampling.
        graph = Graph.of(arcs, weights[None, units])
        parameters = Parameters(self.space, gaussians, graph, self.prior.scale, self.cues)
        found, log_weight = self.gather(self.passages, parameters, Wanted.SAMPLED)
        self.own = found.placed(units, len(known))

        born = (known.frames == 0) & (self.own.frames > 0)
        self.ids = np.where(born, self.ids.max() + np.cumsum(born), self.ids)
        return log_weight

    def language(self, units: Ints) -> tuple[Doubles, dict[str, float]]:
        counts = (self.own.segments + self.inherited.segments)[units]
        seconds = self.frames / self.space.frame_rate
        learned = {"segments a second": float(self.own.segments.sum() / seconds)}
        return counts[None] + self.settings.alpha / len(self.own), learned if self.iteration else {}
