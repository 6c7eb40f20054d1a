"""How well a sequence of units agrees with the phones, and what it costs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine import workers
from engine.arrays import Ints
from engine.corpus.corpus import Corpus
from engine.evaluation.labels import dense_units, encode, owners, run_bounds
from engine.evaluation.options import UnitConvention, check_choice
from engine.evaluation.reference import PhoneReference, phone_reference
from engine.evaluation.sequences import boundary_scores, phone_error_rate
from engine.evaluation.tables import CountTable, cross_counts, entropy, nmis
from engine.evaluation.timing import check_frame_rate
from engine.evaluation.wording import counted
from engine.features.features import Features

_TOLERANCE = 0.02  # seconds between boundaries that match
_SEGMENTS_AT_ONCE = 2**19

NEED_ALIGNMENT = (
    *("nmi", "nmi_symmetric", "nmi_symmetric_speech", "nmi_segments", "nmi_symmetric_segments"),
    *("phone_purity", "cluster_purity"),
    *("boundary_precision", "boundary_recall", "boundary_f", "boundary_r_value"),
    "phone_error_rate",
)
"""The scores that are None without an alignment."""

_DISCOPHON_NAMES = {
    "pnmi": "nmi",
    "per": "phone_error_rate",
    "f1": "boundary_f",
    "r_val": "boundary_r_value",
}


@dataclass(frozen=True)
class UnitScores:
    """The scores of a unit sequence, and the tables behind them."""

    scores: Mapping[str, float | None]
    """By their names in `MEANINGS`. None where the corpus cannot support one."""
    convention: UnitConvention
    by_phone: CountTable | None
    by_speaker: CountTable
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """Return all but the tables, flat and ready for JSON."""
        return {**self.scores, "convention": self.convention, "notes": list(self.notes)}


def unit_scores(
    labels: Ints,
    features: Features,
    corpus: Corpus,
    *,
    convention: UnitConvention = "default",
    reference: PhoneReference | None = None,
) -> UnitScores:
    """Score `labels`, a unit id for each row of `features.frames`.

    `reference` saves laying the alignment on the frames again, if the caller has it already.
    """
    check_choice("convention", convention, UnitConvention)
    check_frame_rate(corpus.utterances, features)
    units, ids = dense_units(labels, features)
    utterance = owners(features.offsets, np.int32)
    segments = run_bounds(units, utterance)
    seconds = len(units) / features.frame_rate
    speaker, speakers = encode([each.speaker for each in corpus.utterances])
    by_speaker = cross_counts(units, speaker.astype(np.int32)[utterance], (len(ids), len(speakers)))
    are_unknown = corpus.speaker_rule == "recording" and corpus.source.speakers == "auto"
    scores: dict[str, float | None] = {
        "units": len(ids),
        **dict.fromkeys(NEED_ALIGNMENT),
        "bitrate": _bits(units) / seconds,
        "bitrate_segments": _bits(units[segments[:-1]]) / seconds,
        "speaker_nmi": None if are_unknown else nmis(by_speaker)[0],
    }
    notes = [
        f"The unit count, bitrates and speaker NMI use all {counted(len(units), 'frame')}, in "
        f"{counted(len(segments) - 1, 'segment')}."
    ]
    if are_unknown:
        notes.append(
            "Speaker NMI needs to know the speakers: add a utt2spk or, if each recording has "
            "its own, say so with --speakers recording."
        )
    elif scores["speaker_nmi"] is None:
        notes.append("Speaker NMI needs at least two speakers.")
    by_phone, unit_ids = None, tuple(ids.tolist())
    if reference := reference or phone_reference(features, corpus):
        ticks = units[reference.tick_row]
        counts = cross_counts(ticks, reference.tick_phone, (len(ids), len(reference.phones)))
        by_phone = CountTable(counts, unit_ids, reference.phones)
        scores |= reference.table_nmis(counts)
        scores |= _segment_nmis(units, segments, utterance, features, reference)
        scores["phone_purity"] = float(counts.max(axis=1).sum() / len(ticks))
        scores["cluster_purity"] = float(counts.max(axis=0).sum() / len(ticks))
        scores |= _sequence_scores(ticks, counts, reference, convention == "discophon")
        notes += reference.notes
        if missing := [name for name in NEED_ALIGNMENT if scores[name] is None]:
            notes.append(f"Too few phones or boundaries to define {', '.join(missing)}.")
    else:
        notes.append("NMI, purity, boundaries and the phone error rate need a phone alignment.")
    if convention == "discophon":
        scores |= {theirs: scores[ours] for theirs, ours in _DISCOPHON_NAMES.items()}
    return UnitScores(
        scores, convention, by_phone, CountTable(by_speaker, unit_ids, speakers), tuple(notes)
    )


def _bits(symbols: Ints) -> float:
    return len(symbols) * entropy(np.bincount(symbols))


def _segment_nmis(
    units: Ints, segments: Ints, utterance: Ints, features: Features, reference: PhoneReference
) -> dict[str, float | None]:
    """Count each segment once, against the phone whose middle is nearest, the earlier on a tie."""
    # Both kinds of middle go on one axis, in rows, with those past the frames held at their end.
    owner, offsets = reference.interval_utterance, features.offsets
    middles = offsets[owner] + np.round(reference.interval_middle * features.frame_rate, 6)
    axis = np.clip(middles, offsets[owner], offsets[owner + 1])
    counts = np.zeros((int(units.max()) + 1, len(reference.phones)), np.int64)
    for span in workers.spans(len(segments) - 1, _SEGMENTS_AT_ONCE):
        centres = (segments[:-1][span] + segments[1:][span]) / 2
        rows = centres.astype(np.int64)
        aligned = reference.row_phone[rows] >= 0
        rows, centres = rows[aligned], centres[aligned]
        after = np.searchsorted(axis, centres)
        sides = np.clip((after - 1, after), 0, len(middles) - 1)
        gaps = np.where(owner[sides] == utterance[rows], np.abs(middles[sides] - centres), np.inf)
        nearest = np.where(gaps[0] <= gaps[1] + 1e-6, *sides)
        counts += cross_counts(units[rows], reference.interval_phone[nearest], counts.shape)
    nmi, symmetric = nmis(counts)
    return {"nmi_segments": nmi, "nmi_symmetric_segments": symmetric}


def _sequence_scores(
    ticks: Ints, counts: Ints, reference: PhoneReference, discophon: bool
) -> dict[str, float | None]:
    """Score boundaries, and read each unit as its commonest phone for the phone error rate."""
    true, stretches = reference.tick_phone, reference.stretches
    if discophon:  # a tie goes to the phone that is commonest overall
        rank = np.broadcast_to(-counts.sum(axis=0), counts.shape)
    else:  # or, as in beer, to the one first seen with the unit
        rank = np.full(counts.shape, len(ticks))
        starts = run_bounds(ticks, true)[:-1]
        np.minimum.at(rank, (ticks[starts], true[starts]), starts)
    commonest = counts == counts.max(axis=1, keepdims=True)
    read = np.where(commonest, rank, len(ticks) + 1).argmin(axis=1).astype(np.int32)[ticks]
    tolerance = int(_TOLERANCE * reference.tick_rate + 1e-6)
    return {
        **boundary_scores(
            read if discophon else ticks, true, stretches, tolerance, windows=discophon
        ),
        "phone_error_rate": phone_error_rate(read, true, stretches),
    }
