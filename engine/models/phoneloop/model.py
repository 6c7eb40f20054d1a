"""Variational Bayes for the phone loop: an iteration is one pass over the corpus."""

import numpy as np

from engine.arrays import Doubles, Ints
from engine.models.phoneloop.settings import PhoneLoopSettings
from engine.models.phoneloop.sticks import Sticks
from engine.models.segmental.model import SegmentalModel
from engine.models.segmental.pieces import grouped, lengths_of
from engine.models.segmental.posterior import Posterior
from engine.models.segmental.statistics import Statistics
from engine.models.segmental.sweep import Parameters, Wanted
from engine.models.segmental.trellis import Graph

_LEAST_MEMORY_SECONDS = 300


class PhoneLoop(SegmentalModel[PhoneLoopSettings]):
    """Its objective is the evidence lower bound."""

    phase = "fitting"

    @property
    def wanted(self) -> Wanted:
        """What a pass must work out."""
        return Wanted.EXPECTED

    @property
    def living(self) -> Ints:
        """The units in the loop. One that has lost all its frames is out for good."""
        return np.flatnonzero(self.own.frames + self.source.frames > 0)

    def move(self) -> float:
        batches, bound = self._batches(), 0.0
        for passages in batches:
            units, share = self.living, lengths_of(passages).sum() / lengths_of(self.passages).sum()
            own, inherited = self.own.of_units(units), self.inherited.of_units(units)

            # q(parameters), from the statistics. Its divergence from the prior is what it expects
            # of the statistics, less their evidence.
            posterior = Posterior(self.prior, own + inherited)
            evidence = posterior.evidence() - Posterior(self.prior, inherited).evidence()
            language, divergence = self.expected_language(units)
            divergence += posterior.expected_log_likelihood(own) - evidence.sum()

            # q(units, states, Gaussians), by forward-backward.
            weights, arcs = posterior.expected
            graph = Graph.of(arcs, language)
            parameters = Parameters(self.space, weights, graph, self.prior.scale, self.cues)
            found, log_weight = self.gather(passages, parameters, self.wanted)
            bound += log_weight - share * divergence
            self._update(found.placed(units, len(self.own)), share, len(batches))
        return float(bound)

    def expected_language(self, units: Ints) -> tuple[Doubles, float]:
        """Return the weights of the arcs into these units, and their divergence from the prior."""
        own, inherited = self.own.segments[units], self.inherited.segments[units]
        sticks = Sticks.of(own + inherited, self.settings.gamma)
        before = Sticks.of(inherited, self.settings.gamma).evidence if inherited.any() else 0
        divergence = own @ sticks.expected_logs - (sticks.evidence - before)
        return np.exp(sticks.expected_logs)[None], float(divergence)

    def language(self, units: Ints) -> tuple[Doubles, dict[str, float]]:
        counts = (self.own.segments + self.inherited.segments)[units]
        return 1 + counts[None], {"γ": Sticks.of(counts, self.settings.gamma).gamma}

    def _batches(self) -> list[Ints]:
        frames = (self.settings.batch or np.inf) * self.space.frame_rate
        if frames >= lengths_of(self.passages).sum():
            return [self.passages]
        return grouped(self.key.rng("batches").permutation(self.passages), frames)

    def _update(self, found: Statistics, share: float, batches: int) -> None:
        """Take a natural-gradient step. Its length falls until a whole pass is remembered."""
        rate = min(1, share * max(1, batches / (1 + self.iteration) ** 1.5))
        # Units that a few small batches lack would otherwise be forgotten, and never return.
        rate = min(
            rate, share * max(1, self.frames / self.space.frame_rate / _LEAST_MEMORY_SECONDS)
        )
        self.own = self.own * (1 - rate) + found * (rate / share)
