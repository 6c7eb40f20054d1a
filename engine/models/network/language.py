"""One aligned corpus, as examples for a network."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.arrays import Ints
from engine.corpus.corpus import SILENCE
from engine.errors import InputError
from engine.features.features import Features
from engine.models.settings import FEWEST_FRAMES
from engine.runs.speech import Speech

MOST_PHONES = 2000
HELD_OUT_EVERY = 20  # utterances
_PAUSE_FRAMES_EVERY = 8


@dataclass(frozen=True, eq=False)
class Language:
    """Has an output layer of its own, even if another corpus spells its phones alike."""

    features: Features
    phones: tuple[str, ...]
    """Silence first."""
    targets: Ints
    """The index of each row's phone, or -1 where it is unknown."""
    training: Ints
    held_out: Ints
    """Rows of speech that are not trained on."""

    @classmethod
    def of(cls, speech: Speech) -> Self:
        """Take every aligned frame of speech, and a few of each pause."""
        features, reference, path = speech.features, speech.reference, speech.corpus.source.path
        if reference is None:
            raise InputError(f"{path}: has no phone alignment, which a network is trained on")
        phones = (SILENCE, *sorted(set(reference.phones) - {SILENCE}))
        if not 2 < len(phones) <= MOST_PHONES:
            raise InputError(
                f"{path}: a network needs 2 to {MOST_PHONES:,} phones, not {len(phones) - 1:,}"
            )
        targets = np.array([*map(phones.index, reference.phones), -1])[reference.row_phone]
        rows = np.flatnonzero(targets >= 0)
        utterances = np.searchsorted(features.offsets, rows, "right")
        held = (np.unique(utterances, return_inverse=True)[1] + 1) % HELD_OUT_EVERY == 0
        spoken = features.speech[rows]
        if (count := np.count_nonzero(spoken & ~held)) < FEWEST_FRAMES:
            raise InputError(
                f"{path}: a network needs {FEWEST_FRAMES} frames of aligned speech, not {count}"
            )
        kept = ~held & (spoken | (rows % _PAUSE_FRAMES_EVERY == 0))
        return cls(features, phones, targets, rows[kept], rows[held & spoken])
