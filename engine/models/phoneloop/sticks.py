"""The variational posterior of the stick-breaking weights, and of their concentration γ."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import betaln, digamma, gammaln

from engine.arrays import Doubles

_ROUNDS = 12


@dataclass(frozen=True)
class Sticks:
    """Sticks are Beta(1, γ), and γ is exponential. The commonest unit takes the first stick."""

    gamma: float
    """The posterior mean of γ."""
    expected_logs: Doubles
    """Of each unit's weight."""
    evidence: float
    """The lower bound on the log probability of the counts."""

    @classmethod
    def of(cls, counts: Doubles, prior_mean: float) -> Self:
        """Fit to each unit's count of segments."""
        order = np.argsort(-counts, kind="stable")
        own = 1 + counts[order]
        later = np.append(np.cumsum(counts[order][:0:-1])[::-1], 0)
        gamma, shape = min(prior_mean, len(counts)), 1 + len(counts)
        for _ in range(_ROUNDS):
            passed = digamma(gamma + later) - digamma(own + gamma + later)
            gamma = shape / (1 / prior_mean - passed.sum())
        whole = digamma(own + gamma + later)
        passed = digamma(gamma + later) - whole
        logs = np.empty(len(counts))
        logs[order] = digamma(own) - whole + np.cumsum(passed) - passed
        of_gamma = gammaln(shape) + shape * (1 - np.log(shape / gamma)) - gamma / prior_mean
        evidence = betaln(own, gamma + later).sum() + of_gamma - np.log(prior_mean)
        return cls(float(gamma), logs, float(evidence))
