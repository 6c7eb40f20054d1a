"""Gaussians in two dimensions, as the maps that turn a unit circle into their ellipses."""

import numpy as np

from engine.arrays import Doubles, Floats
from engine.models.mixture import blocks
from engine.models.mixture.gaussians import Gaussians
from engine.models.mixture.whitening import Whitening


def ellipses(roots: Floats, whitening: Whitening | None = None) -> Doubles:
    """Return Gaussians × 3 × 2: two axes and then the mean, among points or else among frames.

    With a standard normal z, [z, 1] times such a matrix is a draw from the Gaussian.
    """
    maps = np.linalg.inv(roots.astype(np.float64)).mT[:, [1, 2, 0], 1:]
    if whitening:
        maps = maps @ whitening.inverse[1:3]
        maps[:, 2] += whitening.mean
    return maps


def roots_of(gaussians: Gaussians) -> Floats:
    """Read the roots back out of the kernels' layout."""
    places = blocks.tiled(np.arange(9, dtype=np.float32).reshape(1, 3, 3))[0].astype(int)
    roots = np.zeros((len(gaussians), 9), np.float32)
    roots[:, places] = gaussians.tiles
    roots[:, 0] = 1
    return roots.reshape(-1, 3, 3)
