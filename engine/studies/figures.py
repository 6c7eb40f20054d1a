"""A study's charts, as SVG."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from engine.export.look import INK
from engine.export.plots import as_svg
from engine.studies.results import Chart, Series

_LONGEST_NAME = 36
_BARS_FILL = 0.76
_BESIDE: dict[str, Any] = {
    **{"xytext": (3, 0), "textcoords": "offset points", "va": "center"},
    "bbox": {"facecolor": "white", "edgecolor": "none", "pad": 0},
}


def svg_of(charts: Sequence[Sequence[Chart]]) -> str:
    """Draw rows of charts as one figure."""

    def draw(whole: Axes) -> None:
        figure = whole.figure
        whole.remove()
        grid = figure.subplots(len(charts), len(charts[0]), squeeze=False)
        for axes, chart in zip(grid.flat, (each for row in charts for each in row), strict=True):
            _draw(axes, chart)

    bars = max(len(chart.ticks) * chart.has_bars for chart in charts[0])
    height = 1.4 + 0.4 * bars if bars else 2.9 if len(charts) == 1 else 2.3 * len(charts)
    return as_svg(draw, (max(6.5, len(charts[0]) * (4.8 if bars else 3.3)), height))


def _draw(axes: Axes, chart: Chart) -> None:
    places, values = (axes.yaxis, axes.xaxis) if chart.has_bars else (axes.xaxis, axes.yaxis)
    bars = [series for series in chart.series if series.style == "bars"]
    for series in chart.series:
        if series.places and series.style == "bars":
            _bars(axes, series, bars.index(series), len(bars))
        elif series.places:
            _marks(axes, series)
    if chart.ticks:
        names = ("".join(filter(str.isprintable, name)) for name in chart.ticks.values())
        places.set_ticks(list(chart.ticks), [name[:_LONGEST_NAME] for name in names])
    places.set_label_text(chart.place_label)
    values.set_label_text(chart.value_label)
    places.grid(visible=False)
    values.grid(visible=True)
    if chart.has_bars:
        axes.set(xlim=chart.value_range, ylim=chart.place_range[::-1])
    else:
        axes.set(xlim=chart.place_range, ylim=chart.value_range)
    axes.set_title(chart.title, loc="left", fontsize=10, pad=17)
    if chart.has_legend and any(series.places for series in chart.series):
        tight = {"columnspacing": 1, "handlelength": 1.3, "handletextpad": 0.4, "borderpad": 0}
        axes.legend(loc=(0, 1.015), ncols=len(chart.series), fontsize=8, **tight)


def _bars(axes: Axes, series: Series, number: int, count: int) -> None:
    mean, low, high = np.transpose(series.values)
    thickness = _BARS_FILL / count
    places = np.add(series.places, (number - (count - 1) / 2) * thickness)
    axes.barh(places, mean, 0.9 * thickness, color=series.colour, label=series.name)
    axes.hlines(places, low, high, INK, linewidth=1)
    for place, value, end in zip(places, mean, high, strict=True):
        axes.annotate(f"{value:.1f}", (end, place), fontsize=8, **_BESIDE)


def _marks(axes: Axes, series: Series) -> None:
    mean, low, high = np.transpose(series.values)
    colour, name = series.colour, series.name
    if series.style == "level":
        axes.axvline(mean[0], color=colour, linestyle="--", linewidth=1, label=name, zorder=0.6)
    elif series.style == "star":
        axes.vlines(series.places, low, high, INK, linewidth=1, zorder=3)
        axes.plot(series.places, mean, "*", color=INK, mec="white", ms=13, mew=0.5, label=name)
    else:
        axes.fill_between(series.places, low, high, color=colour, alpha=0.18, linewidth=0)
        marker = "o" if series.style == "dots" else ""
        axes.plot(series.places, mean, color=colour, marker=marker, ms=4, lw=1.4, label=name)
