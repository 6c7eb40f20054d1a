"""Labels as integers, and runs of equal ones."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from engine.arrays import Flags, Ints
from engine.corpus.corpus import SILENCE
from engine.errors import InputError
from engine.features.features import Features

NOT_SPEECH = frozenset({SILENCE, "spn"})
"""Silence, and Kaldi's label for noise and unknown words. Neither is part of any ABX item."""


def encode(labels: Sequence[Any]) -> tuple[Ints, tuple[str, ...]]:
    """Return the index of each label among the distinct ones, and those, sorted."""
    index = {name: code for code, name in enumerate(sorted(set(labels)))}
    return np.fromiter(map(index.__getitem__, labels), np.int64, len(labels)), tuple(index)


def changes(*columns: Ints) -> Flags:
    """Flag the first row, and each that differs from the one before it in some column."""
    flags = np.zeros(len(columns[0]), np.bool_)
    flags[:1] = True
    for column in columns:
        flags[1:] |= column[1:] != column[:-1]
    return flags


def run_bounds(*columns: Ints) -> Ints:
    """Return the row at which each run of equal rows starts, and then the number of rows."""
    return np.append(np.flatnonzero(changes(*columns)), len(columns[0]))


def owners(bounds: Ints, dtype: DTypeLike = np.int64) -> Ints:
    """Return, for each row, the index of the run between `bounds` that holds it."""
    return np.repeat(np.arange(len(bounds) - 1, dtype=dtype), np.diff(bounds))


def bounds_of(sizes: Ints) -> Ints:
    """Return where runs of these sizes start when laid end to end, and then their total."""
    return np.concatenate(([0], np.cumsum(sizes)))


def ranges(starts: Ints, sizes: Ints, dtype: DTypeLike = np.int64) -> Ints:
    """Join `range(start, start + size)` for each start and size."""
    bounds = bounds_of(sizes)
    joined = np.repeat((starts - bounds[:-1]).astype(dtype, copy=False), sizes)
    joined += np.arange(bounds[-1], dtype=dtype)
    return joined


def dense_units(labels: Ints, features: Features) -> tuple[Ints, Ints]:
    """Check that there is a unit id for each frame, and number the units from 0.

    Returns each frame's number, and the id that each number stands for.
    """
    labels = np.asarray(labels)
    if labels.shape != (features.offsets[-1],) or labels.dtype.kind not in "iu" or not labels.size:
        raise InputError(
            f"expected a whole number for each of {features.offsets[-1]:,} frames, "
            f"not an array of {labels.dtype} with shape {labels.shape}"
        )
    if labels.min() < 0:
        raise InputError(f"unit ids must not be negative, but one is {labels.min()}")
    runs = run_bounds(labels)
    ids = np.unique(firsts := labels[runs[:-1]])
    return np.repeat(np.searchsorted(ids, firsts).astype(np.int32), np.diff(runs)), ids


def turns_of(speakers: Ints) -> Ints:
    """Return the order that takes the speakers in turn, and keeps each one's items in order."""
    grouped = np.argsort(speakers, kind="stable")
    ranks, rising = np.empty(len(speakers), np.int64), speakers[grouped]
    ranks[grouped] = np.arange(len(speakers)) - np.searchsorted(rising, rising)
    return np.argsort(ranks, kind="stable")
