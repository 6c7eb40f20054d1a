"""Figure 2 of Chen et al.: does the DPGMM find as good a size as the best fixed mixture?"""

import math
from functools import partial

import numpy as np

from engine.export.look import SECOND
from engine.studies.bench import Corpora
from engine.studies.plan import Plan, Rows, figures_at, table_of
from engine.studies.points import Fit, Point
from engine.studies.results import ABX, ABX_COLUMNS, Chart, Column, Series, Table, spread

_MOST_DOUBLINGS, _SIZES = 10, 7


def sizes_for(frames: int) -> list[int]:
    """Return powers of two up to 2√frames, which is some five times what the DPGMM finds."""
    top = min(int(math.log2(2 * math.sqrt(max(frames, 1)))), _MOST_DOUBLINGS)
    return [2**power for power in range(1, top + 1)][-_SIZES:]


def _fixed(size: int, seed: int) -> Point:
    return Point((Fit("gmm", seed, (("units", size),)),))


class ComponentsPlan(Plan):
    """Components are the units other than silence."""

    def draw_up(self, corpora: Corpora) -> None:
        self._own = self.add("DPGMM", lambda seed: Point((Fit("dpgmm", seed),)), model="DPGMM")
        sizes = sizes_for(int(np.count_nonzero(corpora.part.features.speech)))
        self._ticks = {math.log2(size): str(size) for size in sizes}
        self._fixed = {
            math.log2(size): self.add(f"GMM of {size}", partial(_fixed, size), model=f"GMM {size}")
            for size in sizes
        }

    def tables(self, found: Rows) -> list[Table]:
        columns = [Column("Components", "components"), Column("Log-likelihood", "loglik")]
        columns += ABX_COLUMNS * self.has_items
        lines = [*self._fixed.values(), self._own]
        return [table_of("table", "Fixed mixtures and the DPGMM", lines, ["model"], columns, found)]

    def charts(self, found: Rows) -> list[list[Chart]]:
        charts = [
            self._chart(title, "ABX error, %", name, colour, found, 100)
            for name, (title, colour) in ABX.items()
            if self.has_items
        ]
        fit = self._chart("Training log-likelihood", "nats per frame", "loglik", SECOND, found, 1)
        return [[*charts, fit]]

    def _chart(
        self, title: str, unit: str, name: str, colour: str, found: Rows, scale: float
    ) -> Chart:
        rows = self._own.rows(found)
        size = spread(rows, "components")
        own = {math.log2(size.mean): spread(rows, name, scale)} if size else {}
        series = [
            Series.of("Fixed GMM", colour, "dots", figures_at(self._fixed, name, found, scale)),
            Series.of("DPGMM", colour, "star", own),
        ]
        return Chart(title, "components", unit, series, self._ticks)
