"""Room for arrays that grow with the corpus, and that last no longer than the process."""

import math
import tempfile
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from engine.corpus import cache

MOST_BYTES_IN_MEMORY = 2**28


def scratch(shape: tuple[int, ...], dtype: DTypeLike, *, share: float = 1) -> NDArray[Any]:
    """Return an empty array. One over `share` of the limit is a view of a file, if there is room.

    The file has no name, so it goes however the process ends. It lies beside the cache, since the
    system's temporary folder may itself be in memory.
    """
    size = math.prod(shape) * np.dtype(dtype).itemsize
    with suppress(OSError):
        if size > share * MOST_BYTES_IN_MEMORY and cache.has_room(cache.folder(), size):
            with tempfile.TemporaryFile(dir=cache.folder()) as file:
                return np.memmap(file, dtype, "w+", shape=shape).view(np.ndarray)
    return np.empty(shape, dtype)
