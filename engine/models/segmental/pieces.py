"""How a corpus is cut up. The cuts depend on nothing else.

A *passage* is an utterance, or an equal part of a long one. Each is decoded by itself, and a
*shard* holds some. A *piece* is a stretch of speech between the pauses of a passage. Passages and
pieces are given as rows of two columns: the first frame, and the stop.
"""

from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.evaluation.labels import bounds_of, ranges

LONGEST_PASSAGE = 3000
"""Frames. It bounds memory, and what it costs to label one row."""

_SHARDS = 32
_SHARD_FRAMES = (4096, 16384)


class Shard(NamedTuple):
    """Some passages, as a corpus of their own."""

    frames: Floats
    offsets: Ints
    speech: Flags

    @classmethod
    def of(cls, frames: Floats, speech: Flags, passages: Ints) -> Self:
        """Take passages from a corpus. If they are consecutive, nothing is copied."""
        consecutive = np.array_equal(passages[1:, 0], passages[:-1, 1])
        rows = slice(passages[0, 0], passages[-1, 1]) if consecutive else rows_of(passages)
        return cls(frames[rows], bounds_of(lengths_of(passages)), speech[rows])

    def bounds(self) -> tuple[Ints, Ints]:
        """Return where passages start among the speech frames, then their number; and pieces."""
        spoken = bounds_of(self.speech.astype(np.int64))
        passages = np.unique(spoken[np.append(passages_of(self.offsets)[:, 0], self.offsets[-1])])
        return passages, np.union1d(passages, spoken[:-1][~self.speech])


def passages_of(offsets: Ints) -> Ints:
    """Return the passages of the utterances that start at these rows."""
    lengths = np.diff(offsets)
    parts = -(-lengths // LONGEST_PASSAGE)
    part = ranges(np.zeros_like(parts), parts)
    starts, lengths, parts = (np.repeat(each, parts) for each in (offsets[:-1], lengths, parts))
    return np.stack([starts + lengths * (part + end) // parts for end in (0, 1)], axis=1)


def spoken_passages(offsets: Ints, speech: Flags) -> Ints:
    """Return the passages of a corpus that hold any speech."""
    passages = passages_of(offsets)
    return passages[np.logical_or.reduceat(speech, passages[:, 0])]


def lengths_of(passages: Ints) -> Ints:
    """Return the number of frames in each passage."""
    return passages[:, 1] - passages[:, 0]


def rows_of(passages: Ints) -> Ints:
    """Return the rows of one passage after another."""
    return ranges(passages[:, 0], lengths_of(passages))


def grouped(passages: Ints, frames: float) -> list[Ints]:
    """Return consecutive groups of passages, of equal size and about so many frames at most."""
    bounds = bounds_of(lengths_of(passages))
    marks = np.linspace(0, bounds[-1], int(np.ceil(bounds[-1] / frames)) + 1)
    return [passages[a:b] for a, b in pairwise(np.unique(np.searchsorted(bounds, marks)))]


def shards_of(passages: Ints) -> list[Ints]:
    """Return the passages of each job of a pass."""
    return grouped(passages, np.clip(lengths_of(passages).sum() / _SHARDS, *_SHARD_FRAMES))
