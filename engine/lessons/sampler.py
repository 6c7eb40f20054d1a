"""The sampler on points in a plane: made-up ones, or the visitor's own."""

from abc import abstractmethod
from typing import Any

import numpy as np
import param

from engine.arrays import Doubles, Floats
from engine.lessons.film import Film
from engine.lessons.lesson import Lesson, Scene, Seeded, listed
from engine.lessons.moves import WatchedChain
from engine.lessons.shared import Shared
from engine.models.dpgmm.settings import DpgmmSettings
from engine.progress import Progress

FEWEST_POINTS, MOST_POINTS = 6, 400
_LEAST_SPREAD = 1e-3
_LETTERS = 26

DATA_SETS = {"Four": "four", "Overlap": "overlap", "Ring": "ring", "Draw": "drawn"}


class ChainSettings(Seeded):
    """What any watched chain is told."""

    alpha = param.Number(1.0, bounds=(0.01, 10), label="α")


class PlaneSettings(ChainSettings):
    """The points, and the moves that are allowed."""

    data: Any = param.Selector(objects=DATA_SETS, label="Points")
    moves: Any = param.Selector(
        objects={"On": "all", "Off": "gibbs", "Reseat only": "reseat"},
        label="Splits and merges",
    )
    points = param.String(
        "",
        regex=rf"\A([a-z]{{4}}){{0,{MOST_POINTS}}}\Z",
        doc="Drawn points in the unit square. Each coordinate is two letters, in base 26.",
    )


def made_up(name: str) -> Doubles:
    """Return a data set in the unit square. It is the same under every seed."""
    rng = np.random.default_rng(4)
    noise = rng.standard_normal((240, 2))
    if name == "ring":
        angles = rng.uniform(0, 2 * np.pi, len(noise))
        return 0.5 + 0.36 * np.stack([np.cos(angles), np.sin(angles)], axis=1) + 0.02 * noise
    if name == "overlap":
        return np.repeat([[0.36, 0.44], [0.64, 0.56]], 120, axis=0) + 0.095 * noise
    means = [[0.24, 0.25], [0.25, 0.75], [0.72, 0.76], [0.76, 0.3]]
    axes = np.reshape([7, 2, 0, 4.5, 5, 0, 0, 5, 7.5, -3, 0, 3.5, 4, 0, 1, 7.5], (4, 2, 2))
    return (noise.reshape(4, -1, 2) @ axes / 100 + np.array(means)[:, None]).reshape(-1, 2)


def decode(points: str) -> Doubles:
    """Return the points that letters spell."""
    digits = np.frombuffer(points.encode(), np.uint8).reshape(-1, 2, 2) - ord("a")
    return digits @ [_LETTERS, 1] / (_LETTERS**2 - 1)


@Shared
def compiled(progress: Progress) -> None:
    """The sampler's kernels, which take seconds to compile on a first start."""
    progress("Compiling the sampler", 0)
    points = made_up("four").astype(np.float32)
    for splits in (True, False):
        Film(WatchedChain(points, DpgmmSettings(), splits=splits, reseats=True)).advance(fast=False)


class ChainLesson[Own: ChainSettings](Lesson[Own]):
    """A lesson whose chain starts again, from one unit, when its points or settings change."""

    def __init__(self) -> None:
        self._film: Film | None = None
        self._inputs: object = None

    @abstractmethod
    def points(self, settings: Own) -> Floats:
        """Return the points, in the unit square."""

    def film(self, settings: Own, moves: str = "all") -> Film:
        """Return the film of the chain that these settings give."""
        compiled.now()
        points = self.points(settings)
        inputs = points.tobytes(), settings.seed, settings.alpha, moves
        if self._film is None or inputs != self._inputs:
            own = DpgmmSettings(seed=settings.seed, alpha=settings.alpha)
            chain = WatchedChain(points, own, splits=moves == "all", reseats=moves != "gibbs")
            self._film, self._inputs = Film(chain), inputs
        return self._film

    def advance(self, *, fast: bool) -> None:
        if self._film:
            self._film.advance(fast=fast)


class Plane(ChainLesson[PlaneSettings]):
    """Too few drawn points, or points in a line, are shown without a chain."""

    defaults = PlaneSettings()

    def points(self, settings: PlaneSettings) -> Floats:
        points = decode(settings.points) if settings.data == "drawn" else made_up(settings.data)
        return points.astype(np.float32)

    def scene(self, settings: PlaneSettings) -> Scene:
        points, limits = self.points(settings), {"fewest": FEWEST_POINTS, "most": MOST_POINTS}
        if (
            len(points) < FEWEST_POINTS
            or np.linalg.eigvalsh(np.cov(points.T))[0] < _LEAST_SPREAD**2
        ):
            self._film = None
            return limits | {"film": None, "points": listed(points), "pictures": []}
        return limits | self.film(settings, settings.moves).scene()
