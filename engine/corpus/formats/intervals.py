"""From the intervals that a reader found to a file's tiers."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np

from engine.corpus.corpus import Tier
from engine.corpus.formats.annotation import FileTier
from engine.corpus.formats.kinds import named_speaker
from engine.corpus.layers import Interval
from engine.errors import mistake

NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?")
CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)")
LATEST = 1e15
"""No time in any unit comes near this."""
SHORTEST_TYPICAL = 0.004
"""Seconds. If most intervals are shorter, their times are in another unit."""


@dataclass(frozen=True)
class Draft:
    """A tier as a file has it, read or to be written. A point ends where it starts."""

    name: str
    intervals: Sequence[Interval]
    speaker: str | None = None
    of_points: bool = False
    gaps_are_silence: bool = False
    """Whether its blank intervals are pauses, and so are kept."""


def finish(drafts: Iterable[Draft]) -> tuple[FileTier, ...]:
    """Sort and respell each tier, drop blanks that are not pauses, and number repeated names."""
    tiers: dict[str, FileTier] = {}
    repeats: dict[str, int] = {}
    for draft in drafts:
        name = written = tidy(draft.name)
        while name in tiers:
            repeats[written] = repeats.get(written, 1) + 1
            name = f"{written}_{repeats[written]}"
        speaker = tidy(draft.speaker or "") or named_speaker(written)
        tiers[name] = FileTier(name, make_tier(draft), speaker)
    return tuple(tiers.values())


def make_tier(draft: Draft) -> Tier:
    """Return a draft's intervals in order, with tidy labels."""
    spelling = {label: tidy(label) for label in {row[2] for row in draft.intervals}}
    rows = sorted(row for row in draft.intervals if draft.gaps_are_silence or spelling[row[2]])
    starts, ends, labels = zip(*rows, strict=True) if rows else ((), (), ())
    times = np.array([starts, ends], dtype=np.float64)
    return Tier(times[0], times[1], tuple(map(spelling.__getitem__, labels)))


def tidy(text: str) -> str:
    """Strip and compose a label or a name."""
    return unicodedata.normalize("NFC", text).strip()


def read_time(file: Path, line: int, field: str) -> float:
    """Read a number with a decimal point or comma, or hh:mm:ss.mmm."""
    if NUMBER.fullmatch(field) and 0 <= (time := float(field.replace(",", "."))) < LATEST:
        return time
    if clock := CLOCK.fullmatch(field):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    raise mistake(file, line, f"expected a time of 0 or more, such as 1.25, not {field[:40]!r}")


def backwards(start: float, end: float) -> str:
    """Return the cause to give for an interval that ends before it starts."""
    return f"ends at {end:.10g}, before it starts at {start:.10g}"


def typical_length(intervals: Sequence[Interval]) -> float:
    """Return the median length of the intervals that have one."""
    return median([end - start for start, end, _ in intervals if end > start] or [0.0])


def are_whole(intervals: Sequence[Interval]) -> bool:
    """Tell whether every time is a whole number."""
    return all(start % 1 == 0 and end % 1 == 0 for start, end, _ in intervals)


def unlike_seconds(intervals: Sequence[Interval]) -> bool:
    """Tell whether times of no stated unit look like milliseconds, frames or samples."""
    letters = median([len(label) for _, _, label in intervals] or [0])
    least = 5 if letters <= 3 and are_whole(intervals) else 20 if letters <= 3 else 100
    return typical_length(intervals) >= least and (len(intervals) > 3 or are_whole(intervals))
