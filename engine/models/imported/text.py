"""Reading a line of units for each recording: DiscoPhon's JSON Lines, and fairseq's `.km`."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from engine.corpus.rows import read_lines
from engine.errors import InputError, mistake
from engine.evaluation.wording import counted
from engine.models.imported.sequences import UnitSequence, id_frames, not_a_unit

_JSON_FORM = '{"file": "NAME", "units": [3, 3, 17]}'


def read_jsonl(file: Path) -> Iterator[UnitSequence]:
    """Yield the sequence of each line `{"file": NAME, "units": [...]}`."""
    for number, line in read_lines(file):
        try:
            row = json.loads(line, parse_int=float)
        except (ValueError, RecursionError) as error:
            cause = f"not JSON; expected {_JSON_FORM} on each line, not {line[:60]!r}"
            raise mistake(file, number, cause) from error
        match row:
            case {"file": str(name), "units": list(units)}:
                place = f"{file}, line {number}"
                if set(map(type, units)) - {float}:
                    frame = next(i for i, unit in enumerate(units) if type(unit) is not float)
                    raise not_a_unit(f"{place}, frame {frame}", json.dumps(units[frame]))
                yield UnitSequence(name, place, id_frames(np.array(units), place))
            case _:
                raise mistake(file, number, f"expected {_JSON_FORM}, not {line[:60]!r}")


def read_km(file: Path) -> Iterator[UnitSequence]:
    """Yield the sequences of a `.km` file, named by the `.tsv` beside it. Either may be given."""
    km, tsv = _with_suffix(file, ".km"), _with_suffix(file, ".tsv")
    for half in (km, tsv):
        if not half.exists():
            raise InputError(
                f"{file}: needs {half.name} beside it; fairseq's .tsv names the recordings, "
                "and its .km has a line of units for each"
            )
    lines, entries = list(read_lines(km)), _manifest(tsv)
    if len(lines) != len(entries):
        raise InputError(
            f"{km}: has {counted(len(lines), 'line')} of units, but {tsv.name} names "
            f"{counted(len(entries), 'recording')}; if the units are in shards, join them in order"
        )
    for (number, line), (name, samples) in zip(lines, entries, strict=True):
        place, fields = f"{km}, line {number}", line.split()
        try:
            numbers = np.array(fields, np.float64)
        except ValueError as error:
            frame = next(i for i, own in enumerate(fields) if not (own.isascii() and own.isdigit()))
            raise not_a_unit(f"{place}, frame {frame}", repr(fields[frame])) from error
        yield UnitSequence(name, place, id_frames(numbers, place), samples)


def _with_suffix(file: Path, suffix: str) -> Path:
    lower, upper = file.with_suffix(suffix), file.with_suffix(suffix.upper())
    return upper if upper.exists() and not lower.exists() else lower


def _manifest(file: Path) -> list[tuple[str, int]]:
    """Return the path and the sample count on each line after the first, which is a folder."""
    entries = []
    for index, (number, line) in enumerate(read_lines(file)):
        *path, samples = line.rsplit("\t" if "\t" in line else None, 1)
        counts = bool(path) and samples.strip().isdecimal() and len(samples) < 20
        if index == 0 and not (counts and "\t" in line):
            continue
        if not counts:
            cause = f"expected a path, a tab and a number of samples, not {line[:100]!r}"
            raise mistake(file, number, cause)
        entries.append((path[0].strip(), int(samples)))
    return entries
