"""The facts about a unit: on its card, and in its own view."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Literal

import numpy as np
from scipy import sparse

from engine import workers
from engine.arrays import Doubles, Floats, Ints
from engine.listening.index import Index, once
from engine.listening.silences import silent_units

_SPEAKERS, _PHONES, _NEIGHBOURS = 12, 5, 6
_SEGMENTS_AT_ONCE = 2**18
_OWN_SHARE = 0.9
_OWN_ODDS = 10
_LEAST_MISSED = 8  # segments that the other speakers would have had, by their share of the corpus
_MOST_BINS, _LEAST_BINS = 30, 8


@dataclass(frozen=True)
class Profile:
    """A unit, as the index's utterances show it."""

    unit: int
    share: float
    """Of all frames."""
    segments: int
    mean_seconds: float
    speakers: tuple[tuple[str, float], ...]
    """The largest shares of its frames."""
    spread: float
    """0 if one speaker has it all, and 1 if speakers share it as they share all speech."""
    phones: tuple[tuple[str, float], ...]
    """The largest shares of its aligned frames."""
    mark: Literal["", "silence", "one speaker"]


@dataclass(frozen=True)
class Surroundings:
    """A unit's durations, and the units that it is next to, in time and in sound."""

    durations: tuple[Doubles, Ints]
    """Bin edges in seconds, and the segments in each bin. The last bin has the longest 1% too."""
    before: tuple[tuple[int, float], ...]
    after: tuple[tuple[int, float], ...]
    nearest: tuple[tuple[int, float], ...]


@once
def profiles(index: Index) -> dict[int, Profile]:
    """Return the profile of each of the snapshot's units, by id."""
    table, ids, silent = index.table, index.snapshot.unit_ids, silent_units(index)
    by_speaker = _sums(table.lengths, table.columns, index.segment_speakers, index, index.speakers)
    spoken = by_speaker[np.flatnonzero(~silent)].sum(axis=0) + 1e-9
    by_phone, phones = _phones(index)
    result = {}
    for column, unit in enumerate(ids.tolist()):
        speakers, frames = _row(by_speaker, column)
        segments, total = len(table.of_column(column)), float(frames.sum())
        shares, usual = frames / max(total, 1), spoken[speakers] / spoken.sum()
        is_own = _is_one_speakers(shares, usual, segments)
        phone, counts = _row(by_phone, column)
        result[unit] = Profile(
            unit,
            share=total / int(index.offsets[-1]),
            segments=segments,
            mean_seconds=total / max(segments, 1) / index.frame_rate,
            speakers=_largest(shares, [index.speakers[each] for each in speakers], _SPEAKERS),
            spread=_spread(shares, usual),
            phones=_largest(counts / counts.sum(), [phones[each] for each in phone], _PHONES),
            mark="silence" if silent[column] else "one speaker" if is_own else "",
        )
    return result


def surroundings(index: Index, unit: int) -> Surroundings:
    """Return a unit's durations, the units before and after it, and those most like it."""
    table, column, ids = index.table, index.column(unit), index.snapshot.unit_ids.tolist()
    segments = table.of_column(column)

    def beside(step: int) -> tuple[tuple[int, float], ...]:
        others = table.beside(segments, step)
        counts = np.bincount(table.columns[others[others >= 0]])
        return _largest(counts / max(int(counts.sum()), 1), ids, _NEIGHBOURS)

    lengths = table.lengths[segments]
    longest = int(np.ceil(np.percentile(lengths, 99))) if len(lengths) else 1
    width = -(-longest // _MOST_BINS)
    bins = max(-(-longest // width), _LEAST_BINS)
    counts = np.bincount(np.minimum((lengths - 1) // width, bins - 1), minlength=bins)
    edges = (0.5 + width * np.arange(bins + 1)) / index.frame_rate
    nearest = _largest(index.likeness.to(column), ids, _NEIGHBOURS)
    return Surroundings((edges, counts), beside(-1), beside(1), nearest)


def _spread(shares: Doubles, usual: Doubles) -> float:
    """Return the entropy of a unit's speakers, over their cross-entropy with the corpus's."""
    if not len(shares):
        return 0.0
    entropy, cross = -(shares @ np.log(shares)), -(shares @ np.log(usual))
    return min(abs(float(entropy / cross)), 1.0) if cross > 1e-6 else 1.0


def _is_one_speakers(shares: Doubles, usual: Doubles, segments: int) -> bool:
    """Whether one speaker has nearly all of a unit, and the others far less than their due."""
    if not len(shares):
        return False
    rest, due = 1 - shares.max(), 1 - usual[shares.argmax()]
    is_lopsided = (1 - rest) * due >= _OWN_ODDS * rest * (1 - due)
    return bool(1 - rest >= _OWN_SHARE and is_lopsided and segments * due >= _LEAST_MISSED)


def _phones(index: Index) -> tuple[sparse.csr_array, tuple[str, ...]]:
    """Return the units × phones table of frames, and the phones."""
    reference, table = index.speech.reference, index.table
    if reference is None:
        return sparse.csr_array((len(index.snapshot.unit_ids), 1)), ()

    def of_some(segments: slice) -> sparse.csr_array:
        frames = np.arange(table.bounds[segments.start], table.bounds[segments.stop])
        phones = reference.row_phone[index.rows(frames)]
        columns = np.repeat(table.columns[segments], table.lengths[segments])
        return _sums(phones >= 0, columns, phones.clip(0), index, reference.phones)

    parts = map(of_some, workers.spans(len(table.columns), _SEGMENTS_AT_ONCE))
    return reduce(add, parts), reference.phones


def _sums(
    values: np.ndarray, columns: Ints, kinds: Ints, index: Index, names: Sequence[str]
) -> sparse.csr_array:
    shape = len(index.snapshot.unit_ids), len(names)
    sums = sparse.csr_array((values.astype(np.float64), (columns, kinds)), shape)
    sums.eliminate_zeros()
    return sums


def _row(table: sparse.csr_array, row: int) -> tuple[Ints, Doubles]:
    span = slice(table.indptr[row], table.indptr[row + 1])
    return table.indices[span], table.data[span]


def _largest[Name](
    values: Doubles | Floats, names: Sequence[Name], most: int
) -> tuple[tuple[Name, float], ...]:
    places = np.argsort(-values, kind="stable")[:most].tolist()
    return tuple((names[place], float(values[place])) for place in places if values[place] > 0)
