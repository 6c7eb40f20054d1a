"""What the readers of a corpus's alignments share."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from engine.corpus.corpus import Skipped
from engine.corpus.names import Names
from engine.errors import InputError
from engine.progress import Progress


@dataclass(frozen=True)
class Reading:
    """What is needed to read any alignment of a corpus, and where its remarks go."""

    names: Names
    seconds: Mapping[str, float]
    """Of each usable recording and segment."""
    corrections: Mapping[str, str]
    notes: list[str]
    skipped: list[Skipped]
    progress: Progress

    def skip(self, file: Path, error: InputError) -> None:
        """List a file with the cause that its error gives."""
        self.skipped.append(Skipped(str(file), str(error).removeprefix(str(file)).lstrip(":, ")))
