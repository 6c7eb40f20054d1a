"""Folders: what a path is, where results may go, and writing to one safely."""

import os
import re
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import BaseFileLock, FileLock, Timeout
from platformdirs import user_data_path

from engine.errors import InputError

RUN_FILE = "run.json"
LOCK_FILE = ".lock"
NAME_FILE = "name.txt"
NOTES_FILE = "notes.json"

_CHECKPOINT = r"checkpoint-\d{6,}-[0-9a-f]{6}\.npz"
_OWN = rf"({_CHECKPOINT}|run\.json|name\.txt|notes\.json|trace\.csv|scores-(units|abx)\.json)"
OWN_FILE = re.compile(rf"{_OWN}(\.[0-9a-f]{{8}}\.partial)?")
"""The names of a run's own files. Any other in its folder is the user's."""
LEFTOVER = re.compile(
    rf"{_CHECKPOINT}|(?:{_CHECKPOINT}|run\.json|trace\.csv)\.[0-9a-f]{{8}}\.partial"
)
"""What an earlier save leaves, or one that was killed."""

_PATIENT_TRIES, _PATIENT_SECONDS = 20, 0.02


def is_run(folder: Path) -> bool:
    """Return whether the folder holds a run, and not a corpus."""
    return (folder / RUN_FILE).is_file()


def contents(folder: Path) -> list[str]:
    """Return the names in a folder, if there is one, but for a lock and what Finder leaves."""
    names = [path.name for path in folder.iterdir()] if folder.is_dir() else []
    return [name for name in names if name not in (LOCK_FILE, ".DS_Store")]


def check_vacant(folder: Path) -> None:
    """Raise `InputError` unless results can go to the folder without replacing anything."""
    if folder.is_file() or not all(map(LEFTOVER.fullmatch, contents(folder))):
        raise InputError(f"{folder}: already holds something; name a new or empty folder")


def subfolders(folder: Path) -> list[Path]:
    """Return the visible folders in a folder, by name. One that cannot be read has none."""
    try:
        with os.scandir(folder) as entries:
            names = [each.name for each in entries if each.name[0] != "." and each.is_dir()]
    except OSError:
        return []
    return [folder / name for name in sorted(names, key=str.casefold)]


def data_folder() -> Path:
    """Return where the dashboard keeps its runs, and the files that it is given."""
    return Path(os.environ.get("AUDDASH_DATA") or user_data_path("auddash", appauthor=False))


def dated_folder(parent: Path, stem: str) -> Path:
    """Make a new folder whose name is `stem` and the time."""
    return _numbered_folder(parent, f"{stem}-{time.strftime('%Y%m%d-%H%M%S')}")


def fork_folder(run: Path) -> Path:
    """Make a new folder beside a run, for its chain to go on in."""
    run = run.resolve()
    return _numbered_folder(run.parent, f"{run.name}-fork")


def _numbered_folder(parent: Path, name: str) -> Path:
    count = 1
    while True:
        folder = parent / (name if count == 1 else f"{name}-{count}")
        with suppress(FileExistsError):
            parent.mkdir(parents=True, exist_ok=True)
            folder.mkdir()
            return folder
        if not parent.is_dir():
            raise InputError(f"{parent}: is not a folder")
        count += 1


def locked(folder: Path, if_taken: str) -> BaseFileLock:
    """Make a folder if need be, and return its lock, for the caller to release."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK_FILE, timeout=0, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"{folder}: {if_taken}") from None
    return lock


@contextmanager
def claimed(folder: Path, *, new: bool) -> Iterator[None]:
    """Be the only writer of a run, new or old. A killed writer's claim lapses."""
    if new:
        check_vacant(folder)
    else:
        check_is_run(folder)
    made = not folder.exists()
    lock = locked(folder, "is being written; pause or stop that training first")
    try:
        if new:
            check_vacant(folder)  # another may have come and gone meanwhile
        yield
    finally:
        lock.release()
        if not is_run(folder):
            with suppress(OSError):
                (folder / LOCK_FILE).unlink(missing_ok=True)
                if made:
                    folder.rmdir()


def check_is_run(folder: Path) -> None:
    """Raise `InputError` unless the folder holds a run."""
    if not is_run(folder):
        raise InputError(f"{folder}: is not a run, as it has no {RUN_FILE}; `train` makes one")


def patiently[Result](act: Callable[[], Result]) -> Result:
    """Try again for a while. Windows lets no file be both open and replaced."""
    for _ in range(_PATIENT_TRIES):
        with suppress(PermissionError):
            return act()
        time.sleep(_PATIENT_SECONDS)
    return act()


def write_whole(path: Path, content: str | Callable[[BinaryIO], object]) -> None:
    """Write UTF-8 text, or by a function. Whatever happens, the file is the old one or the new."""
    partial = path.with_name(f"{path.name}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content.encode()) if isinstance(content, str) else content(file)
            file.flush()
            os.fsync(file.fileno())
        patiently(lambda: partial.replace(path))
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)
