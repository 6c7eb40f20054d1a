"""The visitors' places: who has one, and when it is freed."""

import time
from dataclasses import dataclass, field
from functools import partial

from auddash.state import heap
from auddash.state.material import Material
from auddash.state.visitor import VisitorsWorkbench
from auddash.state.visitors import LINGER_SECONDS, MOST_VISITORS
from engine.corpus.corpus import Source
from engine.corpus.files import DEMO
from engine.lessons.shared import Shared
from engine.runs.jobs import Job

MOST_TABS = 3
"""Of one visitor. A further one takes the place of the oldest."""


@dataclass(eq=False)
class Place:
    """One visitor's chain, and the tabs that show it."""

    workbench: VisitorsWorkbench
    tabs: list[object] = field(default_factory=list)
    """Oldest first."""
    left: float = 0.0
    """When a tab was last closed."""

    def leave(self, tab: object) -> None:
        """Take note that a tab has gone."""
        if tab in self.tabs:
            self.tabs.remove(tab)
            self.left = time.monotonic()
            self.workbench.runner.is_watched &= bool(self.tabs)


class Classroom:
    """Only the server's own thread uses it."""

    def __init__(
        self,
        source: Source | None = None,
        *,
        address: str = "",
        most: int = MOST_VISITORS,
        linger: float = LINGER_SECONDS,
    ) -> None:
        self.material = Shared(partial(Material.load, source or Source(DEMO)))
        self.address, self.most, self._linger = address, most, linger
        self.places: dict[str, Place] = {}
        """By the visitor's secret id."""
        self._closing: list[Job] = []

    def enter(self, visitor: str, tab: object) -> Place | None:
        """Return a visitor's place, or None if all are taken. It may raise as `Shared.now` does."""
        if visitor not in self.places:
            if len(self.places) >= self.most:
                return None
            self.places[visitor] = Place(VisitorsWorkbench(self.material.now()))
        place = self.places[visitor]
        place.tabs = [*place.tabs, tab][-MOST_TABS:]
        return place

    def sweep(self) -> None:
        """Free the places whose last tab closed a while ago."""
        self._free(time.monotonic() - self._linger)
        if self._closing and all(job.done for job in self._closing):
            self._closing = []
            heap.give_back()

    def close(self) -> None:
        """Stop every chain, and wait until it has."""
        for place in self.places.values():
            place.tabs = []
        self._free(time.monotonic())
        for job in self._closing:
            job.wait()

    @property
    def is_empty(self) -> bool:
        """Whether there is nothing left to free."""
        return not (self.places or self._closing)

    def _free(self, left_by: float) -> None:
        for visitor, place in list(self.places.items()):
            if not place.tabs and place.left <= left_by:
                del self.places[visitor]
                self._closing.append(Job(lambda _, own=place.workbench: own.close()))  # type: ignore[misc]


room = Classroom()
"""The process's one. Unless `auddash serve --classroom` replaces it, it has only the demo."""
