"""A corpus laid end to end and cut into windows, so that an encoder always has context.

Each utterance takes a whole number of frames, and each speaker's utterances lie together.
"""

from typing import NamedTuple

import numpy as np

from engine import workers
from engine.arrays import Floats, Ints
from engine.corpus.audio import read_samples, sample_count
from engine.corpus.corpus import SAMPLE_RATE, Corpus
from engine.evaluation.labels import bounds_of, ranges
from engine.features.encoder.weights import HOP

FRAME_RATE = SAMPLE_RATE / HOP
KEPT_FRAMES = 700
MARGIN_FRAMES = 25


class Window(NamedTuple):
    """Frames of the tape: those that the encoder hears, and those that are kept of its output."""

    heard: slice
    kept: slice

    @property
    def within(self) -> slice:
        """The kept frames, counted from the first that is heard."""
        return slice(self.kept.start - self.heard.start, self.kept.stop - self.heard.start)


class Tape:
    """Reads any stretch of the corpus's sound, by frames."""

    def __init__(self, corpus: Corpus) -> None:
        samples = np.array([sample_count(each) for each in corpus.utterances])
        counts = np.maximum((samples + HOP // 2) // HOP, 1)
        order = np.argsort([each.speaker for each in corpus.utterances], kind="stable")
        self.offsets: Ints = bounds_of(counts)
        """The row at which each utterance starts in the corpus's order, and then their number."""
        self.rows = ranges(self.offsets[order], counts[order])
        """The row of each of the tape's frames."""
        self._utterances = [corpus.utterances[index] for index in order]
        self._starts = bounds_of(counts[order]) * HOP

    def windows(self) -> list[Window]:
        """Return windows whose kept frames cover the tape. The last reaches back to be full."""

        def around(kept: slice) -> Window:
            first = max(kept.stop - KEPT_FRAMES, 0)
            return Window(slice(first - MARGIN_FRAMES, kept.stop + MARGIN_FRAMES), kept)

        return list(map(around, workers.spans(len(self.rows), KEPT_FRAMES)))

    def read(self, frames: slice) -> Floats:
        """Return the samples of some frames. Beyond the tape's ends there is silence."""
        first, stop = frames.start * HOP, frames.stop * HOP
        samples = np.zeros(stop - first, np.float32)
        begin, end = np.searchsorted(self._starts[:-1], [first, stop], "right")
        for index in range(max(begin - 1, 0), end):
            utterance, (start, after) = self._utterances[index], self._starts[index:][:2].tolist()
            low, high = max(first, start), min(stop, after, start + sample_count(utterance))
            part = read_samples(utterance, low - start, high - start)
            samples[low - first :][: len(part)] = part
        return samples
