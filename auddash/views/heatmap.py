"""A matrix with named rows and columns, whose cells can be clicked."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from bokeh.events import Tap
from bokeh.models import (
    ColorBar,
    ColumnDataSource,
    CustomJSHover,
    FixedTicker,
    LinearColorMapper,
    NoOverlap,
    NumeralTickFormatter,
)
from bokeh.palettes import interp_palette

from auddash.views import theme
from engine.arrays import Doubles

_MOST_TICKS = 100  # of which those are shown that fit


class Heatmap:
    """The first row is at the top. A cell that is NaN is blank, and takes no click."""

    def __init__(
        self,
        name: str,
        axes: tuple[str, str, str],
        clicked: Callable[[int, int], None],
        *,
        high: float = 1.0,
        colours: tuple[str, ...] = ("#f4f7fb", "#6aa6d8", theme.ACCENT, "#0b2348"),
    ) -> None:
        """`axes` names the rows, the columns and the values, which are fractions."""
        self._clicked = clicked
        self._values = np.empty((0, 0))
        self._image = ColumnDataSource({"image": [], "dw": [], "dh": []}, name=f"{name}-image")
        self._names = ColumnDataSource({"rows": [], "columns": []})
        self._chosen = ColumnDataSource({"x": [], "y": []})
        self._plot = plot = theme.plot(name, axes[1], axes[0])
        plot.ygrid.visible = False
        for axis in plot.axis:
            axis.update(
                ticker=FixedTicker(),
                major_label_policy=NoOverlap(min_distance=1),
                major_label_text_font_size="10px",
            )
        mapper = LinearColorMapper(interp_palette(colours, 64), low=0, high=high, nan_color="white")
        image = plot.image(x=-0.5, y=-0.5, source=self._image, color_mapper=mapper)
        plot.rect(
            width=1, height=1, source=self._chosen, fill_color=None, color=theme.INK, line_width=2
        )
        percent = NumeralTickFormatter(format="0%")
        plot.add_layout(ColorBar(color_mapper=mapper, title=axes[2], formatter=percent), "right")
        code = "return names.data[format][0]?.[Math.round(value)] ?? ''"
        names = CustomJSHover(args={"names": self._names}, code=code)
        share = CustomJSHover(code="return isNaN(value) ? 'none' : `${(100 * value).toFixed(1)}%`")
        tip = f"{axes[0]}: $y{{rows}}<br>{axes[1]}: $x{{columns}}<br>{axes[2]}: @image{{custom}}"
        theme.hover(plot, image, tip, formatters={"$x": names, "$y": names, "@image": share})
        plot.on_event(Tap, self._tap)
        self.pointer = theme.Pointer(plot)
        self.pane = theme.pane(plot, clickable=True)

    def show(self, values: Doubles, rows: Sequence[str], columns: Sequence[str]) -> None:
        """Replace the matrix."""
        self._values = values
        self._image.data = {"image": [values.astype("f4")], "dw": [len(columns)], "dh": [len(rows)]}
        self._names.data = {"rows": [list(rows)], "columns": [list(columns)]}
        self._chosen.data = {"x": [], "y": []}
        self._plot.x_range.update(start=-0.5, end=len(columns) - 0.5)
        self._plot.y_range.update(start=len(rows) - 0.5, end=-0.5)
        theme.label(self._plot.yaxis, rows, _MOST_TICKS)
        theme.label(self._plot.xaxis, columns, _MOST_TICKS)
        crowded = len(columns) > 4 and max(map(len, columns)) * len(columns) > 40
        self._plot.xaxis.major_label_orientation = math.pi / 2 if crowded else 0

    def mark(self, row: int, column: int) -> None:
        """Outline one cell."""
        self._chosen.data = {"x": [column], "y": [row]}

    def _tap(self, event: Tap) -> None:
        if event.x is None or event.y is None:
            return
        row, column = round(event.y), round(event.x)
        height, width = self._values.shape
        if 0 <= row < height and 0 <= column < width and not np.isnan(self._values[row, column]):
            self.mark(row, column)
            self._clicked(row, column)
