"""A table of utterances to search and play."""

import panel_material_ui as pmui

from auddash.state.tab import Tab
from auddash.views import text, theme
from auddash.views.picker import Picker
from auddash.views.view import View
from engine.runs.catalogue import Catalogue
from engine.runs.examples import Stretch
from engine.runs.excerpt import LONGEST_SECONDS

_MOST_ROWS = 300


class UtteranceTable(View):
    """A click selects an utterance, on every page, and plays it."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._catalogue = Catalogue.of(self.report.speech)
        self._title = text.Text(css_classes=["utterances-title"])
        self._query = pmui.TextInput(
            placeholder="Search ids, speakers and text",
            size="small",
            variant="standard",
            width=230,
            margin=(0, 0, 4, 0),
        )
        self._query.param.watch(lambda _: self.refresh(), "value_input")
        header, widths = ["Utterance", "Speaker", "Length"], ["auto", "25%", "56px"]
        if any(entry.text for entry in self._catalogue.entries):
            header, widths = [*header, "Text"], ["26%", "14%", "56px"]
        self._room = 20 if "Text" in header else 50
        self._table = Picker(header, widths, self._play, css_classes=["utterances"])
        self.layout = theme.card(theme.bar(self._title.pane, self._query), self._table, grow=1.3)

    def refresh(self) -> None:
        self._table.chosen = self.tab.utterance
        if not self.is_new("query", self._query.value_input):
            return
        found = self._catalogue.search(self._query.value_input or "")
        count = f"{_MOST_ROWS} of {len(found):,}" if len(found) > _MOST_ROWS else f"{len(found):,}"
        self._title.show(
            text.heading("Utterances", f"{count}; click to play" if found else "none found")
        )
        self._table.rows = [
            [
                each.utterance,
                text.shortened(each.id, self._room),
                each.speaker,
                f"{each.seconds:.1f} s",
                each.text[:300],
            ][: len(self._table.header) + 1]
            for each in found[:_MOST_ROWS]
        ]

    def _play(self, utterance: int) -> None:
        self.tab.go(self._catalogue.entries[utterance].utterance)
        self.tab.play([Stretch(self.tab.utterance, 0, LONGEST_SECONDS)])
