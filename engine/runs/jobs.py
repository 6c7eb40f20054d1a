"""Work that goes on in the background while a page looks on."""

import threading
from collections.abc import Callable

from engine import workers  # noqa: F401  (its pool must ask to be stopped at exit before we do)
from engine.errors import describe
from engine.progress import Cancelled, Progress

_running: set[Job] = set()


class Job:
    """Runs `work(progress)` on a thread of its own, at once. Any thread may read the attributes."""

    def __init__(self, work: Callable[[Progress], None]) -> None:
        self.task: tuple[str, float] = ("Starting", 0.0)
        self.error: str | None = None
        self.done = False
        self._cancelled = False
        self._thread = threading.Thread(None, self._run, "auddash-job", (work,), daemon=True)
        _running.add(self)
        self._thread.start()

    def cancel(self) -> None:
        """Stop at the next report of progress, without an error."""
        self._cancelled = True

    def wait(self, seconds: float | None = None) -> None:
        """Return when the job is done, or after so many seconds."""
        self._thread.join(seconds)

    def _report(self, task: str, fraction: float) -> None:
        if self._cancelled:
            raise Cancelled
        self.task = task, fraction

    def _run(self, work: Callable[[Progress], None]) -> None:
        try:
            work(self._report)
        except Cancelled:
            pass
        except Exception as error:
            if not (self._cancelled and isinstance(error, RuntimeError)):  # the pool has shut
                self.error = describe(error)
        finally:
            self.done = True
            _running.discard(self)


def _cancel_all() -> None:
    for job in _running.copy():
        job.cancel()


# Unlike `atexit`, this comes before Python waits for the pool, which a job would keep busy.
threading._register_atexit(_cancel_all)  # type: ignore[attr-defined]
