"""The demo corpus, the models that are trained on it, and pictures of its sound."""

from base64 import b64encode
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from engine.corpus.audio import read_audio
from engine.corpus.corpus import SILENCE, Corpus, Source
from engine.corpus.files import DEMO
from engine.features.settings import FrontEndSettings
from engine.features.spectrogram import spectrogram
from engine.lessons.lesson import Scene
from engine.lessons.shared import Shared
from engine.models.protocol import Model, Snapshot
from engine.models.registry import MODELS
from engine.progress import Progress
from engine.runs.examples import Stretch
from engine.runs.speech import Speech

SPEAKERS = ("allison", "cori", "john", "ljspeech")

_IPA = (
    "AA ɑ AE æ AH ʌ AO ɔ AW aʊ AY aɪ CH tʃ DH ð EH ɛ ER ɝ EY eɪ HH h IH ɪ IY i JH dʒ NG ŋ "
    "OW oʊ OY ɔɪ R ɹ SH ʃ TH θ UH ʊ UW u Y j ZH ʒ"
)
_SYMBOLS = dict(zip(_IPA.split()[::2], _IPA.split()[1::2], strict=True))
_USUAL_ITERATIONS = 60
_COLUMNS_A_SECOND = 200


def ipa(phone: str) -> str:
    """Return one of the demo's ARPAbet labels in the phonetic alphabet."""
    return _SYMBOLS.get(phone, phone.lower())


@Shared
def speech(progress: Progress) -> Speech:
    """The demo, through the default front end."""
    progress("Reading the demo corpus", 0)
    return Speech.load(Source(DEMO), FrontEndSettings(), progress=progress)


def trained(name: str, progress: Progress, task: str = "", **settings: object) -> Model:
    """Train a model on the demo until it has settled."""
    kind, features = MODELS[name], speech.wait(progress).features
    task = task or f"Training the {kind.label} on the demo"
    progress(task, 0)
    model = kind.model(features, kind.settings().changed(**settings))
    while not (status := model.snapshot().status).settled:
        # Nobody knows how many iterations are left, so the bar slows down as it fills.
        progress(task, 1 - np.exp(-status.iteration / _USUAL_ITERATIONS))
        model.step()
    return model


@Shared
def dpgmm(progress: Progress) -> Snapshot:
    """The DPGMM, with its defaults."""
    return trained("dpgmm", progress).snapshot()


def image(shades: NDArray[np.uint8]) -> Scene:
    """Return a picture whose first row is its lowest."""
    rows, columns = shades.shape
    return {"rows": rows, "columns": columns, "shades": b64encode(shades.tobytes()).decode()}


@lru_cache(maxsize=256)
def sonogram(stretch: Stretch) -> Scene:
    """Return the spectrogram of a stretch of the demo, from 0 to 8 kHz."""
    utterance = speech.now().corpus.utterances[stretch.utterance]
    samples = read_audio(utterance, stretch.start, stretch.end)
    return image(spectrogram(samples, columns=round(stretch.seconds * _COLUMNS_A_SECOND)))


def utterance_named(corpus: Corpus, speaker: str, sentence: int) -> int:
    """Return the index of a speaker's reading of a sentence, counted from 1."""
    return [each.id for each in corpus.utterances].index(f"{speaker}_{sentence:02}")


def spoken(corpus: Corpus, utterance: int, tier: str) -> list[tuple[str, Stretch]]:
    """Return an utterance's `phones` or `words`, without its pauses."""
    own = corpus.tiers[corpus.utterances[utterance].id][tier]
    intervals = zip(own.labels, own.starts.tolist(), own.ends.tolist(), strict=True)
    return [
        (label, Stretch(utterance, start, end))
        for label, start, end in intervals
        if label and label != SILENCE
    ]
