"""The setting that moves the heavy work to a Dask cluster."""

import panel_material_ui as pmui

from auddash.state.cluster import CONNECTION
from auddash.state.tab import Tab
from auddash.views import text, theme
from auddash.views.pieces.buttons import Button
from auddash.views.view import View
from engine.evaluation.wording import counted


class ClusterSetting(View):
    """Is for the owner's pages alone: it holds for the whole server."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._address = pmui.TextInput(
            label="Dask scheduler",
            placeholder="tcp://HOST:8786",
            size="small",
            sizing_mode="stretch_width",
            margin=(6, 6, 2, 0),
        )
        self._address.param.watch(lambda _: self._toggle(), "enter_pressed")
        self._button = Button("Connect", self._toggle, width=84, margin=(4, 0, 0, 0))
        self._words = text.Text(css_classes=["cluster"])
        self.layout = theme.card(
            theme.bar(self._address, self._button),
            self._words.pane,
            width=theme.SIDEBAR,
            sizing_mode=None,
        )

    def refresh(self) -> None:
        now = CONNECTION.standing()
        if not self.is_new("standing", now):
            return
        self._button.param.update(
            label="Disconnect" if now.address else "Connect", is_disabled=now.is_busy
        )
        self._address.disabled = bool(now.address or now.is_busy)
        words = "This machine does all the work."
        if now.is_busy:
            words = "One moment…"
        elif now.address:
            self._address.value = now.address
            size = f"{counted(now.workers, 'worker')}, {counted(now.threads, 'thread')}"
            words = f"Features, training and ABX run on {size}."
        self._words.show(text.warning(now.error) if now.error else text.small(words))

    def _toggle(self) -> None:
        is_connected = CONNECTION.standing().address
        CONNECTION.change(None if is_connected else self._address.value_input or "")
        self.refresh()
