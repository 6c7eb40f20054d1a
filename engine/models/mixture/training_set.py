"""The frames that a mixture trains on, and their division into shards."""

import math
from functools import cached_property
from itertools import pairwise

import numpy as np

from engine import workers
from engine.arrays import Floats, Ints
from engine.cluster.shards import Shards
from engine.corpus.scratch import scratch
from engine.features.features import Features
from engine.models.mixture import blocks
from engine.models.mixture.whitening import Whitening
from engine.models.protocol import sample_rows

_ROWS_PER_JOB = 16384
_ROWS_PER_PILE = 2**17


class TrainingSet:
    """The speech frames as points, shuffled, so that the first n are always a fair sample."""

    def __init__(self, features: Features, seed: int, whitening: Whitening | None = None) -> None:
        rows = np.flatnonzero(features.speech)
        self._features, self._seed, self._count = features, seed, len(rows)
        self.whitening = whitening or Whitening.fit(features.frames, rows)
        self.sample: Floats = features.frames[rows[sample_rows(len(rows))]]
        """The fixed frames, from all over the corpus, whose mean log density is the trace's."""
        self.silence = 1 - len(rows) / len(features.speech)
        """The share of the corpus's frames that are not speech."""

    def __len__(self) -> int:
        return self._count

    @cached_property
    def points(self) -> Floats:
        """Made when first asked for, and in a file if they are many.

        They are dealt into piles, and then each pile is put in order: a disk sees no random access.
        """
        frames, rows = self._features.frames, np.flatnonzero(self._features.speech)
        places = np.arange(len(rows), dtype=np.int32)
        np.random.default_rng(self._seed).shuffle(places)
        points = scratch((len(rows), self.whitening.width), np.float32)
        piles = workers.spans(len(rows), _ROWS_PER_PILE) if points.base is not None else []
        slots: Ints = places
        if piles:
            order, _ = blocks.group(places // _ROWS_PER_PILE, len(piles))
            slots = np.empty_like(places)
            slots[order] = np.arange(len(rows), dtype=np.int32)

        def deal(span: slice) -> None:
            points[slots[span]] = self.whitening.points(frames[rows[span]])

        def sort(pile: slice) -> None:
            points[places[order[pile]]] = points[pile].copy()

        workers.run(deal, workers.spans(len(rows), _ROWS_PER_JOB))
        workers.run(sort, piles)
        return points

    @cached_property
    def shards(self) -> Shards[tuple[int, int]]:
        """The points from any start to any stop."""
        points = self.points
        return Shards(lambda bounds: points[slice(*bounds)])


def shard_spans(frames: int, count: int | None = None) -> list[slice]:
    """Cut the first `frames` points into equal shards, whatever the number of workers.

    A shard needs a hundred or so points of each unit to fill its blocks. Units grow roughly as the
    square root of the data, so that is how the number of shards grows too, in powers of two.
    """
    count = count or 2 ** max(0, round(math.log2(math.sqrt(frames) / 32)))
    bounds = [frames * shard // count for shard in range(count + 1)]
    return [slice(start, stop) for start, stop in pairwise(bounds)]
