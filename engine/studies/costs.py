"""How long a study's points will take: a guess from their sizes, corrected as they finish."""

import math
import time
from collections.abc import Sequence

import numpy as np

from engine import workers
from engine.studies.bench import Bench
from engine.studies.points import Fit, Point

# Seconds on one core of the machine that docs/benchmarks.md names, with 39 dimensions.
_TRAINING_A_FRAME = {"dpgmm": 1e-5, "gmm": 0.6e-5, "phoneloop": 3.5e-5, "bigram": 5e-5}
_TRAINING_A_FRAME_AND_UNIT, _TRAINING_A_UNIT = 1e-7, 0.025
_NETWORK_A_FRAME, _MOST_NETWORK = 1.3e-4, 40
_POSTERIOR_A_FRAME_AND_UNIT = 1.5e-8
_DISTANCE_A_DIMENSION = 2.5e-11
_OVERHEAD = 0.2
_SERIAL_SHARE = 0.25
_TRUSTED_AFTER = 3.0  # seconds of guessed work


class Forecast:
    """Its guesses take the points in order, so a model that they share counts for the first."""

    def __init__(self, bench: Bench, points: Sequence[Point]) -> None:
        corpora = self._corpora = bench.corpora
        self._item_frames = self._pairs = 0.0
        if corpora.items is not None:
            lengths = (
                corpora.items.offset - corpora.items.onset
            ) * corpora.speech.features.frame_rate
            self._item_frames = float(lengths.sum())
            self._pairs = float((np.bincount(corpora.items.context, lengths) ** 2).sum() / 2)
        speed = 1 / (_SERIAL_SHARE + (1 - _SERIAL_SHARE) / workers.thread_count())
        self._left: list[float] = []
        seen: set[Fit] = set()
        for point in points:
            new = {need for fit in point.fits for need in fit.needs()} - seen
            training = sum(self._training(fit) for fit in new if not bench.has(fit))
            self._left.append(_OVERHEAD + (training + self._scoring(point)) / speed)
            seen |= new
        self._guessed = self._taken = _TRUSTED_AFTER
        self._since = time.monotonic()

    def advance(self) -> None:
        """Take the next point as done, and learn from the time that it took."""
        now = time.monotonic()
        self._guessed, self._taken = self._guessed + self._left[0], self._taken + now - self._since
        self._left, self._since = self._left[1:], now

    @property
    def seconds(self) -> float:
        """How long the unfinished points are expected to take. Any thread may ask."""
        left, pace = self._left, self._taken / self._guessed
        spent = min(time.monotonic() - self._since, pace * sum(left[:1]))
        return pace * sum(left) - spent

    def _frames(self, fit: Fit) -> float:
        corpora = self._corpora
        heard = [corpora.others[place] for place in fit.on] or [corpora.speech]
        share = 1.0
        if (minutes := corpora.options.settings.minutes) and fit.kind != "network":
            share = min(1, 60 * minutes / sum(speech.corpus.seconds for speech in heard))
        return share * sum(int(np.count_nonzero(speech.features.speech)) for speech in heard)

    def _units(self, fit: Fit) -> float:
        settings, dimensions = dict(fit.settings), self._corpora.speech.features.dimensions
        if fit.kind != "dpgmm":
            return settings.get("units", 100 if fit.kind != "network" else 50)
        belief = max(settings.get("nu0", 0) - min(dimensions, 80) - 1, 1)
        return math.sqrt(self._frames(fit)) / 4 * belief**0.15

    def _training(self, fit: Fit) -> float:
        if fit.kind == "network":
            return min(_NETWORK_A_FRAME * self._frames(fit), _MOST_NETWORK)
        width = min(self._corpora.speech.features.dimensions, 80) / 39
        units = self._units(fit)
        a_frame = _TRAINING_A_FRAME[fit.kind] + _TRAINING_A_FRAME_AND_UNIT * units
        return width * (a_frame * self._frames(fit) + _TRAINING_A_UNIT * units)

    def _scoring(self, point: Point) -> float:
        features = self._corpora.speech.features
        units = sum(map(self._units, point.fits))
        if point.test == "units":
            return _POSTERIOR_A_FRAME_AND_UNIT * units * len(features.frames)
        distances = _DISTANCE_A_DIMENSION * self._pairs * (2 * units + features.dimensions)
        return _POSTERIOR_A_FRAME_AND_UNIT * units * self._item_frames + distances


def in_words(seconds: float) -> str:
    """Write a guess at a time no more exactly than it deserves."""
    if seconds < 55:
        return f"about {max(5, 5 * round(seconds / 5))} seconds"
    if seconds < 90:
        return "about a minute"
    return (
        f"about {seconds / 60:.0f} minutes"
        if seconds < 6000
        else f"about {seconds / 3600:.0f} hours"
    )
