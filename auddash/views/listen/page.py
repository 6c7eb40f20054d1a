"""The Listen page: the collection on the left, one unit and one utterance on the right."""

from auddash.state.tab import Tab
from auddash.views import theme
from auddash.views.deck import Deck
from auddash.views.listen.gallery import Gallery
from auddash.views.listen.map import MapView
from auddash.views.listen.matches import Matches
from auddash.views.listen.panel import Panel
from auddash.views.listen.unit import UnitView
from auddash.views.pieces.piece import Piece, script, style
from auddash.views.timeline.layers import Layer
from auddash.views.timeline.timeline import Part, Timeline

_PARTS: tuple[Part, ...] = ("waveform", "spectrogram", "posteriorgram", "tiers", "find", "rebuild")


class PanelsPiece(Piece):
    """The choice of panel, and the iteration that the page shows."""

    _esm = script(__file__, "panels.js")
    _stylesheets = style(__file__, "listen.css")


class ListenPage(Panel):
    """Stays at one iteration while the chain runs on, so that nothing moves under the pointer."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        matches = Matches(tab)
        self._panels = {"Units": Gallery(tab), "Map": MapView(tab), "Matches": matches}
        self._deck = Deck(self._panels)
        self._top = PanelsPiece(
            tab,
            {
                "panel": lambda name: tab.param.update(panel=name),
                "update": self._update,
                "undo": tab.runner.undo_notes,
                "redo": tab.runner.redo_notes,
            },
            sizing_mode="stretch_width",
            height=32,
            css_classes=["panels"],
        )
        acts = {"find": matches.find, "rebuild": self._rebuild}
        self._timeline = Timeline(tab, _PARTS, self._layers, acts, grow=1.25)
        self.layout = theme.row(
            theme.card(self._top, self._deck.layout, grow=1),
            theme.column(self.add(UnitView(tab, grow=1)), self.add(self._timeline), grow=1.85),
        )

    def enter(self) -> None:
        """Catch up if the chain has come to rest, or if a unit was chosen on another page."""
        tab = self.tab
        was_chosen = self.is_new("unit", tab.unit)
        if tab.listener.newer is not None and (was_chosen or not tab.runner.running):
            self._update()

    def refresh(self) -> None:
        tab, listener = self.tab, self.tab.listener
        if listener.indexing is None:
            self._update()
        self.is_new("unit", tab.unit)
        super().refresh()
        self._deck.show(tab.panel, self._panels[tab.panel].layout)
        self._panels[tab.panel].refresh()
        edits = {"can_undo": tab.runner.can_undo, "can_redo": tab.runner.can_redo}
        self._top.content = {"panel": tab.panel, "newer": listener.newer} | edits | self._status()
        if (rebuilding := listener.rebuilding) and rebuilding.done:
            listener.rebuilding, tab.failure = None, rebuilding.error or ""
            if rebuilding.result:
                self._timeline.show_rebuilt(*rebuilding.result)

    def _status(self) -> dict[str, str]:
        indexed, job = self.indexed, self.tab.listener.indexing
        if indexed is None or job is None:
            return {"words": ""}
        words = f"Iteration {indexed.report.snapshot.status.iteration:,}"
        if job.error:
            return {"words": job.error, "help": job.error}
        if not indexed.index.is_whole:
            return {"words": f"{words}, {job.task[1]:.0%}"}
        if self.tab.names(indexed.report).notes.units:
            why = "Its units have names, so this run stays as it is. Run goes on in a fork."
            return {"words": f"{words}, pinned", "help": why}
        return {"words": words}

    def _update(self) -> None:
        self.tab.listener.update()

    def _rebuild(self) -> None:
        self.tab.listener.rebuild(self._timeline.in_view)

    def _layers(self) -> list[Layer]:
        if (indexed := self.indexed) is None:
            return []
        features = indexed.report.speech.features
        return [Layer("units", self.tab.names(indexed.report), features, order=indexed.order)]
