"""The units' colours, as colour-blind people see them in both themes."""

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from scipy.spatial.distance import pdist

from auddash.views.theme import UNIT_COLOURS

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
SIGHTS = {
    "usual": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def turned(colours):
    """CSS's invert(0.92) hue-rotate(180deg)."""
    inverted = 0.92 - 0.84 * colours
    return (2 * (inverted @ TO_XYZ[1])[:, None] - inverted).clip(0, 1)


def cielab(colours, sight):
    linear = np.where(colours > 0.04045, ((colours + 0.055) / 1.055) ** 2.4, colours / 12.92)
    seen = (linear @ np.transpose(sight)).clip(0, 1)
    x, y, z = np.cbrt(seen @ TO_XYZ.T / TO_XYZ.sum(axis=1)).T
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=1)


@pytest.mark.parametrize("sight", SIGHTS)
@pytest.mark.parametrize("theme", [np.asarray, turned])
def test_any_two_colours_differ_plainly(theme, sight):
    colours = theme(np.array(list(map(to_rgb, UNIT_COLOURS))))
    assert pdist(cielab(colours, SIGHTS[sight])).min() > 12  # about 2 is just noticeable
