"""The rule by which a trace has levelled off. It uses neither the clock nor held-out data."""

from collections.abc import Sequence

import numpy as np

WINDOW = 15
"""The last this many iterations are compared with as many before them."""

UNITS_TOLERANCE = 0.01
"""As a share of the unit count."""

LOGLIK_TOLERANCE = 0.0004
"""In nats per frame and dimension."""


def has_levelled(
    units: Sequence[float], logliks: Sequence[float], dimensions: int, window: int = WINDOW
) -> bool:
    """Return whether neither the unit count nor the log-likelihood is still on the move."""
    return (
        len(units) >= 2 * window
        and _is_level(units, UNITS_TOLERANCE * units[-1], window)
        and _is_level(logliks, LOGLIK_TOLERANCE * dimensions, window)
    )


def _is_level(values: Sequence[float], tolerance: float, window: int) -> bool:
    """Compare the means of two windows, allowing for the jitter about a straight line."""
    recent = np.array(values[-2 * window :], np.float64)
    times = np.arange(2 * window)
    jitter = np.std(recent - np.polyval(np.polyfit(times, recent, 1), times))
    return bool(abs(recent[window:].mean() - recent[:window].mean()) <= tolerance + jitter / 2)
