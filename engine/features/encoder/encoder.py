"""A pretrained encoder, with the reduction that was fitted to a corpus."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Self

import numpy as np

from engine.arrays import Floats, State
from engine.corpus import cache
from engine.corpus.corpus import Corpus
from engine.corpus.recall import frames_key
from engine.errors import InputError
from engine.features.blocks import audio_files
from engine.features.encoder import reduction
from engine.features.encoder.hearing import Hearing
from engine.features.encoder.tape import FRAME_RATE, Tape
from engine.features.encoder.weights import Weights, at_hand, find, moved
from engine.features.extra import require_extra, torch_on_one_thread
from engine.features.features import Features
from engine.features.rates import rows_under
from engine.late import LATE_IMPORT
from engine.progress import Progress

_REVISION = "encoder 1"
"""Encoding takes minutes an hour, so its cache outlasts upgrades. Raise this when this folder's
results, or the samples that `engine.corpus.audio` reads, change."""


@dataclass(frozen=True, eq=False)
class Encoder:
    """All that a run keeps of it. The model's own weights stay where they are."""

    place: str
    """The model's name on the Hub, or its folder."""
    digest: str
    layer: int
    centre: Floats
    directions: Floats
    """The layer's width × the dimensions kept, best first."""

    @classmethod
    def fit(
        cls,
        corpus: Corpus,
        name: str,
        layer: int | None,
        detected: Callable[[], Features],
        progress: Progress,
    ) -> Self:
        """Fit the reduction to a sample of the frames that `detected` calls speech."""
        weights, layer = find(name, layer, progress=progress)
        digest = weights.digest()

        def make(_: cache.Allocate) -> State:
            with _loaded(weights, layer, progress) as encode:
                tape, plain = Tape(corpus), detected()
                rows, ratio = np.arange(len(tape.rows)), plain.frame_rate / FRAME_RATE
                speech = plain.speech[rows_under(rows, tape.offsets, plain.offsets, ratio)]
                assert plain.speakers is not None
                speakers = np.repeat(plain.speakers, np.diff(tape.offsets))
                return reduction.learn(encode, tape, speech | ~speech.any(), speakers, progress)

        learned = cache.cached(
            ["reduction", digest, layer, frames_key(corpus.utterances)], make, revision=_REVISION
        )
        return cls(weights.place, digest, layer, **learned)

    @classmethod
    def restore(cls, state: State) -> Self:
        """Rebuild the encoder that gave `state`."""
        place, digest, layer = (state[name].item() for name in ("place", "digest", "layer"))
        return cls(place, digest, layer, state["centre"], state["directions"])

    def state(self) -> State:
        """Return its fields as arrays."""
        return {name: np.asarray(value) for name, value in vars(self).items()}

    def check(self) -> None:
        """Raise `InputError` if other weights now lie under its name."""
        weights = None
        with suppress(InputError):  # frames that are in the cache need no model
            weights = at_hand(self.place)
        if weights and weights.digest() != self.digest:
            raise InputError(
                f"{self.place}: its weights have changed since the run was trained; "
                "put the old ones back, or train again"
            )

    def encode(self, corpus: Corpus, progress: Progress) -> State:
        """Return a corpus's `frames` along all the directions, and their `offsets`."""

        def make(allocate: cache.Allocate) -> State:
            weights, tape = self._weights(corpus, progress), Tape(corpus)
            with _loaded(weights, self.layer, progress) as encode:
                frames = allocate(len(tape.rows), self.directions.shape[1])
                windows, here = tape.windows(), replace(self, place=weights.place)
                encoded = Hearing(here, encode).imap(tape, windows, progress)
                for window, own in zip(windows, encoded, strict=True):
                    frames[tape.rows[window.kept]] = own
            return {"frames": frames, "offsets": tape.offsets}

        learned = hashlib.sha256(self.centre.tobytes() + self.directions.tobytes()).hexdigest()
        key = ["encoded", self.digest, self.layer, learned, frames_key(corpus.utterances)]
        return cache.cached(key, make, revision=_REVISION)

    def _weights(self, corpus: Corpus, progress: Progress) -> Weights:
        """Find its own weights. A folder that has moved is looked for by the corpus, and here."""
        if not PureWindowsPath(self.place).anchor or Path(self.place).is_dir():
            weights, _ = find(self.place, self.layer, progress=progress)
            self.check()
            return weights
        near = [file.parent for file in audio_files(corpus.utterances[:1])]
        if found := moved(self.place, self.digest, [*near, Path.cwd()]):
            return found
        raise InputError(
            f"{self.place}: the run's encoder is gone; start auddash in the folder where it now "
            "is, or put it beside the corpus"
        )


@contextmanager
def _loaded(
    weights: Weights, layer: int, progress: Progress
) -> Iterator[Callable[[Floats], Floats]]:
    require_extra(f"{weights.place}: an encoder")
    progress("Loading the encoder", 0)
    with LATE_IMPORT:
        from engine.features.encoder.layers import load

    with torch_on_one_thread():
        yield load(weights, layer)
