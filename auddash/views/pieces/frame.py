"""The theme's switch, which also plays what the tab is told to."""

from auddash.state.tab import Tab
from auddash.views.pieces.piece import Piece, packed, script, style


class Frame(Piece):
    """A new sound stops the one before it."""

    _esm = script(__file__, "frame.js")
    _stylesheets = style(__file__)

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab, {}, sizing_mode=None, width=26, height=26, margin=(0, 0, 0, 6))
        tab.param.watch(self._play, "sound", onlychanged=False)

    def _play(self, _: object) -> None:
        sound = self._tab.sound
        clips = packed(sound if isinstance(sound, list) else [sound])
        self.content = {"clips": clips, "turn": self.content.get("turn", 0) + 1}
