"""Keeping a chain and its notes on disk as it trains."""

import errno
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from engine.errors import InputError
from engine.models.registry import KINDS
from engine.models.settings import ModelSettings
from engine.runs import folders, library, notes_file
from engine.runs.applied import AppliedRun
from engine.runs.checkpoints import latest_checkpoint
from engine.runs.notes import Notes, UnitNote
from engine.runs.notes_file import NotesFile
from engine.runs.store import StoredRun
from engine.runs.training import Training

LEAST_SECONDS = 5.0
"""Between checkpoints. They are further apart where saving would take over 2% of the time."""

_NOT_WRITABLE = errno.EACCES, errno.EPERM, errno.EROFS


@dataclass(frozen=True)
class Home:
    """A run on disk, as it was last read or written here."""

    folder: Path
    checkpoint: str
    notes: Notes = field(default_factory=Notes)


@dataclass(eq=False)
class Moment:
    """What is needed to return a chain to one of its snapshots."""

    training: Training
    run: StoredRun
    names: Mapping[int, UnitNote] = field(default_factory=dict)
    """What the snapshot's units were last called."""
    home: Home | None = None
    """A run that stood at the snapshot, and may still."""


class Keeper:
    """Saves one chain: in the folder that it came from if it may, and otherwise in the library."""

    def __init__(
        self, training: Training, claimed: Path | None = None, *, keep: bool = True
    ) -> None:
        """`claimed` is a folder to save to, of which the caller is the only writer.

        Unless it is to `keep` the chain, it neither reads nor writes.
        """
        self.training, self.keep = training, keep
        self._is_automatic = False
        self.moment: Moment | None = None
        """That of the present snapshot, if one was taken."""
        self._applies = training.stored if isinstance(training, AppliedRun) else None
        applies = self._applies and (self._applies.folder, self._applies.checkpoint)
        origin = (training.origin or applies) if keep else None
        origin = origin or ((claimed, "") if claimed else None)
        self._home = Home(*origin) if origin else None
        self._is_claimed = claimed is not None
        self._claim = ExitStack()
        self._saved = len(training.trace)
        self._due = time.monotonic() + LEAST_SECONDS
        self._next_name = ""
        self._stamp: object = None
        self.notes = self._kept = Notes()
        self._read_notes()

    @property
    def folder(self) -> Path | None:
        """Where the chain is saved, once it is. An applied run has no chain."""
        return self._home.folder if self._home and not self._applies else None

    @property
    def is_behind(self) -> bool:
        """Whether there are iterations or notes that the disk lacks."""
        return self.keep and (self._has_moved or self.notes != self._kept)

    @property
    def is_due(self) -> bool:
        """Whether it is time for the next checkpoint."""
        return self.is_behind and time.monotonic() > self._due

    def set_automatic(self, is_automatic: bool) -> None:
        """Say whether nobody asked for the chain, so that the next such may replace its run."""
        if self._is_automatic and not is_automatic and self.folder:
            library.spare(self.folder)
        self._is_automatic = is_automatic

    def start_with(self, notes: Notes) -> None:
        """Take notes that another run holds too, so that they alone are no reason to save."""
        self.notes = self._kept = notes

    def take_moment(self) -> Moment:
        """Return the present snapshot's moment, which is the same one each time."""
        if self.moment is None:
            self.moment = Moment(self.training, self._run(), self.notes.units)
            self._settle_at(self._home)
        return self.moment

    def move_on(self, settings: ModelSettings) -> None:
        """Prepare for a step. It forks a run that is named, or that a setting is tried on."""
        training = self.training
        is_trial = training.origin and settings.to_dict() != training.settings.to_dict()
        if leaving := bool(is_trial or self.notes.units):
            self.rest()
        training.configure(settings)
        self.moment = None
        if not (leaving or self._is_claimed):
            self._become_writer()
            leaving = bool(self._home and notes_file.is_pinned(self._home.folder))
        if leaving:
            self._leave("fork")
            self.start_with(self.notes.unnamed())

    def back_to(self, moment: Moment, names: Mapping[int, UnitNote]) -> Keeper:
        """Return the keeper of an earlier moment, with these tiers. This one must be at rest."""
        if not moment.training.model.read_only:
            moment.run.restore(moment.training)
        moment.training.snapshot, moment.training.origin = moment.run.snapshot, None
        keeper = Keeper(moment.training, keep=self.keep)
        keeper.moment, keeper._home = moment, moment.home
        if moment.home and latest_checkpoint(moment.home.folder) == moment.home.checkpoint:
            moment.training.origin = moment.home.folder, moment.home.checkpoint
            keeper._kept = moment.home.notes
        else:
            keeper._home = moment.home or self._home
            keeper._leave(f"iteration {moment.run.snapshot.status.iteration}")
        keeper.notes = Notes(names, self.notes.tiers)
        return keeper

    def save(self) -> None:
        """Write a checkpoint, and any new notes."""
        if not self.keep:
            return
        began = time.monotonic()
        self._due = began + LEAST_SECONDS
        self._become_writer()
        if self._home:
            home = replace(self._home, checkpoint=self._run().save(self._home.folder))
        else:
            fresh = f"{KINDS[self.training.kind].label} of {time.strftime('%d %b %H:%M')}"
            self._next_name = self._next_name or fresh
            home = Home(*self._run().save_to_library(self._next_name))
            self._kept = Notes()
        if self._is_automatic:
            library.replace_automatic(home.folder, home.checkpoint, self._next_name)
        self._saved = len(self.training.trace)
        self._settle_at(home)
        if self.notes != home.notes:
            self._write_notes()
        self._due = max(self._due, began + 50 * (time.monotonic() - began))

    def save_notes(self) -> None:
        """Write new notes, to a copy of the run if they cannot go to the run itself."""
        if not self.keep or self.notes == self._kept:
            return
        self._due = time.monotonic() + LEAST_SECONDS
        if self.notes.units != self._kept.units:
            self._become_writer()
            if self._has_moved:
                return self.save()
        if self._home and folders.is_run(self._home.folder):
            try:
                return self._write_notes()
            except OSError as error:
                if error.errno not in _NOT_WRITABLE:
                    raise
        self._leave("copy")
        return self.save()

    def rest(self) -> None:
        """Save what is unsaved, and let others write or delete the run until it moves on."""
        if self._has_moved:
            self.save()
        self.save_notes()
        self._release()

    def fork(self) -> None:
        """Leave the run on disk as it is, and save a copy."""
        self.rest()
        self._leave("fork")
        self.save()

    def follow(self) -> bool:
        """Catch up with another process that trains or names the run. Return whether one had."""
        if self.is_behind or self._home is None:
            return False
        if not (self._applies or folders.is_run(self._home.folder)):  # it has been deleted
            self._home = self.training.origin = None
            return True
        if self._applies or latest_checkpoint(self._home.folder) in (None, self._home.checkpoint):
            return notes_file.stamp(self._home.folder) != self._stamp and self._read_notes()
        stored = StoredRun.open(self._home.folder)
        self._home = replace(self._home, checkpoint=stored.checkpoint)
        is_other = stored.kind != self.training.kind or stored.imprint.change(self.training.speech)
        if is_other or (self.notes.units and stored.trace != self.training.trace):
            self._leave("copy")  # another run has taken its place
            self._kept = Notes()
            return True
        stored.restore(self.training)
        self._saved, self.moment = len(stored.trace), None
        self._read_notes()
        return True

    @property
    def _has_moved(self) -> bool:
        return len(self.training.trace) != self._saved

    def _run(self) -> StoredRun:
        return self._applies or (self.moment.run if self.moment else StoredRun.of(self.training))

    def _notes_file(self, folder: Path) -> NotesFile:
        other = self._applies.other(self.training.speech) if self._applies else None
        return NotesFile(folder, self.training.snapshot, other)

    def _read_notes(self) -> bool:
        """Take the notes on disk, and return whether they were other than these."""
        before = self.notes
        if self._home and folders.is_run(self._home.folder):
            self._stamp = notes_file.stamp(self._home.folder)
            self.start_with(self._notes_file(self._home.folder).read())
            self._settle_at(replace(self._home, notes=self.notes))
        return self.notes != before

    def _write_notes(self) -> None:
        assert self._home
        self.start_with(self._notes_file(self._home.folder).write(self._home.notes, self.notes))
        self._settle_at(replace(self._home, notes=self.notes))

    def _settle_at(self, home: Home | None) -> None:
        self._home = home
        if self.moment and not self._has_moved:
            self.moment.home = home

    def _become_writer(self) -> None:
        """Claim the run, or leave it if it is gone, read-only, in use, or has moved on."""
        if self._home and not self._is_claimed:
            folder = self._home.folder
            with suppress(InputError, OSError):
                self._claim.enter_context(folders.claimed(folder, new=False))
                self._is_claimed = latest_checkpoint(folder) == self._home.checkpoint
            if not self._is_claimed:
                self._leave("fork")

    def _release(self) -> None:
        self._claim.close()
        self._is_claimed = False

    def _leave(self, relation: str) -> None:
        """Make the next save a new run, named after this one."""
        self._release()
        if self._home:
            self._next_name = f"{library.name_of(self._home.folder)}, {relation}"
        self._home = self.training.origin = None
