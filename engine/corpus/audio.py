"""Reading an utterance's sound."""

import logging
import math
import os
from pathlib import Path

import numpy as np
import soundfile
import soxr

from engine.arrays import Floats
from engine.corpus.corpus import SAMPLE_RATE, Utterance
from engine.errors import InputError

_BLOCK = 1 << 16
_MARGIN_SECONDS = 0.05  # more than the resampler's filter reaches
_MP3_LEAD = 16 * 1152  # samples; an MP3 frame borrows bits from the frames before it
_LONGEST_OGG_PAGE = 255 * 2048  # samples; libsndfile misses when it seeks into the last page
_SYSTEM_ERROR = 2
_LOUDEST = 32768.0  # float files are sometimes saved on the scale of 16-bit integers


class Sound(soundfile.SoundFile):
    """An open audio file, whatever script its name is in."""

    def __init__(self, file: Path) -> None:
        super().__init__(str(file) if os.name == "nt" else os.fsencode(file))
        self.can_seek: bool = super().seekable()

    def seekable(self) -> bool:
        """Deny it, or soundfile would seek after every read, which makes an MP3 click."""
        return False


def is_passing(error: soundfile.SoundFileError) -> bool:
    """Whether the system failed to read, as with a locked file, so that the file may be sound."""
    return isinstance(error, soundfile.LibsndfileError) and error.code == _SYSTEM_ERROR


def sample_count(utterance: Utterance) -> int:
    """Return the utterance's length at `SAMPLE_RATE`."""
    return round(utterance.seconds * SAMPLE_RATE)


def read_audio(utterance: Utterance, start: float = 0.0, end: float | None = None) -> Floats:
    """Return the part of the utterance between two times, in seconds: mono, at `SAMPLE_RATE`."""
    end = utterance.seconds if end is None else min(end, utterance.seconds)
    return read_samples(utterance, round(max(start, 0.0) * SAMPLE_RATE), round(end * SAMPLE_RATE))


def read_samples(utterance: Utterance, first: int, stop: int) -> Floats:
    """Return its samples `first` to `stop` at `SAMPLE_RATE`, as reading the whole file would."""
    if utterance.audio is None:
        raise InputError(f"{utterance.id} has features but no audio")
    if stop <= first:
        return np.zeros(0, np.float32)
    offset = round(utterance.start * SAMPLE_RATE)
    first, stop = first + offset, stop + offset
    try:
        sound = Sound(utterance.audio)
    except soundfile.SoundFileError as error:
        raise InputError(
            f"{utterance.audio}: moved or changed since the corpus was opened; open it again"
        ) from error
    with sound:
        rate = sound.samplerate
        if rate == SAMPLE_RATE:
            return _mono(sound, utterance, first, stop)
        # Start at an instant that is a sample at both rates.
        period = SAMPLE_RATE // math.gcd(rate, SAMPLE_RATE)
        margin = round(_MARGIN_SECONDS * SAMPLE_RATE)
        origin = max(first - margin, 0) // period * period
        own = _mono(
            sound, utterance, origin * rate // SAMPLE_RATE, (stop + margin) * rate // SAMPLE_RATE
        )
    return soxr.resample(own, rate, SAMPLE_RATE)[first - origin : stop - origin]


def read_channels(sound: Sound, count: int) -> Floats:
    """Read up to `count` samples × channels, with any that is not a number set to zero."""
    block = sound.read(count, dtype="float32", always_2d=True)
    if sound.subtype in ("FLOAT", "DOUBLE"):
        block = np.nan_to_num(block, posinf=0, neginf=0).clip(-_LOUDEST, _LOUDEST)
    return block


def _mono(sound: Sound, utterance: Utterance, first: int, stop: int) -> Floats:
    """Mix the file's own samples `first` to `stop`. Those that it does not hold are zero."""
    mix = utterance.mix if len(utterance.mix) == sound.channels else None
    weights = np.array(mix or [1 / sound.channels] * sound.channels, np.float32)
    samples = np.zeros(stop - first, np.float32)
    done = 0
    try:
        lead = _MP3_LEAD if sound.format == "MP3" else 0
        start = max(min(first, sound.frames) - lead, 0) if sound.can_seek else 0
        if sound.subtype == "VORBIS":
            start = max(min(start, sound.frames - _LONGEST_OGG_PAGE), 0)
        if start:
            sound.seek(start)
        for skipped in range(start, first, _BLOCK):
            read_channels(sound, min(_BLOCK, first - skipped))
        while done < len(samples):
            block = read_channels(sound, min(_BLOCK, len(samples) - done))
            if not len(block):
                break
            for channel, weight in zip(block.T, weights, strict=True):
                samples[done : done + len(block)] += weight * channel
            done += len(block)
    except soundfile.SoundFileError as error:
        if is_passing(error):
            raise InputError(f"{utterance.audio}: cannot be read now; try again") from error
        logging.getLogger(__name__).warning(
            "%s: damaged between %.1f and %.1f s, which is taken as silence",
            utterance.audio,
            (first + done) / sound.samplerate,
            stop / sound.samplerate,
        )
    return samples
