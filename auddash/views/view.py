"""The base of every page and panel."""

from typing import Any

from panel.viewable import Viewable

from auddash.state.tab import Tab
from engine.runs.runner import Report


class View:
    """Makes its components once. While it is on screen, `refresh` brings them up to date."""

    layout: Viewable

    def __init__(self, tab: Tab) -> None:
        self.tab = tab
        self.parts: list[View] = []
        self._seen: dict[str, tuple[Any, ...]] = {}

    @property
    def report(self) -> Report:
        """The iteration to show. Pages are made only once there is one."""
        assert self.tab.report
        return self.tab.report

    def add(self, part: View) -> Viewable:
        """Refresh another view along with this one, and return its layout."""
        self.parts.append(part)
        return part.layout

    def enter(self) -> None:
        """Get ready to come on screen."""

    def refresh(self) -> None:
        """Show the state as it is now. This is called several times a second."""
        for part in self.parts:
            part.refresh()

    def is_new(self, name: str, *inputs: Any) -> bool:
        """Return whether the inputs differ from those last given under this name."""
        before, self._seen[name] = self._seen.get(name), inputs
        return before != inputs
