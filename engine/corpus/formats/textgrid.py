"""Praat's TextGrids, long and short.

As in Praat itself, only free-standing numbers and quoted texts count, so both forms are one.
"""

import re
from dataclasses import replace
from itertools import islice
from pathlib import Path

from engine.corpus.formats.annotation import Annotation
from engine.corpus.formats.blanks import keep_pauses
from engine.corpus.formats.intervals import LATEST, Draft, backwards, finish
from engine.corpus.formats.owners import with_speakers
from engine.corpus.formats.text import line_at
from engine.corpus.layers import Interval
from engine.errors import InputError, mistake

_VALUE = re.compile(
    r"""(?:[^"!\[\d.+-]++|![^\n]*+|\[[^\]\n]*+\]?)*+  # names, comments and indices
    ("(?:[^"]++|"")*+"?|[\d.+-][^\s"!]*+|\Z)""",
    re.VERBOSE,
)


def read_textgrid(file: Path, text: str) -> list[Annotation]:
    """Read every tier of a TextGrid."""
    drafts = [replace(draft, intervals=_stripped(draft)) for draft in as_written(file, text)]
    return [Annotation(file, finish(keep_pauses(with_speakers(drafts))))]


def as_written(file: Path, text: str) -> list[Draft]:
    """Return a TextGrid's tiers with their blanks and their spelling."""
    if "ooTextFile" not in text[:200] or "TextGrid" not in text[:200]:
        cause = "not a TextGrid in text form; in Praat, use 'Save as text file'"
        raise mistake(file, 1, cause if text.strip() else "the file is empty")
    values = _Values(file, text)
    values.text(), values.text(), values.number(), values.number()
    count = 0 if "<absent>" in text[:200] and values.finished else values.count()
    drafts = [_tier(values) for _ in range(count)]
    if not values.finished:
        values.take()
        raise values.mistake("more follows than the file's sizes declare")
    return drafts


def _stripped(draft: Draft) -> list[Interval]:
    return [(start, end, label.strip()) for start, end, label in draft.intervals]


class _Values:
    """A TextGrid's numbers and texts, taken in turn."""

    def __init__(self, file: Path, text: str) -> None:
        self._file, self._text = file, text
        self._values: list[str] = list(filter(None, _VALUE.findall(text)))
        self._taken = 0

    @property
    def finished(self) -> bool:
        return self._taken == len(self._values)

    def mistake(self, cause: str) -> InputError:
        """Return the error for a fault in the value last taken."""
        match = next(islice(_VALUE.finditer(self._text), max(self._taken - 1, 0), None))
        return mistake(self._file, line_at(self._text, match.start(1)), cause)

    def take(self) -> str:
        try:
            value = self._values[self._taken]
        except IndexError:
            raise self.mistake("the file is cut short: it declares more than it holds") from None
        self._taken += 1
        return value

    def text(self) -> str:
        value = self.take()
        if value[0] != '"' or value.count('"') % 2:
            raise self._unexpected("a text in quotes", value)
        return value[1:-1].replace('""', '"')

    def number(self) -> float:
        value = self.take()
        try:
            number = float(value.replace(",", "."))
        except ValueError:
            raise self._unexpected("a number", value) from None
        if not abs(number) <= LATEST:
            raise self._unexpected("a time in seconds", value)
        return number + 0.0  # Praat sometimes writes -0

    def count(self) -> int:
        number = self.number()
        if number < 0 or number % 1:
            raise self._unexpected("a size", f"{number:g}")
        return int(number)

    def _unexpected(self, wanted: str, value: str) -> InputError:
        advice = "check the tier's size, and that quotes in labels are doubled"
        return self.mistake(f"expected {wanted}, not {value[:40]!r}; {advice}")


def _tier(values: _Values) -> Draft:
    kind = values.text()
    if kind not in ("IntervalTier", "TextTier"):
        raise values.mistake(f"expected IntervalTier or TextTier, not {kind[:40]!r}")
    name = values.text()
    values.number(), values.number()
    intervals: list[Interval] = []
    for _ in range(values.count()):
        start = values.number()
        end = values.number() if kind == "IntervalTier" else start
        if end < start - 1e-6:
            raise values.mistake(backwards(start, end))
        intervals.append((start, max(start, end), values.text()))
    return Draft(name, intervals, of_points=kind == "TextTier")
