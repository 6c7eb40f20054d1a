"""The runner's side that faces the views: the report on show, its notes, and its history."""

import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from engine.errors import InputError
from engine.runs.history import History
from engine.runs.notebook import Notebook
from engine.runs.notes import Notes
from engine.runs.report import Report


@dataclass(frozen=True)
class Edit:
    """A change that is on show, and that the chain's thread has yet to carry out."""

    report: Report
    before: Notes
    after: Notes

    @property
    def pins(self) -> bool:
        """Whether the chain must stand at the report's snapshot."""
        return self.before.units != self.after.units


class Noting(ABC):
    """Keeps the report and the notes in step, so that names never meet another snapshot."""

    def __init__(self, history: History) -> None:
        self.report: Report | None = None
        """The latest iteration, or None until the first chain is ready."""
        self.error: str | None = None
        self._history, self._notebook = history, Notebook()
        self._edits: deque[Edit] = deque()
        self._changed = threading.Condition()

    @property
    def history(self) -> list[Report]:
        """The reports that led to the latest, oldest first: every early one, and fewer later."""
        return self._history.reports

    @property
    def notes(self) -> Notes:
        """Those of the latest report. For any other, use `notes_for`."""
        return self._notebook.notes

    @property
    def can_undo(self) -> bool:
        """Whether `undo_notes` would change anything."""
        return bool(self._notebook.earlier)

    @property
    def can_redo(self) -> bool:
        """Whether `redo_notes` would change anything."""
        return bool(self._notebook.later)

    def notes_for(self, report: Report) -> Notes:
        """Return the present tiers, with the names that belong to this report's snapshot."""
        with self._changed:
            if self.report is None or report.speech is not self.report.speech:
                return report.user_notes
            if report.snapshot is self.report.snapshot:
                return self.notes
            names = report.moment.names if report.moment else report.user_notes.units
            return Notes(names, self.notes.tiers)

    def edit_notes(self, report: Report, change: Callable[[Notes], Notes]) -> None:
        """Change `notes_for(report)`. A change to its units pauses the chain at its snapshot."""
        with self._changed:
            try:
                self._edit(report, change)
            except InputError as error:
                self.error = str(error)

    def undo_notes(self) -> None:
        """Take back the last edit."""
        self._step_notes(self._notebook.undo)

    def redo_notes(self) -> None:
        """Make again the edit that was last undone."""
        self._step_notes(self._notebook.redo)

    @abstractmethod
    def _hold_at(self, report: Report) -> None:
        """Stop sampling, and forget what was asked of the chain since this report."""

    def _edit(self, report: Report, change: Callable[[Notes], Notes]) -> None:
        if self.report is None or report.speech is not self.report.speech:
            raise InputError("these notes are of a corpus that is no longer open")
        before = self.notes_for(report)
        if (after := change(before)) == before:
            return
        if after.units == before.units:
            after = Notes(self.notes.units, after.tiers)
        else:
            after.check_units(report.snapshot.unit_ids.tolist())
            if report.snapshot is not self.report.snapshot or not self.report.moment:
                if not report.moment:
                    raise InputError(
                        f"the chain has passed iteration {report.snapshot.status.iteration:,}, "
                        "so its units cannot be named; pause, and name those of the present one"
                    )
                trace = list(report.moment.run.trace)
                self._show(replace(report, trace=trace, user_notes=before))
        self._step_notes(lambda: self._notebook.edit(after))

    def _step_notes(self, step: Callable[[], None]) -> None:
        with self._changed:
            before = self.notes
            step()
            if self.report and self.notes != before:
                self._show(replace(self.report, user_notes=self.notes))
                self._edits.append(edit := Edit(self.report, before, self.notes))
                if edit.pins:
                    self._hold_at(self.report)
                self._changed.notify()

    def _show(self, report: Report) -> None:
        """Make a report the latest. The caller holds the lock."""
        last, notes = self.report, report.user_notes
        if last and last.snapshot is not report.snapshot:
            self._history.advance(last, report)
        if not (last and last.snapshot is report.snapshot and last.moment in (None, report.moment)):
            self._notebook.turn_to(notes)
        elif notes != self.notes:
            self._notebook.catch_up(notes)
        if report.moment:
            report.moment.names = notes.units
        self.report = report
