"""A run as a folder: JSON and NumPy files, with no pickle. docs/runs.md gives the format."""

import json
import secrets
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from engine.arrays import State
from engine.damage import DAMAGE, one_line
from engine.errors import InputError
from engine.runs.export import Table, csv_text
from engine.runs.folders import LEFTOVER, RUN_FILE, patiently, write_whole

FORMAT = 2


def write(
    folder: Path, description: dict[str, Any], groups: Mapping[str, State], trace: Table
) -> str:
    """Write a checkpoint, and return its name. At every moment the folder holds a whole run."""
    arrays = {f"{group}.{name}": a for group, state in groups.items() for name, a in state.items()}
    checkpoint = f"checkpoint-{description['status']['iteration']:06}-{secrets.token_hex(3)}.npz"
    write_whole(folder / checkpoint, lambda file: np.savez(file, allow_pickle=False, **arrays))
    write_whole(folder / RUN_FILE, json.dumps(description | {"checkpoint": checkpoint}, indent=2))
    with suppress(PermissionError):  # Windows, while a spreadsheet has it open
        write_whole(folder / "trace.csv", csv_text(trace))
    for old in folder.iterdir():
        if LEFTOVER.fullmatch(old.name) and old.name != checkpoint:
            with suppress(PermissionError):  # Windows, while a reader has it open
                old.unlink()
    return checkpoint


def latest_checkpoint(folder: Path) -> str | None:
    """Return the name of the checkpoint that the run now stands at, if it can be read."""
    with suppress(OSError, *DAMAGE):
        return _description(folder)["checkpoint"]
    return None


def read(folder: Path) -> tuple[dict[str, Any], Mapping[str, State]]:
    """Return a run's description and its groups of arrays, of which any that it lacks is empty."""
    while True:
        description = _description(folder)
        if description["format"] > FORMAT:
            raise InputError(f"{folder}: was written by a newer auddash; upgrade to open it")
        groups: dict[str, State] = defaultdict(dict)
        try:
            for key, array in _arrays(folder, description["checkpoint"]).items():
                group, _, name = key.partition(".")
                groups[group][name] = array
            return description, groups
        except FileNotFoundError, PermissionError:  # the second on Windows, as it is deleted
            if latest_checkpoint(folder) == description["checkpoint"]:  # no writer has moved on
                raise


def _description(folder: Path) -> Any:
    return json.loads(patiently((folder / RUN_FILE).read_bytes))


def _arrays(folder: Path, checkpoint: str) -> State:
    if not LEFTOVER.fullmatch(checkpoint):
        raise ValueError(f"{checkpoint[:80]!r} is not a checkpoint's name")
    with (folder / checkpoint).open("rb") as file:
        try:
            return dict(np.load(file))
        except MemoryError:
            raise
        except Exception as error:  # zipfile and each of its decompressors have their own
            raise ValueError(f"{checkpoint}: {error}") from error


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Turn what a damaged file makes its readers raise into an `InputError`."""
    try:
        yield
    except InputError as error:
        if str(folder) in str(error):
            raise
        raise InputError(f"{folder}: {one_line(error)}") from error
    except (*DAMAGE, FileNotFoundError) as error:
        raise InputError(
            f"{folder}: the run is damaged ({type(error).__name__}: {one_line(error)})"
        ) from error
