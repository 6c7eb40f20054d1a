"""What is the same for every visitor: computed once, in the background, when first asked for."""

import threading
from collections.abc import Callable

from engine.errors import InputError
from engine.progress import Progress
from engine.runs.jobs import Job

_POLL_SECONDS = 0.05


class Pending(Exception):
    """Not ready yet. Its arguments are the present task, and the fraction of it that is done."""


class Shared[Value]:
    """The result of `make(progress)`. Any thread may ask for it."""

    def __init__(self, make: Callable[[Progress], Value]) -> None:
        self._make = make
        self._lock = threading.Lock()
        self._job: Job | None = None
        self._made: list[Value] = []

    @property
    def ready(self) -> bool:
        """Whether it has been made. Asking starts nothing."""
        return bool(self._made)

    def now(self) -> Value:
        """Return it, or raise `Pending`. After a failure, the next call tries again."""
        with self._lock:
            job = self._job = self._job or Job(self._work)
            ended = job.done
            if self._made:
                return self._made[0]
            if ended and job.error:
                self._job = None
                raise InputError(job.error)
            raise Pending(*job.task)

    def wait(self, progress: Progress) -> Value:
        """Return it once it is ready, and pass its progress on meanwhile."""
        while True:
            try:
                return self.now()
            except Pending as pending:
                progress(*pending.args)
            if job := self._job:
                job.wait(_POLL_SECONDS)

    def _work(self, progress: Progress) -> None:
        self._made.append(self._make(progress))
