"""Frames against segments: how the DPGMM and the phone loop cut up the same speech."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import param

from engine.arrays import Ints
from engine.evaluation.labels import owners, run_bounds
from engine.evaluation.unit_scores import unit_scores
from engine.lessons import demo
from engine.lessons.lesson import Lesson, LessonSettings, Scene, listed
from engine.lessons.shared import Shared
from engine.models.protocol import SILENCE_UNIT, Segments
from engine.progress import Progress
from engine.runs.examples import Stretch
from engine.runs.speech import Speech

SENTENCES = 31
_SECONDS = 1.8
_LONGEST_FRAMES = 20  # in the histograms


class SegmentSettings(LessonSettings):
    """The utterance."""

    speaker: Any = param.Selector(default="john", objects=list(demo.SPEAKERS), label="Speaker")
    sentence = param.Integer(1, bounds=(1, SENTENCES), label="Sentence")


@dataclass(frozen=True)
class Labelling:
    """A model's unit at every frame of the demo, and what is said of them all."""

    labels: Ints
    summary: Scene


@Shared
def labellings(progress: Progress) -> tuple[Scene, list[Labelling]]:
    """The lengths of the phones, and the DPGMM's and the phone loop's segments."""
    speech = demo.speech.wait(progress)
    features, corpus, made = speech.features, speech.corpus, []
    for snapshot in demo.dpgmm.wait(progress), demo.trained("phoneloop", progress).snapshot():
        labels = snapshot.all_labels(features, progress=progress)
        bounds = run_bounds(labels, owners(features.offsets))
        lengths = np.diff(bounds)[labels[bounds[:-1]] != SILENCE_UNIT]
        scores = unit_scores(labels, features, corpus, reference=speech.reference).scores
        own = {name: scores[name] for name in ("boundary_precision", "boundary_recall")}
        made.append(Labelling(labels, _lengths(lengths, speech) | own))
    seconds = [
        stretch.seconds
        for utterance in range(len(corpus.utterances))
        for _, stretch in demo.spoken(corpus, utterance, "phones")
    ]
    return _lengths(np.rint(np.array(seconds) * features.frame_rate).astype(int), speech), made


def _lengths(frames: Ints, speech: Speech) -> Scene:
    counts = np.bincount(frames.clip(1, _LONGEST_FRAMES), minlength=_LONGEST_FRAMES + 1)[1:]
    step = 1000 / speech.features.frame_rate
    return {
        "shares": listed(counts / len(frames)),
        "step": step,
        "median": np.median(frames) * step,
    }


def _tiers(settings: SegmentSettings) -> tuple[Stretch, list[list[tuple[Any, Stretch]]]]:
    """Return the first words of the utterance, and in them the words, phones and models' units."""
    speech, models = demo.speech.now(), labellings.now()[1]
    corpus, features = speech.corpus, speech.features
    utterance = demo.utterance_named(corpus, settings.speaker, settings.sentence)
    words = demo.spoken(corpus, utterance, "words")
    start = words[0][1].start
    words = words[:1] + [each for each in words[1:] if each[1].end <= start + _SECONDS]
    whole, rate = Stretch(utterance, start, words[-1][1].end), features.frame_rate
    phones = [
        (demo.ipa(phone), each)
        for phone, each in demo.spoken(corpus, utterance, "phones")
        if whole.start < (each.start + each.end) / 2 < whole.end
    ]
    tiers: list[list[tuple[Any, Stretch]]] = [words, phones]
    first, stop = round(whole.start * rate), round(whole.end * rate)
    for model in models:
        runs = Segments.of(model.labels[features.rows(utterance)][first:stop])
        times = ((np.stack([runs.starts, runs.stops], axis=1) + first) / rate).tolist()
        stretches = [Stretch(utterance, *pair) for pair in times]
        tiers.append(list(zip(runs.units.tolist(), stretches, strict=True)))
    return whole, tiers


class Cuts(Lesson[SegmentSettings]):
    """Both models are trained once, with their defaults."""

    defaults = SegmentSettings()

    def scene(self, settings: SegmentSettings) -> Scene:
        phones, models = labellings.now()
        whole, tiers = _tiers(settings)
        return {
            "start": whole.start,
            "end": whole.end,
            "spectrogram": demo.sonogram(whole),
            "tiers": [[(label, each.start, each.end) for label, each in tier] for tier in tiers],
            "summaries": [phones, *(model.summary for model in models)],
        }

    def clips(self, settings: SegmentSettings) -> list[list[Stretch]]:
        whole, tiers = _tiers(settings)
        return [[whole], *([stretch] for tier in tiers for _, stretch in tier)]
