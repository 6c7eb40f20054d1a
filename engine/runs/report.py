"""What the runner publishes."""

from dataclasses import dataclass, field
from pathlib import Path

from engine.models.protocol import Dial, Snapshot
from engine.models.registry import KINDS
from engine.models.settings import ModelSettings
from engine.runs import library
from engine.runs.keeper import Keeper, Moment
from engine.runs.notes import Notes
from engine.runs.outcome import Outcome
from engine.runs.provenance import Provenance, provenance_of
from engine.runs.speech import Speech
from engine.runs.trace import TraceRow


@dataclass(frozen=True, eq=False)
class Report:
    """One chain at one iteration."""

    chain: int
    """Counts resets. Unit ids and iterations compare only within a chain."""
    speech: Speech
    kind: str
    settings: ModelSettings
    snapshot: Snapshot
    trace: list[TraceRow]
    """Shared with the chain, so it may have gone past the snapshot. A chain that has returned to
    an earlier moment has a new list."""
    dials: dict[str, Dial]
    notes: tuple[str, ...]
    """The model's remarks."""
    read_only: bool
    folder: Path | None
    """Where the chain is saved, once it is."""
    provenance: Provenance
    user_notes: Notes = field(default_factory=Notes)
    """As they were when it was published. `Runner.notes_for` gives them as they are."""
    moment: Moment | None = None
    """With one, its units can be named. A runner at rest gives one unasked."""

    @classmethod
    def of(cls, keeper: Keeper, chain: int) -> Report:
        """Return the report of a chain as it stands."""
        training = keeper.training
        return cls(
            chain,
            training.speech,
            training.kind,
            training.settings,
            training.snapshot,
            training.trace,
            training.model.dials(),
            training.model.notes,
            training.model.read_only,
            keeper.folder,
            provenance_of(training),
            keeper.notes,
            keeper.moment,
        )

    @property
    def name(self) -> str:
        """What the run is called."""
        return library.name_of(self.folder) if self.folder else KINDS[self.kind].label

    def outcome(self) -> Outcome:
        """Return the run at this iteration."""
        trace = self.trace[: self.snapshot.status.iteration]
        return Outcome(
            self.name, self.speech, self.kind, self.settings, self.snapshot, trace, self.user_notes
        )
