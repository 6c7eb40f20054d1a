"""The report's units: what each sounds like, and which phones it holds."""

import base64
from dataclasses import dataclass

import numpy as np

from engine import workers
from engine.arrays import Floats
from engine.corpus.corpus import SILENCE
from engine.evaluation.tables import CountTable, diagonal_order
from engine.export.job import Job
from engine.export.sounds import encoded, examples_by_unit
from engine.models.protocol import SILENCE_UNIT
from engine.runs.examples import EXAMPLES, Stretch, sound_of
from engine.runs.notes import UnitNote

MOST_EXAMPLES = 4000
"""In a whole report. Each adds about 1.3 kB."""

_MP3 = {"format": "MP3", "bitrate_mode": "CONSTANT", "compression_level": 0.85}  # 32 kbit/s
_COLUMNS, _HEIGHT = 120, 15
_MOST_PHONES, _LEAST_SHARE = 2, 0.05


@dataclass(frozen=True)
class Card:
    """One unit."""

    number: int
    id: int
    said: UnitNote
    is_silence: bool
    share: float
    phones: list[tuple[str, float]]
    """Its commonest, with their shares of its frames."""
    place: int
    """Its place when units are ordered by phone, with those of pauses last."""
    mp3: str
    """In base64; empty if there is nothing to play."""
    waveform: str
    """An SVG path."""


def cards(job: Job, by_phone: CountTable | None) -> list[Card]:
    """Return every unit, ordered by phone if there is an alignment, and otherwise by size."""
    snapshot, table = job.outcome.snapshot, by_phone and diagonal_order(by_phone)
    sounds = _sounds(job) if job.outcome.speech.corpus.has_audio else {}
    rows = {unit: row for row, unit in enumerate(table.rows)} if table else {}
    phones = {unit: _phones(table, row) for unit, row in rows.items()} if table else {}
    pauses_last = sorted(rows, key=lambda unit: [own for own, _ in phones[unit][:1]] == [SILENCE])
    places = {unit: place for place, unit in enumerate(pauses_last)}
    made = [
        Card(
            number,
            unit,
            job.outcome.notes.of(unit),
            unit == SILENCE_UNIT,
            float(snapshot.unit_shares[number]),
            phones.get(unit, []),
            places.get(unit, len(places)),
            *sounds.get(number, ("", "")),
        )
        for number, unit in enumerate(snapshot.unit_ids.tolist())
    ]
    return sorted(made, key=lambda card: (card.place, -card.share))


def _phones(table: CountTable, row: int) -> list[tuple[str, float]]:
    shares = table.counts[row] / max(table.counts[row].sum(), 1)
    commonest = np.argsort(-shares, kind="stable")[:_MOST_PHONES]
    return [(table.columns[i], float(shares[i])) for i in commonest if shares[i] >= _LEAST_SHARE]


def _sounds(job: Job) -> dict[int, tuple[str, str]]:
    examples = examples_by_unit(job)
    each = max(MOST_EXAMPLES // max(len(examples), 1), 1)
    if each < EXAMPLES:
        job.note(f"To keep the report small, a unit has at most {each} of its {EXAMPLES} examples.")

    def compress(stretches: list[Stretch]) -> tuple[str, str]:
        sound = sound_of(job.outcome.speech.corpus, stretches[:each])
        return base64.b64encode(encoded(sound, **_MP3)).decode("ascii"), _waveform(sound)

    lists = list(examples.values())
    sounds = workers.run(compress, lists, progress=job.progress, task="Compressing sound")
    return dict(zip(examples, sounds, strict=True))


def _waveform(sound: Floats) -> str:
    peaks = np.maximum.reduceat(np.abs(sound), np.arange(_COLUMNS) * len(sound) // _COLUMNS)
    heights = np.ceil(_HEIGHT * np.sqrt(peaks / max(peaks.max(), 1e-6))).astype(int).tolist()
    return "".join(f"M{x} {-height}V{height}" for x, height in enumerate(heights) if height)
