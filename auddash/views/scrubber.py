"""Looking back to earlier iterations. scrubber.js is its other half."""

from auddash.state.tab import Tab
from auddash.views.pieces.piece import Piece, script, style
from auddash.views.view import View


class ScrubberPiece(Piece):
    """`content` has the iterations that can be shown, and the earlier one that is."""

    _esm = script(__file__, "scrubber.js")
    _stylesheets = style(__file__)


class Scrubber(View):
    """The whole page then shows and plays that iteration, while the chain goes on."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self.layout = self._piece = ScrubberPiece(
            tab,
            {"look_back": lambda iteration: tab.param.update(looking_back=iteration)},
            sizing_mode=None,
            width=360,
            height=26,
        )

    def refresh(self) -> None:
        runner = self.tab.runner
        past = [each.snapshot.status.iteration for each in (*runner.history, runner.report) if each]
        self._piece.content = {"past": past, "at": self.tab.looking_back}
