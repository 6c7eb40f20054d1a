"""Text on the page. All of it passes through here, so that names and labels are escaped."""

from collections.abc import Iterable, Sequence
from typing import Any

import panel as pn
from markupsafe import Markup, escape

from auddash.views.theme import ACCENT, FONT, INK, MUTED, RULE, WARM

_STYLE = f"""
:host {{ font: 13px/1.4 {FONT}; color: {INK}; font-variant-numeric: tabular-nums; }}
h2 {{ font-size: 14px; margin: 0; white-space: nowrap; overflow: hidden; text-overflow: ellipsis; }}
h2 small {{ font-size: 12px; font-weight: 400; margin-left: 8px; }}
small, .quiet {{ color: {MUTED}; }}
small {{ font-size: 11.5px; line-height: 1.3; }}
.help {{ display: block; }}
p {{ margin: 6px 0; overflow-wrap: anywhere; }}
.warning {{ color: {WARM}; }}
table {{ border-collapse: collapse; width: 100%; margin-top: 4px; }}
th {{ color: {MUTED}; font-size: 11.5px; font-weight: 400; }}
th, td {{ text-align: left; padding: 3px 10px 3px 0; border-bottom: 1px solid {RULE}; }}
td:not(.right) {{ overflow-wrap: break-word; }}
.fixed {{ table-layout: fixed; }}
tr:last-child td {{ border-bottom: none; }}
.right {{ text-align: right; white-space: nowrap; }}
.meter {{ height: 4px; background: {RULE}; border-radius: 2px; margin-top: 3px; }}
.meter div {{ height: 100%; background: {ACCENT}; border-radius: 2px; }}
"""


class Text:
    """A block of text. A plain string is shown as it is, and only `Markup` is read as HTML."""

    def __init__(self, content: str = "", **options: Any) -> None:
        options = {"sizing_mode": "stretch_width", "margin": 0} | options
        self.pane = pn.pane.HTML(stylesheets=[_STYLE], disable_math=True, **options)
        self.show(content)

    def show(self, *content: str) -> None:
        """Replace the text."""
        self.pane.object = str(Markup().join(content))


def block(*content: str, **options: Any) -> pn.pane.HTML:
    """Return text that never changes."""
    return Text(Markup().join(content), **options).pane


def heading(title: str, aside: str = "") -> Markup:
    """Return a panel's title, with a few quiet words after it."""
    return Markup("<h2>{}<small>{}</small></h2>").format(title, aside)


def small(text: str) -> Markup:
    """Return a line of help."""
    return Markup('<small class="help">{}</small>').format(text)


def strong(text: str) -> Markup:
    """Return text in bold."""
    return Markup("<b>{}</b>").format(text)


def aside(text: str) -> Markup:
    """Return small, quiet words within a line."""
    return Markup("<small>{}</small>").format(text)


def paragraph(content: str) -> Markup:
    """Return one paragraph."""
    return Markup("<p>{}</p>").format(content)


def paragraphs(lines: Iterable[str]) -> Markup:
    """Return quiet notes, one to a paragraph, with warnings in colour."""
    return Markup().join(
        Markup('<p class="{}">{}</p>').format(
            "warning" if line.startswith("Warning") else "quiet", line
        )
        for line in lines
    )


def warning(text: str) -> Markup:
    """Return a failure's message."""
    return Markup('<p class="warning" role="alert">{}</p>').format(text)


def meter(task: str, fraction: float) -> Markup:
    """Return a progress bar beneath its task's name."""
    bar = '<div class="meter" role="progressbar"><div style="width: {:.0%}"></div></div>'
    return small(f"{task}…") + Markup(bar).format(fraction)


def table(
    header: Sequence[str] | None,
    rows: Iterable[Sequence[str]],
    *,
    right: Sequence[int] = (),
    fixed: bool = False,
) -> Markup:
    """Return a table. The columns in `right` hold numbers. `fixed` columns are equal."""

    def line(tag: str, cells: Sequence[str]) -> str:
        kinds = (' class="right"' if i in right else "" for i in range(len(cells)))
        pairs = zip(kinds, map(escape, cells), strict=True)
        return "<tr>" + "".join(f"<{tag}{kind}>{cell}</{tag}>" for kind, cell in pairs) + "</tr>"

    top = line("th", header) if header else ""
    kind = "fixed" if fixed else ""
    body = "".join(line("td", cells) for cells in rows)
    return Markup(f"<table class='{kind}'>{top}{body}</table>")


def number(value: float) -> str:
    """Write a setting's value in full, as 0.0002 or 50,000."""
    return f"{value:,.12f}".rstrip("0").rstrip(".")


def shortened(name: str, letters: int) -> str:
    """Cut a name to so many letters in its middle, since similar names differ at their ends."""
    front = letters // 3
    return name if len(name) <= letters else f"{name[:front]}…{name[front + 1 - letters :]}"
