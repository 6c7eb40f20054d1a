"""Files with a label on each line and no header: HTK, Festival, TIMIT and Audacity."""

import re
from collections.abc import Sequence
from pathlib import Path

from engine.corpus.formats.annotation import Annotation
from engine.corpus.formats.htk import htk_phones
from engine.corpus.formats.intervals import (
    CLOCK,
    NUMBER,
    SHORTEST_TYPICAL,
    Draft,
    are_whole,
    backwards,
    finish,
    read_time,
    typical_length,
    unlike_seconds,
)
from engine.corpus.layers import Interval
from engine.errors import mistake

Line = tuple[int, str]

_TIME = f"(?:{NUMBER.pattern}|{CLOCK.pattern})"
_TIMED = re.compile(rf"{_TIME}\s+{_TIME}(\s|$)")
_NAMES = {".phn": "phones", ".wrd": "words"}
_HTK_RATE = 10_000_000
_LONGEST_TYPICAL = 5.0


def read_labels(file: Path, text: str, sample_rate: int) -> list[Annotation]:
    """Read lines of `start end label`, or Festival's `end colour label`."""
    suffix = file.suffix.lower()
    if text.startswith("#!MLF!#"):
        raise mistake(file, 1, "a master label file; split it into a .lab for each recording")
    lines, after_header = _lines(text, suffix)
    if not _are_timed(lines) or (suffix not in _NAMES and _is_transcript(lines)):
        return []
    name = _NAMES.get(suffix, "labels")
    if suffix != ".txt" and _is_festival(lines, after_header):
        intervals = _festival(file, lines)
    else:
        intervals = [_interval(file, *line) for line in lines]
        if suffix == ".txt" and _is_timit_sentence(lines, intervals):
            name, rate = "sentences", sample_rate
        else:
            rate = _rate(file, lines[0][0], intervals, sample_rate)
        intervals = [(start / rate, end / rate, label) for start, end, label in intervals]
        if suffix == ".lab" and (rate == _HTK_RATE or not any(map(_is_prose, intervals))):
            intervals = htk_phones(intervals)
    return [Annotation(file, finish([Draft(name, intervals)]))]


def _lines(text: str, suffix: str) -> tuple[list[Line], bool]:
    """Return the lines that should be labels, and whether an xwaves header came first."""
    rows = [row.strip() for row in text.split("\n")]
    if suffix == ".lab" and "///" in rows:  # HTK's alternatives, after the best
        rows = rows[: rows.index("///")]
    header = rows.index("#") + 1 if "#" in rows else 0
    if any(map(_TIMED.match, rows[:header])):
        header = 0
    lines = list(enumerate(rows, 1))[header:]
    return [(n, row) for n, row in lines if row != "." and row[:1] not in "#\\"], header > 0


def _are_timed(lines: Sequence[Line]) -> bool:
    """Tell labels from prose and from a matrix of numbers."""
    timed = [row for _, row in lines if _TIMED.match(row)]
    if not timed or 2 * len(timed) < len(lines):
        return False
    return not all(
        len(row) > 4 and all(map(NUMBER.fullmatch, row)) for row in map(str.split, timed)
    )


def _is_transcript(lines: Sequence[Line]) -> bool:
    """Tell whether the only line is a sentence that starts with two numbers."""
    spoken = r"\d{1,3} +\d{1,3}( |$)|[1-9]\d* +\d{1,4} .* "
    return len(lines) == 1 and bool(re.match(spoken, lines[0][1]))


def _is_festival(lines: Sequence[Line], after_header: bool) -> bool:
    """Tell whether the second field is a colour: a small number that hardly ever changes."""
    colours = [row.split()[1] for _, row in lines if _TIMED.match(row)]
    if not all(re.fullmatch(r"-?\d{1,3}", colour) for colour in colours):
        return False
    return after_header or (len(colours) > 2 and len(set(colours)) == 1)


def _festival(file: Path, lines: Sequence[Line]) -> list[Interval]:
    intervals: list[Interval] = []
    start = 0.0
    for line, row in lines:
        time, _, label = _fields(file, line, row, "end colour label")
        end = read_time(file, line, time)
        if end < start:
            raise mistake(file, line, backwards(start, end))
        intervals.append((start, end, re.split(r"\s*;(?:\s|$)", label)[0] or label))
        start = end
    return intervals


def _interval(file: Path, line: int, row: str) -> Interval:
    first, second, label = _fields(file, line, row, "start end label")
    start, end = read_time(file, line, first), read_time(file, line, second)
    if end < start:
        raise mistake(file, line, f"{backwards(start, end)}; lines must be 'start end label'")
    return start, end, label


def _fields(file: Path, line: int, row: str, form: str) -> list[str]:
    if not _TIMED.match(row):
        raise mistake(file, line, f"expected {form!r}, not {row[:80]!r}")
    return [*row.split(None, 2), ""][:3]


def _is_prose(interval: Interval) -> bool:
    """Tell whether a label's second field is a word, not a score."""
    return not all(map(NUMBER.fullmatch, interval[2].split()[1:2]))


def _is_timit_sentence(lines: Sequence[Line], intervals: Sequence[Interval]) -> bool:
    return len(lines) == 1 and "\t" not in lines[0][1] and are_whole(intervals)


def _rate(file: Path, line: int, intervals: Sequence[Interval], sample_rate: int) -> int:
    """Return how many of the file's units make a second."""
    suffix, length = file.suffix.lower(), typical_length(intervals)
    whole = are_whole(intervals) and length > 0
    if suffix == ".lab":
        if length >= SHORTEST_TYPICAL * _HTK_RATE:
            return _HTK_RATE
        units = "seconds or HTK's 100 ns"
    elif suffix in _NAMES:
        if whole and SHORTEST_TYPICAL <= length / sample_rate <= _LONGEST_TYPICAL:
            return sample_rate
        units = f"seconds or samples at {sample_rate} Hz"
    else:
        units = "seconds"
    if unlike_seconds(intervals):
        cause = f"a typical label lasts {length:.10g}, in no clear unit; times must be {units}"
        raise mistake(file, line, cause)
    return 1
