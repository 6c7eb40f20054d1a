"""Refreshing visitors' tabs one at a time, as often as the server can afford."""

import asyncio
import math
import time
from collections.abc import Callable
from contextvars import Context

from bokeh.document import Document

from auddash.state import classroom, rations

_LEAST_SECONDS = 0.2  # between two refreshes of a tab
_HEED_SECONDS = 2.0  # after a visitor's click, for which that tab goes ahead of the others
_HEED = 10  # times as often
_REST = 1.5  # for each second of work, so that clicks and chains get the rest
_LONGEST_REST_SECONDS = 0.1

_callers: list[Caller] = []
_task: asyncio.Task[None] | None = None


class Caller:
    """A tab on the round. While its websocket is shut it is passed over, and is `away`."""

    def __init__(
        self, document: Document, refresh: Callable[[], None], away: Callable[[], None]
    ) -> None:
        self._document, self._refresh, self._away = document, refresh, away
        self._heard = self._refreshed = 0.0
        self._is_pending = False

    def heed(self) -> None:
        """Take note that the visitor has done something, and will be looking for its effect."""
        self._heard = time.monotonic()

    def join(self) -> None:
        """Be refreshed from now on, for as long as the session lasts."""
        global _task
        self._heard = self._refreshed = time.monotonic()
        _callers.append(self)
        rations.server_loop = asyncio.get_running_loop()
        if _task is None or _task.done():
            # Panel keeps the present tab in a context variable, which the others must not inherit.
            _task = asyncio.create_task(_go_round(), context=Context())

    def need(self, now: float) -> float:
        """Return how much it needs a refresh: not at all, if that is 0."""
        context = self._document.session_context
        session = getattr(context, "session", None)
        if not (session and session.connection_count):
            self._away()
            return 0 if session else -math.inf
        waited = now - self._refreshed
        if self._is_pending or waited < _LEAST_SECONDS:
            return 0
        return waited * (_HEED if now < self._heard + _HEED_SECONDS else 1)

    def call(self) -> None:
        """Refresh it, as soon as its document is free."""
        self._is_pending = True
        self._document.add_next_tick_callback(self._run)

    def _run(self) -> None:
        try:
            self._refresh()
        finally:
            self._is_pending, self._refreshed = False, time.monotonic()


async def _go_round() -> None:
    while _callers or not classroom.room.is_empty:
        began = time.thread_time()
        if _call_next():
            await asyncio.sleep(0.001)  # the refresh runs meanwhile
            await asyncio.sleep(min(_REST * (time.thread_time() - began), _LONGEST_REST_SECONDS))
        else:
            await asyncio.sleep(_LEAST_SECONDS / 4)
        classroom.room.sweep()


def _call_next() -> bool:
    now = time.monotonic()
    needs = {caller: caller.need(now) for caller in _callers}
    _callers[:] = [caller for caller, need in needs.items() if need >= 0]
    if is_needed := max(needs.values(), default=0) > 0:
        max(needs, key=needs.__getitem__).call()
    return is_needed
