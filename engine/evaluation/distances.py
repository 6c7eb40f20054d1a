"""Items' frames, checked and put in the form that a distance's kernel reads."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Flags, Floats, Ints
from engine.errors import InputError
from engine.evaluation import distance_kernels
from engine.evaluation.items import Items
from engine.evaluation.labels import ranges
from engine.evaluation.options import AbxConvention, Distance, check_choice
from engine.evaluation.task import Task
from engine.features.features import Features
from engine.jit import kernel

FramesAt = Callable[[Ints], NDArray[Any]]
"""Gives what is to be compared, rows × dimensions, for some rows of `Features.frames`."""

Taken = dict[bytes, Any]
"""What was read of the corpus for some batches of rows, by the rows' bytes."""

_METRICS = {
    "angular": distance_kernels.ANGULAR,
    "kl": distance_kernels.KL,
    "euclidean": distance_kernels.EUCLIDEAN,
    "identity": distance_kernels.IDENTITY,
}
_LARGEST = 1e15  # sums of squares of such values still fit float32
_SUM_TOLERANCE = 0.01  # wide enough for probabilities that were saved as float16
_BATCH_VALUES = 1 << 19


@dataclass(frozen=True)
class InTwoSteps:
    """A `FramesAt` whose costly part can be left to a worker of a cluster."""

    take: Callable[[Ints], Any]
    """Reads the corpus at some rows."""
    finish: Callable[[Any], NDArray[Any]]
    """Needs only what was taken, and can be pickled."""

    def __call__(self, rows: Ints) -> NDArray[Any]:
        return self.finish(self.take(rows))


class ItemFrames:
    """Loads the frames of a task's items on demand, from any thread.

    Sent to a worker, it leaves the corpus behind, and loads only what was `taken` for it.
    """

    def __init__(
        self,
        items: Items,
        task: Task,
        features: Features,
        frames_at: FramesAt | None,
        distance: Distance,
        convention: AbxConvention,
    ) -> None:
        check_choice("distance", distance, Distance)
        check_choice("convention", convention, AbxConvention)
        self._task, self._offsets = task, features.offsets
        self._ids = [utterance.id for utterance in items.utterances]
        frames_at = frames_at or (lambda rows: np.take(features.frames, rows, axis=0))
        steps = (
            frames_at if isinstance(frames_at, InTwoSteps) else InTwoSteps(frames_at, np.asarray)
        )
        self._take, self._finish = steps.take, steps.finish
        self._distance, self._zs2015 = distance, convention == "zs2015"
        self.metric = _METRICS[distance]
        self.mean = not self._zs2015
        """Whether a path's cost is divided by its length."""
        self.has_zero = np.zeros(len(task.item), np.bool_)
        """The loaded items in which the angular distance met a frame of zeros."""
        size = np.size(frames_at(task.start[:1])) if len(task.item) else 1
        self._size = size
        self.width = {"angular": size + 1, "kl": 2 * size, "identity": 4 * size}.get(distance, size)
        """The length of a loaded frame."""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_take": None}

    def taken(self, chunks: Iterable[Ints]) -> Taken:
        """Read all that `load` needs of the corpus for each of some arrays of items."""
        return {rows.tobytes(): self._take(rows) for c in chunks for rows in self._batches(c)}

    def load(self, chosen: Ints, taken: Taken | None = None) -> Floats:
        """Return the frames of these items of the task, one item after another."""
        lengths, start = self._task.length[chosen], 0
        out = np.empty((lengths.sum(), self.width), np.float32)
        for rows in self._batches(chosen):
            frames = self._finish(self._take(rows) if taken is None else taken[rows.tobytes()])
            self._convert(frames, rows, out[start : start + len(rows)])
            start += len(rows)
        if self._distance == "angular":
            self.has_zero[np.repeat(chosen, lengths)[np.abs(out[:, -1]) >= 1]] = True
        return out

    def _batches(self, chosen: Ints) -> Iterator[Ints]:
        rows = ranges(self._task.start[chosen], self._task.length[chosen])
        step = max(1, _BATCH_VALUES // self.width)
        return (rows[start : start + step] for start in range(0, len(rows), step))

    def _convert(self, frames: NDArray[Any], rows: Ints, out: Floats) -> None:
        frames = frames.reshape(len(rows), self._size)
        least = frames.min()
        is_real = frames.dtype.kind == "f"
        if is_real and not (float(least) >= -_LARGEST and float(frames.max()) <= _LARGEST):
            largest = np.abs(frames.astype(np.float64)).max(axis=1)
            self._require(largest <= _LARGEST, rows, "holds NaN, infinity or a value beyond 1e15")
        if self._distance == "angular":
            # The last dimension alone sets a zero frame's cosines: 1 with its like, and with any
            # other frame 0, or -1 for ZeroSpeech 2015. 2**-40 is lost in the others' rounding.
            marks = (2.0**-20, -(2.0**20)) if self._zs2015 else (0.0, 1.0)
            _unit_rows(np.require(frames, np.float32, ["C", "W"]), *marks, out)
        elif self._distance == "kl":
            self._probabilities(frames.astype(np.float32, copy=False), least < 0, rows, out)
        elif self._distance == "identity":
            whole = frames.astype(np.int64, order="C")
            cause = "is not a unit id, a whole number, which the identity distance needs"
            self._require((whole == frames).all(axis=1), rows, cause)
            out[:] = whole.view(np.uint16)  # in pieces that float32 holds exactly
        else:
            out[:] = frames

    def _probabilities(self, frames: Floats, negative: bool, rows: Ints, out: Floats) -> None:
        sums = np.einsum("ij->i", frames)
        fit = np.abs(sums - 1) <= _SUM_TOLERANCE
        if negative:
            fit &= frames.min(axis=1) >= 0
        cause = "is not a distribution (no negative values, a sum of 1), which KL needs"
        self._require(fit, rows, f"{cause}: use the angular distance")
        floored, logs = out[:, : self._size], out[:, self._size :]
        if self._zs2015:
            np.add(frames / sums[:, None], np.float32(np.finfo(np.float64).eps), out=floored)
        else:
            np.add(frames, np.float32(1e-6), out=floored)  # which cancels in p - q
        np.log(floored, out=logs)

    def _require(self, fit: Flags, rows: Ints, cause: str) -> None:
        if not fit.all():
            row, offsets = rows[np.argmin(fit)], self._offsets
            index = np.searchsorted(offsets, row, side="right") - 1
            raise InputError(f"{self._ids[index]}: frame {row - offsets[index]} {cause}")


@kernel
def _unit_rows(frames: Floats, mark: float, zero_mark: float, out: Floats) -> None:
    """Scale each row to length 1, and end it with `mark`, or `zero_mark` if it has no length."""
    size = frames.shape[1]
    for i in range(len(frames)):
        square = 0.0
        for k in range(size):
            square += np.float64(frames[i, k]) * np.float64(frames[i, k])
        scale = 1 / np.sqrt(square) if square > 0 else 0.0
        for k in range(size):
            value = np.float32(frames[i, k] * scale)
            out[i, k] = value if abs(value) > np.float32(1e-18) else 0  # denormals are slow
        out[i, size] = mark if square > 0 else zero_mark
