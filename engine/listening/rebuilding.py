"""Speech rebuilt from other examples of its units, to hear what the units keep.

Of the original, only the units, their durations, the speaker and the overall level are used.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from engine.arrays import Doubles, Floats, Ints
from engine.corpus.corpus import SAMPLE_RATE
from engine.errors import InputError
from engine.listening.index import Index, standard_frames
from engine.listening.splicing import Piece, splice
from engine.runs.examples import Stretch

LONGEST_SECONDS = 120.0

_LOOKED_AT, _CANDIDATES = 2000, 40
_OTHER_SPEAKER, _SHORTER, _LONGER, _OTHER_NEIGHBOUR = 3.0, 3.0, 1.0, 0.5
_ODDNESS, _JOIN = 1.0, 1.0


@dataclass(frozen=True)
class _Choices:
    """The segments that may stand for one of the original's."""

    index: Index
    segments: Ints
    costs: Doubles


def rebuild(index: Index, stretch: Stretch, *, seed: int = 0) -> Floats:
    """Return as many samples as the stretch has, from other utterances' segments of its units.

    They are chosen together: of the same speaker, of like length, among like neighbours, and such
    that each goes on as the one before it would have.
    """
    corpus = index.speech.corpus
    source, own = index.holding(stretch.utterance)
    if not corpus.has_audio:
        raise InputError(f"{corpus.name}: has no audio to rebuild speech from")
    if not 0 <= stretch.seconds <= LONGEST_SECONDS:
        raise InputError(
            f"at most {LONGEST_SECONDS:g} s can be rebuilt at once, not {stretch.seconds:.1f} s"
        )
    first, stop = round(stretch.start * SAMPLE_RATE), round(stretch.end * SAMPLE_RATE)
    low, high = np.searchsorted(source.table.bounds, [own.start, own.stop])
    times = (source.table.bounds[low : high + 1] - own.start) / index.frame_rate
    edges = np.rint(times * SAMPLE_RATE).astype(np.int64).clip(first, stop)
    within = np.flatnonzero(np.diff(edges))
    samples = np.zeros(stop - first, np.float32)
    if not len(within):
        return samples
    rng = np.random.default_rng(seed)
    choices = [_choices(index, source, segment, rng) for segment in (low + within).tolist()]
    pieces = [
        Piece(each.index.segment_stretches(each.segments[[choice]])[0], length)
        for each, choice, length in zip(
            choices, _best_path(choices), np.diff(edges)[within].tolist(), strict=True
        )
    ]
    samples[edges[0] - first : edges[-1] - first] = splice(corpus, pieces, like=stretch)
    return samples


def _choices(index: Index, source: Index, segment: int, rng: np.random.Generator) -> _Choices:
    """Return the best stand-ins for a segment of `source`, which is itself the last resort."""
    table, target = index.table, np.array([segment])
    utterance = source.utterances[source.table.places[segment]]
    found = table.of_column(source.table.columns[segment])
    if len(others := found[index.utterances[table.places[found]] != utterance]):
        found = others
    elif source is index:
        found = found[found != segment]
    if not len(found):
        return _Choices(source, target, np.zeros(1))
    is_other = index.segment_speakers[found] != source.segment_speakers[segment]
    if np.count_nonzero(~is_other) >= _CANDIDATES:
        found = found[~is_other]
    found = rng.choice(found, min(len(found), _LOOKED_AT), replace=False)
    ratios = np.log(table.lengths[found] / source.table.lengths[segment])
    costs = np.maximum(_LONGER * ratios, -_SHORTER * ratios)
    costs += _OTHER_SPEAKER * (index.segment_speakers[found] != source.segment_speakers[segment])
    for step in (-1, 1):
        costs += _OTHER_NEIGHBOUR * (_beside(index, found, step) != _beside(source, target, step))
    best = np.argsort(costs, kind="stable")[:_CANDIDATES]
    found, costs = found[best], costs[best]
    if index.acoustics is not None:
        middles = standard_frames(index, table.middles(found))
        costs += _ODDNESS * np.square(middles - middles.mean(axis=0)).mean(axis=1)
    return _Choices(index, found, costs)


def _beside(index: Index, segments: Ints, step: int) -> Ints:
    others = index.table.beside(segments, step)
    return np.where(others >= 0, index.table.columns[others], -1)


def _joins(before: _Choices, after: _Choices) -> Doubles:
    """Return how far each later choice starts from where each earlier one was going."""
    ends = before.index.table.bounds[before.segments + 1]
    starts = after.index.table.bounds[after.segments]
    if before.index.acoustics is None:
        return (ends[:, None] != starts).astype(float)
    going = standard_frames(before.index, ends.clip(max=before.index.offsets[-1] - 1))
    begun = standard_frames(after.index, starts)
    squares = np.square(going).sum(axis=1)[:, None] + np.square(begun).sum(axis=1)
    return (squares - 2 * going @ begun.T) / going.shape[1]


def _best_path(choices: list[_Choices]) -> list[int]:
    """Return the choice for each segment that makes the costs least, by Viterbi's algorithm."""
    totals, origins = choices[0].costs, []
    for before, after in pairwise(choices):
        paths = totals[:, None] + _JOIN * _joins(before, after)
        origins.append(paths.argmin(axis=0))
        totals = paths.min(axis=0) + after.costs
    path = [int(totals.argmin())]
    for each in reversed(origins):
        path.append(int(each[path[-1]]))
    return path[::-1]
