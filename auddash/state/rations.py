"""What a visitor may make the server compute and hold, and the queues in which visitors wait."""

import asyncio
import logging
import math
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from engine import workers
from engine.errors import InputError
from engine.models.registry import DEFAULT_MODEL, MODELS, model_named
from engine.models.settings import ModelSettings
from engine.progress import Cancelled, Progress
from engine.runs.notes import Notes
from engine.runs.report import Report
from engine.runs.runner import Runner
from engine.runs.speech import Speech
from engine.runs.training import Training
from engine.turns import Share, Turns

MOST = {"units": 200, "gaussians": 4}
"""Of the settings that size a model."""
MOST_PACE = 20.0
MOST_ITERATIONS = 5000
MOST_UNITS_FOUND = 400
MOST_MATCHES = 500

STEPS = Turns(1 if workers.thread_count() < 4 else 2)
SCORES, LISTENING = Turns(1), Turns(1)
"""These take seconds and much memory, so they have queues of their own and hold up no chain."""

FAILED = "something went wrong on the server; its terminal says what"

_LONGEST_YIELD_SECONDS = 2.0

server_loop: asyncio.AbstractEventLoop | None = None
"""That which serves the visitors' pages, once there are any."""


def _yield_to_pages() -> None:
    """Wait until the server's thread is through what it has in hand, so that pages go first."""
    if server_loop and server_loop.is_running():
        with suppress(RuntimeError):  # it has closed since
            server_loop.call_soon_threadsafe((through := threading.Event()).set)
            through.wait(_LONGEST_YIELD_SECONDS)


@contextmanager
def in_turn(turns: Turns, share: Share, progress: Progress) -> Iterator[None]:
    """Hold a turn. A failure that is not the visitor's own may name files, so it is only logged."""
    with turns.taken(share, progress):
        _yield_to_pages()
        try:
            yield
        except InputError, Cancelled:
            raise
        except Exception as error:
            logging.getLogger("auddash").error("a visitor's work failed", exc_info=error)
            raise InputError(FAILED) from error


class VisitorsRunner(Runner):
    """Keeps nothing on disk, takes turns with the others, and refuses to grow large."""

    def __init__(self, speech: Speech, pace: float) -> None:
        self.is_watched = False
        """It stands still unless a tab shows it, so that nobody misses the first splits."""
        self._share = Share(self._is_awaited)

        def start(progress: Progress) -> Training:
            with self._leave_to_step(progress):
                settings = MODELS[DEFAULT_MODEL].settings()
                return Training(speech, DEFAULT_MODEL, settings, progress=progress)

        super().__init__(start, pace=pace, keep=False)

    def reset(self, kind: str | None = None, settings: ModelSettings | None = None) -> None:
        model_named(kind or self.kind)
        for name, most in MOST.items():
            if getattr(settings, name, 0) > most:
                raise InputError(f"{name} must be at most {most} on a shared server")
        super().reset(kind, settings)

    def set_pace(self, pace: float) -> None:
        super().set_pace(min(pace, MOST_PACE))

    def edit_notes(self, report: Report, change: Callable[[Notes], Notes]) -> None:
        def bounded(notes: Notes) -> Notes:
            notes = change(notes)
            if sum(map(len, notes.tiers.values())) > MOST_MATCHES:
                raise InputError(f"at most {MOST_MATCHES} matches are kept on a shared server")
            return notes

        super().edit_notes(report, bounded)

    def _is_awaited(self) -> bool:
        """Return whether the visitor has asked for something that the next turn will bring."""
        is_asked = self._resetting or self._steps or self._asked or self._edits or not self.running
        return bool(is_asked or self.report is None or self.report.settings is not self.settings)

    def _leave_to_step(self, progress: Progress) -> AbstractContextManager[None]:
        return in_turn(STEPS, self._share, progress)

    def _wait(self, began: float) -> float:
        is_wanted = self.is_watched or self._resetting or self._steps
        return super()._wait(began) if is_wanted else math.inf

    def _step(self, settings: ModelSettings) -> None:
        snapshot = self._keeper.training.snapshot
        if snapshot.status.iteration >= MOST_ITERATIONS:
            raise InputError(
                f"a chain ends at {MOST_ITERATIONS:,} iterations on a shared server; press Reset"
            )
        if len(snapshot.unit_ids) > MOST_UNITS_FOUND:
            raise InputError(
                f"a chain ends past {MOST_UNITS_FOUND} units on a shared server; "
                "move the sliders back, and press Reset"
            )
        super()._step(settings)
