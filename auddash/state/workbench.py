"""What all of the owner's tabs share, so that a reload finds it again."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from platformdirs import user_downloads_path

from auddash.state import heap
from auddash.state.evaluation import Evaluation
from engine.corpus.corpus import Source
from engine.corpus.files import DEMO, absolute
from engine.features.settings import FrontEndSettings
from engine.progress import Progress
from engine.runs import starting, store
from engine.runs.folders import data_folder, dated_folder, is_run
from engine.runs.jobs import Job
from engine.runs.outcome import Outcome
from engine.runs.runner import Report, Runner
from engine.runs.training import Training

FIRST_PACE = 5.0
"""Iterations a second: slow enough to watch the first units split."""

PHONE_LIKE = "phoneloop"

_open: dict[Source, Workbench] = {}


@dataclass(frozen=True, eq=False)
class Bench:
    """A corpus with the chain that trains on it, and that chain's scores."""

    label: str
    runner: Runner
    evaluation: Evaluation

    def close(self) -> None:
        """Stop all background work, and wait until it has."""
        self.runner.job.cancel()
        self.evaluation.close()
        self.runner.close()
        heap.trim()


class Workbench:
    """One corpus is open at a time. It stays open until the next one has been read."""

    is_visitors = False

    def __init__(self) -> None:
        self.current: Bench | None = None
        self.opening: Bench | None = None
        self.failure: str | None = None
        """Why the last corpus could not be opened, or the last export made."""
        self.last_run: Path | None = None
        """The run that was last asked for, even if its corpus was not found."""
        self.news = ""
        """Where the last export went."""
        self._exporting: Job | None = None
        self.recordings: Path | None = None
        """Where the microphone's takes go, once there is one."""
        self.kind = PHONE_LIKE
        """The model that a corpus of the user's own starts with, when it is opened on the page."""
        self.offers_phones = False
        """Whether the user has yet to choose a model for a corpus named on the command line."""
        self._closing: list[Job] = []

    @property
    def _report(self) -> Report:
        assert self.current and self.current.runner.report
        return self.current.runner.report

    @property
    def task(self) -> tuple[str, float] | None:
        """What is being opened or exported, and how far it has come."""
        if self.opening:
            task, fraction = self.opening.runner.job.task
            return f"Opening {self.opening.label}. {task}", fraction
        return self._exporting.task if self._exporting else None

    def open(
        self, source: Source, front_end: FrontEndSettings | None = None, kind: str | None = None
    ) -> None:
        """Start to read a corpus, for a chain of some model, or a run, in the background."""
        chosen = front_end.to_dict() if front_end else {}
        self._start(
            source.path, lambda p: starting.begin_or_resume(source, kind, chosen, progress=p)
        )

    def open_unasked(self, source: Source) -> None:
        """Start on what the command line names, or on the demo, whose runs do not pile up."""
        self.open(source)
        assert self.opening
        self.opening.runner.is_automatic = source == Source(DEMO)
        self.offers_phones = source.path != DEMO and not is_run(absolute(source.path))

    def add(self, source: Source) -> None:
        """Start a new chain on the open corpus and another together."""
        report = self._report
        own = report.speech.corpus.source
        parts = [part for _, part in own.parts] or [own]
        self.open(Source.joined(*parts, source), report.speech.front_end.settings, self.kind)

    def begin(
        self, kind: str | None = None, *, recipe: str | None = None, prior_from: Path | None = None
    ) -> None:
        """Start a new chain on the open corpus: of a model, by a recipe, or with a run as prior."""
        speech = self._report.speech
        self._start(
            speech.corpus.name,
            lambda p: starting.begin(
                speech, kind, {}, recipe=recipe, prior_from=prior_from, progress=p
            ),
        )

    def reopen(self, run: Path, *, corpus: Source | None = None, fork: bool = False) -> None:
        """Start to open a run, on its own corpus or another, or a copy of it."""
        own = self.current.runner if self.current else None
        folder = self._report.folder if own else None
        own = own if folder and folder.resolve() == run.resolve() else None

        def start(progress: Progress) -> Training:
            if own:  # its last iterations may not be on disk yet
                own.wait_until_saved(progress)
            return starting.reopen(run, corpus or Source(""), progress=progress)

        runner = self._start(run, start)
        if fork:
            runner.fork()

    def import_units(self, units: Path, frame_rate: float | None) -> None:
        """Start to make a run of another system's units of the open corpus, and to open it."""
        corpus = self._report.speech.corpus
        source = replace(corpus.source, features=None, frame_rate=frame_rate)

        def start(progress: Progress) -> Training:
            training = starting.imported(units, source, progress=progress)
            training.origin = store.save_to_library(training, units.name)
            return training

        self._start(units, start)

    def export(self, outcome: Outcome, format_: str) -> None:
        """Start to export to a new folder among the user's downloads."""

        def work(progress: Progress) -> None:
            from engine.export.writing import export

            parent = data_folder() if "AUDDASH_DATA" in os.environ else user_downloads_path()
            folder = dated_folder(parent, f"auddash-{format_}")
            try:
                notes = export(outcome, format_, folder, progress=progress)
            finally:
                with suppress(OSError):
                    folder.rmdir()  # only if nothing was written
            iteration = outcome.snapshot.status.iteration
            done = f"Iteration {iteration:,} of {outcome.name} is exported to {folder}."
            self.news = " ".join([done, *notes])

        if self._exporting is None:
            self.failure, self.news, self._exporting = None, "", Job(work)

    def stop_opening(self) -> None:
        """Stay with the chain that is open."""
        self._discard(self.opening)
        self.opening = None

    def cancel(self) -> None:
        """Stop opening or exporting, and forget how the last one ended."""
        self.stop_opening()
        if self._exporting:
            self._exporting.cancel()
            self._closing.append(self._exporting)
        self._exporting = self.failure = None
        self.news, self.offers_phones = "", False

    def poll(self) -> None:
        """Turn to the new corpus if it is ready, and take note of what has ended."""
        if self.opening and self.opening.runner.report:
            self._discard(self.current)
            self.current, self.opening = self.opening, None
        elif self.opening and self.opening.runner.job.done:
            self._discard(self.opening)
            self.failure, self.opening = self.opening.runner.failure, None
        if self._exporting and self._exporting.done:
            self.failure, self._exporting = self._exporting.error, None

    def _start(self, path: str | Path, start: Callable[[Progress], Training]) -> Runner:
        self._discard(self.opening)
        self.offers_phones = False
        self.last_run = Path(path).resolve() if is_run(Path(path)) else self.last_run
        pace = self.current.runner.pace if self.current else FIRST_PACE
        runner = Runner(start, pace=pace)
        self.opening, self.failure = Bench(Path(path).name, runner, Evaluation(runner)), None
        return runner

    def close(self) -> None:
        """Stop all background work, and wait until it has."""
        self.cancel()
        self._discard(self.current)
        for job in self._closing:
            job.wait()

    def _discard(self, bench: Bench | None) -> None:
        self._closing = [job for job in self._closing if not job.done]
        if bench:
            self._closing.append(Job(lambda _: bench.close()))


def open_workbench(source: Source) -> Workbench:
    """Return the workbench that started on this source. If nothing is open, try that again."""
    workbench = _open.setdefault(source, Workbench())
    workbench.poll()
    if not (workbench.current or workbench.opening):
        workbench.open_unasked(source)
    return workbench


def close_all() -> None:
    """Stop every workbench."""
    while _open:
        _open.popitem()[1].close()
