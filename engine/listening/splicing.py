"""Joining pieces of recordings into one sound, without clicks or jumps in level."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_banded

from engine.arrays import Doubles, Floats
from engine.corpus.audio import read_audio, read_samples, sample_count
from engine.corpus.corpus import SAMPLE_RATE, Corpus
from engine.runs.examples import Stretch

_HALF_FADE = 64  # samples
_SLACK = 64  # how far a piece may slide, to meet the one before it in phase
_MARGIN = _HALF_FADE + _SLACK
_STIFFNESS = 2.0  # what a piece's gain costs, against a jump at a join
_MOST_GAIN = 4.0
_FAINT = 1e-4
_PEAK = 0.99
_RISE = (np.sin(np.linspace(0, np.pi / 2, 2 * _HALF_FADE)) ** 2).astype(np.float32)


class Piece(NamedTuple):
    """A stretch, and how many samples it must fill. It is cut to its middle, or repeated."""

    stretch: Stretch
    length: int


def splice(corpus: Corpus, pieces: Sequence[Piece], *, like: Stretch) -> Floats:
    """Return the pieces one after another, cross-faded, and on the whole as loud as `like`."""
    clips = [clip for piece in pieces for clip in _clips(corpus, piece)]
    sound = np.zeros(sum(piece.length for piece in pieces) + 2 * _HALF_FADE, np.float32)
    at, tail = 0, np.zeros(2 * _HALF_FADE, np.float32)
    for clip, gain in zip(clips, _gains(clips).tolist(), strict=True):
        length, head = len(clip) - 2 * _MARGIN, clip[: 2 * _MARGIN]
        energies = np.correlate(np.square(head), np.ones_like(tail)) + _FAINT**2
        fits = np.correlate(head, tail) / np.sqrt(energies)
        shift = int(fits.argmax()) if fits.max() > 0 else _SLACK
        part = gain * clip[shift : shift + length + 2 * _HALF_FADE]
        tail = part[length:].copy()
        part[: len(_RISE)] *= _RISE
        part[length:] *= _RISE[::-1]
        sound[at : at + len(part)] += part
        at += length
    sound = sound[_HALF_FADE:-_HALF_FADE]
    fade = min(_HALF_FADE, len(sound) // 2)
    sound[:fade] *= _RISE[::2][:fade]
    sound[len(sound) - fade :] *= _RISE[::2][:fade][::-1]
    original = read_audio(corpus.utterances[like.utterance], like.start, like.end)
    gain = min(_level(original) / _level(sound), _PEAK / max(float(np.abs(sound).max()), _FAINT))
    return sound * np.float32(gain)


def _clips(corpus: Corpus, piece: Piece) -> Iterator[Floats]:
    """Yield samples that fill a piece's length, each with `_MARGIN` more at both ends."""
    stretch, utterance = piece.stretch, corpus.utterances[piece.stretch.utterance]
    held = max(round(stretch.seconds * SAMPLE_RATE), 1)
    repeats = -(-piece.length // held)
    longest = -(-piece.length // repeats)
    first = round(stretch.start * SAMPLE_RATE) + (held - longest) // 2 - _MARGIN
    samples = np.zeros(longest + 2 * _MARGIN, np.float32)
    read = read_samples(
        utterance, max(first, 0), min(first + len(samples), sample_count(utterance))
    )
    samples[max(-first, 0) :][: len(read)] = read
    for start, stop in pairwise(np.arange(repeats + 1) * piece.length // repeats):
        yield samples[: stop - start + 2 * _MARGIN]


def _gains(clips: list[Floats]) -> Doubles:
    """Return small gains under which neighbours are about as loud as each other where they meet."""
    jumps = [
        np.log(_level(a[-2 * _MARGIN :]) / _level(b[: 2 * _MARGIN])) for a, b in pairwise(clips)
    ]
    bands = np.tile([[-1.0], [2 + _STIFFNESS], [-1.0]], len(clips))
    bands[1, [0, -1]] -= 1
    logs = solve_banded((1, 1), bands, -np.diff(np.array([0.0, *jumps, 0.0])))
    return np.exp(logs).clip(1 / _MOST_GAIN, _MOST_GAIN)


def _level(samples: Floats) -> float:
    return float(np.sqrt(samples @ samples / max(len(samples), 1))) + _FAINT
