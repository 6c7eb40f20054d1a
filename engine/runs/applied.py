"""A stored run on speech that it was not trained on."""

from engine.models.frozen import Frozen
from engine.runs.speech import Speech
from engine.runs.store import StoredRun
from engine.runs.training import Training


class AppliedRun(Training):
    """Stands where a training would, and cannot step."""

    def __init__(self, stored: StoredRun, speech: Speech) -> None:
        note = f"{stored.name} is applied to this corpus, and does not train on it."
        model = Frozen(stored.snapshot, (note,))
        super().__init__(speech, stored.kind, stored.settings, model=model)
        self.stored, self.trace = stored, stored.trace
