"""Figure 3 of Chen et al.: how much do α and κ₀ matter? And ν₀, which they did not vary."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from engine.errors import InputError
from engine.export.look import ACCENT, INK, SECOND, WARM
from engine.models.dpgmm.settings import DpgmmSettings
from engine.models.mixture.whitening import Whitening
from engine.studies.bench import Corpora
from engine.studies.plan import Line, Plan, Rows, errors_at, figures_at, table_of
from engine.studies.points import Fit, Point, Row
from engine.studies.results import ABX_COLUMNS, Chart, Column, Series, Spread, Table, limits_of

STEPS = {"alpha": (0.01, 1, 100, 10_000), "kappa0": (0.01, 0.1, 1, 10), "nu0": (0.1, 1, 10, 100)}
"""The paper has 1 for each. Those of ν₀ are its excess over D + 1."""

_COLOURS = ACCENT, WARM, SECOND
_FLOOR_PERCENTILE = 10  # the first iterations are far below the rest, and would flatten them


def _varied(settings: tuple[tuple[str, float], ...], seed: int) -> Point:
    return Point((Fit("dpgmm", seed, settings),))


class PriorsPlan(Plan):
    """One setting moves at a time. The run with the paper's prior belongs to all three sweeps."""

    def draw_up(self, corpora: Corpora) -> None:
        features = corpora.part.features
        try:
            whitening = Whitening.fit(features.frames, np.flatnonzero(features.speech))
        except InputError as error:
            raise InputError(f"{corpora.speech.corpus.source.path}: {error}") from error
        self._sweeps: dict[str, dict[float, Line]] = {}
        for name, steps in STEPS.items():
            label = DpgmmSettings.label(name)
            for step in steps:
                value = step + (whitening.dimensions + 1) * (name == "nu0")
                point = partial(_varied, () if step == 1 else ((name, value),))
                line = self.add(f"{label} = {value:g}", point, setting=name, value=value)
                self._sweeps.setdefault(label, {})[math.log10(step)] = line

    def tables(self, found: Rows) -> list[Table]:
        columns = [Column("Log-likelihood", "loglik"), Column("Units", "units")]
        columns += ABX_COLUMNS * self.has_items
        labels = ["setting", "value"]
        return [table_of("table", "One setting at a time", self.lines, labels, columns, found)]

    def extras(self, found: Rows) -> dict[str, list[list[object]]]:
        body = [
            [*line.labels.values(), point.seed, iteration, loglik]
            for line in self.lines
            for point in line.points
            for iteration, loglik in enumerate(found.get(point, {}).get("logliks", ()), 1)
        ]
        return {"traces": [["setting", "value", "seed", "iteration", "loglik"], *body]}

    def charts(self, found: Rows) -> list[list[Chart]]:
        rows = [self._row(label, lines, found) for label, lines in self._sweeps.items()]
        # A column shares its axis, or a setting that does nothing would seem to do a lot.
        columns = [
            [each for chart in column for each in chart.series]
            for column in zip(*rows, strict=True)
        ]
        limits = [_settling(columns[0]), *(limits_of(c, from_zero=True) for c in columns[1:])]
        return [[replace(c, limits=own) for c, own in zip(r, limits, strict=True)] for r in rows]

    def _row(self, label: str, lines: dict[float, Line], found: Rows) -> list[Chart]:
        ticks = {place: f"{line.labels['value']:g}" for place, line in lines.items()}
        colours = iter(_COLOURS)
        curves = [
            _curve(ticks[place], next(colours) if place else INK, line.rows(found))
            for place, line in lines.items()
        ]
        units = [Series.of("Units", SECOND, "dots", figures_at(lines, "units", found))]
        charts = [
            Chart(f"Log-likelihood by {label}", "iteration", "nats per frame", curves),
            Chart(f"Unit count by {label}", label, "units", units, ticks, has_legend=False),
        ]
        errors = errors_at(lines, "dots", found)
        abx = Chart(f"ABX error by {label}", label, "error, %", errors, ticks)
        return charts + [abx] * self.has_items


def _curve(name: str, colour: str, rows: list[Row]) -> Series:
    """A seed that has settled keeps its last value until the others have."""
    traces = [row["logliks"] for row in rows if "logliks" in row]
    length = max(map(len, traces), default=0)
    steps = ([trace[min(step, len(trace) - 1)] for trace in traces] for step in range(length))
    values = [Spread(sum(each) / len(each), min(each), max(each)) for each in steps]
    return Series(name, colour, "curve", range(1, length + 1), values)


def _settling(curves: list[Series]) -> tuple[float, float]:
    values = [value for curve in curves for value in curve.values]
    if not values:
        return 0, 1
    last = min(curve.values[-1].low for curve in curves if curve.values)
    low = min(float(np.percentile([value.low for value in values], _FLOOR_PERCENTILE)), last)
    high = max(value.high for value in values)
    margin = 0.1 * (high - low) or 0.5
    return low - margin, high + margin
