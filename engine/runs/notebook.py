"""The notes that are being edited, with undo."""

from collections import deque
from itertools import groupby

from engine.runs.notes import Notes

MOST_UNDONE = 200


class Notebook:
    """The notes of the snapshot on show. No earlier state has the names of another snapshot."""

    def __init__(self) -> None:
        self.notes = Notes()
        self.earlier: deque[Notes] = deque(maxlen=MOST_UNDONE)
        self.later: deque[Notes] = deque()

    def edit(self, notes: Notes) -> None:
        """Take new notes, as a step that can be undone."""
        self.earlier.append(self.notes)
        self.later.clear()
        self.notes = notes

    def undo(self) -> None:
        """Go back a step, if there is one."""
        self._move(self.earlier, self.later)

    def redo(self) -> None:
        """Take again the step that was last undone, if there is one."""
        self._move(self.later, self.earlier)

    def turn_to(self, notes: Notes) -> None:
        """Take the notes of another snapshot. Of the steps, those that changed tiers remain."""
        for states in (self.earlier, self.later):
            tiers = [each for each, _ in groupby(each.tiers for each in (*states, self.notes))]
            states.clear()
            states.extend(Notes(notes.units, each) for each in tiers[:-1])
        self.notes = notes

    def catch_up(self, notes: Notes) -> None:
        """Take in what another program changed, which no undoing here takes back."""
        for states in (self.earlier, self.later):
            merged = [each.merged(self.notes, notes) for each in states]
            states.clear()
            states.extend(merged)
        self.notes = notes

    def _move(self, source: deque[Notes], to: deque[Notes]) -> None:
        if source:
            to.append(self.notes)
            self.notes = source.pop()
