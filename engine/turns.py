"""Many threads' work, a few pieces at a time.

The Python between kernels holds the interpreter's lock, so thirty chains at once would go no faster
than one or two, and would starve a server in the same process.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from engine.progress import Progress

_LOOK_SECONDS = 0.25  # between looks at whether the waiting work was cancelled
_LEAD_SECONDS = 1.0  # the most that hurrying puts anyone ahead of the others


class Turns:
    """A fair queue: whoever has had the least time goes next."""

    def __init__(self, at_once: int) -> None:
        self._free = at_once
        self._lock = threading.Lock()
        self._waiting: dict[threading.Event, Share] = {}
        self._clock = 0.0

    @contextmanager
    def taken(self, share: Share, progress: Progress) -> Iterator[None]:
        """Wait for a turn, and hold it. `progress` may raise meanwhile, to give up."""
        called = threading.Event()
        with self._lock:
            share.seconds = max(share.seconds, self._clock)  # idling earns no credit
            self._waiting[called] = share
            self._call()
        began = None
        try:
            while not called.wait(_LOOK_SECONDS):
                progress("Waiting for a turn", 0)
            began = time.monotonic()
            yield
        finally:
            with self._lock:
                share.seconds += time.monotonic() - began if began else 0
                if self._waiting.pop(called, None) is None:
                    self._free += 1
                    self._call()

    def _call(self) -> None:
        if self._free and (waiting := self._waiting):
            self._clock = max(self._clock, min(share.seconds for share in waiting.values()))
            called = min(waiting, key=lambda each: waiting[each].place)
            del waiting[called]
            self._free -= 1
            called.set()


class Share:
    """One party's account with a queue. `hurries` says whether someone awaits its next turn."""

    def __init__(self, hurries: Callable[[], bool] = bool) -> None:
        self.seconds = 0.0
        self._hurries = hurries

    @property
    def place(self) -> float:
        """The lowest goes first."""
        return self.seconds - _LEAD_SECONDS * self._hurries()
