"""Opening a corpus: by its path, by dropping it, or by recording it."""

from pathlib import Path

import panel_material_ui as pmui

from auddash.state.tab import Tab
from auddash.state.workbench import PHONE_LIKE
from auddash.views import text, theme, typed
from auddash.views.dropper import Dropper
from auddash.views.picker import Picker
from auddash.views.pieces.buttons import Button
from auddash.views.view import View
from engine.corpus.corpus import Source
from engine.corpus.files import DEMO, absolute
from engine.models.registry import DEFAULT_MODEL
from engine.runs.folders import subfolders

_MOST_FOLDERS = 500
_AIMS = {"Phone-like units (the phone loop)": PHONE_LIKE, "The paper's DPGMM": DEFAULT_MODEL}
_TIGHT = {"& .MuiRadio-root": {"padding": "3px 6px"}, "& .MuiTypography-root": {"fontSize": "13px"}}


class Opener(View):
    """The only panel that works before any corpus is open."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._path = pmui.TextInput(
            label="Folder", size="small", sizing_mode="stretch_width", margin=(10, 6, 4, 0)
        )
        self._path.param.watch(lambda _: self._list(), "value_input")
        self._path.param.watch(lambda _: self._open(), "enter_pressed")
        self._folders = Picker([], [], self._enter, css_classes=["folders"])
        open_ = Button("Open", self._open, look="strong", width=60, margin=(6, 0, 0, 0))
        demo = Button(
            "Demo", lambda: tab.workbench.open(Source(DEMO)), look="plain", width=52, margin=0
        )
        self._kind = pmui.RadioBoxGroup(
            options=_AIMS, value=tab.workbench.kind, size="small", margin=(2, 4), sx=_TIGHT
        )
        self._kind.param.watch(lambda event: setattr(tab.workbench, "kind", event.new), "value")
        add = Button(
            "Add it to the open corpus",
            lambda: tab.attempt(
                lambda: tab.workbench.add(Source(typed.path(self._path.value_input)))
            ),
            margin=(4, 0),
            visible=tab.report is not None,
        )
        self.layout = theme.card(
            theme.bar(text.block(text.heading("Open a corpus")), demo),
            text.block(text.small("A folder of recordings, or a run. In recordings, find:")),
            self._kind,
            theme.bar(self._path, open_),
            self._folders,
            add,
            Dropper(tab.workbench),
            width=theme.SIDEBAR,
        )
        self._enter(tab.folder or str(Path.cwd()))

    def refresh(self) -> None:
        if self.is_new("kind", self.tab.workbench.kind):  # as when another tab sets it
            self._kind.value = self.tab.workbench.kind

    def _enter(self, folder: str) -> None:
        self._path.value = self._path.value_input  # so that going back to `value` is a change
        self._path.value = folder

    def _list(self) -> None:
        self.tab.folder = self._path.value_input
        folder = absolute(typed.path(self.tab.folder) or ".")
        inside = [(str(each), f"▸ {each.name}") for each in subfolders(folder)[:_MOST_FOLDERS]]
        self._folders.rows = [(str(folder.parent), "↑ up"), *inside]

    def _open(self) -> None:
        self.tab.workbench.open(Source(typed.path(self._path.value_input)), kind=self._kind.value)
