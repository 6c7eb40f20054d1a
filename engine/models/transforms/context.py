"""Where a row of a corpus stands: its utterance, its speaker, and the rows around it."""

import numpy as np

from engine.arrays import Flags, Ints
from engine.evaluation.labels import bounds_of, owners, turns_of
from engine.features.features import Features


def utterances_at(features: Features, rows: Ints) -> Ints:
    """Return the utterance of each row."""
    return np.searchsorted(features.offsets, rows, side="right") - 1


def speakers_of(features: Features) -> Ints:
    """Return the speaker of each utterance. Speakers who are not known count as one."""
    unknown = np.zeros(len(features.offsets) - 1, np.int64)
    return unknown if features.speakers is None else features.speakers


def speakers_at(features: Features, rows: Ints) -> Ints:
    """Return the speaker of each row."""
    return speakers_of(features)[utterances_at(features, rows)]


def of_utterances(features: Features, kept: Flags) -> Features:
    """Return the utterances that are flagged, as a corpus of their own."""
    rows = slice(None) if kept.all() else kept[owners(features.offsets)]
    speakers = features.speakers
    return Features(
        features.frames[rows],
        bounds_of(np.diff(features.offsets)[kept]),
        features.speech[rows],
        features.frame_rate,
        speakers=None if speakers is None else np.unique(speakers[kept], return_inverse=True)[1],
    )


def taps(each_side: int, seconds: float, frame_rate: float) -> Ints:
    """Return 0 and some offsets on each side of it, that many seconds apart and a frame or more."""
    spacing = max(1.0, seconds * frame_rate)
    return np.rint(np.arange(-each_side, each_side + 1) * spacing).astype(np.int64)


def balanced_rows(features: Features, most: int, stretch: int, rng: np.random.Generator) -> Ints:
    """Return up to `most` speech rows, in order, shared as equally as can be among the speakers.

    They are drawn in stretches of `stretch` consecutive rows.
    """
    rows = np.flatnonzero(features.speech)
    if len(rows) <= most:
        return rows
    firsts = np.flatnonzero(np.diff(rows // stretch, prepend=-1))
    lengths = np.diff(firsts, append=len(rows))
    speakers = speakers_at(features, rows[firsts])
    shuffled = rng.permutation(len(firsts))
    order = shuffled[turns_of(speakers[shuffled])]
    taken = np.zeros(len(firsts), bool)
    taken[order[np.cumsum(lengths[order]) <= most]] = True
    return rows[np.repeat(taken, lengths)]
