"""How things travel to and from workers: as bytes that the scheduler need not understand.

Dask would leave arrays unaligned in its buffers, and NumPy sums those in another order.
"""

import io
import pickle
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]

_FEWEST_NARROWED = 1024


class _Pickler(pickle.Pickler):
    """Sends labels in two bytes each."""

    def reducer_override(self, value: Any) -> Any:
        is_labels = type(value) is np.ndarray and value.dtype == np.int32 and value.ndim == 1
        if is_labels and len(value) >= _FEWEST_NARROWED and value.view(np.uint32).max() < 2**16:
            return np.asarray, (value.astype(np.uint16), "int32")
        return NotImplemented


def dumps(value: object) -> Bytes:
    """Return a value as bytes. Functions go by name, so closures cannot."""
    stream = io.BytesIO()
    _Pickler(stream, 5).dump(value)
    return np.frombuffer(stream.getbuffer(), np.uint8)


def loads(data: Bytes) -> Any:
    """Undo `dumps`, for bytes that came from the cluster that the user named."""
    return pickle.loads(data.data)


@dataclass(frozen=True)
class Wrapped:
    """Turns into its value on arrival."""

    data: Bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return loads, (self.data,)


def unwrapped(held: Any) -> Any:
    """Return a value that was `Wrapped`. It still is on a worker in this very process."""
    return loads(held.data) if isinstance(held, Wrapped) else held
