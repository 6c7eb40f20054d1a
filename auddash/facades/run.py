"""A run, for Python users."""

import warnings
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from auddash.facades.corpus import AnyPath, Corpora, Corpus, path_of, source_of
from engine.arrays import Floats, Ints
from engine.corpus.corpus import Source
from engine.evaluation.options import UnitConvention
from engine.export.writing import export
from engine.models.registry import KINDS, MODELS
from engine.runs import folders, library, starting, store
from engine.runs.held_notes import HeldNotes
from engine.runs.notes import Notes
from engine.runs.outcome import Outcome
from engine.runs.scoring import score_units
from engine.runs.speech import Speech
from engine.runs.store import StoredRun
from engine.runs.trace import to_table
from engine.runs.train import check_can_reach, steps
from engine.runs.training import Training

Callback = Callable[["Run"], object]
"""Called with the run after each iteration. A true result stops training."""

_OWN_CORPUS = Source("")


class Segment(NamedTuple):
    """A stretch of frames with one most likely unit, in seconds from the utterance's start."""

    start: float
    end: float
    unit: int


class Run:
    """Units, and the corpus they are applied to. `train`, `load` and `import_units` give one."""

    def __init__(self, held: Training | StoredRun, source: Source = _OWN_CORPUS) -> None:
        self._held, self._source = held, source
        self._last_notes = HeldNotes(held)

    def __repr__(self) -> str:
        held = self._held
        source = held.speech.corpus.source if isinstance(held, Training) else held.source
        facts = [f"{len(self.units):,} units"]
        if self.model in MODELS:
            facts += [f"iteration {self.iteration:,}", "settled" if self.settled else "not settled"]
        corpus = Path(self._source.path or source.path).name
        return f"<Run of {KINDS[self.model].label} on {corpus!r}: {', '.join(facts)}>"

    @cached_property
    def corpus(self) -> Corpus:
        """The corpus. That of a loaded run is read when it is first needed."""
        held = self._held
        return Corpus(held.speech if isinstance(held, Training) else held.speech(self._source))

    @property
    def model(self) -> str:
        """The model's name, as `train` takes it, or `imported`."""
        return self._held.kind

    @property
    def settings(self) -> dict[str, Any]:
        """The model's settings, as `train` takes them."""
        return self._held.settings.to_dict()

    @property
    def iteration(self) -> int:
        """How many iterations are done."""
        return self._held.snapshot.status.iteration

    @property
    def settled(self) -> bool:
        """Whether the unit count and the log-likelihood have levelled off."""
        return self._held.snapshot.status.settled

    @property
    def units(self) -> Ints:
        """The units' ids, in the order of the posteriorgram's columns. Silence is 0."""
        return self._held.snapshot.unit_ids.copy()

    @property
    def names(self) -> dict[int, str]:
        """What each unit is called, by id: your name for it, another system's label, or its id."""
        notes, snapshot = self._notes.read(), self._held.snapshot
        return {unit: notes.name(snapshot, unit) for unit in self.units.tolist()}

    @property
    def notes(self) -> Notes:
        """Your names and notes of `units`, by id, and the `tiers` of matches that you accepted."""
        held = self._held
        if isinstance(held, StoredRun) and self._source is not _OWN_CORPUS:
            return self._notes.read(held.other(self.corpus._speech))
        return self._notes.read()

    def name_units(
        self, units: int | Iterable[int], name: str | None = None, *, note: str | None = None
    ) -> None:
        """Name a unit or a group, give each a note, or both. "" removes either.

        They are written at once to the folder that the run was loaded from or saved to, if any.
        """
        ids = [int(each) for each in (units if isinstance(units, Iterable) else [units])]
        before = self._notes.read()
        after = before if name is None else before.named(ids, name)
        if note is not None:
            for unit in ids:
                after = after.noted(unit, note)
        after.check_units(self.units.tolist())
        self._notes.write(before, after)

    @property
    def trace(self) -> list[dict[str, Any]]:
        """A row for each iteration, with the columns of `trace.csv`."""
        header, *rows = to_table(self._held.trace)
        return [dict(zip(map(str, header), row, strict=True)) for row in rows]

    def posteriorgram(self, utterance_id: str) -> Floats:
        """Return each unit's posterior probability in an utterance: frames × units."""
        features = self.corpus._speech.features
        rows = features.rows(self.corpus._index(utterance_id))
        return self._held.snapshot.posteriorgram(features, rows)

    def segments(self, utterance_id: str) -> list[Segment]:
        """Return an utterance as (start, end, unit), in order, in seconds from its start."""
        features = self.corpus._speech.features
        found = self._held.snapshot.segments(features, self.corpus._index(utterance_id))
        starts, ends = found.starts / features.frame_rate, found.stops / features.frame_rate
        return list(map(Segment, starts.tolist(), ends.tolist(), found.units.tolist(), strict=True))

    def nmi(self, *, convention: UnitConvention = "default") -> dict[str, Any]:
        """Return NMI and the other unit scores, as `auddash nmi --json` prints them."""
        scores = score_units(self.corpus._speech, self._held.snapshot, convention=convention)
        return self.corpus._with_notes(scores.to_dict()) | {"iteration": self.iteration}

    def abx(self, *, items: AnyPath | None = None, **settings: Any) -> dict[str, Any]:
        """Return the posteriorgrams' ABX errors, as `auddash abx --json` prints them.

        `items` is an item file; without one, items come from the alignment. The settings are
        `item_kind`, `most_items`, `context`, `distance` and `convention`.
        """
        return self.corpus._abx(self._held.snapshot, items, settings)

    def apply(self, corpus: Corpora) -> Run:
        """Return the units as they stand on another corpus, through the run's own front end."""
        stored = self._stored()
        run = Run(stored, source_of(corpus))
        run._last_notes = self._notes
        if isinstance(corpus, Corpus):  # exactly these utterances, even in the run's own folder
            run.corpus = Corpus(Speech.of(corpus._speech.corpus, stored.front_end))
        run.posteriorgram(run.corpus.utterances[0])  # a corpus that does not fit is refused at once
        return run

    def train(
        self,
        *,
        iterations: int | None = None,
        callback: Callback | None = None,
        heldout: Corpora | None = None,
        **settings: Any,
    ) -> Run:
        """Go on with the same chain, in place. The arguments are those of `auddash.train`.

        `iterations` is the total, and only live settings may change. A run with named units stays
        as it is: the result is a fork, and a warning says where that is saved.
        """
        training = self._training()
        check_can_reach(training, iterations)
        later = starting.later_settings(training, settings)
        run, notes, home = self, self._notes.read(), self._notes.home
        if notes.units:
            if training.is_done(iterations) and later.to_dict() == training.settings.to_dict():
                return self
            training = self._stored().take_up(training.speech)
            run = Run(training)
            run._last_notes = HeldNotes(training, notes.unnamed())
        starting.hold_out(training, None if heldout is None else source_of(heldout))
        training.configure(later)
        try:
            for _ in steps(training, iterations):
                if (callback and callback(run)) or run._notes.read().units:  # named meanwhile
                    break
        finally:
            if run is not self:
                folder = folders.fork_folder(home.folder) if home else library.new_folder()
                run.save(folder)
                warnings.warn(
                    f"the run has named units, so it stays as it is and goes on in {folder}",
                    stacklevel=2,
                )
        return run

    def save(self, folder: AnyPath) -> None:
        """Write the run to a new or empty folder, for `load`, the command line or the dashboard."""
        self._notes.save_with(StoredRun.of(self._training()), path_of(folder))

    def export(self, folder: AnyPath, format: str) -> list[str]:
        """Write files as `auddash export --format` does, to a new or empty folder. Return notes."""
        held, speech = self._held, self.corpus._speech
        outcome = Outcome(
            self._name, speech, held.kind, held.settings, held.snapshot, held.trace, self.notes
        )
        return export(outcome, format, path_of(folder))

    @property
    def _name(self) -> str:
        if isinstance(self._held, StoredRun):
            return self._held.name
        return f"{self._held.speech.corpus.name}-{self.model}"

    @property
    def _notes(self) -> HeldNotes:
        self._last_notes = self._last_notes.for_run(self._held)
        return self._last_notes

    def _stored(self) -> StoredRun:
        held = self._held
        return StoredRun.of(held, self._name) if isinstance(held, Training) else held

    def _training(self) -> Training:
        """Return the chain, which a loaded run rebuilds only now."""
        if isinstance(self._held, StoredRun):
            self._held = self._held.training(self._source)
        return self._held

    def _on_disk(self) -> Path:
        """Return a folder that holds the run as it stands: its own, or a new one in the library."""
        if isinstance(self._held, StoredRun) and self._source is _OWN_CORPUS:
            return self._held.folder
        folder, _ = store.save_to_library(self._training(), self._name)
        self._notes.copy_to(folder)
        return folder
