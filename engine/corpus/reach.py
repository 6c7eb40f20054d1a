"""Checking the frame rate of features that have no audio, by how far times reach into them."""

from collections.abc import Sequence

import numpy as np

from engine.corpus.corpus import FRAME_RATE, Utterance
from engine.errors import InputError

_LEAST_UTTERANCES = 8
_EDGE_SECONDS, _EDGE_FRAMES = 0.02, 2  # what rounding and an analysis window cost at an end
_NEARLY_ALL, _HALF = 0.8, 0.5
_SUSPECT_SLOPE, _STANDARD_ERRORS = 1.1, 5


def check_reach(
    what: str, last_times: Sequence[tuple[Utterance, float]], frame_rate: float | None
) -> list[str]:
    """Raise `InputError` if the last times show another rate, or return a note if they suggest it.

    A pause that nobody labelled is as long after a short utterance as after a long one. What a
    wrong rate leaves over grows with the utterance.
    """
    pairs = [(each.seconds, last) for each, last in last_times if not each.audio and last > 0]
    if len(pairs) < _LEAST_UTTERANCES:
        return []
    rate, (seconds, last) = frame_rate or FRAME_RATE, np.transpose(pairs)
    slack, left = _EDGE_SECONDS + _EDGE_FRAMES / rate, seconds - last
    if np.mean(np.abs(left - np.median(left)) < slack) >= _HALF:
        return []
    ratio = np.median(seconds / last)
    if np.mean(np.abs(seconds - ratio * last) < slack) >= _NEARLY_ALL:
        raise InputError(
            f"{what} fits about {ratio * rate:.3g} frames a second, not {rate:g}; "
            "give the features' --frame-rate"
        )
    if np.ptp(last) > slack:
        (slope, _), covariance = np.polyfit(last, seconds, 1, cov=True)
        if slope - _STANDARD_ERRORS * np.sqrt(covariance[0, 0]) > _SUSPECT_SLOPE:
            return [
                f"Warning: {what} would fit about {slope * rate:.3g} frames a second better than "
                f"{rate:g}. Check the features' --frame-rate."
            ]
    return []
