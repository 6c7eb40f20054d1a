"""From intervals, as any format writes them, to tiers that can be trusted."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from engine.corpus.corpus import SILENCE, Tier
from engine.corpus.formats.intervals import SHORTEST_TYPICAL
from engine.corpus.formats.silence import is_silence
from engine.corpus.layers import ROUNDING, Interval, rows_of, tier_of
from engine.errors import InputError, mistake

Numbered = tuple[float, float, str, int]
"""An interval, and the line that it was read from, or else 0."""

_WORD_POSITION = re.compile(r"(.+)_[BEIS]")
_ALSO_WORDS = {"silence", "pause", "pau", "epi"}
_OVERRUN = 0.25


def make_tiers(
    file: Path,
    intervals: Mapping[str, list[Numbered]],
    kind: str,
    seconds: Mapping[str, float],
    notes: list[str],
) -> dict[str, Tier]:
    """Sort, check and respell the intervals of the utterances whose `seconds` are given."""
    own = {id_: sorted(intervals[id_]) for id_ in seconds if id_ in intervals}
    late = _overruns(file, own, seconds, notes)
    spelling = spellings({row[2] for rows in own.values() for row in rows}, kind)
    tiers = {
        id_: _tier(file, rows, kind, spelling, seconds[id_])
        for id_, rows in own.items()
        if id_ not in late
    }
    return {id_: tier for id_, tier in tiers.items() if tier.labels}


def clean_tier(
    file: Path, tier: Tier, kind: str, spelling: Mapping[str, str], seconds: float
) -> Tier:
    """Check and respell a tier of an annotation file, whose recording lasts `seconds`."""
    rows = [(max(start, 0), end, label, 0) for start, end, label in rows_of(tier) if end >= 0]
    said = [row for row in rows if spelling[row[2]] != SILENCE]
    if said and (said[0][0] >= seconds or (kind == "phone" and said[-1][1] > seconds + _OVERRUN)):
        cause = f"ends at {said[-1][1]:g} s, but its recording lasts {seconds:.2f} s"
        raise mistake(file, 0, cause)
    return _tier(file, [row for row in rows if row[2] or kind == "phone"], kind, spelling, seconds)


def typical_interval(intervals: Mapping[str, list[Numbered]]) -> tuple[float, float]:
    """Return the median seconds and the mean letters of the intervals that are not silence."""
    rows = [row for own in intervals.values() for row in own]
    spelling = spellings({row[2] for row in rows}, "phone")
    letters = {raw: sum(map(str.isalpha, new)) for raw, new in spelling.items() if new != SILENCE}
    spoken = [(end - start, letters[label]) for start, end, label, _ in rows if label in letters]
    if not spoken:
        return 0.0, 0.0
    durations, lengths = zip(*spoken, strict=True)
    return float(np.median(durations)), sum(lengths) / len(lengths)


def spellings(labels: set[str], kind: str) -> dict[str, str]:
    """Give silence one label, and drop Kaldi's marks of a phone's place in its word."""
    spelling = {label: SILENCE for label in labels if is_silence(label)}
    if kind != "phone":
        pauses = {label for label in spelling if label.lower() not in _ALSO_WORDS}
        return {
            label: SILENCE if label in pauses and kind != "other" else label for label in labels
        }
    marked = {label: _WORD_POSITION.fullmatch(label) for label in labels - set(spelling)}
    by_kaldi = 2 * sum(map(bool, marked.values())) > len(marked)
    return spelling | {label: m[1] if m and by_kaldi else label for label, m in marked.items()}


def _overruns(
    file: Path,
    intervals: Mapping[str, list[Numbered]],
    seconds: Mapping[str, float],
    notes: list[str],
) -> set[str]:
    """Return the few utterances whose intervals outlast them. Refuse times in another unit."""
    durations = [end - start for rows in intervals.values() for start, end, _, _ in rows]
    if durations and np.median(durations) < SHORTEST_TYPICAL:
        raise InputError(
            f"{file}: most intervals last under {SHORTEST_TYPICAL} s; times must be in seconds"
        )
    late = [id_ for id_, rows in intervals.items() if rows[-1][1] > seconds[id_] + _OVERRUN]
    if late:
        _, end, _, line = intervals[late[0]][-1]
        cause = f"ends at {end:g} s, but {late[0]!r} lasts {seconds[late[0]]:.2f} s"
        if 5 * len(late) > len(intervals):
            advice = "give a start and a duration in seconds, and for features the --frame-rate"
            raise mistake(file, line, f"{cause}; {advice}")
        outcome = f"alignments left out for that reason: {len(late)}"
        notes.append(str(mistake(file, line, f"{cause}; {outcome}")))
    return set(late)


def _tier(
    file: Path, rows: list[Numbered], kind: str, spelling: Mapping[str, str], seconds: float
) -> Tier:
    """Join rows that are in order. One that is overlapped ends early, unless it is a phone."""
    kept: list[Interval] = []
    last: Numbered | None = None
    for row in rows:
        start, end, label, line = row
        if (end <= start and kind == "phone") or start >= seconds or (last and last[:3] == row[:3]):
            continue
        if last and last[1] > start:
            if kind == "phone" and (last[1] - start > ROUNDING or last[0] == start):
                other = f"line {last[3]}" if line else repr(last[2])
                cause = f"{label!r} starts at {start:g} s, before {other} ends at {last[1]:g} s"
                raise mistake(file, line, f"{cause}; phones must not overlap")
            kept[-1] = last[0], start, kept[-1][2]
        kept.append((start, end, spelling[label]))
        last = row
    return tier_of(kept)
