"""A table whose rows can be clicked."""

from collections.abc import Callable, Sequence
from typing import Any

import param

from auddash.views.pieces.piece import Scripted
from auddash.views.theme import FONT, GROUND, INK, MUTED, RULE


class Picker(Scripted):
    """Cells are set as text, never as HTML. Each row has a key, which a click reports."""

    header = param.List()
    rows = param.List(doc="Each is a key and then the cells.")
    chosen = param.Parameter(None, doc="The key of the row to highlight.")
    ticked = param.List(None, doc="The keys of the rows whose box is ticked, if rows have boxes.")

    _esm = """
    export function render({ model }) {
      const box = document.createElement("div")
      const table = box.appendChild(document.createElement("table"))
      const mark = () => {
        for (const row of table.rows) {
          row.classList.toggle("chosen", row.key === model.chosen)
          if (row.tick) row.tick.checked = model.ticked.includes(row.key)
        }
      }
      const draw = () => {
        table.replaceChildren()
        const top = table.insertRow()
        for (const text of model.header) top.appendChild(document.createElement("th")).append(text)
        for (const [key, ...cells] of model.rows) {
          const row = Object.assign(table.insertRow(), { key, tabIndex: 0, className: "row" })
          if (model.ticked) {
            row.tick = row.insertCell().appendChild(document.createElement("input"))
            Object.assign(row.tick, { type: "checkbox", ariaLabel: `Compare ${cells[0]}` })
            row.tick.onclick = (click) => (click.stopPropagation(), model.send_msg({key, tick: 1}))
          }
          for (const text of cells) Object.assign(row.insertCell(), { title: text }).append(text)
          row.onclick = () => model.send_msg({ key })
          row.onkeydown = (event) => event.key == "Enter" && row.click()
        }
        if (!model.ticked) box.scrollTop = 0
        mark()
      }
      model.on("rows", draw)
      model.on("chosen", mark)
      model.on("ticked", mark)
      draw()
      return box
    }
    """

    def __init__(
        self,
        header: Sequence[str],
        widths: Sequence[str],
        clicked: Callable[[Any], None],
        toggled: Callable[[Any], None] | None = None,
        **options: Any,
    ) -> None:
        columns = "".join(f"tr > :nth-child({i}) {{ width: {w} }}" for i, w in enumerate(widths, 1))
        style = f"""
        :host {{ position: relative; min-height: 0; }}
        div {{ position: absolute; inset: 0; overflow: hidden auto; }}
        table {{ width: 100%; table-layout: fixed; border-spacing: 0; }}
        th, td {{ font: 12.5px {FONT}; color: {INK}; text-align: left; padding: 4px 6px;
          border-bottom: 1px solid {RULE};
          overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }}
        th {{ color: {MUTED}; font-size: 11.5px; position: sticky; top: 0; background: white; }}
        input {{ margin: 0; vertical-align: middle; accent-color: var(--accent); }}
        td:has(input) {{ text-overflow: clip; }}
        .row {{ cursor: pointer; }}
        .row:hover {{ background: {GROUND}; }}
        .row.chosen {{ background: var(--chosen); }}
        {columns}
        """
        super().__init__(
            header=list(header),
            ticked=[] if toggled else None,
            stylesheets=[style],
            sizing_mode="stretch_both",
            margin=0,
            **options,
        )
        self._clicked, self._toggled = clicked, toggled

    def _handle_msg(self, message: dict[str, Any]) -> None:
        act = self._toggled if self._toggled and "tick" in message else self._clicked
        act(message["key"])
