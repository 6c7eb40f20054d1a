"""Posteriors at any rows of a corpus, from a model that decodes whole passages."""

import threading
import weakref

import numpy as np

from engine.arrays import Flags, Floats, Ints, Rows
from engine.corpus.scratch import scratch
from engine.features.features import Features
from engine.models.segmental.pieces import Shard, passages_of, rows_of, shards_of
from engine.models.segmental.sweep import Parameters, Wanted, sweep

MOST_REMEMBERED = 2**28
"""Posteriors, of 4 bytes each. At 100 units, those of twice the speech that ABX samples."""


class Decoder:
    """Remembers the passages that it decodes for scattered rows, as ABX asks for them again."""

    def __init__(self, parameters: Parameters, silence: bool) -> None:
        self.parameters, self._silence = parameters, silence
        self._memory: _Memory | None = None

    def _speech(self, features: Features) -> Flags:
        """A model with no silence unit takes every frame for speech."""
        return features.speech if self._silence else np.broadcast_to(True, features.speech.shape)

    def decode(self, features: Features, passages: Ints) -> tuple[Ints, Floats]:
        """Return the passages' rows of speech, and the posteriors of the units there."""
        shard = Shard.of(features.frames, self._speech(features), passages)
        found, _ = sweep(shard, self.parameters, Wanted.POSTERIORS)
        return rows_of(passages)[shard.speech], found.posteriors

    def posteriorgram(self, features: Features, rows: Rows) -> Floats:
        """Return rows × units posteriors, led by silence if the model has it."""
        self.parameters.space.check(features)
        count, scattered = len(features.frames), not isinstance(rows, slice)
        rows = np.arange(*rows.indices(count)) if isinstance(rows, slice) else np.asarray(rows)
        speech, rows = self._speech(features)[rows], np.where(rows < 0, rows + count, rows)
        out = np.zeros((len(rows), self._silence + self.parameters.graph.units), np.float32)
        out[~speech, 0] = 1
        places, memory = np.flatnonzero(speech), self._memory
        if memory and memory.features() is features:
            slots = memory.slots[rows[places]]
            out[places[slots > 0], self._silence :] = memory.posteriors[slots[slots > 0] - 1]
            places = places[slots == 0]
        if len(places):
            places = places[np.argsort(rows[places])]
            self._fill(features, rows[places], out[:, self._silence :], places, scattered)
        return out

    def _fill(
        self, features: Features, rows: Ints, out: Floats, places: Ints, remember: bool
    ) -> None:
        """Write the posteriors of sorted rows of speech to `out[places]`."""
        first, last = np.searchsorted(features.offsets, rows[[0, -1]], "right")
        passages = passages_of(features.offsets[first - 1 : last + 1])
        passages = passages[np.unique(np.searchsorted(passages[:, 1], rows, "right"))]
        for shard in shards_of(passages):
            decoded, posteriors = self.decode(features, shard)
            own = slice(*np.searchsorted(rows, (shard[0, 0], shard[-1, 1])))
            out[places[own]] = posteriors[np.searchsorted(decoded, rows[own])]
            if remember and len(decoded) > own.stop - own.start:
                memory = self._memory
                if not memory or memory.features() is not features:
                    memory = self._memory = _Memory(features, posteriors.shape[1])
                memory.add(decoded, posteriors)


class _Memory:
    """The posteriors of some rows of one corpus. Once it is full, it takes no more."""

    def __init__(self, features: Features, units: int) -> None:
        self.features, count = weakref.ref(features), len(features.frames)
        self.slots = np.zeros(count, np.int32)
        """Each row's place in `posteriors`, from 1; or 0."""
        self.posteriors = scratch((min(count, MOST_REMEMBERED // units), units), np.float32)
        self._used, self._lock = 0, threading.Lock()

    def add(self, rows: Ints, posteriors: Floats) -> None:
        with self._lock:
            new = np.flatnonzero(self.slots[rows] == 0)[: len(self.posteriors) - self._used]
            start, self._used = self._used, self._used + len(new)
            self.posteriors[start : self._used] = posteriors[new]
            self.slots[rows[new]] = np.arange(start, self._used) + 1
