"""Units against phones, and against speakers. A click on a cell plays its segments."""

from typing import Literal

import numpy as np

from auddash.state.tab import Tab
from auddash.views import text, theme
from auddash.views.heatmap import Heatmap
from auddash.views.pieces.buttons import csv_button
from auddash.views.scores import NEEDS_ALIGNMENT, knows_speakers, when
from auddash.views.view import View
from engine.evaluation.tables import CountTable, diagonal_order
from engine.runs.export import Table


class UnitMatrices(View):
    """The two matrices side by side."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self.layout = theme.row(
            self.add(UnitMatrix(tab, "phone", grow=2.4)),
            self.add(UnitMatrix(tab, "speaker", grow=1)),
        )


class UnitMatrix(View):
    """Each unit's frames, shared out by phone or by speaker, ordered to show the diagonal."""

    def __init__(self, tab: Tab, by: Literal["phone", "speaker"], *, grow: float) -> None:
        super().__init__(tab)
        self._by = by
        self._word = word = by if by == "phone" or knows_speakers(self.report) else "recording"
        self._table: CountTable | None = None
        self._title, self._help = text.Text(), text.Text(css_classes=[f"by-{by}-help"])
        self._download = csv_button(f"units-by-{by}.csv", self._counts)
        axes = ("unit", word, "share of the unit's frames")
        self._map = Heatmap(f"by-{by}", axes, self._play)
        top = theme.bar(self._title.pane, self._download)
        self.layout = theme.card(top, self._help.pane, self._map.pane, grow=grow)

    def refresh(self) -> None:
        scores = self.tab.evaluation.scores
        names = self.tab.names(scores.report) if scores else None
        if self.is_new("scores", scores and scores.report, names and names.notes.units):
            self._scores, self._clicked = scores, False
            table = getattr(scores.units, f"by_{self._by}") if scores else None
            self._table = diagonal_order(table) if table else None
            self._title.show(text.heading(f"Unit × {self._word}", when(scores)))
            self._map.pane.visible = self._table is not None
            self._download.is_disabled = self._table is None
            if names and self._table:
                counts = self._table.counts
                shares = np.where(
                    counts, counts / counts.sum(axis=1, keepdims=True).clip(1), np.nan
                )
                units = list(map(names.short, self._table.rows))
                self._map.show(shares, units, self._table.columns)
        if self._table:
            said = self.tab.caption if self._clicked else ""
            self._help.show(text.small(said or "Click a cell to hear its segments."))
        elif self._by == "phone" and not self.report.speech.corpus.phones:
            self._help.show(text.paragraphs([NEEDS_ALIGNMENT]))
        else:
            self._help.show(
                text.paragraphs([f"Press Score to see which {self._word}s each unit holds."])
            )

    def _play(self, row: int, column: int) -> None:
        if self._table and self._scores:
            self._clicked = True
            within = self._by, self._table.columns[column]
            self.tab.play_unit(self._table.rows[row], of=self._scores.report, within=within)

    def _counts(self) -> Table:
        if self._table is None or self._scores is None:
            return []
        rows = zip(
            map(self._scores.report.snapshot.name, self._table.rows),
            self._table.counts.tolist(),
            strict=True,
        )
        return [("unit", *self._table.columns), *((unit, *counts) for unit, counts in rows)]
