"""Bringing a run to other recordings, and importing another system's units."""

import panel_material_ui as pmui

from auddash.state.tab import Tab
from auddash.views import text, theme, typed
from auddash.views.pieces.buttons import Button
from auddash.views.run_list import RunList
from auddash.views.view import View
from engine.corpus.corpus import Source
from engine.corpus.files import absolute


class RunTools(View):
    """Each opens its result."""

    def __init__(self, tab: Tab, runs: RunList) -> None:
        super().__init__(tab)
        self._runs = runs
        field = {"size": "small", "sizing_mode": "stretch_width", "margin": (8, 6, 4, 0)}
        self._folder = pmui.TextInput(label="Recordings", **field)
        self._units = pmui.TextInput(label="File or folder of units", **field)
        self._rate = pmui.TextInput(label="Rate, Hz", **field | {"sizing_mode": None, "width": 84})
        self._apply = Button("Apply", self._apply_run, width=64)
        self._importer = Button("Import", lambda: tab.attempt(self._import), width=64)
        applying = "Apply the selected run to a folder. If its own audio has moved, name that."
        importing = (
            "Import units of the open corpus: JSON Lines, .km, CTM or .npy. "
            "Their frame rate is found if you leave it out."
        )
        self._transfers = theme.bar(
            Button("Use as it is", self._use_directly),
            Button("Use as the prior", self._use_as_prior),
        )
        transfer = "Bring the selected run, of another language perhaps, to the open corpus."
        parts = [
            text.block(text.small(applying)),
            theme.bar(self._folder, self._apply),
            text.block(text.small(transfer)),
            self._transfers,
            text.block(text.small(importing)),
            theme.bar(self._units, self._rate, self._importer),
        ]
        self.layout = theme.card(
            *parts[: None if tab.report else 2], grow=None, sizing_mode="stretch_width"
        )

    def refresh(self) -> None:
        self._apply.is_disabled = self._runs.selected is None or not typed.path(
            self._folder.value_input
        )
        for button in self._transfers:
            button.param.update(is_disabled=self._runs.selected is None)
        self._importer.is_disabled = not typed.path(self._units.value_input)

    def _apply_run(self) -> None:
        if self._runs.selected:
            self.tab.workbench.reopen(
                self._runs.selected, corpus=Source(typed.path(self._folder.value_input))
            )

    def _use_directly(self) -> None:
        if self._runs.selected:
            self.tab.workbench.reopen(self._runs.selected, corpus=self.report.speech.corpus.source)
            self.tab.page = "Discover"

    def _use_as_prior(self) -> None:
        if self._runs.selected:
            self.tab.workbench.begin(prior_from=self._runs.selected)
            self.tab.page = "Discover"

    def _import(self) -> None:
        rate = typed.number("the frame rate", self._rate.value_input)
        self.tab.workbench.import_units(absolute(typed.path(self._units.value_input)), rate)
