"""A map of segments, on which those that sound alike lie together."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from engine.arrays import Floats, Ints
from engine.listening import tsne
from engine.listening.index import Index, standard_frames
from engine.listening.likeness import directions
from engine.listening.silences import silent_units
from engine.listening.table import WHOLE
from engine.progress import Progress, quiet
from engine.runs.examples import Stretch

_AUDIBLE_SECONDS = 0.03
_LOOKS = 8  # frames of each segment
_NEIGHBOUR_WEIGHT = 0.35
_DIMENSIONS = 30
_FEWEST_FOR_TSNE = 10
_TASK = "Mapping segments"


@dataclass(frozen=True, eq=False)
class SegmentMap:
    """A point for each of some segments."""

    xy: Floats
    """Points × 2, from 0 to 1, on one scale."""
    stretches: list[Stretch]
    units: Ints
    phones: list[str]
    """The phone in the middle of each, or "" if that is unknown."""
    speakers: list[str]


def segment_map(index: Index, *, count: int = 2500, progress: Progress = quiet) -> SegmentMap:
    """Lay out a fixed sample of the segments that are not silence, by t-SNE on their mean frames.

    Segments too short to hear are taken only if the others are too few.
    """
    table, speech = index.table, index.speech
    progress(_TASK, 0.0)
    spoken = np.random.default_rng(0).permutation(
        np.flatnonzero(~silent_units(index)[table.columns])
    )
    is_short = table.lengths[spoken] < _AUDIBLE_SECONDS * index.frame_rate - 1e-6
    segments = np.sort(spoken[np.argsort(is_short, kind="stable")[: max(count, 0)]])
    xy = np.full((len(segments), 2), 0.5, np.float32)
    if len(segments) > 1:
        points = _embed(_describe(index, segments), progress)
        points -= (points.min(axis=0) + points.max(axis=0)) / 2
        xy = (xy + points / max(2 * np.abs(points).max(), 1e-12)).clip(0, 1)
    phones = [""] * len(segments)
    if reference := speech.reference:
        names = (*reference.phones, "")
        phones = [names[each] for each in reference.row_phone[index.rows(table.middles(segments))]]
    return SegmentMap(
        xy,
        index.segment_stretches(segments),
        index.snapshot.unit_ids[table.columns[segments]],
        phones,
        [index.speakers[each] for each in index.segment_speakers[segments]],
    )


def _describe(index: Index, segments: Ints) -> Floats:
    """Return a vector for each segment. Imported units have only their likeness to go by."""
    table = index.table
    starts, lengths = table.bounds[segments], table.lengths[segments]
    looks = [starts + (2 * look + 1) * lengths // (2 * _LOOKS) for look in range(_LOOKS)]
    if index.acoustics is not None:
        means = np.mean([standard_frames(index, each) for each in looks], axis=0)
        return directions(means * _explained(means, table.columns[segments]))
    likeness = index.likeness
    own = _principal(likeness.similarities)
    units = np.zeros((len(index.snapshot.unit_ids), own.shape[1]), np.float32)
    units[likeness.columns] = own

    def at(frames: Ints) -> Floats:
        weights = index.weights[frames] / np.float32(WHOLE)
        return np.einsum("ij,ijk->ik", weights, units[index.columns[frames]])

    outside = np.clip([starts - 1, starts + lengths], 0, index.offsets[-1] - 1)
    middle = np.mean([*map(at, looks)], axis=0)
    return np.hstack([middle, *(_NEIGHBOUR_WEIGHT * at(each) for each in outside)])


def _explained(vectors: Floats, units: Ints) -> Floats:
    """Return the share of each dimension's variance that lies between units, and is not noise."""
    _, own, counts = np.unique(units, return_inverse=True, return_counts=True)
    sums = np.zeros((len(counts), vectors.shape[1]), np.float32)
    np.add.at(sums, own, vectors)
    between = (sums / counts[:, None])[own].var(axis=0)
    return (between / (vectors.var(axis=0) + 1e-9) + 1e-3).astype(np.float32)


def _principal(vectors: Floats) -> Floats:
    """Return the vectors' first principal components."""
    centred, width = vectors - vectors.mean(axis=0), vectors.shape[1]
    _, axes = eigh(centred.T @ centred, subset_by_index=(max(width - _DIMENSIONS, 0), width - 1))
    return (centred @ axes[:, ::-1]).astype(np.float32)


def _embed(vectors: Floats, progress: Progress) -> Floats:
    vectors = _principal(vectors)
    vectors = np.pad(vectors, ((0, 0), (0, max(2 - vectors.shape[1], 0))))
    # Equal segments, as imported units have, would otherwise hide each other.
    noise = np.random.default_rng(0).standard_normal(vectors.shape, np.float32)
    vectors = vectors / max(float(vectors[:, 0].std()), 1e-6) + 0.01 * noise
    points = tsne.START_SPREAD * vectors[:, :2]
    if len(vectors) < _FEWEST_FOR_TSNE:
        return points
    return tsne.embed(vectors, points, progress, _TASK)
