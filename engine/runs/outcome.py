"""A run at one iteration, applied to a corpus: what is scored, exported and compared."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.models.protocol import Snapshot
from engine.models.settings import ModelSettings
from engine.runs.notes import Notes
from engine.runs.speech import Speech
from engine.runs.trace import TraceRow


@dataclass(frozen=True, eq=False)
class Outcome:
    """`speech` is the corpus that it was trained on, or another one through the same front end."""

    name: str
    speech: Speech
    kind: str
    settings: ModelSettings
    snapshot: Snapshot
    trace: Sequence[TraceRow]
    notes: Notes = field(default_factory=Notes)
