"""The small mixture of diagonal Gaussians against which VTLN judges a warp."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Floats

_LEAST_VARIANCE = 0.02  # of data whose own variance is 1
_LEAST_EXPONENT = np.float32(-30)  # keeps slow denormal numbers out


class Mixture(NamedTuple):
    """Weights, and components × dimensions means and variances."""

    weights: Floats
    means: Floats
    variances: Floats

    @classmethod
    def start(cls, frames: Floats, components: int) -> Mixture:
        """Centre broad components on seeded picks among dimensions × frames."""
        picks = np.random.default_rng(0).choice(frames.shape[1], components, replace=False)
        means = np.ascontiguousarray(frames.T[picks])
        return cls(np.full(components, 1 / components, np.float32), means, np.ones_like(means))

    def refined(self, frames: Floats, iterations: int) -> Mixture:
        """Return the mixture after some iterations of EM on dimensions × frames."""
        mixture, powers = self, _powers(frames)
        for _ in range(iterations):
            shares, _peak = mixture._densities(powers)
            shares /= shares.sum(axis=0)
            counts = shares.sum(axis=1) + np.float32(1e-3)
            means, squares = np.split(shares @ powers.T / counts[:, None], 2, axis=1)
            variances = np.maximum(squares - means**2, _LEAST_VARIANCE)
            mixture = Mixture(counts / counts.sum(), means, variances)
        return mixture

    def log_likelihood(self, frames: Floats) -> float:
        """Return the log density of all of dimensions × frames."""
        densities, peak = self._densities(_powers(frames))
        return float((np.log(densities.sum(axis=0)) + peak).sum(dtype=np.float64))

    def _densities(self, powers: Floats) -> tuple[Floats, Floats]:
        """Return components × frames densities, each over its frame's greatest, and that's log."""
        weights, means, variances = self
        constant = (
            np.log(weights) - (means**2 / variances + np.log(2 * np.pi * variances)).sum(1) / 2
        )
        scores = np.hstack([means / variances, -0.5 / variances]) @ powers
        scores += constant[:, None]
        peak = scores.max(axis=0)
        scores -= peak
        return np.exp(np.maximum(scores, _LEAST_EXPONENT, out=scores), out=scores), peak


def _powers(frames: Floats) -> Floats:
    return np.vstack([frames, frames**2])
