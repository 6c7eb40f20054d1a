"""The browser's own buttons, for Python: they look like a piece's, and take no time to make."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import param

from auddash.views.pieces.piece import Scripted, script, style
from engine.runs.export import Table, csv_text


class Button(Scripted):
    """Shares the width of its bar, unless it is given one."""

    label = param.String()
    icon = param.String()
    look = param.String(doc="strong, danger or plain, or else it is outlined.")
    is_disabled = param.Boolean(False)

    _esm = script(__file__, "button.js")
    _stylesheets = style(__file__)

    def __init__(self, label: str, act: Callable[[], object], **options: Any) -> None:
        sizing = "fixed" if "width" in options else "stretch_width"
        super().__init__(
            label=label, **{"sizing_mode": sizing, "height": 26, "margin": 3} | options
        )
        self._act = act

    def _handle_click(self, _: object) -> None:
        self._act()


def csv_button(file_name: str, table: Callable[[], Table], label: str = "CSV") -> Button:
    """Return a button that downloads the table as it then stands."""

    def send() -> None:
        made._send_msg({"name": file_name, "text": csv_text(table())})

    made = Button(label, send, icon="download", look="plain", width=38 + 6 * len(label), margin=0)
    return made


class Toggles(Scripted):
    """A few buttons, of which one is down."""

    options = param.Dict(doc="Each value's label.")
    value = param.String()

    _esm = script(__file__, "toggles.js")
    _stylesheets = style(__file__)

    def __init__(self, options: Mapping[str, str] | Iterable[str], **others: Any) -> None:
        labels = dict(options) if isinstance(options, Mapping) else {each: each for each in options}
        usual = {"value": next(iter(labels)), "height": 26, "styles": {"flex": "none"}}
        super().__init__(options=labels, **usual | others)
        self.param.value.regex = rf"({'|'.join(map(re.escape, labels))})\Z"  # a browser sets it
