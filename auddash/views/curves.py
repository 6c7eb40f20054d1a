"""Live curves against the iteration, with each change of a setting marked."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from bokeh.models import BasicTicker, ColumnDataSource, NumeralTickFormatter

from auddash.state.tab import Tab
from auddash.views import text, theme
from auddash.views.pieces.buttons import csv_button
from auddash.views.view import View
from engine.evaluation.meanings import MEANINGS
from engine.models.registry import KINDS
from engine.runs.trace import TraceRow, changes

_MOST_POINTS = 1000
_MARK_LEVELS = 3


class Curve(View):
    """The axes, and the marks."""

    def __init__(self, tab: Tab, name: str, y_label: str) -> None:
        super().__init__(tab)
        self.title = text.Text()
        self.source = ColumnDataSource(name=f"{name}-points")
        self.plot = theme.plot(name, "iteration", y_label)
        self.plot.xaxis.ticker = BasicTicker(min_interval=1, desired_num_ticks=5)
        self.plot.yaxis.ticker = BasicTicker(desired_num_ticks=4)
        self._marks = ColumnDataSource({"x": [], "y": [], "text": []}, name=f"{name}-marks")
        self._changes: list[tuple[int, str]] = []
        self._read = 0
        self._trace: list[TraceRow] = []
        self.plot.vspan("x", source=self._marks, line_color=theme.WARM, line_dash="dotted")
        self.plot.text(
            source=self._marks,
            x_offset=-2,
            anchor="top_right",
            **theme.lettering(theme.WARM, 10),
            background_fill_color="white",
            background_fill_alpha=0.8,
        )

    def draw(self, data: dict[str, Any], low: float, high: float) -> None:
        """Show new points, whose values lie from `low` to `high`."""
        self._read_changes()
        room = (high - low) or 1
        low, high = low - 0.04 * room * (low != 0), high + room * (0.4 if self._changes else 0.1)
        self.source.data = data
        self.plot.x_range.update(start=0, end=max(20, len(self.report.trace)) * 1.02)
        self.plot.y_range.update(start=low, end=high)
        levels = np.arange(len(self._changes)) % _MARK_LEVELS
        self._marks.data = {
            "x": [iteration for iteration, _ in self._changes],
            "y": high - levels * 0.095 * (high - low),
            "text": [words for _, words in self._changes],
        }

    def _read_changes(self) -> None:
        if self.report.trace is not self._trace:
            self._changes, self._read, self._trace = [], 0, self.report.trace
        rows, settings = self.report.trace[self._read :], KINDS[self.report.kind].settings
        for before, after in pairwise(rows):
            if changed := changes(before, after):
                words = (f"{settings.label(name)} {text.number(v)}" for name, v in changed.items())
                self._changes.append((before.iteration, ", ".join(words)))
        self._read += max(0, len(rows) - 1)


class TraceCurve(Curve):
    """One column of the trace."""

    def __init__(self, tab: Tab, column: str, y_label: str, form: str) -> None:
        super().__init__(tab, column, y_label)
        self._column, self._form = column, form
        self.source.data = {"x": [], "y": []}
        line = self.plot.line(source=self.source, line_color=theme.ACCENT, line_width=2)
        theme.hover(self.plot, line, f"@y{{0,0.[00]}} {y_label} at iteration @x", mode="vline")
        self.layout = theme.card(self.title.pane, theme.pane(self.plot))

    def refresh(self) -> None:
        if not self.is_new("report", self.report):
            return
        rows = thinned(self.report.trace[: self.report.snapshot.status.iteration])
        values = [getattr(row, self._column) for row in rows]
        title = "Unit count" if self._column == "units" else KINDS[self.report.kind].objective
        latest = self._form.format(values[-1]).replace("-", "−") if rows else ""
        self.title.show(text.heading(title, latest))
        data = {"x": np.array([row.iteration for row in rows], "i4"), "y": np.array(values, "f4")}
        low = 0 if self._column == "units" else min(values, default=0)
        self.draw(data, low, max(values, default=1))


class NmiCurve(Curve):
    """The three NMIs as the chain runs."""

    _LINES = (
        ("nmi", theme.ACCENT),
        ("nmi_symmetric", theme.SECOND),
        ("nmi_symmetric_speech", "#888"),
    )

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab, "nmi", "NMI")
        self._names = ["iteration", *(name for name, _ in self._LINES)]
        self.source.data = {name: [] for name in self._names}
        self._last = ColumnDataSource(dict(self.source.data))
        for (name, colour), dash in zip(self._LINES, ("solid", "dashed", "dotted"), strict=True):
            self.plot.line(
                "iteration",
                name,
                source=self.source,
                line_color=colour,
                line_dash=dash,
                line_width=2,
                legend_label=MEANINGS[name].label,
            )
            self.plot.scatter("iteration", name, source=self._last, color=colour, size=6)
        self.plot.yaxis.formatter = NumeralTickFormatter(format="0%")
        self.plot.legend.update(location="bottom_right", orientation="horizontal")
        download = csv_button("nmi.csv", lambda: [self._names, *self._rows()])
        self.layout = theme.card(theme.bar(self.title.pane, download), theme.pane(self.plot))

    def refresh(self) -> None:
        curve = self.tab.evaluation.curve
        if not self.is_new("points", curve.chain, len(curve.points), self.report):
            return
        aside = "on a sample of the frames, which overstates it a little" if curve.sampled else ""
        if not self.report.speech.corpus.phones:
            aside = "needs a phone alignment"
        self.title.show(text.heading("NMI as the chain runs", aside))
        table = np.array(thinned(self._rows()), np.float64).reshape(-1, len(self._names))
        self._last.data = dict(zip(self._names, table[-1:].T.tolist(), strict=True))
        top = np.nan_to_num(table[:, 1:]).max(initial=0.1)
        self.draw(dict(zip(self._names, table.T.copy(), strict=True)), 0, float(top))

    def _rows(self) -> list[list[float | None]]:
        return [[point[name] for name in self._names] for point in self.tab.evaluation.curve.points]


def thinned[Point](points: Sequence[Point]) -> Sequence[Point]:
    """Return evenly spaced points, the last included, few enough to send several times a second."""
    return points[:: -(1 + len(points) // _MOST_POINTS)][::-1]
