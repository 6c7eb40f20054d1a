"""Posteriorgrams, a file for each utterance."""

from collections.abc import Callable
from functools import partial

import numpy as np

from engine import workers
from engine.arrays import Floats, Rows
from engine.export.decimals import timed_rows
from engine.export.files import create, write_frames
from engine.export.job import Job
from engine.features.features import Features
from engine.models.protocol import ROWS_PER_JOB


def write_npy(job: Job) -> None:
    """Write `UTTERANCE.npy`: frames × units."""
    _write_arrays(job, job.outcome.snapshot.posteriorgram)


def write_abx(job: Job) -> None:
    """Write `UTTERANCE.npy`: the frames that ABX compares."""
    _write_arrays(job, job.outcome.snapshot.representation)
    job.note(f"Compare them by the {job.outcome.snapshot.distance} distance.")


def _write_arrays(job: Job, values: Callable[[Features, Rows], Floats]) -> None:
    speech = job.outcome.speech
    frames_at = partial(values, speech.features)
    write_frames(speech, frames_at, job.folder, progress=job.progress)
    job.note(f"There are {speech.features.frame_rate:g} frames a second.")


def write_zerospeech(job: Job) -> None:
    """Write `UTTERANCE.txt`: rows `time v1 … vD`, timed at the centre of each frame."""
    speech, snapshot = job.outcome.speech, job.outcome.snapshot
    features = speech.features
    pieces = [
        (index, span)
        for index, length in enumerate(np.diff(features.offsets).tolist())
        for span in workers.spans(length, ROWS_PER_JOB)
    ]

    def text_of(piece: tuple[int, slice]) -> bytes:
        index, span = piece
        first = int(features.offsets[index])
        values = snapshot.posteriorgram(features, slice(first + span.start, first + span.stop))
        return timed_rows((np.arange(span.start, span.stop) + 0.5) / features.frame_rate, values)

    texts = workers.imap(text_of, pieces, progress=job.progress, task="Writing files")
    for (index, span), text in zip(pieces, texts, strict=True):
        name = f"{speech.corpus.utterances[index].id}.txt"
        with (job.folder / name).open("ab") if span.start else create(job.folder, name) as file:
            file.write(text)
