"""Unit sequences, in one file."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack

from engine.corpus.layers import Interval
from engine.corpus.names import one_word
from engine.errors import InputError
from engine.export.job import Job
from engine.export.recordings import Recording, Voice, each_recording


def write_jsonl(job: Job) -> None:
    """Write `units.jsonl`, a line for each utterance with the unit of each of its frames."""
    speech, numbers = job.outcome.speech, job.numbers
    utterances = speech.corpus.utterances
    with job.open("units.jsonl") as file:
        for index, utterance in enumerate(utterances):
            units = numbers[speech.features.rows(index)].tolist()
            file.write(json.dumps({"file": utterance.id, "units": units}) + "\n")
            job.progress("Writing files", (index + 1) / len(utterances))
    job.note(
        f"DiscoPhon needs to be told of {len(job.outcome.snapshot.unit_ids)} units, "
        f"at a step of {1000 / speech.features.frame_rate:g} ms."
    )


def write_ctm(job: Job) -> None:
    """Write `units.ctm`, rows `recording channel start duration unit`, and names likewise."""
    names: dict[str, str] = {}
    spelt = _spelt(job)
    with ExitStack() as files:
        units = files.enter_context(job.open("units.ctm"))
        named = files.enter_context(job.open("unit-names.ctm")) if spelt else None
        for recording in each_recording(job):
            name = one_word(recording.id)
            if name != recording.id:
                job.note("A CTM cannot hold spaces in a recording's name, so they are written _.")
            if (other := names.setdefault(name, recording.id)) != recording.id:
                raise InputError(f"{other} and {recording.id}: are one name in a CTM; rename one")
            for channel, voice in _channels(recording):
                units.writelines(_rows(name, channel, voice.segments))
                if named:
                    named.writelines(_rows(name, channel, voice.named(spelt)))


def _rows(recording: str, channel: int, segments: Iterable[Interval]) -> Iterator[str]:
    for start, end, label in segments:
        yield f"{recording} {channel} {start:.6f} {end - start:.6f} {label}\n"


def _spelt(job: Job) -> dict[int, str]:
    """Return the units' names as a CTM can hold them."""
    spelt = {number: one_word(name) for number, name in job.names.items()}
    if spelt != job.names:
        job.note("A CTM cannot hold spaces in a unit's name, so they are written _.")
    meant: dict[str, str] = {}
    for number, name in job.names.items():
        if (other := meant.setdefault(spelt[number], name)) != name:
            raise InputError(f"{other!r} and {name!r}: are one name in a CTM; rename one")
    return spelt


def _channels(recording: Recording) -> list[tuple[int, Voice]]:
    """Number the voices by their channels if each has its own, and otherwise in order."""
    own = {voice.channel: voice for voice in recording.voices if voice.channel}
    if len(own) == len(recording.voices):
        return sorted(own.items())
    return list(enumerate(recording.voices, 1))
