"""The kernel beneath the MFCCs: from samples to the energy in bands of frequency.

It works on a vector of frames at a time, one in each lane, so that the Fourier transform is plain
arithmetic with no shuffles. Each frame's result is the same whichever lane it falls in.
"""

from typing import NamedTuple

import numpy as np

from engine import simd
from engine.arrays import Floats, Ints
from engine.jit import kernel

WINDOW = 400
HOP = 160
FFT_SIZE = 512
BINS = FFT_SIZE // 2 + 1
PRE_EMPHASIS = 0.97

_LANES = simd.LANES
_HALF = FFT_SIZE // 2
_POVEY = (np.hanning(WINDOW) ** 0.85).astype(np.float32)
_TURNS = np.exp(-2j * np.pi * np.arange(FFT_SIZE) / FFT_SIZE)
_COS, _SIN = _TURNS.real.astype(np.float32), _TURNS.imag.astype(np.float32)
_REVERSED = np.array([int(f"{index:08b}"[::-1], 2) for index in range(_HALF)])


class Bank(NamedTuple):
    """Filters over the power spectrum, and the bins within which each is not zero."""

    weights: Floats
    firsts: Ints
    stops: Ints

    @classmethod
    def of(cls, weights: Floats) -> Bank:
        """Make a bank from bands × `BINS` weights."""
        used = weights != 0
        stops = BINS - used[:, ::-1].argmax(axis=1)
        return cls(np.ascontiguousarray(weights, np.float32), used.argmax(axis=1), stops)


def band_energies(samples: Floats, bank: Bank) -> Floats:
    """Return bands × frames energies of the windows that start every `HOP` samples.

    As in Kaldi, each window loses its mean, is pre-emphasised and is shaped by Povey's window.
    """
    count = (len(samples) - WINDOW) // HOP + 1
    whole = -(-count // _LANES) * _LANES
    rows = np.zeros((whole + WINDOW // HOP + 1, HOP), np.float32)
    rows.reshape(-1)[: len(samples)] = samples
    energies = np.empty((len(bank.weights), whole), np.float32)
    points, power, columns = (simd.aligned(n * _LANES) for n in (FFT_SIZE, BINS, 2 * HOP))
    _energies(rows, *bank, energies, columns, points, power)
    return energies[:, :count]


@kernel
def _energies(
    rows: Floats,
    weights: Floats,
    firsts: Ints,
    stops: Ints,
    energies: Floats,
    columns: Floats,
    points: Floats,
    power: Floats,
) -> None:
    for frame in range(0, energies.shape[1], _LANES):
        _window(rows, frame, columns, points)
        _transform(points)
        _power(points, power)
        for band in range(len(weights)):
            total = simd.splat(np.float32(0), _LANES)
            for k in range(firsts[band], stops[band]):
                total += simd.load(power, k * _LANES, _LANES) * simd.item(weights, (band, k))
            simd.store(energies, (band, frame), total)


@kernel
def _window(rows: Floats, frame: int, columns: Floats, points: Floats) -> None:
    """Fill `points` with a vector of windowed frames, sample after sample."""
    width = _LANES + 2
    for row in range(width):
        for column in range(HOP):
            columns[np.uintp(column * width + row)] = simd.item(rows, (frame + row, column))
    total = simd.splat(np.float32(0), _LANES)
    for n in range(WINDOW):
        sample = simd.load(columns, n % HOP * width + n // HOP, _LANES)
        simd.store(points, n * _LANES, sample)
        total += sample
    mean = total * (1 / WINDOW)
    previous = simd.load(points, 0, _LANES) - mean
    for n in range(WINDOW):
        sample = simd.load(points, n * _LANES, _LANES) - mean
        simd.store(points, n * _LANES, (sample - previous * PRE_EMPHASIS) * _POVEY[n])
        previous = sample
    for n in range(WINDOW, FFT_SIZE):
        simd.store(points, n * _LANES, simd.splat(np.float32(0), _LANES))


@kernel
def _transform(points: Floats) -> None:
    """Fourier-transform the samples, taken in pairs as complex numbers, into bit-reversed order."""
    span = _HALF // 2
    while span:
        step = _HALF // span
        for offset in range(span):
            cos, sin = _COS[offset * step], _SIN[offset * step]
            for group in range(step // 2):
                a = (group * 2 * span + offset) * 2 * _LANES
                b = a + span * 2 * _LANES
                ar, ai = simd.load(points, a, _LANES), simd.load(points, a + _LANES, _LANES)
                br, bi = simd.load(points, b, _LANES), simd.load(points, b + _LANES, _LANES)
                dr, di = ar - br, ai - bi
                simd.store(points, a, ar + br)
                simd.store(points, a + _LANES, ai + bi)
                simd.store(points, b, dr * cos - di * sin)
                simd.store(points, b + _LANES, dr * sin + di * cos)
        span //= 2


@kernel
def _power(points: Floats, power: Floats) -> None:
    """Untangle the transforms of the even and the odd samples, and square their sum."""
    for k in range(BINS):
        a = _REVERSED[k % _HALF] * 2 * _LANES
        b = _REVERSED[(_HALF - k) % _HALF] * 2 * _LANES
        ar, ai = simd.load(points, a, _LANES), simd.load(points, a + _LANES, _LANES)
        br, bi = simd.load(points, b, _LANES), simd.load(points, b + _LANES, _LANES)
        odd_real, odd_imaginary = ai + bi, br - ar
        real = ar + br + odd_real * _COS[k] - odd_imaginary * _SIN[k]
        imaginary = ai - bi + odd_real * _SIN[k] + odd_imaginary * _COS[k]
        simd.store(power, k * _LANES, (real * real + imaginary * imaginary) * 0.25)
