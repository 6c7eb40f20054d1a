"""Taking frames from one frame rate to another, by their centres."""

import numpy as np

from engine.arrays import Doubles, Floats, Ints


def interpolate(frames: Floats, places: Doubles) -> Floats:
    """Return the frames at fractional indices. Beyond the ends, the end frames repeat."""
    places = np.clip(places, 0, len(frames) - 1)
    before = places.astype(np.int64)
    shares = (places - before).astype(np.float32)[:, None]
    return frames[before] * (1 - shares) + frames[np.minimum(before + 1, len(frames) - 1)] * shares


def rows_under(rows: Ints, offsets: Ints, other_offsets: Ints, ratio: float) -> Ints:
    """Return the row, of other frames at `ratio` times the rate, under each row's centre."""
    utterances = np.searchsorted(offsets, rows, "right") - 1
    places = np.floor(np.round((rows - offsets[utterances] + 0.5) * ratio, 6)).astype(np.int64)
    return np.minimum(other_offsets[utterances] + places, other_offsets[utterances + 1] - 1)
