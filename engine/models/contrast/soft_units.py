"""Softened posteriors, weighted so that every speaker uses the units alike."""

from collections.abc import Callable

import numpy as np

from engine.arrays import Doubles, Floats, Ints
from engine.features.features import Features
from engine.models.mixture.density import Mixture
from engine.models.mixture.gaussians import Gaussians
from engine.models.protocol import sample_rows
from engine.models.transforms.context import speakers_at, speakers_of
from engine.models.transforms.per_features import PerFeatures

TEMPERATURE = 2.5
"""What each unit's log density is divided by."""
PRIOR_FRAMES = 5
"""Frames of each unit that speak for a weight of 1, so that little speech changes little."""

_PASSES = 10


def balancing_weights(posteriors: Floats, shares: Doubles) -> Floats:
    """Return a weight for each unit that brings its mean posterior near to its share (Sinkhorn)."""
    wanted = (len(posteriors) * shares + PRIOR_FRAMES).astype(np.float32)
    weights = np.ones(len(shares), np.float32)
    for _ in range(_PASSES):
        weights = wanted / ((1 / (posteriors @ weights)) @ posteriors + PRIOR_FRAMES)
    return weights


class SoftUnits:
    """Adapts to a speaker when first asked about them, from a fixed sample of their speech."""

    def __init__(self, mixture: Mixture) -> None:
        tiles, offsets = mixture.gaussians.tiles, mixture.gaussians.offsets
        self._whitening = mixture.whitening
        self._gaussians = Gaussians(tiles / TEMPERATURE**0.5, offsets / TEMPERATURE)
        self._shares = mixture.moments[:, 0] / mixture.moments[:, 0].sum()
        self._weights: PerFeatures[dict[int, Floats]] = PerFeatures(lambda _: {})

    def posteriors(self, features: Features, rows: Ints, view: Callable[[Ints], Floats]) -> Floats:
        """Return rows × units, where `view` gives the frames that the mixture models."""
        posteriors, known = self._softened(view(rows)), self._weights(features)
        speakers, places = np.unique(speakers_at(features, rows), return_inverse=True)
        weights = np.empty((len(speakers), len(self._shares)), np.float32)
        for place, speaker in enumerate(speakers.tolist()):
            if speaker not in known:
                sample = self._softened(view(_sample_of(features, speaker)))
                known[speaker] = balancing_weights(sample, self._shares)
            weights[place] = known[speaker]
        posteriors *= weights[places]
        posteriors /= posteriors.sum(axis=1, keepdims=True)
        return posteriors

    def _softened(self, frames: Floats) -> Floats:
        posteriors = np.zeros((len(frames), len(self._shares)), np.float32)
        self._gaussians.posteriors(
            self._whitening.points(frames), posteriors, np.arange(len(frames))
        )
        return posteriors


def _sample_of(features: Features, speaker: int) -> Ints:
    spans = map(features.rows, np.flatnonzero(speakers_of(features) == speaker).tolist())
    rows = np.concatenate([span.start + np.flatnonzero(features.speech[span]) for span in spans])
    return rows[sample_rows(len(rows))]
