"""Colours, and the few kinds of box that every page is made of."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import panel as pn
from bokeh.core.properties import value
from bokeh.events import MouseEnter, MouseLeave
from bokeh.models import HoverTool, PlainText, Range1d
from bokeh.plotting import figure
from bokeh.themes import Theme
from panel.viewable import Viewable

from engine.export import look
from engine.models.protocol import SILENCE_UNIT

INK, MUTED, RULE, GROUND = look.INK, look.MUTED, look.RULE, look.GROUND
ACCENT, SECOND, WARM = look.ACCENT, look.SECOND, look.WARM
FONT = "Roboto, system-ui, sans-serif"

UNIT_COLOURS = (
    "#8f98a2",
    *("#311587", "#c24a78", "#117532", "#d9bc26", "#3a9ad2"),
    *("#831746", "#56c68c", "#988931", "#8e41ac"),
)
"""Grey for silence, and then nine from Paul Tol's muted scheme, moved until colour-blind readers
can tell any two apart in both themes."""

_VARIABLES = {
    **{"ink": INK, "muted": MUTED, "rule": RULE, "ground": GROUND, "paper": "#ffffff"},
    **{"accent": ACCENT, "second": SECOND, "warm": WARM, "edge": "#c3cbd4", "faint": "#f8f9fb"},
    **{"chosen": "#dce9f8", "warm-wash": "#fdf1ea", "speech": "#d5ebe3", "font": FONT},
}
PAGE_STYLE = f"""
:root {{ {" ".join(f"--{name}: {value};" for name, value in _VARIABLES.items())} }}
:root.turned {{ filter: invert(0.92) hue-rotate(180deg); background: white; }}
"""
"""All is drawn once, for the light theme. The dark one turns lightness over, and keeps hue."""

MATERIAL = {
    "palette": {
        "primary": {"main": ACCENT, "contrastText": "#ffffff"},
        "background": {"paper": "#ffffff"},
    },
    "typography": {"fontSize": 12, "button": {"textTransform": "none", "fontSize": "13px"}},
    "components": {"MuiButton": {"styleOverrides": {"root": {"boxShadow": "none"}}}},
    "shape": {"borderRadius": 6},
}


def _quiet(part: str) -> dict[str, str]:
    look = {"color": MUTED, "font": FONT, "font_size": "11px", "font_style": "normal"}
    return {f"{part}_text_{name}": setting for name, setting in look.items()}


PLOTS = Theme(
    json={
        "attrs": {
            "Axis": {
                **_quiet("major_label"),
                **_quiet("axis_label"),
                "axis_line_color": RULE,
                "major_tick_line_color": RULE,
                "minor_tick_line_color": None,
                "major_tick_in": 0,
                "major_tick_out": 3,
                "major_label_standoff": 3,
                "axis_label_standoff": 3,
            },
            "Grid": {"grid_line_color": GROUND},
            "Legend": {**_quiet("label"), "border_line_color": None, "padding": 2, "spacing": 12},
            "ColorBar": {**_quiet("title"), **_quiet("major_label"), "width": 8, "padding": 6},
        }
    }
)

GAP, SIDEBAR = 5, 290


def unit_colours(units: Iterable[int]) -> list[str]:
    """Return each unit's colour. It follows from the id, so it never changes."""
    grey, *others = UNIT_COLOURS
    return [grey if unit == SILENCE_UNIT else others[(unit - 1) % len(others)] for unit in units]


def label(axis: Any, names: Sequence[str], most: int) -> None:
    """Name the places 0, 1, 2, … of an axis with a fixed ticker: all, or evenly spaced ones."""
    ticks = range(0, len(names), math.ceil(len(names) / most))
    shown = {tick: names[tick] for tick in ticks}
    axis.ticker.ticks = list(shown)
    axis.major_label_overrides = {  # Bokeh would read a bare "$$…$$" as TeX
        tick: name[:16] if name.isalnum() else PlainText(name[:16]) for tick, name in shown.items()
    }


def card(*objects: Any, grow: float | None = 1, **options: Any) -> pn.Column:
    """Return a white box. It shares its row's or column's spare room in proportion to `grow`."""
    styles = {
        "background": "white",
        "border": f"1px solid {RULE}",
        "border-radius": "8px",
        "padding": "8px 12px",
        "overflow": "hidden auto",
    }
    sizing = "stretch_height" if "width" in options else "stretch_both"
    options = {"sizing_mode": sizing, "margin": GAP} | options
    return pn.Column(
        *objects, styles=styles | _share(None if "width" in options else grow), **options
    )


def row(*objects: Any, grow: float = 1) -> pn.Row:
    """Return boxes side by side."""
    return pn.Row(*objects, sizing_mode="stretch_both", styles=_share(grow))


def column(*objects: Any, grow: float = 1) -> pn.Column:
    """Return boxes one above another."""
    return pn.Column(*objects, sizing_mode="stretch_both", styles=_share(grow))


def bar(*objects: Any) -> pn.Row:
    """Return a line of a heading and small controls."""
    for each in objects:
        each.align = "center"
    return pn.Row(*objects, sizing_mode="stretch_width")


def _share(grow: float | None) -> dict[str, str]:
    return {} if grow is None else {"flex": f"{grow} 1 0", "min-width": "0", "min-height": "0"}


def plot(name: str, x_label: str | None, y_label: str | None) -> figure:
    """Return a quiet figure with no toolbar, whose ranges are the caller's to set."""
    made = figure(
        name=name,
        x_axis_label=x_label,
        y_axis_label=y_label,
        x_range=Range1d(0, 1),
        y_range=Range1d(0, 1),
        tools="",
        toolbar_location=None,
        sizing_mode="stretch_both",
        outline_line_color=None,
        min_border=4,
        min_border_right=10,
    )
    made.xgrid.visible = False
    return made


def lettering(colour: str, pixels: int) -> dict[str, Any]:
    """Return the look of text that is drawn in a figure."""
    return {"text_color": colour, "text_font": value(FONT), "text_font_size": f"{pixels}px"}


def hover(made: figure, renderer: Any, tip: str, **options: Any) -> None:
    """Show a line of text over a renderer. Its @fields are escaped; `tip` itself is HTML."""
    tooltip = f'<div style="font: 12px {FONT}; color: {INK}">{tip}</div>'
    made.add_tools(HoverTool(renderers=[renderer], tooltips=tooltip, **options))


class Pointer:
    """Knows whether the pointer is on a figure, which a live update must then leave in place."""

    def __init__(self, made: figure) -> None:
        self.is_inside = False
        made.on_event(MouseEnter, lambda: setattr(self, "is_inside", True))
        made.on_event(MouseLeave, lambda: setattr(self, "is_inside", False))


def pane(made: figure, *, clickable: bool = False) -> Viewable:
    """Return a figure ready to be put in a box."""
    made.styles = _share(1) | ({"cursor": "pointer"} if clickable else {})
    return pn.pane.Bokeh(made, sizing_mode="stretch_both", margin=0, autodispatch=False)
