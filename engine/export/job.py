"""What every format's writer is given."""

from dataclasses import dataclass, field
from functools import cached_property
from io import TextIOWrapper
from pathlib import Path
from typing import TextIO

import numpy as np

from engine.arrays import Ints
from engine.export.files import create
from engine.export.labelled import Labelled
from engine.progress import Progress
from engine.runs.outcome import Outcome


@dataclass(frozen=True, eq=False)
class Job:
    """One export under way."""

    outcome: Outcome
    folder: Path
    """Where to write."""
    destination: Path
    """Where the files will be once they are all written."""
    progress: Progress
    notes: list[str] = field(default_factory=list)

    @cached_property
    def labelled(self) -> Labelled:
        """The snapshot, with the corpus labelled once for all who ask."""
        return Labelled.of(self.outcome.snapshot, self.outcome.speech.features, self.progress)

    @cached_property
    def numbers(self) -> Ints:
        """The dense number of the most likely unit at every frame."""
        ids = self.outcome.snapshot.unit_ids
        order = np.argsort(ids)
        return order[np.searchsorted(ids, self.labelled.known, sorter=order)]

    @cached_property
    def names(self) -> dict[int, str]:
        """The names that the user gave, by dense number."""
        names = (self.outcome.notes.of(u).name for u in self.outcome.snapshot.unit_ids.tolist())
        return {number: name for number, name in enumerate(names) if name}

    def note(self, note: str) -> None:
        """Tell the user something, once."""
        if note not in self.notes:
            self.notes.append(note)

    def open(self, name: str) -> TextIO:
        """Open a new text file, which has the same bytes on every system."""
        return TextIOWrapper(create(self.folder, name), "utf-8", "replace", "\n")

    def write(self, name: str, text: str) -> None:
        """Write a new text file."""
        with self.open(name) as file:
            file.write(text)
