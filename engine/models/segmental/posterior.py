"""The conjugate posterior of the units' HMMs, given their statistics.

Each Gaussian has a Normal-Gamma prior on every coordinate, each state a Dirichlet prior on its
mixture weights, and its self-loop is fixed or has a Beta prior. Each way of reading the posterior
gives a `Reading`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import betaln, digamma, gammaln

from engine.arrays import Doubles
from engine.models.segmental.statistics import Statistics
from engine.models.segmental.trellis import ENDS

SHAPE = RATE = 1.0
"""Of each precision's Gamma prior. The coordinates have a variance of 1."""
WEIGHT_COUNT = 1.0
"""The Dirichlet prior's count for each Gaussian."""
MOVE_COUNT = 4.0
"""The Beta prior's counts for staying and moving on, together."""

_LOG_2PI = np.log(2 * np.pi)


class Prior(NamedTuple):
    """What the settings say of the HMMs."""

    kappa0: float
    scale: float
    """The share of a frame that each frame counts for."""
    stay: float
    learn_transitions: bool


class Reading(NamedTuple):
    """Values of the HMMs' parameters."""

    weights: Doubles
    """Units × states × Gaussians × what multiplies a point to give a weighted log density."""
    arcs: Doubles
    """Units × states × the weights of staying and of moving on."""


@dataclass(frozen=True)
class Posterior:
    """Over the parameters of every unit, independently."""

    prior: Prior
    statistics: Statistics

    @cached_property
    def _gaussians(self) -> tuple[Doubles, Doubles, Doubles, Doubles]:
        """The Normal-Gamma's mean, κ, shape and rate."""
        moments = self.statistics.moments * self.prior.scale
        sums, squares = np.split(moments[..., :-1], 2, axis=-1)
        counts = moments[..., -1:]
        kappa = self.prior.kappa0 + counts
        mean = sums / kappa
        return mean, kappa, SHAPE + counts / 2, RATE + np.maximum(squares - sums * mean, 0) / 2

    @cached_property
    def _shares(self) -> Doubles:
        return WEIGHT_COUNT + self.statistics.moments[..., -1] * self.prior.scale

    @property
    def _fixed_arcs(self) -> Doubles:
        shape = self.statistics.moves[..., :ENDS].shape
        return np.broadcast_to([self.prior.stay, 1 - self.prior.stay], shape)

    @cached_property
    def _arcs(self) -> Doubles:
        return MOVE_COUNT * self._fixed_arcs + self.statistics.moves[..., :ENDS]

    @cached_property
    def expected(self) -> Reading:
        """Expected log densities, and the exponentials of expected log probabilities."""
        mean, kappa, shape, rate = self._gaussians
        terms = digamma(shape) - np.log(rate) - 1 / kappa
        weights = _weights(mean, shape / rate, terms, _expected_logs(self._shares))
        return self._reading(weights, np.exp(_expected_logs(self._arcs)))

    def mean(self) -> Reading:
        """Return the posterior means."""
        mean, _, shape, rate = self._gaussians
        precision = shape / rate
        weights = _weights(mean, precision, np.log(precision), np.log(_normalised(self._shares)))
        return self._reading(weights, _normalised(self._arcs))

    def draw(self, rng: np.random.Generator) -> Reading:
        """Return a sample."""
        mean, kappa, shape, rate = self._gaussians
        precision = rng.standard_gamma(shape, rate.shape) / rate
        mean = mean + rng.standard_normal(mean.shape) / np.sqrt(kappa * precision)
        shares = _normalised(rng.standard_gamma(self._shares))
        arcs = _normalised(rng.standard_gamma(self._arcs) + 1e-6)  # every arc stays open
        return self._reading(_weights(mean, precision, np.log(precision), np.log(shares)), arcs)

    def _reading(self, weights: Doubles, arcs: Doubles) -> Reading:
        return Reading(weights, arcs if self.prior.learn_transitions else self._fixed_arcs)

    def evidence(self) -> Doubles:
        """Return each unit's log marginal likelihood of its statistics."""
        _, kappa, shape, rate = self._gaussians
        gaussians = (
            (gammaln(shape) - gammaln(SHAPE) + SHAPE * np.log(RATE))
            + (np.log(self.prior.kappa0 / kappa) / 2 - (shape - SHAPE) * _LOG_2PI)
            - shape * np.log(rate)
        )
        shares = _log_beta(self._shares) - _log_beta(np.full(kappa.shape[2], WEIGHT_COUNT))
        if self.prior.learn_transitions:
            arcs = _log_beta(self._arcs) - betaln(*MOVE_COUNT * self._fixed_arcs[0, 0])
        else:
            arcs = (self.statistics.moves[..., :ENDS] * np.log(self._fixed_arcs)).sum(axis=-1)
        return (gaussians.sum(axis=(2, 3)) + shares + arcs).sum(axis=1)

    def expected_log_likelihood(self, statistics: Statistics) -> float:
        """Return that of some statistics, under this posterior."""
        weights, arcs = self.expected
        acoustic = self.prior.scale * np.sum(weights * statistics.moments)
        return float(acoustic + np.sum(np.log(arcs) * statistics.moves[..., :ENDS]))


def _weights(mean: Doubles, precision: Doubles, terms: Doubles, log_shares: Doubles) -> Doubles:
    linear = precision * mean
    constant = log_shares + (terms - linear * mean - _LOG_2PI).sum(axis=-1) / 2
    return np.concatenate([linear, precision / -2, constant[..., None]], axis=-1)


def _normalised(counts: Doubles) -> Doubles:
    return counts / counts.sum(axis=-1, keepdims=True)


def _expected_logs(counts: Doubles) -> Doubles:
    return digamma(counts) - digamma(counts.sum(axis=-1, keepdims=True))


def _log_beta(counts: Doubles) -> Doubles:
    return gammaln(counts).sum(axis=-1) - gammaln(counts.sum(axis=-1))
