"""The header's choice of page."""

import time

import panel as pn
import panel_material_ui as pmui
import param

from auddash.state.tab import Tab
from auddash.views.view import View

_LOOK = {
    "& .MuiTab-root": {"minWidth": 0, "fontSize": "14px"},
    "@media (max-width: 1280px)": {"& .MuiTab-root": {"padding": "12px 8px"}},
}
_CROSSING_SECONDS = 5.0


class PageMenu(View):
    """The server turns pages too. A click that crosses with that would leave the wrong one lit."""

    def __init__(self, tab: Tab, names: list[str]) -> None:
        super().__init__(tab)
        self._names, self._turned, self._is_unsure = names, 0.0, False
        self.layout = self._menu = pmui.TabMenu(
            items=names, active=names.index(tab.page), margin=(0, 0, 0, 16), align="end", sx=_LOOK
        )
        self._menu.param.watch(self._turn, "active")

    def refresh(self) -> None:
        if (active := self._names.index(self.tab.page)) != self._menu.active:
            self._menu.active, self._turned = active, time.monotonic()

    def confirm(self) -> None:
        """Tell the browser the page again if it may have it wrong. A click's own turn cannot."""
        if self._is_unsure:
            with pn.io.hold():
                self._menu.active = None
                self._menu.active = self._names.index(self.tab.page)
            self._is_unsure = False

    def _turn(self, event: param.parameterized.Event) -> None:
        if event.new in range(len(self._names)) and self._names[event.new] != self.tab.page:
            self._is_unsure = time.monotonic() < self._turned + _CROSSING_SECONDS
            self.tab.page = self._names[event.new]
