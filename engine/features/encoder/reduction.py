"""Choosing the directions of an encoder's layer that tell of the sound, and not of the voice.

The same speech is encoded twice: as it is, and faster or slower, later in the window. That moves
pitch, formants and position and leaves the phones. The directions kept are those with the most
variance for the difference between the two (oriented principal components).
"""

from collections.abc import Callable

import numpy as np
import scipy.linalg
import soxr

from engine import workers
from engine.arrays import Flags, Floats, Ints, State
from engine.corpus.corpus import SAMPLE_RATE
from engine.features.encoder.tape import Tape, Window
from engine.features.encoder.weights import HOP
from engine.features.rates import interpolate
from engine.features.settings import MOST_ENCODER_DIMENSIONS
from engine.progress import Progress

SAMPLE_WINDOWS = 16
_STRETCHES = 0.87, 1.15
_DELAY_FRAMES = 100
_RIDGE = 0.3  # of the mean variance of the differences
_TINY = 1e-6


def learn(
    encode: Callable[[Floats], Floats],
    tape: Tape,
    speech: Flags,
    speakers: Ints,
    progress: Progress,
) -> State:
    """Return `centre` and `directions`, best first. `speech` and `speakers` are given by row."""

    def both(job: tuple[int, Window]) -> tuple[Floats, Floats, Ints]:
        number, window = job
        stretch = _STRETCHES[number % len(_STRETCHES)]
        samples = tape.read(slice(window.heard.start - _DELAY_FRAMES, window.heard.stop))
        changed = soxr.resample(samples, SAMPLE_RATE, SAMPLE_RATE * stretch)
        rows = tape.rows[window.kept]
        places = window.within.start + np.flatnonzero(speech[rows])
        return (
            encode(samples[_DELAY_FRAMES * HOP :])[places],
            interpolate(
                encode(changed[: len(changed) // HOP * HOP]),
                (places + _DELAY_FRAMES + 0.5) * stretch - 0.5,
            ),
            speakers[rows[speech[rows]]],
        )

    jobs = list(enumerate(_sample(tape, speech)))
    parts = workers.run(both, jobs, progress=progress, task="Fitting the encoder's reduction")
    plain, changed, voices = map(np.concatenate, zip(*parts, strict=True))
    return oriented_components(plain, changed, voices)


def oriented_components(plain: Floats, changed: Floats, speakers: Ints) -> State:
    """Return `centre` and `directions`, along each of which the two views differ about equally."""
    differences, within = (plain - changed).astype(np.float64), plain.astype(np.float64)
    for speaker in np.unique(speakers):
        within[speakers == speaker] -= within[speakers == speaker].mean(axis=0)
    spreads = np.sqrt(within.var(axis=0) + _TINY)
    signal, noise = ((x / spreads).T @ (x / spreads) / len(x) for x in (within, differences))
    noise[np.diag_indices_from(noise)] += _RIDGE * noise.diagonal().mean() + _TINY
    best = scipy.linalg.eigh(signal, noise)[1][:, ::-1][:, :MOST_ENCODER_DIMENSIONS]
    directions = np.ascontiguousarray(best / spreads[:, None], np.float32)
    return {"centre": plain.mean(axis=0), "directions": directions}


def _sample(tape: Tape, speech: Flags) -> list[Window]:
    """Return windows that are evenly spread over the speech."""
    windows = tape.windows()
    reached = np.cumsum(speech[tape.rows])[[window.kept.stop - 1 for window in windows]]
    marks = (np.arange(SAMPLE_WINDOWS) + 0.5) / SAMPLE_WINDOWS * reached[-1]
    return [windows[index] for index in np.unique(np.searchsorted(reached, marks))]
