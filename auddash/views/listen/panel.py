"""What the Listen page's panels share."""

from collections.abc import Callable
from typing import Any

from auddash.state.listener import Indexed
from auddash.views.view import View
from engine.listening.choosing import examples
from engine.runs.examples import Stretch
from engine.runs.jobs import Job
from engine.runs.notes import Notes

_PREVIEWED = 4
_LONGEST_SECONDS = 1.0


def waiting(job: Job | None) -> dict[str, Any]:
    """Return what `emptyState` in page.js says while a job goes on, or after it has failed."""
    if job is None or job.error:
        return {"words": (job and job.error) or ""}
    return {"words": f"{job.task[0]}…", "fraction": round(job.task[1], 2)}


def audible(stretch: Stretch) -> Stretch:
    """Return a segment or, if it is a long pause, its middle."""
    return stretch.widened(min(0.0, _LONGEST_SECONDS - stretch.seconds) / 2)


class Panel(View):
    """Shows the iteration that the tab's listener has indexed."""

    @property
    def indexed(self) -> Indexed | None:
        """That iteration, once it is ready."""
        return self.tab.listener.indexed

    def preview(self, unit: int) -> list[Stretch]:
        """Return what a click on a unit plays."""
        indexed = self.indexed
        if indexed is None or unit not in indexed.profiles:
            return []
        found = examples(indexed.index, unit, "typical", count=_PREVIEWED)
        return [audible(each.stretch) for each in found]

    def choose(self, unit: int) -> None:
        """Select a unit."""
        self.tab.param.update(unit=int(unit), caption="")

    def name(self, serial: int, units: list[int], name: str) -> None:
        """Name some units of the iteration with this serial number."""
        self.edit(serial, lambda notes: notes.named(units, name))

    def edit(self, serial: int, change: Callable[[Notes], Notes]) -> None:
        """Change the notes, unless they were written of an iteration that is no longer shown."""
        if (indexed := self.indexed) and indexed.serial == serial:
            self.tab.runner.edit_notes(indexed.report, change)
