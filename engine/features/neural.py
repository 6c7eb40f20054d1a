"""The front ends whose frames come from a network: a pretrained encoder, or a run's bottleneck.

Speech is detected as it is for MFCCs, and each speaker is normalised in the same way.
"""

import hashlib
import json
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine import workers
from engine.arrays import Floats, State
from engine.corpus import cache
from engine.corpus.corpus import Corpus
from engine.corpus.files import absolute
from engine.corpus.recall import frames_key
from engine.errors import InputError
from engine.features.bottleneck import Bottleneck
from engine.features.encoder import tape
from engine.features.encoder.encoder import Encoder
from engine.features.features import Features
from engine.features.front_end import BLOCK_FRAMES, FrontEnd, speaker_numbers
from engine.features.normalise import normalise_speakers
from engine.features.rates import rows_under
from engine.features.settings import FrontEndSettings
from engine.features.states import nested, part
from engine.progress import Progress, quiet


@dataclass(frozen=True, eq=False)
class NeuralFrontEnd(FrontEnd, ABC):
    """What follows the network."""

    @abstractmethod
    def _frames(self, corpus: Corpus, allocate: cache.Allocate, progress: Progress) -> Features:
        """Return the network's frames, all of them counted as speech, in `allocate`'s array."""

    def apply(self, corpus: Corpus, *, progress: Progress = quiet) -> Features:
        def make(allocate: cache.Allocate) -> State:
            made = self._frames(corpus, allocate, progress)
            frames, offsets, speech = made.frames, made.offsets, made.speech
            if self.settings.speech_detection:
                plain = _detected(corpus, progress)
                ratio = plain.frame_rate / made.frame_rate
                rows = rows_under(np.arange(len(frames)), offsets, plain.offsets, ratio)
                speech = plain.speech[rows] | ~plain.speech[rows].any()
            if self.settings.normalise:
                normalise_speakers(frames.view(np.ndarray), offsets, speech, speakers)
            rate = np.array(made.frame_rate)
            return {"frames": frames, "offsets": offsets, "speech": speech, "rate": rate}

        speakers, learned = speaker_numbers(corpus), hashlib.sha256()
        for array in self.state().values():
            learned.update(array.tobytes())
        key = [
            "neural",
            self.settings.to_dict(),
            learned.hexdigest(),
            frames_key(corpus.utterances),
        ]
        stored = cache.cached(key, make)
        offsets, speech = stored["offsets"].copy(), stored["speech"].copy()
        return Features(stored["frames"], offsets, speech, stored["rate"].item(), speakers=speakers)


@dataclass(frozen=True, eq=False, kw_only=True)
class EncoderFrontEnd(NeuralFrontEnd):
    """A layer of a pretrained model, reduced. VTLN has no part in it."""

    encoder: Encoder

    @classmethod
    def fit(cls, corpus: Corpus, settings: FrontEndSettings, *, progress: Progress = quiet) -> Self:
        name, layer = settings.encoder, settings.encoder_layer
        encoder = Encoder.fit(corpus, name, layer, lambda: _detected(corpus, progress), progress)
        return cls(settings, encoder=encoder)

    @classmethod
    def restore(cls, settings: FrontEndSettings, state: State) -> Self:
        return cls(settings, encoder=Encoder.restore(state))

    def state(self) -> State:
        return self.encoder.state()

    def apply(self, corpus: Corpus, *, progress: Progress = quiet) -> Features:
        self.encoder.check()
        return super().apply(corpus, progress=progress)

    def _frames(self, corpus: Corpus, allocate: cache.Allocate, progress: Progress) -> Features:
        encoded = self.encoder.encode(corpus, progress)
        kept: Floats = encoded["frames"][:, : self.settings.encoder_dimensions]
        frames = allocate(*kept.shape)
        frames[:] = kept
        return Features(frames, encoded["offsets"], np.ones(len(frames), bool), tape.FRAME_RATE)


@dataclass(frozen=True, eq=False, kw_only=True)
class BottleneckFrontEnd(NeuralFrontEnd):
    """A copy of a network as far as its bottleneck, and of the front end that it was trained on."""

    inner: FrontEnd
    bottleneck: Bottleneck

    @classmethod
    def fit(cls, corpus: Corpus, settings: FrontEndSettings, *, progress: Progress = quiet) -> Self:
        from engine.models.network.model import RecogniserSnapshot
        from engine.runs.store import StoredRun

        stored = StoredRun.open(absolute(settings.bottleneck))
        if not isinstance(stored.snapshot, RecogniserSnapshot):
            raise InputError(f"{stored.folder}: has no bottleneck; `auddash network` trains one")
        if stored.front_end.ready_made:
            raise InputError(f"{stored.folder}: was trained on .npy features, so cannot hear audio")
        return cls(settings, inner=stored.front_end, bottleneck=stored.snapshot.bottleneck)

    @classmethod
    def restore(cls, settings: FrontEndSettings, state: State) -> Self:
        own = FrontEndSettings().changed(**json.loads(state["inner_settings"].item()))
        inner = FrontEnd.restore(own, part("inner", state))
        return cls(settings, inner=inner, bottleneck=Bottleneck.restore(part("network", state)))

    def state(self) -> State:
        return {
            "inner_settings": np.array(json.dumps(self.inner.settings.to_dict())),
            **nested("inner", self.inner.state()),
            **nested("network", self.bottleneck.state()),
        }

    def warps(self, corpus: Corpus, *, progress: Progress = quiet) -> dict[str, float]:
        return self.inner.warps(corpus, progress=progress)

    def _frames(self, corpus: Corpus, allocate: cache.Allocate, progress: Progress) -> Features:
        heard = self.inner.apply(corpus, progress=progress)
        frames = allocate(len(heard.frames), self.bottleneck.dimensions)

        def fill(rows: slice) -> None:
            frames[rows] = self.bottleneck(heard, rows)

        blocks = workers.spans(len(frames), BLOCK_FRAMES)
        workers.run(fill, blocks, progress=progress, task="Computing bottleneck features")
        return replace(heard, frames=frames, speech=np.ones(len(frames), bool))


def _detected(corpus: Corpus, progress: Progress) -> Features:
    """Return MFCCs, for what they say of where the speech is."""
    front_end = FrontEnd.fit(corpus, FrontEndSettings(vtln=False), progress=progress)
    return front_end.apply(corpus, progress=progress)
