"""Exporting a run: whole, or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from pkgutil import resolve_name

from engine.errors import InputError
from engine.export.formats import FORMATS
from engine.export.job import Job
from engine.models.protocol import SILENCE_UNIT, Snapshot
from engine.models.registry import IMPORTED
from engine.progress import Progress, quiet
from engine.runs.export import Table, csv_text
from engine.runs.folders import check_vacant
from engine.runs.outcome import Outcome

UNFINISHED = "unfinished-export"

_WRITERS = {
    "npy": "posteriorgrams:write_npy",
    "abx": "posteriorgrams:write_abx",
    "zerospeech": "posteriorgrams:write_zerospeech",
    "ctm": "sequences:write_ctm",
    "jsonl": "sequences:write_jsonl",
    "textgrid": "textgrid:write_textgrids",
    "eaf": "elan:write_eafs",
    "wav": "sounds:write_wavs",
    "svg": "plots:write_svgs",
    "html": "report:write_report",
}


def export(outcome: Outcome, format: str, folder: Path, *, progress: Progress = quiet) -> list[str]:
    """Write one of `FORMATS`, and `units.csv`, to a new or empty folder. Return notes for the user.

    A failure, or a `progress` that cancels, leaves nothing behind. A process that is killed leaves
    its files in the subfolder `UNFINISHED`.
    """
    if format not in FORMATS:
        raise InputError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
    check_vacant(folder)
    write = resolve_name(f"engine.export.{_WRITERS[format]}")
    with _staged(folder) as staging:
        job = Job(outcome, staging, folder.resolve(), progress)
        write(job)
        job.note("Units are numbered from 0 here; units.csv gives the dashboard's name for each.")
        job.write("units.csv", csv_text(_unit_table(outcome)))
    return job.notes


def _unit_table(outcome: Outcome) -> Table:
    snapshot = outcome.snapshot
    units = zip(snapshot.unit_ids.tolist(), snapshot.unit_shares.tolist(), strict=True)
    yield "unit", "id", "share", "silence", "name", "note", "label"
    for number, (unit, share) in enumerate(units):
        own, label = outcome.notes.of(unit), snapshot.name(unit)
        label = "" if label == Snapshot.name(snapshot, unit) and outcome.kind != IMPORTED else label
        is_silence = int(unit == SILENCE_UNIT)
        yield number, unit, f"{share:.6g}", is_silence, own.name or label, own.note, label


@contextmanager
def _staged(folder: Path) -> Iterator[Path]:
    """Yield a subfolder, whose contents move up into `folder` if all goes well."""
    is_new, staging = not folder.exists(), folder / UNFINISHED
    staging.mkdir(parents=True)  # fails if another export has just taken the folder
    moved: list[Path] = []
    try:
        yield staging
        for path in list(staging.iterdir()):
            moved.append(path.rename(folder / path.name))
        staging.rmdir()
    except BaseException:
        for path in moved:
            with suppress(OSError):
                path.rename(staging / path.name)
        shutil.rmtree(staging, ignore_errors=True)
        if is_new:
            with suppress(OSError):
                folder.rmdir()
        raise
