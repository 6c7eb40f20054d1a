"""Gaussians drawn from the sampler's Normal-inverse-Wishart prior, in two dimensions."""

import numpy as np
import param

from engine.arrays import Doubles
from engine.lessons.ellipses import ellipses
from engine.lessons.lesson import Lesson, Scene, Seeded, listed
from engine.models.keys import Key
from engine.models.mixture.prior import Prior

_SHOWN, _COUNTED = 9, 2000
_EDGES = np.linspace(-2.5, 1.5, 42) - 1 / 82  # of bins, in powers of ten of the data's width


class NiwSettings(Seeded):
    """The defaults are the sampler's, in two dimensions."""

    kappa0 = param.Number(1.0, bounds=(0.01, 100), label="κ₀")
    nu0 = param.Number(4.0, bounds=(3.01, 1000), label="ν₀")


class PriorDraws(Lesson[NiwSettings]):
    """A few draws to look at, and many to count."""

    defaults = NiwSettings()

    def scene(self, settings: NiwSettings) -> Scene:
        prior, key = Prior(2, settings.kappa0, settings.nu0, scale=1.0), Key(settings.seed, 0)

        def draw(count: int, stream: int) -> Doubles:
            return ellipses(prior.draw_roots(np.zeros((count, 6)), key.rng("prior", stream)))

        # With a stream of its own, each ellipse moves smoothly as the settings do.
        shown = np.concatenate([draw(1, stream) for stream in range(_SHOWN)])
        many = draw(_COUNTED, _SHOWN)
        return {
            "ellipses": listed(shown, 4),
            "edges": listed(_EDGES),
            "draws": _COUNTED,
            "distances": _histogram(np.linalg.norm(many[:, 2], axis=1)),
            "widths": _histogram(np.sqrt(np.abs(np.linalg.det(many[:, :2])))),
        }


def _histogram(values: Doubles) -> Scene:
    counts = np.histogram(np.log10(values).clip(_EDGES[0], _EDGES[-1]), _EDGES)[0]
    return {"counts": counts.tolist(), "median": float(np.median(values))}
