"""Boxes in one place, of which one shows."""

from collections.abc import Iterable

import panel as pn
from panel.custom import Child, JSComponent
from panel.viewable import Viewable

_COVERING = {"position": "absolute", "inset": "0", "width": "100%", "height": "100%"}
_SHOWN = {"visibility": "inherit", "content-visibility": "visible", "opacity": "1"}
_HIDDEN = {"visibility": "hidden", "content-visibility": "hidden", "opacity": "0"}
"""`visibility` is not enough, since Panel's text panes set their own."""


class Sheet(JSComponent):
    """Holds one box. Within another sheet, Panel lays it out apart from the rest of the page."""

    child = Child()

    _esm = "export const render = ({ model }) => model.get_child('child')"
    _stylesheets = [":host > div { display: flex; width: 100%; height: 100%; }"]  # noqa: RUF012

    def __init__(self, child: Viewable) -> None:
        super().__init__(child=child, sizing_mode="stretch_both", margin=0)


class Deck:
    """The hidden boxes keep their size, since Bokeh takes most of a second to lay a page out."""

    def __init__(self) -> None:
        room = {"position": "relative", "flex": "1 1 0", "min-height": "0"}
        self.layout = pn.Column(sizing_mode="stretch_both", styles=room)
        self._sheets: dict[Viewable, Sheet] = {}

    def show(self, box: Viewable, among: Iterable[Viewable]) -> None:
        """Show a box, and drop any that is not among these."""
        self._sheets = {each: self._sheets.get(each) or Sheet(Sheet(each)) for each in among}
        for each, sheet in self._sheets.items():
            sheet.styles = _COVERING | (_SHOWN if each is box else _HIDDEN)
        if (sheets := list(self._sheets.values())) != self.layout.objects:
            self.layout.objects = sheets
