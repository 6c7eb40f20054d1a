"""Which units stand for silence."""

from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Flags, Ints
from engine.corpus.audio import read_audio
from engine.corpus.corpus import FRAME_RATE, SILENCE
from engine.features.mfcc import frame_count, frame_samples
from engine.features.spectrum import Bank, band_energies
from engine.features.speech import detect_speech, level_filters
from engine.listening.index import Index, once, utterances_in_turn
from engine.models.protocol import SILENCE_UNIT
from engine.runs.speech import Speech

_SILENT_SHARE = 0.6
_DOUBT = 3  # frames of speech that every unit is credited with
_HEARD_SECONDS = 240.0
_LONGEST_SECONDS = 60.0
_HEARD: "WeakKeyDictionary[Speech, Ints]" = WeakKeyDictionary()


@once
def silent_units(index: Index) -> Flags:
    """Flag each of the snapshot's units that lies mostly in pauses.

    An alignment says where the pauses are. For the units that it does not reach, the speech
    detector does; if the front end ran none, it is run here on a few minutes of the audio.
    """
    speech, table, ids = index.speech, index.table, index.snapshot.unit_ids
    rows = index.rows(np.arange(index.offsets[-1]))

    def frames(flags: Flags) -> Ints:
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
    was_run = index.acoustics is not None and not features.speech.all()
    if was_run or not speech.corpus.has_audio:
        return features.speech.view(np.int8)
    if speech not in _HEARD:
        heard, seconds = np.full(len(features.frames), -1, np.int8), 0.0
        for utterance in utterances_in_turn(speech).tolist():
            samples = read_audio(speech.corpus.utterances[utterance], 0, _LONGEST_SECONDS)
            span = slice(0, frame_count(len(samples)))
            padded = frame_samples(lambda a, b, own=samples: own[a:b], len(samples), span)  # type: ignore[misc]
            found = detect_speech(band_energies(padded, Bank.of(level_filters())))
            own = heard[features.rows(utterance)]
            ticks = ((np.arange(len(own)) + 0.5) * FRAME_RATE / features.frame_rate).astype(int)
            ticks = ticks[ticks < len(found)]
            if found.any():  # otherwise it is a steady sound, and perhaps the subject
                own[: len(ticks)] = found[ticks]
            if (seconds := seconds + len(found) / FRAME_RATE) >= _HEARD_SECONDS:
                break
        _HEARD[speech] = heard
    return _HEARD[speech]
