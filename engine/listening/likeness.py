"""How alike units are, and an order that puts like ones together."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from engine.arrays import Floats, Ints
from engine.evaluation.labels import bounds_of, owners
from engine.listening.table import BEST, Columns, SegmentTable, Weights, evenly
from engine.models.protocol import SILENCE_UNIT

MOST_UNITS = 2000
"""Only so many are compared: those with the most segments."""

_SEGMENTS = 200  # of each unit
_SOUND_SHARE = 0.6


@dataclass(frozen=True, eq=False)
class Likeness:
    """Units are alike if their mean frames are, and if they share frames and neighbours.

    The first joins the units that different speakers use for one sound. The second is all that
    imported units offer.
    """

    columns: Ints
    """The units that were compared, as places in `Snapshot.unit_ids`, in rising order."""
    similarities: Floats
    """Of each pair of them, from 0 to 1."""
    order: Ints
    """All places in `Snapshot.unit_ids`."""

    @classmethod
    def of(
        cls,
        table: SegmentTable,
        best: tuple[Columns, Weights],
        ids: Ints,
        features_at: Callable[[Ints], Floats] | None,
    ) -> Self:
        """Compare the units on a sample of each one's segments."""
        counts = np.diff(table.unit_bounds)
        largest = np.argsort(-counts, kind="stable")[:MOST_UNITS]
        columns = np.sort(largest[counts[largest] > 0])
        samples = [evenly(table.of_column(column), _SEGMENTS) for column in columns.tolist()]
        segments, bounds = np.concatenate(samples), bounds_of(np.array([*map(len, samples)]))
        similarities = _cosines(_company(table, best, segments, owners(bounds), columns))
        if features_at:
            sums = np.add.reduceat(features_at(table.middles(segments)), bounds[:-1])
            means: Floats = np.divide(sums, np.diff(bounds)[:, None], dtype=np.float32)
            sounds = _cosines(means - means.mean(axis=0))
            similarities = _SOUND_SHARE * sounds + (1 - _SOUND_SHARE) * similarities
        spoken = np.flatnonzero(ids[columns] != SILENCE_UNIT)
        ordered = columns[spoken[_seriate(similarities[np.ix_(spoken, spoken)])]]
        led = np.append(np.flatnonzero(ids == SILENCE_UNIT), ordered)
        order = np.append(led, np.setdiff1d(np.arange(len(ids)), led))
        return cls(columns, similarities.clip(0, 1), order)

    def to(self, column: int) -> Floats:
        """Return one unit's similarity to each of the snapshot's; to itself, it is 0."""
        row = np.zeros(len(self.order), np.float32)
        for place in np.flatnonzero(self.columns == column):
            row[self.columns] = self.similarities[place]
        row[column] = 0
        return row


def directions(vectors: Floats) -> Floats:
    """Scale each row to length 1. A row of zeros stays so."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return vectors / np.maximum(lengths, 1e-12)[:, None]


def _company(
    table: SegmentTable, best: tuple[Columns, Weights], segments: Ints, own: Ints, columns: Ints
) -> Floats:
    """Return the root of each unit's posterior within each unit's segments, and just outside."""
    edges = table.bounds[segments] - 1, table.middles(segments), table.bounds[segments + 1]
    frames = np.concatenate(edges).clip(0, table.bounds[-1] - 1)
    entries = np.repeat(np.tile(own, len(edges)), BEST), best[0][frames].ravel()
    shape = len(columns), len(table.unit_bounds) - 1
    sums = sparse.coo_array((best[1][frames].ravel().astype(np.float32), entries), shape)
    return np.sqrt(sums.tocsr()[:, columns].toarray())


def _cosines(vectors: Floats) -> Floats:
    units = directions(vectors)
    return units @ units.T


def _seriate(similarities: Floats) -> Ints:
    """Order the leaves of an average-linkage tree, turning branches so that like ends meet.

    scipy's optimal ordering takes cubic time, and holds the interpreter's lock.
    """
    if len(similarities) < 3:
        return np.arange(len(similarities))
    tree = linkage(squareform((1 - similarities).clip(0), checks=False), "average")
    branches = {leaf: [leaf] for leaf in range(len(similarities))}
    for name, (a, b) in enumerate(tree[:, :2].astype(int).tolist(), len(similarities)):
        left, right = branches.pop(a), branches.pop(b)
        ends = similarities[[left[-1], left[-1], left[0], left[0]], [right[0], right[-1]] * 2]
        turn_left, turn_right = divmod(int(ends.argmax()), 2)
        branches[name] = left[:: 1 - 2 * turn_left] + right[:: 1 - 2 * turn_right]
    return np.array(branches.popitem()[1])
