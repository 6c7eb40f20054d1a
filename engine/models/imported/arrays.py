"""Reading a `.npy` file for each recording: unit numbers, or a posteriorgram."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats
from engine.corpus.files import list_files
from engine.corpus.names import relative_names
from engine.corpus.npy import open_array, read_frames
from engine.corpus.scratch import scratch
from engine.errors import InputError
from engine.evaluation.labels import bounds_of
from engine.models.imported.sequences import UnitSequence, check_size, id_frames, posterior_frames
from engine.progress import Progress


def read_arrays(path: Path, progress: Progress) -> Iterator[UnitSequence]:
    """Yield the sequence of one `.npy` file, or of each beneath a folder."""
    files = list_files(path).features if path.is_dir() else [path]
    if not files:
        raise InputError(f"{path}: holds no .npy files; name a .jsonl, .km or .ctm file itself")
    names = relative_names(files, path if path.is_dir() else path.parent)
    sizes = bounds_of(np.array([_opened(file).size for file in files]))
    check_size(path, sizes[-1])
    values, width = scratch((sizes[-1],), np.float32), None
    for index, (file, name) in enumerate(zip(files, names, strict=True)):
        frames = _read(file)
        if frames.shape[1] != (width := width or frames.shape[1]):
            raise InputError(
                f"{file}: holds {_kind(frames.shape[1])}, but {names[0]} holds {_kind(width)}"
            )
        kept = values[sizes[index] : sizes[index + 1]].reshape(frames.shape)
        kept[:] = frames
        yield UnitSequence(name, str(file), kept)
        progress("Reading units", (index + 1) / len(files))


def _opened(file: Path) -> NDArray[Any]:
    if not file.is_file():
        raise InputError(f"{file}: not a file")
    try:
        return open_array(file)
    except OSError as error:
        raise InputError(f"{file}: cannot be read: {error.strerror}") from error


def _read(file: Path) -> Floats:
    array = _opened(file)
    batch_of_one = array.ndim == 2 and len(array) == 1 and array.dtype.kind in "iu"
    if array.dtype.kind != "b" and (array.shape[1:] in ((), (1,)) or batch_of_one):
        return id_frames(np.asarray(array).ravel(), str(file))
    return posterior_frames(read_frames(file), str(file))


def _kind(width: int) -> str:
    return "unit numbers" if width == 1 else f"a posteriorgram of {width} units"
