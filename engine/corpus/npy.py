"""Reading ready-made features."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats
from engine.corpus import limits
from engine.damage import DAMAGE
from engine.errors import InputError

_LARGEST = 1e15  # squares of values must fit float32


class Unusable(InputError):
    """A file is broken or empty, so that a corpus can go on without it."""

    def __init__(self, file: Path, cause: str) -> None:
        super().__init__(f"{file}: {cause}")
        self.cause = cause


def open_array(file: Path) -> NDArray[Any]:
    """Map a `.npy` file's real numbers, without a batch of one. Nothing is ever unpickled."""
    try:
        array = np.lib.format.open_memmap(file, mode="r")
    except DAMAGE as error:
        if "Python objects" in str(error):
            raise InputError(
                f"{file}: holds pickled objects, which are never loaded; save an array of numbers"
            ) from error
        raise Unusable(file, "broken: cut short, or not a .npy array") from error
    if array.size == 0:
        raise Unusable(file, "empty: it holds no frames")
    if array.dtype.kind not in "fiub":
        raise InputError(f"{file}: holds {array.dtype.name} values, not real numbers")
    return array[0] if array.ndim == 3 and len(array) == 1 else array


def read_frames(file: Path) -> Floats:
    """Return a `.npy` file's frames × dimensions."""
    array = open_array(file)
    if array.ndim != 2:
        raise InputError(f"{file}: has shape {array.shape}, not frames × dimensions")
    if array.shape[1] > limits.MOST_DIMENSIONS:
        raise InputError(
            f"{file}: has {array.shape[1]} dimensions, over the limit of "
            f"{limits.MOST_DIMENSIONS}; is it dimensions × frames?"
        )
    with np.errstate(over="ignore"):
        frames = np.asarray(array, np.float32)
    if not (frames.min() >= -_LARGEST and frames.max() <= _LARGEST):
        row, column = np.argwhere(~(np.abs(frames) <= _LARGEST))[0]
        value = str(array[row, column]).replace("nan", "NaN")
        raise InputError(
            f"{file}: frame {row} holds {value}; values must be finite and within ±{_LARGEST:g}"
        )
    return frames
