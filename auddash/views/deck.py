"""Boxes in one place, of which one shows."""

from collections.abc import Iterable

import panel as pn
from panel.custom import Child
from panel.viewable import Viewable

from auddash.views.pieces.piece import Scripted

_COVERING = {"position": "absolute", "inset": "0", "width": "100%", "height": "100%"}
_SHOWN = {"visibility": "inherit", "content-visibility": "visible", "opacity": "1"}
_HIDDEN = {"visibility": "hidden", "content-visibility": "hidden", "opacity": "0"}
"""`visibility` is not enough, since Panel's text panes set their own."""


class Sheet(Scripted):
    """Holds one box. Within another sheet, Panel lays it out apart from the rest of the page."""

    child = Child()

    _esm = "export const render = ({ model }) => model.get_child('child')"
    _stylesheets = [":host > div { display: flex; width: 100%; height: 100%; }"]  # noqa: RUF012

    def __init__(self, child: Viewable) -> None:
        super().__init__(child=child, sizing_mode="stretch_both", margin=0)


class Deck:
    """To lay out all boxes is slow, so each has a place of its own, and keeps its size."""

    def __init__(self, names: Iterable[str]) -> None:
        self._places = {name: pn.Column(sizing_mode="stretch_both") for name in names}
        self._sheets = {name: Sheet(Sheet(place)) for name, place in self._places.items()}
        self._shown = ""
        room = {"position": "relative", "flex": "1 1 0", "min-height": "0"}
        self.layout = pn.Column(*self._sheets.values(), sizing_mode="stretch_both", styles=room)

    def show(self, name: str, box: Viewable) -> None:
        """Show a box, in the place with this name."""
        if self._places[name].objects != [box]:
            self._places[name].objects = [box]
        if name != self._shown:
            self._shown = name
            for own, sheet in self._sheets.items():
                sheet.styles = _COVERING | (_SHOWN if own == name else _HIDDEN)

    def clear(self, name: str) -> None:
        """Drop the box in a place."""
        self._places[name].objects = []
