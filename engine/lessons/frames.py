"""From sound to frames: two speakers say the same words, through four front ends."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import param

from engine.corpus.audio import read_audio
from engine.evaluation.settings import AbxSettings
from engine.features import mfcc
from engine.features.settings import FrontEndSettings
from engine.lessons import demo
from engine.lessons.lesson import Lesson, LessonSettings, Scene, listed
from engine.lessons.shared import Shared
from engine.progress import Progress
from engine.runs.examples import Stretch, frames_of
from engine.runs.scoring import AbxTest, make_items
from engine.runs.speech import Speech

_SPEAKERS, _SENTENCE, _WORDS = ("cori", "john"), 1, 5
_VOWELS = ("IY", "AE", "AY", "UW")
_WAVE_COLUMNS = 300
_FULL_SHADE = 2.5  # standard deviations


class FramesSettings(LessonSettings):
    """The two steps that follow the MFCCs, and the vowel that is compared."""

    normalise = param.Boolean(False, label="Normalise per speaker")
    vtln = param.Boolean(False, label="VTLN")
    vowel: Any = param.Selector(objects={demo.ipa(each): each for each in _VOWELS}, label="Vowel")


@dataclass(frozen=True)
class Readings:
    """The words, and the scene of each pair of `normalise` and `vtln`."""

    stretches: list[Stretch]
    scenes: dict[tuple[bool, bool], Scene]


@Shared
def readings(progress: Progress) -> Readings:
    """All that the lesson can show."""
    default = demo.speech.wait(progress)
    corpus, items = default.corpus, make_items(default, AbxSettings())
    stretches, scenes, errors = [], {}, []
    for speaker in _SPEAKERS:
        utterance = demo.utterance_named(corpus, speaker, _SENTENCE)
        words = demo.spoken(corpus, utterance, "words")[:_WORDS]
        stretches.append(Stretch(utterance, words[0][1].start, words[-1][1].end))
    for done, (vtln, normalise) in enumerate(product((False, True), repeat=2)):
        progress("Passing the demo through four front ends", done / 4)
        speech = Speech.of(corpus, FrontEndSettings(normalise=normalise, vtln=vtln))
        across = AbxTest(speech, None, items, AbxSettings()).score().across
        assert across
        errors.append({"normalise": normalise, "vtln": vtln, "error": across.error})
        scenes[normalise, vtln] = _compare(speech, stretches) | {"errors": errors}
    return Readings(stretches, scenes)


def _compare(speech: Speech, stretches: list[Stretch]) -> Scene:
    """Show both speakers on one scale: standard deviations of their speech taken together."""
    features, warps = speech.features, speech.front_end.warps(speech.corpus)
    own = [frames_of(speech, "speaker", speaker) for speaker in _SPEAKERS]
    frames = features.frames[:, : mfcc.CEPSTRA]
    both = frames[(own[0] | own[1]) & features.speech]
    frames = (frames - both.mean(axis=0)) / both.std(axis=0)
    speakers = []
    for speaker, stretch in zip(_SPEAKERS, stretches, strict=True):
        first, stop = (round(time * features.frame_rate) for time in (stretch.start, stretch.end))
        values = frames[features.rows(stretch.utterance)][first:stop].T / _FULL_SHADE
        filters = mfcc.mel_filters(warps[speaker], speech.front_end.top)
        speakers.append(
            _sound(speech, stretch)
            | {
                "name": speaker,
                "warp": warps[speaker],
                "bands": listed(filters @ mfcc.FREQUENCIES / filters.sum(axis=1), 0),
                "mfcc": demo.image((127.5 * (1 + values.clip(-1, 1))).round().astype(np.uint8)),
            }
        )
    vowels = {}
    for vowel in _VOWELS:
        means = [frames[rows & frames_of(speech, "phone", vowel)].mean(axis=0) for rows in own]
        gap = float(np.linalg.norm(means[0] - means[1]))
        vowels[vowel] = {"symbol": demo.ipa(vowel), "means": listed(means), "gap": gap}
    return {"speakers": speakers, "vowels": vowels}


def _sound(speech: Speech, stretch: Stretch) -> Scene:
    samples = read_audio(speech.corpus.utterances[stretch.utterance], stretch.start, stretch.end)
    peaks = np.array([np.abs(part).max() for part in np.array_split(samples, _WAVE_COLUMNS)])
    words = demo.spoken(speech.corpus, stretch.utterance, "words")[:_WORDS]
    return {
        "start": stretch.start,
        "end": stretch.end,
        "wave": listed(peaks / peaks.max(), 2),
        "spectrogram": demo.sonogram(stretch),
        "words": [(word, each.start, each.end) for word, each in words],
    }


class Frames(Lesson[FramesSettings]):
    """Picks among scenes that are all ready."""

    defaults = FramesSettings()

    def scene(self, settings: FramesSettings) -> Scene:
        return readings.now().scenes[settings.normalise, settings.vtln]

    def clips(self, settings: FramesSettings) -> list[list[Stretch]]:
        return [[stretch] for stretch in readings.now().stretches]
