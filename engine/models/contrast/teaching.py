"""Teaching the network from matched windows, whose frames are disguised as other voices'."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from engine import workers
from engine.arrays import Floats, Ints
from engine.features.features import Features
from engine.models.transforms.centring import Centring
from engine.models.transforms.context import taps
from engine.models.transforms.network import Network, adam

LAYERS = [256, 256, 48]
PAIRS_PER_BATCH = 256

_TAP_SECONDS = 0.01
_SLIDE_SECONDS = 0.04  # a pair is taken up to this far from the centres of its windows
_MIXING, _SHIFT, _NOISE = 0.3, 0.25, 0.3  # in standard deviations
_RATE, _WARM_UP = 4e-3, 50
_NORMALS = 2**21


@cache
def _normals() -> Floats:
    """Return the numbers that noise is cut from, since drawing it took a sixth of the teaching."""
    return np.random.default_rng(0).standard_normal(_NORMALS, np.float32)


def inputs_at(centring: Centring, features: Features, rows: Ints) -> Floats:
    """Return what the network reads: a frame, and one on each side. Wider context scores worse."""
    return centring.stacked(features, rows, taps(1, _TAP_SECONDS, centring.frame_rate))


def untrained(centring: Centring, rng: np.random.Generator) -> Network:
    """Return the network to start from."""
    return Network.random([3 * centring.dimensions, *LAYERS], rng)


@dataclass(frozen=True)
class Course:
    """So many batches, over which the learning rate rises briefly and falls to 0."""

    centring: Centring
    features: Features
    pairs: Ints
    batches: int

    def teach(
        self,
        network: Network,
        averages: Floats,
        span: slice,
        rng: Callable[[int], np.random.Generator],
    ) -> tuple[Network, Floats]:
        """Return the network and Adam's averages after some of the batches."""
        network, averages = Network(network.sizes, network.parameters.copy()), averages.copy()
        steps = range(span.start + 1, span.stop + 1)
        batches = workers.run(lambda step: self._batch(rng(step)), steps)
        for step, batch in zip(steps, batches, strict=True):
            gradient = network.gradient(batch)
            rate = _RATE * min(step / _WARM_UP, 1) * (1 - step / (self.batches + 1))
            adam(network.parameters, averages, gradient, rate, step)
        return network, averages

    def _batch(self, rng: np.random.Generator) -> Floats:
        count, width = PAIRS_PER_BATCH, self.centring.dimensions
        reach = round(_SLIDE_SECONDS * self.features.frame_rate)
        centres = self.pairs[rng.integers(len(self.pairs), size=count)].T.ravel()
        slides = np.tile(rng.integers(-reach, reach + 1, (count, 1)), (2, 1))
        rows = self.features.around(centres, slides)[:, 0]

        def normal(spread: float, *shape: int) -> Floats:
            size = math.prod(shape)
            start = rng.integers(_NORMALS - size)
            return _normals()[start : start + size].reshape(shape) * np.float32(spread)

        # Each half is a voice of its own, each row a channel of its own, and each frame is noisy.
        halves = inputs_at(self.centring, self.features, rows).reshape(2, -1, width)
        voices = np.eye(width, dtype=np.float32) + normal(_MIXING / width**0.5, 2, width, width)
        frames = (halves @ voices).reshape(2 * count, -1, width)
        frames += normal(_SHIFT, 2 * count, 1, width)
        frames += normal(_NOISE, *frames.shape)
        return frames.reshape(2 * count, -1)
