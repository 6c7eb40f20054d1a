"""The theme's switch, which also plays what the tab is told to, and says when it has drawn."""

import time
from typing import Any

from auddash.state.tab import Tab
from auddash.views.pieces.piece import Piece, packed, script, style

_LONGEST_WAIT_SECONDS = 2.0  # a hidden tab never draws


class Frame(Piece):
    """A new sound stops the one before it."""

    _esm = script(__file__, "frame.js")
    _stylesheets = style(__file__)

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab, {}, sizing_mode=None, width=26, height=26, margin=(0, 0, 0, 6))
        tab.param.watch(self._play, "sound", onlychanged=False)
        self._awaited_until = 0.0

    @property
    def is_behind(self) -> bool:
        """Whether the browser has yet to draw what came before the last `mark`."""
        return time.monotonic() < self._awaited_until

    def mark(self) -> None:
        """Ask the browser to say when it has drawn all that it has been sent."""
        self._awaited_until = time.monotonic() + _LONGEST_WAIT_SECONDS
        self._send_msg({})

    def _handle_msg(self, message: dict[str, Any]) -> None:
        self._awaited_until = 0.0

    def _play(self, _: object) -> None:
        sound = self._tab.sound
        clips = packed(sound if isinstance(sound, list) else [sound])
        self.content = {"clips": clips, "turn": self.content.get("turn", 0) + 1}
