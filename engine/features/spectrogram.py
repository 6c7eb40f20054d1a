"""A spectrogram, for the eye."""

from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from engine import workers
from engine.arrays import Floats, Ints
from engine.features.spectrum import PRE_EMPHASIS
from engine.jit import kernel

Band = Literal["wide", "narrow"]

_SIZES = {"wide": (160, 256), "narrow": (960, 1024)}
"""The lengths of the window and of the transform. The windows are Gaussians that resolve as
Praat's do at 5 ms, which shows formants, and at 30 ms, which shows harmonics."""

MARGIN = 481
"""A column depends on at most so many samples on each side of it."""

_LEAST_HOP = 2
_LOOKS_A_WINDOW = 4
_MOST_LOOKS = 8
_RANGE_DECIBELS = 55
_FAINTEST_PEAK = 1e-7  # so that silence stays blank
_POINTS_AT_ONCE = 1 << 16


def spectrogram(
    samples: Floats, *, columns: int, band: Band = "wide", margins: tuple[int, int] = (0, 0)
) -> NDArray[np.uint8]:
    """Return rows from 0 to 8 kHz by at most `columns` columns that span the samples evenly.

    There are 129 rows if wide, and 513 if narrow. 255 is the loudest point, and 0 is 55 dB or more
    beneath it. `margins` are samples at each end that are not shown: with `MARGIN` of them, the
    edges of a close view are as true as its middle.
    """
    window, size = _SIZES[band]
    shown = max(len(samples) - sum(margins), 0)
    columns = max(min(columns, shown // _LEAST_HOP), 1)
    width = shown / columns
    # A wide column is the mean of several windows, or pitch pulses would beat against the columns.
    looks = int(np.clip(np.ceil(width * _LOOKS_A_WINDOW / window), 1, _MOST_LOOKS))
    centres = ((np.arange(columns * looks) + 0.5) * width / looks).astype(np.int64)
    centres = (centres + min(margins[0], len(samples))).reshape(-1, looks)
    ends = window // 2 + 1, window // 2
    padded = np.pad(np.asarray(samples, np.float32), ends, "reflect" if width else "constant")
    power = np.zeros((columns, size // 2 + 1), np.float32)
    for span in workers.spans(columns, _POINTS_AT_ONCE // (size * looks)):
        spectra = fft.rfft(_windows(padded, centres[span].ravel(), _shape(window), size))
        _add_power(spectra.view(np.float32), power[span])
    peak = max(float(power.max()), _FAINTEST_PEAK * looks)
    power *= 10 ** (_RANGE_DECIBELS / 10) / peak
    shades = np.log(np.maximum(power, 1, out=power), out=power)
    shades *= 255 * 10 / _RANGE_DECIBELS / np.log(10)
    return np.ascontiguousarray(np.rint(shades, out=shades).astype(np.uint8).T)


@cache
def _shape(window: int) -> Floats:
    return np.exp(-24 * np.linspace(-0.5, 0.5, window) ** 2).astype(np.float32)


@kernel
def _windows(samples: Floats, starts: Ints, shape: Floats, size: int) -> Floats:
    """Return the pre-emphasised and shaped window after each start, padded with zeros."""
    windows = np.zeros((len(starts), size), np.float32)
    for look in range(len(starts)):
        raw, out = samples[starts[look] :], windows[look]
        for n in range(len(shape)):
            out[n] = (raw[n + 1] - np.float32(PRE_EMPHASIS) * raw[n]) * shape[n]
    return windows


@kernel
def _add_power(spectra: Floats, power: Floats) -> None:
    """Add up each column's spectra, whose real and imaginary parts alternate."""
    looks = len(spectra) // len(power)
    for look in range(len(spectra)):
        parts, out = spectra[look], power[look // looks]
        for k in range(len(out)):
            out[k] += parts[2 * k] ** 2 + parts[2 * k + 1] ** 2
