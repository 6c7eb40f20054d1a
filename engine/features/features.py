"""The frames of a corpus."""

from dataclasses import dataclass, field

import numpy as np

from engine.arrays import Flags, Floats, Ints, Rows
from engine.errors import InputError


@dataclass(frozen=True)
class Features:
    """Every frame of a corpus, utterance after utterance, in the corpus's order.

    Frame `i` of an utterance stands for the time from `i / frame_rate` to `(i + 1) / frame_rate`.
    """

    frames: Floats
    """Frames × dimensions, finite, C-contiguous; read-only, and perhaps mapped from a file."""
    offsets: Ints
    """The row at which each utterance starts, and then the number of rows."""
    speech: Flags
    """For each frame, whether it is speech. Models train on speech alone."""
    frame_rate: float
    speakers: Ints | None = field(default=None, kw_only=True)
    """A number from 0 for each utterance's speaker, where they are known."""

    @property
    def dimensions(self) -> int:
        """The length of a frame."""
        return self.frames.shape[1]

    def rows(self, utterance: int) -> slice:
        """Return the rows of the utterance with this index in the corpus."""
        return slice(int(self.offsets[utterance]), int(self.offsets[utterance + 1]))

    def numbers(self, rows: Rows) -> Ints:
        """Return some rows as an array, even if they are a slice."""
        return np.arange(*rows.indices(len(self.frames))) if isinstance(rows, slice) else rows

    def around(self, rows: Ints, offsets: Ints) -> Ints:
        """Return each row moved by each offset, but not out of its utterance: rows × offsets."""
        after = np.searchsorted(self.offsets, rows, "right")[:, None]
        return np.clip(rows[:, None] + offsets, self.offsets[after - 1], self.offsets[after] - 1)

    def check_fit(self, dimensions: int, frame_rate: float | None = None) -> None:
        """Raise `InputError` unless they are of the size, and rate, that a model was trained on."""
        if self.dimensions != dimensions:
            raise InputError(
                f"these features have {self.dimensions} dimensions, "
                f"but the model was trained on {dimensions}"
            )
        if frame_rate and not np.isclose(self.frame_rate, frame_rate, rtol=0.05):
            raise InputError(
                f"these features have {self.frame_rate:g} frames a second, "
                f"but the model was trained on {frame_rate:g}"
            )
