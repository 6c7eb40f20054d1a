"""CSV and TSV files with a header."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from engine.corpus.formats.annotation import Annotation
from engine.corpus.formats.columns import Column, Role
from engine.corpus.formats.intervals import NUMBER, Draft, finish
from engine.corpus.formats.kinds import named_kind, named_speaker
from engine.corpus.formats.sheet import Row, find_table, refuse_headless
from engine.corpus.formats.table_times import read_spans
from engine.corpus.layers import Interval
from engine.corpus.names import look_alikes
from engine.errors import mistake

_ELAN_START = re.compile(r"begin time - ", re.IGNORECASE)
_GENERIC = "labels"
_LONGEST_STOP = 0.25  # seconds; Praat writes a blank as ?, which is also SAMPA's glottal stop


def read_table(file: Path, text: str, sample_rate: int) -> list[Annotation]:
    """Return an annotation for each recording that a table names."""
    table = find_table(file, text)
    if table is None:
        refuse_headless(file, text)
        return []
    line, columns, rows = table
    columns = [_by_content(column, rows) for column in columns]
    labels = _label_columns(file, line, columns) if rows else []
    if not labels:
        return []
    blank = [row for row in rows if not any(row[1][column.index] for column in labels)]
    if blank and blank[-1] is rows[-1] and rows[-1][1][0].lower().startswith("total"):
        rows, blank = rows[:-1], blank[:-1]
    if not rows:
        return []
    cause = f"has no label, so its time is unknown, not silence; such rows: {len(blank)}"
    notes: tuple[str, ...] = (str(mistake(file, blank[0][0], cause)),) if blank else ()
    spans = read_spans(file, line, columns, labels[0], rows, sample_rate)
    source = _recording_column(columns, rows)
    tier, speaker = _tier_column(columns, rows), _first(columns, "speaker")
    if speaker:
        notes = (*notes, *look_alikes(file, (cells[speaker.index] for _, cells in rows), "speaker"))
    by_praat = any(column.name == "tmin" for column in columns)
    recordings: dict[str | None, dict[tuple[str, str], list[Interval]]] = {}
    for (number, cells), (start, end) in zip(rows, spans, strict=True):
        if source and not cells[source.index]:
            raise mistake(file, number, f"{source.name!r} is empty; name a recording on every row")
        tiers = recordings.setdefault(cells[source.index] if source else None, {})
        for column in labels:
            name = _tier_name(cells[tier.index] if tier else "", column, len(labels))
            own = tiers.setdefault((name, cells[speaker.index] if speaker else ""), [])
            is_blank = by_praat and cells[column.index] == "?" and end - start > _LONGEST_STOP
            _add(own, (start, end, "" if is_blank else cells[column.index]), column, labels)
    return [
        Annotation(file, finish(_drafts(tiers)), recording=recording, notes=() if place else notes)
        for place, (recording, tiers) in enumerate(recordings.items())
    ]


def _by_content(column: Column, rows: Sequence[Row]) -> Column:
    """Correct a name's meaning: `segment` may number the rows, and `utterance` hold their text."""
    cells = (row[column.index] for _, row in rows)
    if column.role == "label" and named_kind(column.name) and all(map(NUMBER.fullmatch, cells)):
        return replace(column, role=None)
    if column.role == "id" and named_kind(column.name):
        texts = list(cells)
        if 2 * sum(" " in text for text in texts) > len(texts) and 2 * len(set(texts)) > len(texts):
            return replace(column, role="label")
    return column


def _first(columns: Sequence[Column], role: Role) -> Column | None:
    return next((column for column in columns if column.role == role), None)


def _label_columns(file: Path, line: int, columns: Sequence[Column]) -> list[Column]:
    labels = [column for column in columns if column.role == "label"]
    unknown = [column for column in columns if column.role is None]
    if any(_ELAN_START.match(column.name) for column in columns) and not _first(columns, "tier"):
        return labels + unknown  # ELAN's export with a column for each tier
    if not labels and len(unknown) > 1:
        names = ", ".join(repr(column.name[:30]) for column in unknown[:8])
        raise mistake(file, line, f"which of {names} holds the labels? Name that column 'label'")
    return labels or unknown


def _tier_column(columns: Sequence[Column], rows: Sequence[Row]) -> Column | None:
    """Return the column of tiers' names. A `type` may instead say vowel or consonant."""
    for column in (column for column in columns if column.role == "tier"):
        names = {cells[column.index] for _, cells in rows}
        if "type" not in column.name.lower() or any(map(named_kind, names)):
            return column
    return None


def _recording_column(columns: Sequence[Column], rows: Sequence[Row]) -> Column | None:
    """Return the column of recordings. A bare `id` that never repeats only numbers the rows."""
    ids = [
        column
        for column in columns
        if column.role == "id"
        and (column.name.lower() != "id" or len({row[1][column.index] for row in rows}) < len(rows))
    ]
    ids.sort(key=lambda column: column.name.lower() == "id")
    return _first(columns, "file") or _first(ids, "id")


def _tier_name(tier: str, column: Column, label_columns: int) -> str:
    if label_columns > 1:
        return f"{tier} {column.name}".strip()
    is_generic = column.role == "label" and (
        named_kind(column.name) is None or column.name.lower() == "text"
    )
    return tier or (_GENERIC if is_generic else column.name)


def _add(own: list[Interval], row: Interval, column: Column, labels: Sequence[Column]) -> None:
    """Add an interval, joining a word that is repeated on the row of each of its phones."""
    repeats = len(labels) > 1 and own and own[-1][2] == row[2] and abs(own[-1][1] - row[0]) < 1e-6
    if (
        repeats
        and named_kind(column.name) in ("word", "sentence")
        and column.name.lower() != "text"
    ):
        own[-1] = (own[-1][0], row[1], row[2])
    else:
        own.append(row)


def _drafts(tiers: dict[tuple[str, str], list[Interval]]) -> list[Draft]:
    several = len({speaker for _, speaker in tiers}) > 1
    return [
        Draft(f"{name}@{who}" if several and who and not named_speaker(name) else name, own, who)
        for (name, who), own in tiers.items()
    ]
