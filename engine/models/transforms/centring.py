"""Frames less their utterance's mean, which tells of the room and the voice on that day."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from engine.arrays import Floats, Ints, State
from engine.features.features import Features
from engine.models.mixture.whitening import Whitening
from engine.models.transforms.context import speakers_of, utterances_at
from engine.models.transforms.per_features import PerFeatures

PRIOR_SECONDS = 1.0
"""An utterance's mean counts this much of its speaker's, and a speaker's of the corpus's."""

_MOST_FITTED = 20_000


@PerFeatures
def utterance_means(features: Features) -> Floats:
    """Return the mean of each utterance's speech, drawn towards its speaker's."""
    frames, speakers = np.asarray(features.frames), speakers_of(features)
    prior = PRIOR_SECONDS * features.frame_rate
    sums, counts = np.zeros((len(speakers), features.dimensions)), np.zeros((len(speakers), 1))
    for index, (start, stop) in enumerate(pairwise(features.offsets.tolist())):
        speech = frames[start:stop][features.speech[start:stop]]
        sums[index], counts[index] = speech.sum(axis=0, dtype=np.float64), len(speech)
    own_sums = np.zeros((speakers.max() + 1, features.dimensions))
    np.add.at(own_sums, speakers, sums)
    own_counts = np.bincount(speakers, counts[:, 0])[:, None]
    overall = sums.sum(axis=0) / max(counts.sum(), 1)
    own = (own_sums + prior * overall) / (own_counts + prior)
    return ((sums + prior * own[speakers]) / (counts + prior)).astype(np.float32)


@dataclass(frozen=True)
class Centring:
    """Takes away each utterance's mean, and gives what is left a variance of 1.

    The features keep their axes, which scores better than whitening, unless some are redundant or
    there are too many.
    """

    whitening: Whitening
    frame_rate: float

    @classmethod
    def fit(cls, features: Features, rows: Ints) -> Self:
        """Fit the scales to some rows."""
        rows = rows[:: len(rows) // _MOST_FITTED + 1]
        frames = features.frames[rows] - utterance_means(features)[utterances_at(features, rows)]
        whitening = Whitening.fit(frames, np.arange(len(rows)))
        if whitening.dimensions == features.dimensions:
            whitening = Whitening(whitening.mean, np.diag(1 / frames.std(axis=0)))
        return cls(whitening, features.frame_rate)

    @property
    def dimensions(self) -> int:
        """The length of a centred frame."""
        return self.whitening.dimensions

    def stacked(self, features: Features, rows: Ints, offsets: Ints) -> Floats:
        """Return the centred frames at these offsets from each row, side by side."""
        features.check_fit(len(self.whitening.mean), self.frame_rate)
        frames = np.take(np.asarray(features.frames), features.around(rows, offsets), axis=0)
        frames -= utterance_means(features)[utterances_at(features, rows), None]
        whitened = frames.reshape(-1, features.dimensions) @ self.whitening.matrix
        return whitened.reshape(len(rows), len(offsets) * self.dimensions)

    def state(self) -> State:
        """Return what `restore` needs."""
        return self.whitening.state() | {"frame_rate": np.array(self.frame_rate)}

    @classmethod
    def restore(cls, state: State) -> Self:
        """Rebuild a saved centring."""
        return cls(Whitening.restore(state), float(state["frame_rate"]))
