"""Scoring a snapshot, or the frames that it was given, on a corpus."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from engine import workers
from engine.arrays import Ints
from engine.evaluation.abx import AbxScores, abx
from engine.evaluation.distances import FramesAt, InTwoSteps
from engine.evaluation.items import Items, items_from_alignment, read_items
from engine.evaluation.options import SpeakerCondition, UnitConvention
from engine.evaluation.settings import AbxSettings
from engine.evaluation.topics import topic_scores
from engine.evaluation.triplets import Triplet, draw_triplet
from engine.evaluation.unit_scores import UnitScores, unit_scores
from engine.features.features import Features
from engine.features.settings import FrontEndSettings
from engine.models.framewise import FramewiseSnapshot
from engine.models.mixture.lineage import MixtureSnapshot
from engine.models.protocol import ROWS_PER_JOB, Snapshot
from engine.models.segmental.pieces import passages_of, rows_of
from engine.progress import Progress, quiet
from engine.runs.speech import Speech

MOST_PROBED = 100_000

BASELINES = {
    "Normalised MFCC": FrontEndSettings(speech_detection=False, vtln=False),
    "Raw MFCC": FrontEndSettings(speech_detection=False, normalise=False, vtln=False),
}
"""The front ends that a run's ABX errors stand beside, as well as its own."""


def score_units(
    speech: Speech,
    snapshot: Snapshot,
    *,
    convention: UnitConvention = "default",
    progress: Progress = quiet,
) -> UnitScores:
    """Score the most likely unit of every frame, and identify topics if the corpus has them."""
    corpus, features = speech.corpus, speech.features
    labels = snapshot.all_labels(features, progress=progress)
    scores = unit_scores(
        labels, features, corpus, convention=convention, reference=speech.reference
    )
    if not corpus.topics:
        return scores
    topics = topic_scores(labels, features, corpus, corpus.topics, progress=progress)
    found = {"topic_accuracy": topics.accuracy, "topic_chance": topics.chance}
    return replace(scores, scores={**scores.scores, **found}, notes=scores.notes + topics.notes)


@dataclass(frozen=True, eq=False)
class NmiProbe:
    """Finds the NMIs of one snapshot after another, on about `MOST_PROBED` fixed frames at most.

    They are whole utterances, or long parts of them, since a segmental model decodes no less.
    """

    speech: Speech
    rows: Ints
    sampled: bool

    @classmethod
    def of(cls, speech: Speech) -> NmiProbe | None:
        """Return the probe of a corpus, or None if it has no alignment."""
        if speech.reference is None:
            return None
        aligned, passages = speech.reference.row_phone >= 0, passages_of(speech.features.offsets)
        stride = math.ceil(np.count_nonzero(aligned) / MOST_PROBED)
        rows = rows_of(passages[np.logical_or.reduceat(aligned, passages[:, 0])][::stride])
        return cls(speech, rows[aligned[rows]], stride > 1)

    def nmis(self, snapshot: Snapshot) -> dict[str, float | None]:
        """Return the three NMIs, computed on the caller's thread alone."""
        assert self.speech.reference
        spans = workers.spans(len(self.rows), ROWS_PER_JOB)
        labels = [snapshot.labels(self.speech.features, self.rows[span]) for span in spans]
        return self.speech.reference.nmis(np.concatenate(labels), self.rows)


def make_items(speech: Speech, settings: AbxSettings, item_file: str | None = None) -> Items:
    """Return the items of a file or, without one, of the corpus's alignment."""
    if item_file:
        return read_items(item_file, speech.corpus)
    return items_from_alignment(speech.corpus, kind=settings.item_kind, most=settings.most_items)


def baseline(speech: Speech, name: str, *, progress: Progress = quiet) -> Speech:
    """Return the corpus's audio through one of `BASELINES`, whatever features it came with."""
    corpus = replace(
        speech.corpus,
        source=replace(speech.corpus.source, features=None, frame_rate=None),
        utterances=tuple(replace(each, features=None) for each in speech.corpus.utterances),
    )
    return Speech.of(corpus, BASELINES[name], progress=progress)


@dataclass(frozen=True, eq=False)
class AbxTest:
    """The ABX test of a snapshot or, without one, of the frames themselves."""

    speech: Speech
    snapshot: Snapshot | None
    items: Items
    settings: AbxSettings

    def score(self, *, progress: Progress = quiet) -> AbxScores:
        """Score every triplet, within and across speakers."""
        return abx(self.items, self.speech.features, progress=progress, **self._options())

    def triplet(self, pair: tuple[str, str], speakers: SpeakerCondition, seed: int) -> Triplet:
        """Draw one of the triplets of an ordered phone pair."""
        options = self._options()
        return draw_triplet(
            self.items, self.speech.features, pair, speakers=speakers, seed=seed, **options
        )

    def _options(self) -> dict[str, Any]:
        distance, snapshot, features = self.settings.distance, self.snapshot, self.speech.features
        options = {"context": self.settings.context, "convention": self.settings.convention}
        if snapshot is None:
            return options | {"distance": "angular" if distance == "auto" else distance}

        name = "representation" if distance in ("auto", snapshot.distance) else "posteriorgram"
        view = getattr(snapshot, "labels" if distance == "identity" else name)
        frames_at: FramesAt = partial(view, features)
        if type(snapshot) in (FramewiseSnapshot, MixtureSnapshot):  # a frame is judged by itself
            frames_at = InTwoSteps(partial(_only, features), partial(_all_rows, view))
        return options | {
            "distance": snapshot.distance if distance == "auto" else distance,
            "frames_at": frames_at,
        }


def _only(features: Features, rows: Ints) -> Features:
    """Return some rows as a corpus of their own."""
    offsets = np.array([0, len(rows)])
    return Features(features.frames[rows], offsets, features.speech[rows], features.frame_rate)


def _all_rows(view: Callable[[Features, slice], Any], features: Features) -> Any:
    return view(features, slice(None))
