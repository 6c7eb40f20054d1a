"""What units are called on the page."""

from dataclasses import dataclass, field

from engine.models.protocol import SILENCE_UNIT, Snapshot
from engine.runs.notes import Notes


@dataclass(frozen=True, eq=False)
class Names:
    """A snapshot, with the user's notes of it."""

    snapshot: Snapshot
    notes: Notes = field(default_factory=Notes)

    def short(self, unit: int) -> str:
        """Return what a unit is called in a tier or on an axis."""
        return self.notes.name(self.snapshot, unit)

    def long(self, unit: int) -> str:
        """Return what it is called in a sentence."""
        own, name = self.snapshot.name(unit), self.notes.of(unit).name
        title = "Silence" if (unit, own) == (SILENCE_UNIT, "sil") else f"Unit {own}"
        return f"{title} ({name})" if name else title
