"""The watched sampler on real vowels: the middle frame of each, flattened to two dimensions."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import param

from engine.arrays import Floats, Ints
from engine.evaluation.labels import encode
from engine.evaluation.tables import cross_counts, nmis
from engine.features.mfcc import CEPSTRA
from engine.lessons import demo
from engine.lessons.film import Film
from engine.lessons.lesson import Scene
from engine.lessons.sampler import ChainLesson, ChainSettings
from engine.runs.examples import Stretch

SETS = {"three": ("IY", "AE", "ER"), "six": ("IY", "AE", "ER", "IH", "EH", "AA")}
_TOKENS = 240
_SHORTEST_SECONDS = 0.075
_MARGIN = 0.06


class VowelSettings(ChainSettings):
    """Which vowels, and whether they are named."""

    vowels: Any = param.Selector(objects={"Three": "three", "Six": "six"}, label="Vowels")
    named = param.Boolean(False, label="Show the phones")


@dataclass(frozen=True)
class Tokens:
    """Some vowels of the demo."""

    points: Floats
    phones: list[str]
    stretches: list[Stretch]


@cache
def tokens_of(name: str) -> Tokens:
    """Return equally many of each vowel, on the first two principal axes of their MFCCs 1 to 12."""
    speech, rng = demo.speech.now(), np.random.default_rng(0)
    features, chosen = speech.features, []
    spoken = [
        each
        for utterance in range(len(speech.corpus.utterances))
        for each in demo.spoken(speech.corpus, utterance, "phones")
        if each[1].seconds > _SHORTEST_SECONDS
    ]
    for vowel in SETS[name]:
        own = [each for each in spoken if each[0] == vowel]
        chosen += [own[i] for i in rng.permutation(len(own))[: _TOKENS // len(SETS[name])]]
    rows = [
        features.offsets[each.utterance] + int((each.start + each.end) / 2 * features.frame_rate)
        for _, each in chosen
    ]
    frames = features.frames[rows, 1:CEPSTRA]
    frames = frames - frames.mean(axis=0)
    points = frames @ np.linalg.svd(frames, full_matrices=False)[2][:2].T
    points -= (points.max(axis=0) + points.min(axis=0)) / 2
    points = 0.5 + points * (0.5 - _MARGIN) / np.abs(points).max()
    return Tokens(points, [demo.ipa(each[0]) for each in chosen], [each[1] for each in chosen])


class Vowels(ChainLesson[VowelSettings]):
    """The alignment picks the frames and names them. The chain never sees the names."""

    defaults = VowelSettings()

    def points(self, settings: VowelSettings) -> Floats:
        return tokens_of(settings.vowels).points

    def scene(self, settings: VowelSettings) -> Scene:
        film, tokens = self.film(settings), tokens_of(settings.vowels)
        phones = [tokens.phones[token] for token in _order(film)]
        scene, numbers = film.scene(), encode(phones)[0]
        for picture in scene["pictures"]:
            picture["nmi"] = nmis(cross_counts(np.array(picture["labels"]), numbers))[0]
        return scene | {"phones": phones}

    def clips(self, settings: VowelSettings) -> list[list[Stretch]]:
        stretches = tokens_of(settings.vowels).stretches
        return [[stretches[token]] for token in _order(self.film(settings))]


def _order(film: Film) -> Ints:
    """Return which token each of the chain's shuffled points is."""
    gaps = film.points[:, None] - film.chain.features.frames
    return np.abs(gaps).sum(axis=2).argmin(axis=1)
