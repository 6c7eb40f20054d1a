"""What a run was begun with, besides its corpus and settings."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from engine.arrays import State
from engine.corpus.corpus import Source
from engine.errors import InputError
from engine.models.protocol import Model, Snapshot, Status
from engine.models.registry import KINDS, MODELS
from engine.models.settings import ModelSettings
from engine.progress import Progress, quiet
from engine.runs.recipes import RECIPES
from engine.runs.speech import Speech
from engine.runs.training import Training


@dataclass(frozen=True, eq=False)
class PriorRun:
    """The run that a prior came from. Its snapshot is copied, since the run may change or go."""

    run: str | None
    """Its folder, if it had one."""
    name: str
    kind: str
    snapshot: Snapshot


@dataclass(frozen=True, eq=False)
class Provenance:
    """What is not set leaves no trace in a run's files."""

    recipe: str | None = None
    prior: PriorRun | None = None
    heldout: Source | None = None

    def for_reset(self, kind: str) -> Provenance:
        """Return as much as holds for a new chain of this model."""
        is_same = self.recipe in RECIPES and RECIPES[self.recipe].kind == kind
        return Provenance(
            self.recipe if is_same else None, self.prior if takes_prior(kind) else None
        )

    def description(self) -> dict[str, Any]:
        """Return its part of `run.json`."""
        fields: dict[str, Any] = {"recipe": self.recipe}
        fields["heldout"] = self.heldout and self.heldout.to_dict()
        fields["prior_from"] = (prior := self.prior) and {
            "run": prior.run,
            "name": prior.name,
            "model": prior.kind,
            "status": asdict(prior.snapshot.status),
        }
        return {name: value for name, value in fields.items() if value}

    def groups(self) -> dict[str, State]:
        """Return its part of the checkpoint."""
        if self.prior is None:
            return {}
        snapshot = self.prior.snapshot
        units: State = {"ids": snapshot.unit_ids, "shares": snapshot.unit_shares}
        return {"prior": snapshot.state(), "prior_units": units}

    @classmethod
    def restore(cls, description: Mapping[str, Any], groups: Mapping[str, State]) -> Provenance:
        """Undo `description` and `groups`."""
        prior, heldout = None, description.get("heldout")
        if about := description.get("prior_from"):
            units = groups["prior_units"]
            snapshot = KINDS[about["model"]].model.restore_snapshot(
                Status(**about["status"]), units["ids"], units["shares"], groups["prior"]
            )
            prior = PriorRun(about["run"], about["name"], about["model"], snapshot)
        return cls(description.get("recipe"), prior, heldout and Source.from_dict(heldout))


class TracedTraining(Training):
    """A training that knows its provenance, and has taken its prior."""

    def __init__(
        self,
        speech: Speech,
        kind: str,
        settings: ModelSettings,
        provenance: Provenance,
        *,
        state: State | None = None,
        progress: Progress = quiet,
    ) -> None:
        super().__init__(speech, kind, settings, state=state, progress=progress)
        self.provenance = provenance
        if prior := provenance.prior:
            try:
                self.model.inherit(prior.snapshot)
            except InputError as error:
                raise InputError(f"{prior.run or prior.name}: {error}") from error
            self.snapshot = self.model.snapshot()


def provenance_of(training: Training) -> Provenance:
    """Return what any training was begun with."""
    return training.provenance if isinstance(training, TracedTraining) else Provenance()


def takes_prior(kind: str) -> bool:
    """Return whether a model can take another run's posterior as its prior."""
    return kind in MODELS and MODELS[kind].model.inherit is not Model.inherit
