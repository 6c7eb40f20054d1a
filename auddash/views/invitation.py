"""The address to join, on the owner's page."""

from markupsafe import Markup

from auddash.state import classroom
from auddash.state.tab import Tab
from auddash.views import text, theme
from auddash.views.pieces.buttons import Button
from auddash.views.view import View

_LINE = Markup(
    '<div style="display: flex; align-items: baseline; gap: 0 0.4em; flex-wrap: wrap; '
    'line-height: 1.15; font-size: {size}"><span class="quiet">Join at</span> '
    '<b style="color: var(--accent); overflow-wrap: anywhere">{address}</b> '
    '<span class="quiet" style="margin-left: auto; font-size: max(13px, 0.4em)">'
    "{taken} of {most} places taken</span></div>"
)


class Invitation(View):
    """Large enough to read from the back of a room, until it is made small."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._is_large = True
        self._line = text.Text(css_classes=["invitation"])
        self._button = Button("", self._resize, width=80, margin=(0, 0, 0, 16))
        row = theme.bar(self._line.pane, self._button)
        self.layout = theme.card(row, grow=None, sizing_mode="stretch_width")

    def refresh(self) -> None:
        room = classroom.room
        size = "3.6vw" if self._is_large else "15px"
        self._button.label = "Smaller" if self._is_large else "Larger"
        self._line.show(
            _LINE.format(size=size, address=room.address, taken=len(room.places), most=room.most)
        )

    def _resize(self) -> None:
        self._is_large = not self._is_large
        self.refresh()
