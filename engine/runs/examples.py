"""Stretches of speech that stand for a unit, and their sound."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.corpus.audio import read_audio
from engine.corpus.corpus import SAMPLE_RATE, Corpus
from engine.evaluation.triplets import Token
from engine.models.protocol import Segments, Snapshot
from engine.runs.speech import Speech

EXAMPLES = 12
FADE_SECONDS, GAP_SECONDS = 0.005, 0.14
"""Of clips in a row: in files, and on the page, which cuts and fades its own."""
_CANDIDATES = 120  # segments to choose among
_LEAST_FRAMES = 30_000  # looked through at least, so that every speaker has a turn
_MOST_FRAMES = 300_000  # looked through, if a few have been found by then
_MOST_UNITS = 300  # with more, so many fewer frames are
_PIECE_FRAMES = 1000
_ELSEWHERE = -2  # the id of no unit
_SHORTEST_SECONDS = 0.025  # a shorter segment is heard as a click
_LONGEST_SECONDS = 0.4
_PIECES: WeakKeyDictionary[Speech, Ints] = WeakKeyDictionary()


@dataclass(frozen=True)
class Stretch:
    """Part of an utterance, in seconds from its start."""

    utterance: int
    start: float
    end: float

    @classmethod
    def of(cls, token: Token) -> Stretch:
        """Return where one of a triplet's items lies."""
        return cls(token.utterance, token.onset, token.offset)

    @property
    def seconds(self) -> float:
        """Its length."""
        return self.end - self.start

    def widened(self, seconds: float) -> Stretch:
        """Return it with so many seconds more at each end, or fewer if negative."""
        return Stretch(self.utterance, max(0.0, self.start - seconds), self.end + seconds)


def find_examples(
    snapshot: Snapshot,
    speech: Speech,
    unit: int,
    *,
    among: Flags | None = None,
    then: int | None = None,
) -> list[Stretch]:
    """Return some long segments of a unit, taking the speakers in turn.

    Only as much of the corpus is labelled as it takes to find enough. `among` limits the search to
    some frames, such as those of one phone. With `then`, each example is a segment together with
    one of that unit after it. It runs on the caller's thread: on the pool, a click would wait
    behind the sampler.
    """
    features, utterances = speech.features, speech.corpus.utterances

    def find(utterance: int, rows: slice) -> list[Stretch]:
        labels = snapshot.labels(features, rows)
        runs = Segments.of(labels if among is None else np.where(among[rows], labels, _ELSEWHERE))
        if then is None:
            times = np.stack([runs.starts, runs.stops], axis=1)[runs.units == unit]
        else:
            pairs = (runs.units[:-1] == unit) & (runs.units[1:] == then)
            times = np.stack([runs.starts[:-1], runs.stops[1:]], axis=1)[pairs]
        times = (times + rows.start - features.offsets[utterance]) / features.frame_rate
        return [Stretch(utterance, *pair) for pair in times.tolist()]

    found: dict[str, list[Stretch]] = defaultdict(list)
    frames = count = 0
    most = _MOST_FRAMES * min(1, _MOST_UNITS / len(snapshot.unit_ids))
    for utterance, start, stop in _pieces(speech, among).tolist():
        stretches = find(utterance, slice(start, stop))
        found[utterances[utterance].speaker] += stretches
        frames, count = frames + stop - start, count + len(stretches)
        if (count >= _CANDIDATES and frames >= _LEAST_FRAMES) or (
            count >= EXAMPLES and frames >= most
        ):
            break
    longest = [sorted(own, key=lambda each: -each.seconds) for own in found.values()]
    audible = [[each for each in own if each.seconds > _SHORTEST_SECONDS] for own in longest]
    if sum(map(len, audible)) >= EXAMPLES:
        longest = audible
    longest.sort(key=len, reverse=True)
    return [_shortened(each) for each in _in_turn(longest)[:EXAMPLES]]


def frames_of(speech: Speech, kind: str, name: str) -> Flags:
    """Return which frames are those of a `phone` or of a `speaker`."""
    if kind == "phone":
        assert speech.reference
        return speech.reference.row_phone == speech.reference.phones.index(name)
    own = [each.speaker == name for each in speech.corpus.utterances]
    return np.repeat(own, np.diff(speech.features.offsets))


def _pieces(speech: Speech, among: Flags | None) -> Ints:
    """Return short runs of rows, with the speakers in turn: an utterance, a start and a stop."""
    if speech not in _PIECES:
        by_speaker = defaultdict(list)
        offsets = speech.features.offsets.tolist()
        for index in np.random.default_rng(0).permutation(len(offsets) - 1).tolist():
            for start in range(offsets[index], offsets[index + 1], _PIECE_FRAMES):
                piece = index, start, min(start + _PIECE_FRAMES, offsets[index + 1])
                by_speaker[speech.corpus.utterances[index].speaker].append(piece)
        _PIECES[speech] = np.array(_in_turn(list(by_speaker.values())))
    pieces = _PIECES[speech]
    if among is None:
        return pieces
    before, through = np.searchsorted(np.flatnonzero(among), pieces[:, 1:]).T
    return pieces[through > before]


def _in_turn[Item](lists: Sequence[Sequence[Item]]) -> list[Item]:
    return [item for item in chain.from_iterable(zip_longest(*lists)) if item is not None]


def _shortened(stretch: Stretch) -> Stretch:
    return stretch.widened(min(0.0, _LONGEST_SECONDS - stretch.seconds) / 2)


def clips_of(corpus: Corpus, stretches: Sequence[Stretch]) -> list[Floats]:
    """Return each stretch's samples."""
    return [
        read_audio(corpus.utterances[each.utterance], each.start, each.end) for each in stretches
    ]


def sound_of(corpus: Corpus, stretches: Sequence[Stretch]) -> Floats:
    """Return the stretches' samples one after another, each faded in and out, with gaps between."""

    def faded(samples: Floats) -> Floats:
        fade = min(round(FADE_SECONDS * SAMPLE_RATE), len(samples) // 2)
        ramp = np.sin(np.linspace(0, np.pi / 2, fade, dtype=np.float32)) ** 2
        gains = np.concatenate([ramp, np.ones(len(samples) - 2 * fade, np.float32), ramp[::-1]])
        return samples * gains

    gap = np.zeros(round(GAP_SECONDS * SAMPLE_RATE), np.float32)
    clips = map(faded, clips_of(corpus, stretches))
    return np.concatenate([part for clip in clips for part in (clip, gap)])
