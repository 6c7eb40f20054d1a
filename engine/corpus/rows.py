"""Reading text files that have a row of fields for each line, an utterance's id first."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from engine.corpus.formats.text import UNDECODED, read_text, refuse
from engine.corpus.names import Names, look_alikes
from engine.errors import InputError, mistake

_COMMENTS = (";;", "#")
_SEPARATORS = ";,|"
_QUOTED = r'"(?!\s)((?:[^"]|"")++)(?<!\s)"'
_LINES_JUDGED = 200
_MOST_WORDS_IN_AN_ID = 20


def to_number(field: str) -> float:
    """Return a number written with a decimal point or comma, or else NaN."""
    try:
        return float(field.replace(",", "."))
    except ValueError:
        return math.nan


def read_lines(file: Path) -> Iterator[tuple[int, str]]:
    """Yield the number and the stripped text of each line that is neither blank nor a comment."""
    for number, line in enumerate(map(str.strip, _read_text(file).split("\n")), 1):
        if line and not line.startswith(_COMMENTS):
            yield number, line


def read_rows(file: Path, names: Names, *, cells: int = 0) -> Iterator[tuple[int, list[str]]]:
    """Yield the number and the fields of each line that is neither blank nor a comment.

    Fields are parted by white space, or by the separator that follows the ids. They may be in
    quotes, as R and spreadsheets save them.
    """
    lines = _read_text(file).split("\n")
    separator = _separator(lines[:_LINES_JUDGED], names)
    for number, line in enumerate(lines, 1):
        fields = _cells(line, separator) if separator else _fields(line, names, cells)
        if fields and (not line.lstrip().startswith(_COMMENTS) or names.find(fields[0])):
            yield number, fields


def _separator(lines: Sequence[str], names: Names) -> str:
    """Return what parts ids from the rest of their lines, unless white space does so on more."""

    def with_ids(rows: Iterable[list[str]]) -> int:
        return sum(1 for row in rows if len(row) > 1 and names.find(row[0]))

    for separator in _SEPARATORS:
        count = with_ids(_cells(line, separator) for line in lines if separator in line)
        if count and count >= with_ids(_fields(line, names, 0) for line in lines):
            return separator
    return ""


def _fields(line: str, names: Names, cells: int) -> list[str]:
    """Split at white space, which an id may hold if its file's name does.

    Any field may hold spaces on a line that tabs part into exactly `cells`.
    """
    fields = _cells(line, r"\s") if '"' in line else line.split()
    if cells and "\t" in line and len(tabbed := _cells(line, "\t")) == cells:
        fields = tabbed
    if not fields or names.find(fields[0]):
        return fields
    words = line.split()
    for count in range(2, min(len(words), _MOST_WORDS_IN_AN_ID)):
        name = line.strip().rsplit(None, len(words) - count)[0]
        if names.find(name):
            return [name, *_cells(line.lstrip().removeprefix(name), r"\s")]
    return _cells(line, "\t") if "\t" in line.strip() else fields


def _cells(line: str, separator: str) -> list[str]:
    """Return the cells that are not empty. A lone quote is SAMPA's stress, and stays."""
    found = re.findall(rf" ?{_QUOTED} *(?![^{separator}])|([^{separator}]+)", line)
    return list(filter(None, (quoted.replace('""', '"') or bare.strip() for quoted, bare in found)))


def read_map(files: Sequence[Path], what: str, names: Names, notes: list[str]) -> dict[str, str]:
    """Read lines of `utterance label`, where `what` says what the label is, such as a speaker."""
    return {
        id_: label for file in files for id_, label in _read_map(file, what, names, notes).items()
    }


def _read_map(file: Path, what: str, names: Names, notes: list[str]) -> dict[str, str]:
    labels: dict[str, str] = {}
    strays: dict[str, int] = {}
    for line, fields in read_rows(file, names, cells=2):
        id_ = names.find(fields[0])
        if len(fields) != 2 and (id_ or (labels and len(fields) == 1)):
            found = " ".join(fields)[:100]
            cause = f"expected 'utterance {what}', not {found!r}"
            raise mistake(file, line, cause)
        if id_ is None:
            strays.setdefault(fields[0], line)
        elif labels.setdefault(id_, fields[1]) != fields[1]:
            raise mistake(file, line, f"{id_!r} has two {what}s, {labels[id_]!r} and {fields[1]!r}")
    if not labels:
        raise InputError(names.unmatched(file, strays) if strays else f"{file}: has no rows")
    if strays:
        notes.append(names.unmatched(file, strays))
    notes += look_alikes(file, labels.values(), what)
    return labels


def _read_text(file: Path) -> str:
    text = read_text(file)
    refuse(file, text, UNDECODED)
    return unicodedata.normalize("NFC", text)
