"""The studies of this process. They outlive a tab, and a change of corpus."""

import atexit
import threading
from dataclasses import dataclass
from typing import TYPE_CHECKING

from engine.late import LATE_IMPORT
from engine.progress import Progress
from engine.runs.jobs import Job
from engine.studies.settings import Options

if TYPE_CHECKING:
    from engine.studies.study import Study


@dataclass(frozen=True, eq=False)
class Started:
    """A study, and the job that runs or ran it."""

    study: Study
    corpus: str
    job: Job


_started: dict[str, Started] = {}
_turn = threading.Lock()  # one study has all the cores, and the others wait


def latest(name: str | None = None) -> Started | None:
    """Return the study of this name, or of any, that was started last."""
    return _started.get(name) if name else next(reversed(_started.values()), None)


def any_running() -> bool:
    """Return whether a study is running, or waiting to."""
    return not all(each.job.done for each in _started.values())


def start(name: str, options: Options, corpus: str) -> None:
    """Start a study, unless one of that name is running. Finished points are reused."""
    with LATE_IMPORT:
        from engine.studies.study import Study  # which loads Matplotlib

    study = Study(name, options)

    def work(progress: Progress) -> None:
        while not _turn.acquire(timeout=0.1):
            progress("Waiting for another study to end", 0)
        try:
            study.run(progress)
        finally:
            _turn.release()

    if (last := latest(study.name)) is None or last.job.done:
        _started.pop(study.name, None)
        _started[study.name] = Started(study, corpus, Job(work))


def resume(name: str) -> None:
    """Go on with a study that was stopped, on its own corpus."""
    if stopped := latest(name):
        start(name, stopped.study.options, stopped.corpus)


def stop(name: str) -> None:
    """Stop a study within an iteration. Its finished points are kept."""
    if running := latest(name):
        running.job.cancel()


@atexit.register
def close() -> None:
    """Stop every study, and wait until each has saved its files."""
    for name in _started:
        stop(name)
    while _started:
        _started.popitem()[1].job.wait()
