"""Which units stand for silence."""

from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Doubles, Flags, Ints
from engine.corpus.audio import read_samples, sample_count
from engine.corpus.corpus import FRAME_RATE, SAMPLE_RATE, SILENCE
from engine.evaluation.labels import run_bounds
from engine.features.mfcc import frame_count, frame_samples
from engine.features.spectrum import Bank, band_energies
from engine.features.speech import detect_speech, level_filters
from engine.listening.index import Index, once, utterances_in_turn
from engine.models.protocol import SILENCE_UNIT
from engine.runs.speech import Speech

_SILENT_SHARE = 0.6
_DOUBT = 3  # frames of speech that every unit is credited with
_HEARD_SECONDS = 240.0
_MOST_SAMPLES = 60 * SAMPLE_RATE
_BRIEF_SECONDS, _BRIEF_SHARE = 0.3, 0.05
_DETECTED: WeakKeyDictionary[Speech, Ints] = WeakKeyDictionary()


@once
def silent_units(index: Index) -> Flags:
    """Flag each of the snapshot's units that lies mostly in pauses.

    An alignment says where the pauses are. For the units that it does not reach, the speech
    detector does; if the front end ran none, it is run here on a few minutes of the audio.
    """
    speech, table, ids = index.speech, index.table, index.snapshot.unit_ids
    rows = index.rows(np.arange(index.offsets[-1]))

    def frames(flags: Flags) -> Doubles:
        sums = np.add.reduceat(flags, table.bounds[:-1], dtype=np.int32)
        return np.bincount(table.columns, sums, len(ids))

    detected = _detected(index)[rows]
    silent, judged = frames(detected == 0), frames(detected >= 0)
    if (reference := speech.reference) and SILENCE in reference.phones:
        phones = reference.row_phone[rows]
        aligned, paused = frames(phones >= 0), frames(phones == reference.phones.index(SILENCE))
        reached = aligned > 5 * _DOUBT
        silent, judged = np.where(reached, paused, silent), np.where(reached, aligned, judged)
    return (ids == SILENCE_UNIT) | (silent > _SILENT_SHARE * (judged + _DOUBT))


def _detected(index: Index) -> Ints:
    """Return 1 for each row that is speech, 0 for each that is not, and -1 if it is unknown."""
    speech, features = index.speech, index.speech.features
    if speech not in _DETECTED:
        was_run = index.acoustics is not None and not features.speech.all()
        can_hear = speech.corpus.has_audio and not was_run
        found = _hear(speech) if can_hear else features.speech.astype(np.int8)
        # A brief sound between pauses is a click or a beep, unless such are the corpus's subject.
        lengths = np.diff(bounds := run_bounds(found))
        is_speech = found[bounds[:-1]] == 1
        brief = is_speech & (lengths < _BRIEF_SECONDS * features.frame_rate)
        if lengths[brief].sum() < _BRIEF_SHARE * lengths[is_speech].sum():
            found[np.repeat(brief, lengths)] = 0
        _DETECTED[speech] = found
    return _DETECTED[speech]


def _hear(speech: Speech) -> Ints:
    """Run the speech detector on some of the utterances."""
    features, bank = speech.features, Bank.of(level_filters())
    heard, seconds = np.full(len(features.frames), -1, np.int8), 0.0
    for number in utterances_in_turn(speech).tolist():
        utterance = speech.corpus.utterances[number]
        length = min(sample_count(utterance), _MOST_SAMPLES)
        span = slice(0, frame_count(length))
        samples = frame_samples(partial(read_samples, utterance), length, span)
        found, own = detect_speech(band_energies(samples, bank)), heard[features.rows(number)]
        ticks = ((np.arange(len(own)) + 0.5) * FRAME_RATE / features.frame_rate).astype(int)
        ticks = ticks[ticks < len(found)]
        if found.any():  # otherwise it is a steady sound, and perhaps the subject
            own[: len(ticks)] = found[ticks]
        if (seconds := seconds + len(found) / FRAME_RATE) >= _HEARD_SECONDS:
            break
    return heard
