"""A stored run on speech that it was not trained on."""

from engine.arrays import Floats, Ints, State
from engine.errors import InputError
from engine.models.finished import Finished
from engine.models.protocol import Snapshot, Status
from engine.runs.speech import Speech
from engine.runs.store import StoredRun
from engine.runs.training import Training


class _Applied(Finished):
    """Can be heard, scored and exported, and nothing else."""

    _refusal = "this run is only applied to this corpus, and cannot train on it"

    def state(self) -> State:
        raise InputError("an applied run is not saved again; export it, or save the run itself")

    @staticmethod
    def restore_snapshot(status: Status, ids: Ints, shares: Floats, state: State) -> Snapshot:
        raise InputError(_Applied._refusal)


class AppliedRun(Training):
    """Stands where a training would, and cannot step."""

    def __init__(self, stored: StoredRun, speech: Speech) -> None:
        note = f"{stored.name} is applied to this corpus, and does not train on it."
        model = _Applied(stored.snapshot, (note,))
        super().__init__(speech, stored.kind, stored.settings, model=model)
        self.stored, self.trace = stored, stored.trace
