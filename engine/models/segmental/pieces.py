"""Pieces: the stretches of speech between pauses, each of which is decoded by itself."""

from itertools import pairwise

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.evaluation import labels

LONGEST_PIECE = 3000
"""Frames. A longer stretch is cut into equal pieces, which bounds memory and the cost of a row."""

_SHARDS = 32
_SHARD_FRAMES = (4096, 16384)


def find_pieces(offsets: Ints, speech: Flags) -> Ints:
    """Return the first row and the stop of each piece from `offsets[0]` to `offsets[-1]`."""
    first = offsets[0]
    within = speech[first : offsets[-1]]
    edges = np.union1d(offsets, first + 1 + np.flatnonzero(within[1:] != within[:-1]))
    spoken = speech[edges[:-1]]
    starts, lengths = edges[:-1][spoken], np.diff(edges)[spoken]
    parts = -(-lengths // LONGEST_PIECE)
    part = labels.ranges(np.zeros_like(parts), parts)
    starts, lengths, parts = (np.repeat(each, parts) for each in (starts, lengths, parts))
    return np.stack([starts + lengths * (part + end) // parts for end in (0, 1)], axis=1)


def lengths_of(pieces: Ints) -> Ints:
    """Return the number of frames in each piece."""
    return pieces[:, 1] - pieces[:, 0]


def rows_of(pieces: Ints) -> Ints:
    """Return the rows of the pieces, one piece after another."""
    return labels.ranges(pieces[:, 0], lengths_of(pieces))


def bounds_of(pieces: Ints) -> Ints:
    """Return where each piece starts among `rows_of(pieces)`, and then their number."""
    return labels.bounds_of(lengths_of(pieces))


def grouped(pieces: Ints, frames: float) -> list[Ints]:
    """Return consecutive groups of pieces, of equal size and about so many frames at most."""
    bounds = bounds_of(pieces)
    marks = np.linspace(0, bounds[-1], int(np.ceil(bounds[-1] / frames)) + 1)
    return [pieces[a:b] for a, b in pairwise(np.unique(np.searchsorted(bounds, marks)))]


def shards_of(pieces: Ints) -> list[Ints]:
    """Return the jobs of a pass over the pieces. They depend on nothing else."""
    return grouped(pieces, np.clip(lengths_of(pieces).sum() / _SHARDS, *_SHARD_FRAMES))


def excerpt(frames: Floats, speech: Flags, pieces: Ints) -> tuple[Floats, Ints, Flags]:
    """Return the frames, offsets and speech of a corpus that has only these pieces.

    They are views if no other speech lies between the pieces.
    """
    span, bounds = slice(pieces[0, 0], pieces[-1, 1]), bounds_of(pieces)
    if np.all(np.diff(pieces[:, 0]) > 0) and np.count_nonzero(speech[span]) == bounds[-1]:
        return frames[span], np.append(pieces[:, 0], span.stop) - span.start, speech[span]
    return frames[rows_of(pieces)], bounds, np.ones(bounds[-1], bool)
