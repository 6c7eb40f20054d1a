"""A bar for each unit, to click and hear."""

import numpy as np
from bokeh.events import Tap
from bokeh.models import BasicTicker, ColumnDataSource, FixedTicker, NumeralTickFormatter

from auddash.state.tab import Tab
from auddash.views import text, theme
from auddash.views.scrubber import Scrubber
from auddash.views.view import View
from engine.models.protocol import SILENCE_UNIT

_MOST_TICKS = 32


class UnitSizes(View):
    """Units stand in the order of their birth, and stay where they are while pointed at."""

    def __init__(self, tab: Tab, *, grow: float) -> None:
        super().__init__(tab)
        self._title = text.Text(css_classes=["sizes-title"])
        self._ids = np.empty(0, np.int64)
        columns = ("x", "share", "top", "colour", "name", "chosen", "note")
        self._bars = ColumnDataSource({name: [] for name in columns}, name="sizes-bars")
        self._plot = plot = theme.plot("sizes", None, "frames")
        plot.yaxis.update(
            formatter=NumeralTickFormatter(format="0.[0]%"), ticker=BasicTicker(desired_num_ticks=3)
        )
        plot.xaxis.ticker = FixedTicker()
        lanes = plot.vbar(
            "x",
            width=1,
            top=2,
            source=self._bars,
            line_color=None,
            fill_color=theme.WARM,
            fill_alpha="chosen",
            hover_fill_alpha=0.12,
            hover_fill_color=theme.INK,
        )
        plot.vbar("x", width=0.8, top="top", color="colour", line_width=0, source=self._bars)
        plot.text(
            "x",
            "top",
            "note",
            source=self._bars,
            anchor="bottom_left",
            x_offset=-3,
            **theme.lettering(theme.MUTED, 10),
        )
        theme.hover(plot, lanes, "@name: @share{0.00%} of frames", point_policy="follow_mouse")
        plot.on_event(Tap, self._play)
        self._pointer = theme.Pointer(plot)
        top = theme.bar(self._title.pane, self.add(Scrubber(tab)))
        pane = theme.pane(plot, clickable=True)
        self.layout = theme.card(top, pane, grow=grow, css_classes=["sizes"])

    def refresh(self) -> None:
        super().refresh()
        aside = self.tab.caption or "click a unit to hear it"
        self._title.show(text.heading("Unit sizes", aside))
        names, snapshot = self.tab.names(self.report), self.report.snapshot
        is_same_chain = not self.is_new("chain", self.report.chain, self.tab.looking_back)
        held = self._pointer.is_inside and is_same_chain
        if not self.is_new("bars", self.report, self.tab.unit, held, names.notes):
            return
        self._ids = ids = self._ids if held else np.sort(snapshot.unit_ids)
        share_of = dict(zip(snapshot.unit_ids.tolist(), snapshot.unit_shares, strict=True))
        shares = np.array([share_of.get(unit, 0) for unit in ids.tolist()], np.float32)
        ceiling = float(
            shares[ids != SILENCE_UNIT].max(initial=1e-3)
        )  # silence would dwarf the rest
        self._bars.data = {
            "x": np.arange(len(ids), dtype=np.int32),
            "share": shares,
            "top": shares.clip(0, ceiling),
            "colour": theme.unit_colours(ids.tolist()),
            "name": [names.long(unit) for unit in ids.tolist()],
            "chosen": np.where(ids == self.tab.unit, 0.22, 0).astype(np.float32),
            "note": [f"↑ {share:.0%}" if share > ceiling else "" for share in shares.tolist()],
        }
        self._plot.x_range.update(start=-0.6, end=max(len(ids), 12) - 0.4)
        self._plot.y_range.update(start=0, end=1.25 * ceiling)
        theme.label(self._plot.xaxis, list(map(names.short, ids.tolist())), _MOST_TICKS)

    def _play(self, event: Tap) -> None:
        if event.x is not None and 0 <= round(event.x) < len(self._ids):
            self.tab.play_unit(int(self._ids[round(event.x)]))
