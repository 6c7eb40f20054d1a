"""A snapshot applied to a corpus once, so that a click needs no model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from engine import workers
from engine.arrays import Doubles, Floats, Ints
from engine.corpus.scratch import scratch
from engine.errors import InputError
from engine.evaluation.labels import bounds_of, changes, encode, turns_of
from engine.features.features import Features
from engine.listening.likeness import Likeness
from engine.listening.table import BEST, WHOLE, Columns, SegmentTable, Weights, evenly, keep_best
from engine.models.imported.frames import UnitFeatures
from engine.models.protocol import Snapshot
from engine.progress import Progress, quiet
from engine.runs.examples import Stretch
from engine.runs.speech import Speech

_FRAMES_PER_JOB = 2048
_MOMENT_FRAMES = 5000
_MOST_FRAMES_AT_ONCE = 16_384  # only a folder of features has longer utterances


@dataclass(frozen=True, eq=False)
class Index:
    """The best few posteriors of each frame, and the segments of each unit.

    Its *frames* are those of `utterances`, laid end to end. *Rows* are those of the features.
    """

    speech: Speech
    snapshot: Snapshot
    utterances: Ints
    """The corpus's utterances that it covers, in rising order."""
    offsets: Ints
    """The frame at which each of them starts, and then the number of frames."""
    columns: Columns
    weights: Weights
    table: SegmentTable

    @classmethod
    def of(
        cls,
        speech: Speech,
        snapshot: Snapshot,
        *,
        most_frames: int | None = None,
        progress: Progress = quiet,
    ) -> Self:
        """Index a corpus, or a fixed sample of its utterances: at least one, however long."""
        lengths = np.diff(speech.features.offsets)
        utterances = np.arange(len(lengths))
        if most_frames is not None:
            turns = utterances_in_turn(speech)
            count = np.searchsorted(np.cumsum(lengths[turns]), most_frames, "right")
            utterances = np.sort(turns[: max(int(count), 1)])
        index = cls._over(speech, snapshot, utterances, progress)
        _ = index.likeness, index.segment_speakers  # now, so that no click waits for them
        return index

    @classmethod
    def _over(
        cls, speech: Speech, snapshot: Snapshot, utterances: Ints, progress: Progress
    ) -> Self:
        features, ids = speech.features, snapshot.unit_ids
        offsets = bounds_of(np.diff(features.offsets)[utterances])
        weights: Weights = scratch((int(offsets[-1]), BEST), np.uint16, share=0.25)
        columns: Columns = scratch(weights.shape, "u2" if len(ids) <= WHOLE else "u4", share=0.25)

        def fill(job: slice) -> tuple[Ints, Ints]:
            frames = slice(offsets[job.start], offsets[job.stop])
            starts, own = _label(
                snapshot, features, utterances[job], columns[frames], weights[frames]
            )
            return starts + frames.start, own

        # A job is a run of neighbouring utterances, which are then one slice of the features.
        apart = utterances - np.arange(len(utterances))
        firsts = np.flatnonzero(changes(apart, offsets[:-1] // _FRAMES_PER_JOB)).tolist()
        jobs = list(map(slice, firsts, [*firsts[1:], len(utterances)], strict=False))
        parts = workers.run(fill, jobs, progress=progress, task="Indexing units")
        starts, own = map(np.concatenate, zip(*parts, strict=True))
        table = SegmentTable.of(starts, own, offsets, (columns, weights), len(ids))
        return cls(speech, snapshot, utterances, offsets, columns, weights, table)

    def holding(self, utterance: int) -> tuple[Index, slice]:
        """Return an index that covers an utterance, this one if it does, and its frames there."""
        if not 0 <= utterance < len(self.speech.corpus.utterances):
            raise InputError(f"{self.speech.corpus.name}: has no utterance number {utterance}")
        index = self
        if utterance not in self.utterances:
            index = self._over(self.speech, self.snapshot, np.array([utterance]), quiet)
        place = np.searchsorted(index.utterances, utterance)
        return index, slice(*index.offsets[place : place + 2].tolist())

    @property
    def is_whole(self) -> bool:
        """Whether it covers every utterance."""
        return len(self.utterances) == len(self.speech.corpus.utterances)

    @property
    def frame_rate(self) -> float:
        """Frames a second."""
        return self.speech.features.frame_rate

    @property
    def acoustics(self) -> Floats | None:
        """The features, if they describe sound. Those of imported units are the units again."""
        features = self.speech.features
        return None if isinstance(features, UnitFeatures) else features.frames

    @cached_property
    def likeness(self) -> Likeness:
        """How alike the units are."""
        frames = self.acoustics
        return Likeness.of(
            self.table,
            (self.columns, self.weights),
            self.snapshot.unit_ids,
            None if frames is None else lambda own: frames[self.rows(own)],
        )

    @property
    def order(self) -> Ints:
        """All unit ids: silence, then like units together, then those that hold no segment."""
        return self.snapshot.unit_ids[self.likeness.order]

    @cached_property
    def speakers(self) -> tuple[str, ...]:
        """The corpus's speakers, sorted."""
        return tuple(self.speech.corpus.speakers)

    @cached_property
    def segment_speakers(self) -> Ints:
        """The place in `speakers` of each segment's speaker."""
        own = encode([each.speaker for each in self.speech.corpus.utterances])[0]
        return own[self.utterances].astype(np.int32)[self.table.places]

    def column(self, unit: int) -> int:
        """Return the place in `Snapshot.unit_ids` of the unit with this id."""
        found = np.flatnonzero(self.snapshot.unit_ids == unit)
        if not len(found):
            raise InputError(
                f"there is no unit {unit} at iteration {self.snapshot.status.iteration}"
            )
        return int(found[0])

    def places(self, frames: Ints) -> Ints:
        """Return the place in `utterances` of the utterance that holds each frame."""
        return np.searchsorted(self.offsets, frames, "right") - 1

    def rows(self, frames: Ints) -> Ints:
        """Return the row of the features for each frame."""
        if self.is_whole:
            return frames
        shifts = self.speech.features.offsets[self.utterances] - self.offsets[:-1]
        return frames + shifts[self.places(frames)]

    def stretches(self, starts: Ints, stops: Ints) -> list[Stretch]:
        """Return runs of frames, each within one utterance, as stretches."""
        places = self.places(starts)
        times: Doubles = (np.stack([starts, stops]) - self.offsets[places]) / self.frame_rate
        return list(map(Stretch, self.utterances[places].tolist(), *times.tolist(), strict=True))

    def segment_stretches(self, segments: Ints) -> list[Stretch]:
        """Return rows of the table as stretches."""
        return self.stretches(self.table.bounds[segments], self.table.bounds[segments + 1])


def once[Result](function: Callable[[Index], Result]) -> Callable[[Index], Result]:
    """Keep a function's result for as long as its index lives. It must not hold the index."""
    results: WeakKeyDictionary[Index, Result] = WeakKeyDictionary()

    @wraps(function)
    def kept(index: Index) -> Result:
        if index not in results:
            results[index] = function(index)
        return results[index]

    return kept


@once
def _moments(index: Index) -> tuple[Floats, Floats]:
    assert index.acoustics is not None
    features = index.speech.features
    rows = np.flatnonzero(features.speech | (not features.speech.any()))
    sample = index.acoustics[evenly(rows, _MOMENT_FRAMES)]
    deviations = sample.std(axis=0)
    scales = 1 / np.where(deviations > 1e-6, deviations, np.inf)
    return sample.mean(axis=0), scales.astype(np.float32)


def standard_frames(index: Index, frames: Ints) -> Floats:
    """Return `Index.acoustics` at some frames, scaled so that speech has mean 0 and variance 1."""
    assert index.acoustics is not None
    mean, scale = _moments(index)
    return (index.acoustics[index.rows(frames)] - mean) * scale


def utterances_in_turn(speech: Speech) -> Ints:
    """Return all utterances in a fixed, shuffled order, with the speakers in turn."""
    speakers = encode([each.speaker for each in speech.corpus.utterances])[0]
    shuffled = np.random.default_rng(0).permutation(len(speakers))
    return shuffled[turns_of(speakers[shuffled])]


def _label(
    snapshot: Snapshot, features: Features, utterances: Ints, columns: Columns, weights: Weights
) -> tuple[Ints, Ints]:
    """Fill in neighbouring utterances' posteriors; return their segments' starts and columns."""
    offsets = features.offsets[utterances[0] : utterances[-1] + 2]
    first, count = int(offsets[0]), len(columns)
    # The last utterance alone can be long enough to cut; the rest go with its first piece.
    cuts = [*range(int(offsets[-2]) - first, count, _MOST_FRAMES_AT_ONCE)[1:]]
    for start, stop in zip([0, *cuts], [*cuts, count], strict=True):
        posteriors = snapshot.posteriorgram(features, slice(first + start, first + stop))
        keep_best(
            np.ascontiguousarray(posteriors, np.float32), columns[start:stop], weights[start:stop]
        )
    kind = type(snapshot)
    if kind.labels is Snapshot.labels and kind.segments is Snapshot.segments:
        begins = changes(columns[:, 0].astype(np.int64))
        begins[offsets[:-1] - first] = True
        return np.flatnonzero(begins), columns[begins, 0].astype(np.int64)
    found = [snapshot.segments(features, each) for each in utterances.tolist()]
    starts = [each.starts + start - first for each, start in zip(found, offsets, strict=False)]
    ids, rising = np.concatenate([each.units for each in found]), np.argsort(snapshot.unit_ids)
    return np.concatenate(starts), rising[np.searchsorted(snapshot.unit_ids, ids, sorter=rising)]
