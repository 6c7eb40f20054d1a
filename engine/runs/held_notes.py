"""The notes of a run that a program holds."""

from dataclasses import replace
from pathlib import Path

from engine.errors import InputError
from engine.runs import folders
from engine.runs.checkpoints import latest_checkpoint
from engine.runs.notes import Notes
from engine.runs.notes_file import NotesFile, OtherCorpus
from engine.runs.store import StoredRun
from engine.runs.training import Training


class HeldNotes:
    """They are in the run's folder while that holds the same snapshot, and otherwise in memory."""

    def __init__(self, run: StoredRun | Training, notes: Notes | None = None) -> None:
        self.snapshot = run.snapshot
        self.home = run if isinstance(run, StoredRun) and run.checkpoint else None
        self._notes = self.home.notes() if self.home else notes or Notes()

    def for_run(self, run: StoredRun | Training) -> HeldNotes:
        """Return these notes or, if the run is at another snapshot, new ones without the names."""
        return self if run.snapshot is self.snapshot else HeldNotes(run, self.read().unnamed())

    def read(self, corpus: OtherCorpus | None = None) -> Notes:
        """Return the names, with the tiers of another corpus or of the run's own."""
        if self.home and self._is_at_home():
            self._notes = self.home.notes()
            if corpus:
                return NotesFile(self.home.folder, self.snapshot, corpus).read()
        return Notes(self._notes.units) if corpus else self._notes

    def write(self, before: Notes, after: Notes) -> None:
        """Make a change, on disk too if the run is there, or raise and change nothing."""
        if home := self.home:
            with folders.claimed(home.folder, new=False):
                if not self._is_at_home():
                    raise InputError(
                        f"{home.folder}: has changed since it was loaded; load it again, or save "
                        "this run to a new folder before naming its units"
                    )
                after = NotesFile(home.folder, self.snapshot).write(before, after)
        self._notes = after

    def save_with(self, run: StoredRun, folder: Path) -> None:
        """Save the run to a new or empty folder, which is where the notes are kept from then on."""
        with folders.claimed(folder, new=True):
            checkpoint = run.save(folder)
            self.copy_to(folder)
        self.home = replace(run, folder=folder, checkpoint=checkpoint)

    def copy_to(self, folder: Path) -> None:
        """Write the notes to a copy of the run."""
        if (notes := self.read()) != Notes():
            NotesFile(folder, self.snapshot).write(Notes(), notes)

    def _is_at_home(self) -> bool:
        return bool(self.home and latest_checkpoint(self.home.folder) == self.home.checkpoint)
