"""What a run keeps of its frames, to tell later whether a corpus is still the same."""

import hashlib
import json
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from engine import workers
from engine.arrays import Doubles, State
from engine.corpus import cache
from engine.features.features import Features

if TYPE_CHECKING:
    from engine.runs.speech import Speech

_UTTERANCES_PER_JOB = 256
_TOLERANCE = 0.02  # of an utterance's level; another processor or decoder differs by far less


@dataclass(frozen=True, eq=False)
class Imprint:
    """Unlike a digest of the files, it survives copying, and a change of processor."""

    layout: NDArray[Any]
    """A digest of the utterances' ids and lengths, and of the frame rate."""
    levels: Doubles
    """The root mean square of each utterance's frames."""
    speech: NDArray[np.uint8]
    """Which frames were speech, as packed bits."""

    @classmethod
    def of(cls, speech: Speech) -> Imprint:
        """Take the imprint of a corpus's frames."""
        features = speech.features
        ids = [each.id for each in speech.corpus.utterances]
        layout = json.dumps([ids, features.offsets.tolist(), float(features.frame_rate)])
        levels = cache.derived("levels", features.frames, lambda: _levels(features))["levels"]
        digest = np.array(hashlib.sha256(layout.encode()).hexdigest())
        return cls(digest, levels, np.packbits(features.speech))

    def state(self) -> State:
        """Return its arrays, by the names of its fields."""
        return dict(vars(self))

    def change(self, speech: Speech) -> str | None:
        """Say how the frames differ from those that it was taken of, if they do."""
        if speech.imprint.layout != self.layout:
            return "it has other utterances, lengths or frame rate"
        excess = np.abs(speech.imprint.levels - self.levels) - _TOLERANCE * self.levels
        if excess.max() > 0:
            return f"{speech.corpus.utterances[int(excess.argmax())].id} sounds different"
        return None

    def as_then(self, speech: Speech) -> Speech:
        """Count as speech the very frames that were then: a chain's labels are theirs."""
        flags = np.unpackbits(self.speech, count=len(speech.features.speech)).view(bool)
        return replace(speech, features=replace(speech.features, speech=flags))


def _levels(features: Features) -> State:
    def of_some(utterances: slice) -> Doubles:
        offsets = features.offsets[utterances.start : utterances.stop + 1]
        frames = features.frames[offsets[0] : offsets[-1]]
        squares = np.einsum("ij,ij->i", frames, frames).astype(np.float64)
        return np.sqrt(np.add.reduceat(squares, offsets[:-1] - offsets[0]) / np.diff(offsets))

    jobs = workers.spans(len(features.offsets) - 1, _UTTERANCES_PER_JOB)
    return {"levels": np.concatenate(workers.run(of_some, jobs))}
