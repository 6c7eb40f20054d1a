"""The runs that a tab compares, read and then scored in the background."""

from dataclasses import dataclass, replace
from pathlib import Path

from engine.errors import InputError, describe
from engine.progress import Progress
from engine.runs import library
from engine.runs.comparing import frames_for, scores_of
from engine.runs.jobs import Job
from engine.runs.speech import Speech
from engine.runs.store import StoredRun

MOST_RUNS = 6


@dataclass(frozen=True, eq=False)
class Compared:
    """What is known so far of one run."""

    listed: library.Listed
    stored: StoredRun | None = None
    speech: Speech | None = None
    """The open corpus, through the run's front end."""
    scores: dict[str, float | None] | None = None
    failure: str = ""


class Comparison:
    """Keeps what it has found of a run for as long as that run stays chosen and unchanged."""

    def __init__(self, speech: Speech) -> None:
        self.is_scoring = False
        """Scores take hours on a large corpus, so they are found only once they are asked for."""
        self._speech = speech
        self.job: Job | None = None
        self._runs: dict[Path, Compared] = {}

    @property
    def runs(self) -> list[Compared]:
        """In the order in which they were chosen."""
        return list(self._runs.values())

    @property
    def busy(self) -> bool:
        """Whether more is to come."""
        return self.job is not None and not self.job.done

    def choose(self, runs: list[library.Listed]) -> None:
        """Compare these runs, as they now stand."""
        self.close()
        known = self._runs
        self._runs = found = {run.folder: Compared(run) for run in runs[:MOST_RUNS]}
        for folder, old in known.items():
            if folder in found and old.listed.changed == found[folder].listed.changed:
                found[folder] = replace(old, listed=found[folder].listed)
        self.job = Job(lambda progress: self._fill(found, progress))

    def score_or_cancel(self) -> None:
        """Start to score the runs, or stop all work if any is under way."""
        self.is_scoring = not self.busy
        self.choose([run.listed for run in self.runs]) if self.is_scoring else self.close()

    def close(self) -> None:
        """Stop all work."""
        if self.job:
            self.job.cancel()

    def _fill(self, runs: dict[Path, Compared], progress: Progress) -> None:
        for step in (self._read, self._apply, self._score):  # the quickest first, for all the runs
            for folder, run in runs.items():
                try:
                    runs[folder] = run if run.failure else step(run, progress)
                except (InputError, OSError) as error:
                    runs[folder] = replace(run, failure=describe(error))

    def _read(self, run: Compared, progress: Progress) -> Compared:
        progress("Reading", 0)
        return run if run.stored else replace(run, stored=StoredRun.open(run.listed.folder))

    def _apply(self, run: Compared, progress: Progress) -> Compared:
        assert run.stored
        if run.speech:
            return run
        return replace(run, speech=frames_for(run.stored, self._speech, progress=progress))

    def _score(self, run: Compared, progress: Progress) -> Compared:
        assert run.stored and run.speech
        if run.scores or not self.is_scoring:
            return run
        return replace(run, scores=scores_of(run.stored.snapshot, run.speech, progress=progress))
