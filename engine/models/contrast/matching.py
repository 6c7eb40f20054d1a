"""Finding, for a moment of speech, those in which others seem to say the same."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine import workers
from engine.arrays import Floats, Ints
from engine.features.features import Features
from engine.models.protocol import sample_rows
from engine.models.transforms.context import balanced_rows, speakers_at, taps
from engine.models.transforms.network import unit_rows

MOST_WINDOWS = 100_000
"""The windows that are searched. With the number sought, it bounds the time on any corpus."""
MATCHES = 3
"""Kept for each window that is sought."""
APART_SECONDS = 0.5
"""A window does not match those nearer to it than this."""

_HOP_SECONDS = 0.02
_TAPS_EACH_SIDE, _TAP_SECONDS = 3, 0.03
_DIMENSIONS = 64
_SPEAKER_GROUPS = 12
_SOUGHT_PER_JOB, _TILE = 256, 1024

Tile = tuple[Ints, Floats]
"""Some windows, and their vectors as columns: few enough for their cosines to stay in the cache."""


def window_rows(features: Features, rng: np.random.Generator) -> Ints:
    """Return the centres of the windows to search, in order: stretches of every speaker."""
    hop = max(1, round(_HOP_SECONDS * features.frame_rate))
    return balanced_rows(features, MOST_WINDOWS * hop, 50 * hop, rng)[::hop]


@dataclass(frozen=True)
class Windows:
    """Stretches of about three phones, each as one vector of length 1."""

    rows: Ints
    speakers: Ints
    vectors: Floats
    groups: list[list[Tile]]
    """Each holds half the windows of a speaker, or of several if there are many."""
    apart: float
    """`APART_SECONDS`, in frames."""

    @classmethod
    def of(cls, features: Features, rows: Ints, view: Callable[[Ints], Floats]) -> Self:
        """Describe the windows about some rows by the frames that `view` gives, reduced by PCA."""
        offsets = taps(_TAPS_EACH_SIDE, _TAP_SECONDS, features.frame_rate)

        def stacked(centres: Ints) -> Floats:
            needed, places = np.unique(features.around(centres, offsets), return_inverse=True)
            return unit_rows(view(needed))[places].reshape(len(centres), -1)

        sample = stacked(rows[sample_rows(len(rows))])
        mean = sample.mean(axis=0)
        axes = np.linalg.eigh((sample - mean).T @ (sample - mean))[1][:, -_DIMENSIONS:].copy()
        parts = workers.run(
            lambda span: unit_rows((stacked(rows[span]) - mean) @ axes),
            workers.spans(len(rows), _TILE),
        )
        vectors, speakers = np.concatenate(parts), speakers_at(features, rows)
        pooled = np.unique(speakers, return_inverse=True)[1] % _SPEAKER_GROUPS
        groups = [
            [(half[span], vectors[half[span]].T.copy()) for span in workers.spans(len(half), _TILE)]
            for group in np.unique(pooled)
            for half in np.array_split(np.flatnonzero(pooled == group), 2)
            if len(half)
        ]
        apart = max(1.0, APART_SECONDS * features.frame_rate)
        return cls(rows, speakers, vectors, groups, apart)

    def pairs(self, sought: Ints) -> Ints:
        """Return the rows of some windows, given in order, and of their matches: pairs × 2.

        Each group offers its nearest window, and the best offers are kept. Of those from a
        window's own speaker, all but one come last.
        """
        spans = workers.spans(len(sought), _SOUGHT_PER_JOB)
        return np.concatenate(workers.run(lambda span: self._pairs(sought[span]), spans))

    def _pairs(self, sought: Ints) -> Ints:
        offers = [self._nearest(sought, tiles) for tiles in self.groups]
        found, cosines = (np.stack(each, axis=1) for each in zip(*offers, strict=True))
        own = np.where(self.speakers[found] == self.speakers[sought, None], cosines, -np.inf)
        cosines[np.isfinite(own) & (own < own.max(axis=1, keepdims=True))] -= 2
        best = np.argsort(-cosines, axis=1, kind="stable")[:, :MATCHES]
        window, place = np.nonzero(np.isfinite(np.take_along_axis(cosines, best, axis=1)))
        return self.rows[np.column_stack([sought[window], found[window, best[window, place]]])]

    def _nearest(self, sought: Ints, tiles: list[Tile]) -> tuple[Ints, Floats]:
        vectors, rows, each = self.vectors[sought], self.rows[sought], np.arange(len(sought))
        found, best = np.zeros(len(sought), np.int64), np.full(len(sought), -np.inf, np.float32)
        for windows, columns in tiles:
            cosines, theirs = vectors @ columns, self.rows[windows]
            if theirs[0] - self.apart < rows[-1] and rows[0] < theirs[-1] + self.apart:
                cosines[np.abs(rows[:, None] - theirs) < self.apart] = -np.inf
            nearest = cosines.argmax(axis=1)
            better = cosines[each, nearest] > best
            found[better], best[better] = windows[nearest[better]], cosines[each, nearest][better]
        return found, best
