"""The Dirichlet process and its Pitman-Yor kin, as a stick that breaks while frames arrive."""

import numpy as np
import param
from scipy.special import betaincinv

from engine.arrays import Doubles, Ints
from engine.lessons.lesson import Lesson, Scene, Seeded, listed

MOST_FRAMES = 300


class ProcessSettings(Seeded):
    """The process, and how many frames have come."""

    alpha = param.Number(3.0, bounds=(0.1, 100), label="α")
    discount = param.Number(0.0, bounds=(0, 0.9), label="Discount d")
    frames = param.Integer(100, bounds=(1, MOST_FRAMES), label="Frames n")


def draw(alpha: float, discount: float, seed: int) -> tuple[Doubles, Doubles, Ints]:
    """Return the pieces of the stick, and where on it each frame lies, and on which piece.

    A frame that lands on the unbroken rest breaks the next piece off, and takes it. That is exact,
    since pieces in the order of their discovery have the stick-breaking law. The uniforms do not
    depend on α or the discount, so the picture changes smoothly with them.
    """
    breaks, darts, places = np.random.default_rng(seed).random((3, MOST_FRAMES))
    shares = betaincinv(1 - discount, alpha + discount * np.arange(1, MOST_FRAMES + 1), breaks)
    edges = np.append(0, 1 - np.cumprod(1 - shares))
    units, broken = np.searchsorted(edges, darts, side="right") - 1, 0
    for frame in range(MOST_FRAMES):
        if units[frame] >= broken:
            units[frame], broken = broken, broken + 1
    pieces = np.diff(edges)
    return pieces, edges[units] + places * pieces[units], units


def expected_units(alpha: float, discount: float) -> Doubles:
    """Return the mean number of units after each frame."""
    means = [1.0]
    for frames in range(1, MOST_FRAMES):
        means.append(means[-1] + (alpha + discount * means[-1]) / (alpha + frames))
    return np.array(means)


class Process(Lesson[ProcessSettings]):
    """One draw, beside the mean of all draws."""

    defaults = ProcessSettings()

    def scene(self, settings: ProcessSettings) -> Scene:
        alpha, discount, frames = settings.alpha, settings.discount, settings.frames
        pieces, places, units = draw(alpha, discount, settings.seed)
        sizes = np.bincount(units[:frames])
        return {
            "pieces": listed(pieces[: len(sizes)], 5),
            "places": listed(places[:frames], 5),
            "units": units[:frames].tolist(),
            "sizes": sizes.tolist(),
            "counts": (np.maximum.accumulate(units) + 1).tolist(),
            "expected": listed(expected_units(alpha, discount)),
            "undiscounted": listed(expected_units(alpha, 0)),
            "largest": (int(sizes.max()) - discount) / (frames + alpha),
            "new": (alpha + discount * len(sizes)) / (frames + alpha),
        }
