"""A run: taken from a training or read from its folder, and saved or taken up again."""

from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np

from engine.arrays import State
from engine.corpus.corpus import Source
from engine.damage import typed
from engine.errors import InputError
from engine.features.front_end import FrontEnd
from engine.features.settings import FrontEndSettings
from engine.models.protocol import Snapshot, Status
from engine.models.registry import KINDS
from engine.models.settings import ModelSettings
from engine.progress import Progress, quiet
from engine.runs import checkpoints, folders, library, whereabouts
from engine.runs.checkpoints import FORMAT, reading
from engine.runs.imprint import Imprint
from engine.runs.notes import Notes
from engine.runs.notes_file import NotesFile, OtherCorpus
from engine.runs.outcome import Outcome
from engine.runs.provenance import Provenance, TracedTraining, provenance_of
from engine.runs.speech import Speech
from engine.runs.trace import TraceRow, from_arrays, to_arrays, to_table
from engine.runs.training import Training

_DRIFT = 0.1  # nats per frame: more than another processor or decoder can account for


def save_new(training: Training, folder: Path) -> str:
    """Save a run to a new or empty folder, and return the checkpoint's name."""
    with folders.claimed(folder, new=True):
        return save(training, folder)


def save_to_library(training: Training, name: str) -> tuple[Path, str]:
    """Save a run among the dashboard's own, and return its folder and checkpoint."""
    return StoredRun.of(training).save_to_library(name)


def save(training: Training, folder: Path) -> str:
    """Write a checkpoint to a folder that the caller has claimed, and return its name."""
    return StoredRun.of(training).save(folder)


