"""New files that are named after ids, in a folder that gets all of them or none."""

import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

import numpy as np

from engine import workers
from engine.arrays import Floats
from engine.errors import InputError
from engine.progress import Progress, quiet
from engine.runs.folders import check_vacant
from engine.runs.speech import Speech

UNFINISHED = "unfinished-export"

ON_WINDOWS = sys.platform == "win32"
_RESERVED = re.compile(r'[<>:"|?*]|(^|[/\\])(con|prn|aux|nul|com\d|lpt\d) *[./\\]', re.IGNORECASE)
"""Windows refuses these, or worse, writes to a device or to a hidden stream of another file."""


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield a subfolder of a vacant folder. Its contents move up if all goes well."""
    check_vacant(folder)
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


def create(folder: Path, name: str) -> BinaryIO:
    """Open a new file, whose name may have folders. It never lies outside, nor replaces another."""
    strictest, path = PureWindowsPath(name), folder / name
    if strictest.root or ".." in strictest.parts or (ON_WINDOWS and _RESERVED.search(name)):
        raise InputError(f"{name}: cannot be a file's name; give the utterance another id")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return path.open("xb")
    except FileExistsError as error:
        raise InputError(
            f"{name}: this disk takes it for another utterance's file; give one of them another id"
        ) from error


def write_frames(
    speech: Speech,
    frames_at: Callable[[slice], Floats],
    folder: Path,
    *,
    progress: Progress = quiet,
) -> None:
    """Write `UTTERANCE.npy` for each utterance, with what `frames_at` gives for its rows."""

    def write(index: int) -> None:
        with create(folder, f"{speech.corpus.utterances[index].id}.npy") as file:
            np.save(file, frames_at(speech.features.rows(index)))

    utterances = range(len(speech.corpus.utterances))
    workers.run(write, utterances, progress=progress, task="Writing files")
