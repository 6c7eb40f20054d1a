"""Which unit follows which, for a model that has learned that."""

import time

import numpy as np

from auddash.state.tab import Tab
from auddash.views import text, theme
from auddash.views.heatmap import Heatmap
from auddash.views.view import View

_SECONDS_BETWEEN_IMAGES = 1.0


class Transitions(View):
    """Hidden for other models. A click on a cell plays the two units in a row."""

    def __init__(self, tab: Tab, *, grow: float) -> None:
        super().__init__(tab)
        self._ids: list[int] = []
        self._drawn = 0.0
        self._map = Heatmap("transitions", ("unit", "next unit", "chance"), self._play, high=0.2)
        title = text.block(text.heading("Transitions", "click to hear a pair"))
        self.layout = theme.card(title, self._map.pane, grow=grow, visible=False)

    def refresh(self) -> None:
        report = self.report
        is_due = self.is_new("chain", report.chain, self.tab.looking_back)
        is_due |= time.monotonic() > self._drawn + _SECONDS_BETWEEN_IMAGES
        if not (is_due and not self._map.pointer.is_inside and self.is_new("report", report)):
            return
        chances, self._drawn = report.snapshot.transitions(), time.monotonic()
        self.layout.visible = chances is not None
        if chances is not None:
            order = np.argsort(report.snapshot.unit_ids)
            self._ids = report.snapshot.unit_ids[order].tolist()
            names = list(map(self.tab.names(report).short, self._ids))
            self._map.show(chances[np.ix_(order, order)].astype(np.float64), names, names)

    def _play(self, row: int, column: int) -> None:
        self.tab.play_unit(self._ids[row], then=self._ids[column])
