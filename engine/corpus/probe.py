"""A first look at each file of a corpus: how long it is, and whether it can be used."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from engine import workers
from engine.corpus import cache, limits
from engine.corpus.audio import Sound, is_passing, read_channels
from engine.corpus.channels import judge_channels
from engine.corpus.files import UNREADABLE_AUDIO
from engine.corpus.npy import Unusable, read_frames
from engine.progress import Progress

_FILES_IN_A_JOB = 32
PASSING = "cannot be read"
_FAINTEST = 2.5 / 32768  # a range of samples that dither alone can fill
_TRUSTING = ("FLAC", "MP3")  # libsndfile measures the lengths of the other formats
_LARGEST_HEADER = 1 << 16
_UNKNOWN_LENGTH = 1 << 62


class Probe(NamedTuple):
    """What a file holds: samples × channels of audio, or frames × dimensions of features."""

    length: int = 0
    width: int = 0
    sample_rate: int = 0
    mix: Sequence[float] = ()
    live: Sequence[int] = ()
    apart: bool = False
    """These three are those of `Channels`."""
    fault: str = ""
    """Why the file must be skipped, if it must."""


def probe_all(
    probe: Callable[[Path], Probe], files: Sequence[Path], progress: Progress
) -> list[Probe]:
    """Probe every file, or recall the answers if none of the files has changed.

    A file that could not be read, perhaps because another program held it, is tried again.
    """

    def make() -> list[Probe]:
        batches = workers.run(
            lambda span: [_attempt(probe, file) for file in files[span]],
            workers.spans(len(files), _FILES_IN_A_JOB),
            progress=progress,
            task="Reading files",
        )
        return [answer for batch in batches for answer in batch]

    probes = [Probe(*row) for row in cache.cached_json([probe.__name__, cache.stamps(files)], make)]
    for index, file in enumerate(files):
        if probes[index].fault.startswith(PASSING):
            probes[index] = _attempt(probe, file)
            progress("Reading files", (index + 1) / len(files))
    return probes


def _attempt(probe: Callable[[Path], Probe], file: Path) -> Probe:
    try:
        if file.exists() and not file.is_file():
            return Probe(fault="not an ordinary file")
        with file.open("rb") as stream:
            if not stream.read(1):
                return Probe(fault="empty")
        return probe(file)
    except OSError as error:
        return Probe(fault=f"{PASSING}: {error.strerror}")
    except Unusable as error:
        return Probe(fault=error.cause)


def probe_features(file: Path) -> Probe:
    """Measure and check a `.npy` file."""
    return Probe(*read_frames(file).shape)


def probe_audio(file: Path) -> Probe:
    """Measure an audio file, decoding little more than its two ends."""
    if file.suffix.lower() in UNREADABLE_AUDIO:
        return Probe(
            fault=f"{file.suffix} files cannot be read; convert it to WAV or FLAC, with Audacity "
            "or with ffmpeg -i FILE FILE.wav"
        )
    try:
        with Sound(file) as sound:
            if fault := _fault(sound, file.stat().st_size):
                return Probe(fault=fault)
            length = _held(file, sound.frames) if sound.format in _TRUSTING else sound.frames
            if (seconds := length / sound.samplerate) < limits.LEAST_SECONDS:
                least = f"{seconds:.3f} s, where the least is {limits.LEAST_SECONDS} s"
                return Probe(fault=f"{'cut' if length < sound.frames else 'too'} short: {least}")
            if _is_silent(sound, length):
                return Probe(fault="silent")
            return Probe(length, sound.channels, sound.samplerate, *judge_channels(sound, length))
    except soundfile.LibsndfileError as error:
        if is_passing(error):
            return Probe(fault=f"{PASSING}: another program may be using it")
        if file.suffix.lower() == ".sph" and "unimplemented" in error.error_string:
            return Probe(fault="compressed SPHERE cannot be read; convert it with sph2pipe")
        return Probe(fault=f"broken or not audio: {error.error_string.rstrip('.')}")


def _fault(sound: Sound, size: int) -> str:
    lowest, highest = limits.SAMPLE_RATES
    if not lowest <= sound.samplerate <= highest:
        return f"its sample rate, {sound.samplerate} Hz, is not from {lowest} to {highest} Hz"
    if sound.frames == 0 and size > _LARGEST_HEADER:
        return (
            "broken: its header counts no samples, as when a recorder loses power; "
            "import it into Audacity as raw data, and save it as WAV"
        )
    if sound.frames == 0:
        return "empty: it holds no samples"
    if sound.frames >= _UNKNOWN_LENGTH:
        return "broken: cut short, or saved without its length; convert it to WAV"
    if sound.frames / sound.samplerate > limits.MOST_HOURS_IN_A_FILE * 3600:
        return f"longer than the limit of {limits.MOST_HOURS_IN_A_FILE} hours; cut it into parts"
    return ""


def _held(file: Path, claimed: int) -> int:
    """Return how many of the samples that its header claims a file holds."""

    def lacks(sample: int) -> bool:
        with Sound(file) as sound:  # a failed seek leaves the decoder useless
            try:
                return sound.seek(sample) != sample or not len(read_channels(sound, 1))
            except soundfile.SoundFileError as error:
                if is_passing(error):
                    raise
                return True

    return bisect_left(range(claimed), True, key=lacks) if lacks(claimed - 1) else claimed


def _is_silent(sound: Sound, length: int) -> bool:
    count = 1024
    while len(block := read_channels(sound, min(count, length))):
        if np.ptp(block, axis=0).max() > _FAINTEST:
            return False
        count, length = min(2 * count, 1 << 16), length - len(block)
    return True