@dataclass(frozen=True, eq=False)
class StoredRun:
    """All that a run's folder holds but its notes. It never changes."""

    folder: Path
    checkpoint: str
    """Empty for a run that is only in memory, whose `folder` is then just a name."""
    source: Source
    imprint: Imprint
    front_end: FrontEnd
    kind: str
    settings: ModelSettings
    snapshot: Snapshot
    trace: list[TraceRow]
    chain: State
    remarks: tuple[str, ...] = ()
    """The model's notes."""
    provenance: Provenance = field(default_factory=Provenance)

    @classmethod
    def of(cls, training: Training, name: str = "the run") -> Self:
        """Take a copy of a training as it stands."""
        speech = training.speech
        return cls(
            Path(name),
            "",
            speech.corpus.source,
            speech.imprint,
            speech.front_end,
            training.kind,
            training.settings,
            training.snapshot,
            list(training.trace),
            _copied(training.model.state()),
            training.model.notes,
            provenance_of(training),
        )

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Read a run, even one that is being written, without touching its corpus."""
        folders.check_is_run(folder)
        with reading(folder):
            description, groups = checkpoints.read(folder)
            kind, units = KINDS[description["model"]], groups["units"]
            front_end = FrontEndSettings().changed(**description["front_end"])
            status = typed(Status(**description["status"]))
            return cls(
                folder,
                description["checkpoint"],
                Source.from_dict(description["corpus"]),
                Imprint(**groups["frames"]),
                kind.front_end.restore(front_end, groups["front_end"]),
                description["model"],
                kind.settings().changed(**description["settings"]),
                kind.model.restore_snapshot(
                    status, units["ids"], units["shares"], groups["snapshot"]
                ),
                from_arrays(groups["trace"]),
                groups["chain"],
                tuple(description.get("notes", ())),
                Provenance.restore(description, groups),
            )

    def save(self, folder: Path) -> str:
        """Write a checkpoint to a folder that the caller has claimed, and return its name."""
        snapshot = self.snapshot
        groups = {
            "front_end": self.front_end.state(),
            "frames": self.imprint.state(),
            "units": {"ids": snapshot.unit_ids, "shares": snapshot.unit_shares},
            "snapshot": snapshot.state(),
            "chain": self.chain,
            "trace": to_arrays(self.trace),
            **self.provenance.groups(),
        }
        description = {
            "format": FORMAT,
            "corpus": self.source.to_dict(),
            "front_end": self.front_end.settings.to_dict(),
            "model": self.kind,
            "settings": self.settings.to_dict(),
            "status": asdict(snapshot.status),
            "units": len(snapshot.unit_ids),
            "notes": self.remarks,
            **self.provenance.description(),
        }
        return checkpoints.write(folder, description, groups, to_table(self.trace))

    def save_to_library(self, name: str) -> tuple[Path, str]:
        """Save it among the dashboard's own runs, and return its folder and checkpoint."""
        folder = library.new_folder()
        try:
            with folders.claimed(folder, new=True):
                checkpoint = self.save(folder)
        finally:
            with suppress(OSError):
                folder.rmdir()  # only if nothing was written
        library.rename(folder, name)
        return folder, checkpoint

    @property
    def name(self) -> str:
        """What the run is called."""
        return library.name_of(self.folder) if self.checkpoint else str(self.folder)

    def other(self, speech: Speech) -> OtherCorpus | None:
        """Return what its notes know a corpus by, or None for its own corpus or a copy of that."""
        if self.is_own(speech.corpus.source) or not self.imprint.change(speech):
            return None
        return OtherCorpus(speech.corpus.source.path, str(speech.imprint.layout))

    def notes(self, speech: Speech | None = None) -> Notes:
        """Read its names, with the tiers of a corpus that it is applied to, or of its own."""
        file = NotesFile(self.folder, self.snapshot, self.other(speech) if speech else None)
        return file.read() if self.checkpoint else Notes()

    @property
    def has_lost_its_corpus(self) -> bool:
        """Whether the corpus is no longer where it was."""
        return bool(whereabouts.lost(self.source))

    def is_own(self, source: Source) -> bool:
        """Return whether a source has no path, or the run's own, or is its corpus, moved."""
        return whereabouts.is_own(self.source, source)

    def speech(self, source: Source, *, progress: Progress = quiet) -> Speech:
        """Pass a corpus through the run's front end. If it is the run's own, say if it changed."""
        if not self.is_own(source):
            return self.load(self.at_its_rate(source), progress)
        own = self._own(source)
        if source.path and own.leave_out != source.leave_out and not self.has_lost_its_corpus:
            # Naming the corpus again applies the run to all of it, such as to a held-out speaker.
            return self.load(replace(own, leave_out=source.leave_out), progress)
        speech = self.load(own, progress)
        if change := self.imprint.change(speech):
            warning = f"Warning: the corpus has changed since the run was trained: {change}."
            return replace(
                speech, corpus=replace(speech.corpus, notes=(warning, *speech.corpus.notes))
            )
        return speech

    def outcome(self, source: Source, *, progress: Progress = quiet) -> Outcome:
        """Apply the run to a corpus, as `speech` finds it."""
        speech = self.speech(source, progress=progress)
        return Outcome(
            self.name,
            speech,
            self.kind,
            self.settings,
            self.snapshot,
            self.trace,
            self.notes(speech),
        )

    def training(self, source: Source, *, progress: Progress = quiet) -> Training:
        """Take up the chain where it stopped, on its own corpus, which may have moved."""
        training = self.take_up(self.load(self._own(source), progress), progress=progress)
        training.get_ready(progress)
        return training

    def take_up(self, speech: Speech, *, progress: Progress = quiet) -> Training:
        """Do as `training` does, with the corpus already loaded."""
        other = f"{speech.corpus.source.path}: is not the speech that {self.folder} was trained on"
        if change := self.imprint.change(speech):
            raise InputError(f"{other}: {change}")
        with reading(self.folder):
            training = TracedTraining(
                self.imprint.as_then(speech),
                self.kind,
                self.settings,
                self.provenance,
                state=self.chain,
                progress=progress,
            )
        self.restore(training)
        if abs(training.model.snapshot().status.loglik - self.snapshot.status.loglik) > _DRIFT:
            raise InputError(other)
        return training

    def restore(self, training: Training) -> None:
        """Bring a training of this run to the checkpoint."""
        training.configure(self.settings)
        with reading(self.folder):
            training.model.restore(_copied(self.chain))
        training.snapshot, training.trace = self.snapshot, list(self.trace)
        training.seconds = self.trace[-1].seconds if self.trace else training.seconds
        training.origin = (self.folder, self.checkpoint) if self.checkpoint else None

    def _own(self, source: Source) -> Source:
        try:
            return whereabouts.own_with(self.source, source)
        except InputError as error:
            raise InputError(f"{self.folder}: {error}") from error

    def at_its_rate(self, source: Source) -> Source:
        """Return another corpus, whose ready-made features have the run's rate unless it says."""
        said = source.frame_rate or any(part.frame_rate for _, part in source.parts)
        return source if said else replace(source, frame_rate=self.source.frame_rate)

    def load(self, source: Source, progress: Progress) -> Speech:
        """Pass a corpus through the front end, read exactly as `source` says."""
        speech = Speech.load(source, self.front_end, progress=progress)
        try:
            self.snapshot.labels(speech.features, slice(0, 1))
        except InputError as error:
            raise InputError(f"{source.path}: {error}") from error
        return speech


def _copied(state: State) -> State:
    """A model may go on to change the arrays that it gave or was given."""
    return {name: np.array(array) for name, array in state.items()}
