"""The frames of a corpus."""

from dataclasses import dataclass, field

from engine.arrays import Flags, Floats, Ints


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
