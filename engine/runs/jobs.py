"""Work that goes on in the background while a page looks on."""

import threading
from collections.abc import Callable

from engine.errors import describe
from engine.progress import Cancelled, Progress


class Job:
    """Runs `work(progress)` on a thread of its own, at once. Any thread may read the attributes."""

    def __init__(self, work: Callable[[Progress], None]) -> None:
        self.task: tuple[str, float] = ("Starting", 0.0)
        self.error: str | None = None
        self.done = False
        self._cancelled = False
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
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
            if not (isinstance(error, RuntimeError) and "shutdown" in str(error)):
                self.error = describe(error)  # unless Python is exiting, and has shut the pool
        finally:
            self.done = True
