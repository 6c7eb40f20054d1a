"""The segments of an index, and the kernels that reduce posteriorgrams to its few numbers."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints
from engine.evaluation.labels import bounds_of
from engine.jit import kernel

BEST = 6
"""How many posteriors of each frame are kept."""

WHOLE = 65_535
"""The weight that stands for a posterior of 1."""

Columns = NDArray[np.unsignedinteger]
"""Frames × `BEST` places in `Snapshot.unit_ids`, the likeliest first."""

Weights = NDArray[np.uint16]
"""Their posteriors, out of `WHOLE`. A place whose weight is 0 is empty."""


@dataclass(frozen=True, eq=False)
class SegmentTable:
    """A row for each segment, in the order of the index's frames, which they cover."""

    bounds: Ints
    """The index's frame at which each starts, and then the number of frames."""
    lengths: Ints
    columns: Ints
    """The place of each one's unit in `Snapshot.unit_ids`."""
    places: Ints
    """The place of each one's utterance in `Index.utterances`."""
    confidences: Floats
    """The mean posterior of each one's own unit."""
    by_unit: Ints
    unit_bounds: Ints

    @classmethod
    def of(
        cls, starts: Ints, own: Ints, offsets: Ints, best: tuple[Columns, Weights], units: int
    ) -> Self:
        """Make the table from each segment's first frame and column."""
        bounds = np.append(starts, offsets[-1])
        return cls(
            bounds,
            np.diff(bounds).astype(np.int32),
            own.astype(np.int32),
            (np.searchsorted(offsets, starts, "right") - 1).astype(np.int32),
            _confidences(bounds, own.astype(np.int32), *best),
            np.argsort(own.astype(best[0].dtype), kind="stable").astype(np.int32),
            bounds_of(np.bincount(own, minlength=units)),
        )

    def of_column(self, column: int) -> Ints:
        """Return the segments of one unit, in order."""
        return self.by_unit[self.unit_bounds[column] : self.unit_bounds[column + 1]]

    def middles(self, segments: Ints) -> Ints:
        """Return the frame in the middle of each segment."""
        return self.bounds[segments] + self.lengths[segments] // 2

    def beside(self, segments: Ints, step: int) -> Ints:
        """Return the segment `step` after each, or -1 if its utterance has none there."""
        others = (segments + step).clip(0, len(self.columns) - 1)
        exists = (others == segments + step) & (self.places[others] == self.places[segments])
        return np.where(exists, others, -1)


def evenly(items: Ints, most: int) -> Ints:
    """Return at most so many of the items, evenly spaced."""
    return items if len(items) <= most else items[np.arange(most) * len(items) // most]


@kernel
def keep_best(posteriors: Floats, columns: Columns, weights: Weights) -> None:
    """Write each row's `BEST` largest posteriors. Of equal ones, the earlier comes first."""
    values, places = np.empty(BEST, np.float32), np.empty(BEST, np.int64)
    for frame in range(len(posteriors)):
        row = posteriors[frame]
        least = np.float32(0.5 / WHOLE)
        values[:], places[:] = least, -1
        for column in range(len(row)):
            if row[column] > least:
                rank = BEST - 1
                while rank and values[rank - 1] < row[column]:
                    values[rank], places[rank] = values[rank - 1], places[rank - 1]
                    rank -= 1
                values[rank], places[rank] = row[column], column
                least = values[BEST - 1]
        for rank in range(BEST):
            columns[frame, rank] = max(places[rank], 0)
            weights[frame, rank] = min(values[rank], 1) * WHOLE + 0.5 if places[rank] >= 0 else 0


@kernel
def _confidences(bounds: Ints, own: Ints, columns: Columns, weights: Weights) -> Floats:
    means = np.empty(len(own), np.float32)
    for segment in range(len(own)):
        total = 0
        for frame in range(bounds[segment], bounds[segment + 1]):
            for rank in range(BEST):
                total += weights[frame, rank] * (columns[frame, rank] == own[segment])
        means[segment] = total / (WHOLE * (bounds[segment + 1] - bounds[segment]))
    return means
