"""Examples of every unit, as sound."""

import io

import numpy as np
import soundfile

from engine import workers
from engine.arrays import Floats
from engine.corpus.corpus import SAMPLE_RATE
from engine.errors import InputError
from engine.evaluation.wording import counted
from engine.export.files import create
from engine.export.job import Job
from engine.export.recordings import on_timeline
from engine.runs.examples import Stretch, find_examples, sound_of
from engine.runs.export import csv_text


def examples_by_unit(job: Job) -> dict[int, list[Stretch]]:
    """Return the examples of each unit that has any, by its dense number."""
    snapshot, speech = job.labelled, job.outcome.speech

    def find(unit: int) -> list[Stretch]:
        return find_examples(snapshot, speech, unit, among=snapshot.known == unit)

    ids = snapshot.unit_ids.tolist()
    found = workers.run(find, ids, progress=job.progress, task="Finding examples")
    if missing := found.count([]):
        job.note(f"No sound for {counted(missing, 'unit')}, which no frame of this corpus is in.")
    return {number: stretches for number, stretches in enumerate(found) if stretches}


def write_wavs(job: Job) -> None:
    """Write `unit-NUMBER.wav`, and `examples.csv`, which says where each example is from."""
    corpus = job.outcome.speech.corpus
    if not corpus.has_audio:
        raise InputError(f"{corpus.source.path}: has features but no audio to take examples from")
    examples = examples_by_unit(job)
    digits = len(str(len(job.outcome.snapshot.unit_ids) - 1))
    sounds = workers.imap(
        lambda stretches: sound_of(corpus, stretches),
        list(examples.values()),
        progress=job.progress,
        task="Writing files",
    )
    for number, sound in zip(examples, sounds, strict=True):
        with create(job.folder, f"unit-{number:0{digits}}.wav") as file:
            file.write(encoded(sound, format="WAV"))
    rows = [
        (number, own.recording or own.id, own.speaker, *on_timeline(own, np.array(times)))
        for number, stretches in examples.items()
        for own, *times in ((corpus.utterances[s.utterance], s.start, s.end) for s in stretches)
    ]
    job.write("examples.csv", csv_text([("unit", "recording", "speaker", "start", "end"), *rows]))


def encoded(sound: Floats, **options: object) -> bytes:
    """Return the bytes of an audio file. `options` are soundfile's."""
    file = io.BytesIO()
    soundfile.write(file, sound / max(1.0, np.abs(sound).max()), SAMPLE_RATE, **options)
    return file.getvalue()
