"""Exporting a run: whole, or not at all."""

from pathlib import Path
from pkgutil import resolve_name

from engine.errors import InputError
from engine.export.files import staged
from engine.export.formats import FORMATS
from engine.export.job import Job
from engine.late import LATE_IMPORT
from engine.models.protocol import SILENCE_UNIT, Snapshot
from engine.models.registry import IMPORTED
from engine.progress import Progress, quiet
from engine.runs.export import Table, csv_text
from engine.runs.outcome import Outcome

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
    its files in the subfolder `files.UNFINISHED`.
    """
    if format not in FORMATS:
        raise InputError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
    with LATE_IMPORT:
        write = resolve_name(f"engine.export.{_WRITERS[format]}")
    with staged(folder) as staging:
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
