"""Reading CTM files, and choosing among them a corpus's phones and its larger units.

A line is `utterance channel start duration label [confidence]`.
"""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from engine.corpus.layers import Layer, Layers
from engine.corpus.names import Names
from engine.corpus.reading import Reading
from engine.corpus.rows import read_rows, to_number
from engine.corpus.tiers import Numbered, make_tiers, typical_interval
from engine.errors import InputError, mistake
from engine.progress import Progress

Intervals = dict[str, list[Numbered]]
"""By the id of an utterance or a recording."""

_FORM = "'utterance channel start duration label'"
_LINES_IN_A_STEP = 20_000
_PHONES = re.compile(r"(?<![a-z])(phon|phn)", re.IGNORECASE)
_LARGER = re.compile(r"(?<![a-z])(words?|wrd|syll[a-z]*|sentences?)(?![a-z])", re.IGNORECASE)
_KINDS = {"phones": "phone", "words": "word", "syllables": "word", "sentences": "sentence"}


def read_ctm(
    file: Path, names: Names, notes: list[str], progress: Progress
) -> dict[int | None, Intervals]:
    """Return the intervals as they are written: by channel for a recording that has several."""
    intervals: dict[str, dict[str, list[Numbered]]] = {}
    strays: dict[str, int] = {}
    for line, fields in read_rows(file, names):
        if line % _LINES_IN_A_STEP == 0:
            progress(f"Reading {file.name}", len(intervals) / len(names.ids))
        id_ = names.find(fields[0])
        is_short = len(fields) < 5 and bool(id_ or intervals)  # before the first row, a title
        if is_short or (id_ and len(fields) > 5 and not _is_confidence(fields[5])):
            raise mistake(file, line, f"expected {_FORM}, not {' '.join(fields)[:120]!r}")
        if id_ is None:
            strays.setdefault(fields[0], line)
            continue
        start, duration = to_number(fields[2]), to_number(fields[3])
        if not (0 <= start < math.inf and 0 <= duration < math.inf):
            found = f"{fields[2][:30]!r} and {fields[3][:30]!r}"
            raise mistake(file, line, f"start and duration must be seconds, 0 or more, not {found}")
        row = start, start + duration, fields[4], line
        intervals.setdefault(id_, {}).setdefault(fields[1], []).append(row)
    if not intervals:
        raise InputError(names.unmatched(file, strays) if strays else f"{file}: has no rows")
    if strays:
        notes.append(names.unmatched(file, strays))
    by_channel: dict[int | None, Intervals] = {}
    for id_, own in intervals.items():
        for index, channel in enumerate(sorted(own, key=lambda name: (len(name), name))):
            by_channel.setdefault(index if len(own) > 1 else None, {})[id_] = own[channel]
    return by_channel


def _is_confidence(field: str) -> bool:
    return field.upper() in ("NA", "<NA>", "-") or not math.isnan(to_number(field))


def read_ctms(files: Sequence[Path], reading: Reading) -> Layers:
    """Read the files that are named as larger units, and the phones if it is clear which they are.

    A faulty file is skipped, unless it alone holds the phones of the whole corpus.
    """
    larger = [file for file in files if _larger_name(file)]
    rest = [file for file in files if not _larger_name(file)]
    likely = (
        [file for file in rest if file.name.lower() == "phones.ctm"]
        or [file for file in rest if _PHONES.search(file.name)]
        or rest
    )
    depth = min((len(file.parts) for file in likely), default=0)
    likely = [file for file in likely if len(file.parts) == depth]

    def attempt(file: Path) -> Layers:
        try:
            return _read(file, reading)
        except InputError as error:
            if likely == [file]:
                raise
            reading.skip(file, error)
            return {}

    layers: Layers = {}
    for file in likely:
        if not _add(layers, attempt(file)):
            reading.notes.append(f"{file}: one of several alignments; choose with --alignment")
            layers = {}
            break
    for file in sorted(larger, key=lambda file: len(file.parts)):
        _add(layers, attempt(file))
    return layers


def _add(layers: Layers, new: Layers) -> bool:
    """Add a file's layers, unless another file has given one of them."""
    if any(old.name == own[0].name for id_, own in new.items() for old in layers.get(id_, ())):
        return False
    for id_, own in new.items():
        layers.setdefault(id_, []).extend(own)
    return True


def _read(file: Path, reading: Reading) -> Layers:
    reading.progress(f"Reading {file.name}", 0.0)
    channels = read_ctm(file, reading.names, reading.notes, reading.progress)
    name = _larger_name(file)
    if not name:
        name = "words" if _are_words(file, next(iter(channels.values()))) else "phones"
        if name == "words" and name not in reading.corrections:
            reading.notes.append(f"{file}: holds words or larger units, which are not scored")
    kind = reading.corrections.get(name, _KINDS[name])
    layers: Layers = {}
    for channel, intervals in channels.items():
        for id_, tier in make_tiers(file, intervals, kind, reading.seconds, reading.notes).items():
            layers.setdefault(id_, []).append(Layer(name, kind, tier, file, channel=channel))
    return layers


def _larger_name(file: Path) -> str:
    """Return the name of a file's tier, if the file's own name says that it is not of phones."""
    found = None if _PHONES.search(file.name) else _LARGER.search(file.name)
    return (
        {"sy": "syllables", "se": "sentences"}.get(found[0][:2].lower(), "words") if found else ""
    )


def _are_words(file: Path, intervals: Intervals) -> bool:
    duration, letters = typical_interval(intervals)
    return (duration > 0.15 and letters > 2.5) or (duration > 0.2 and not _PHONES.search(file.name))
