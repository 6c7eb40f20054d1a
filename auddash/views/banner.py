"""The strip at the foot of the page: how far opening or exporting has come, or how it ended."""

import panel as pn

from auddash.state import classroom
from auddash.state.tab import Tab
from auddash.state.visitor import without_paths
from auddash.state.workbench import PHONE_LIKE
from auddash.views import text, theme
from auddash.views.invitation import Invitation
from auddash.views.pieces.buttons import Button
from auddash.views.view import View
from engine.models.registry import DEFAULT_MODEL, MODELS

_FLOATING = {  # over the page, so that nothing moves when it comes or goes
    **{"position": "fixed", "z-index": "10", "right": "12px", "bottom": "12px"},
    **{"border-color": theme.ACCENT, "box-shadow": "0 2px 12px rgb(0 0 0 / 22%)"},
}
_OFFER = (
    "This is the paper's DPGMM, which labels each frame by itself. "
    "The phone loop finds fewer units, as long as phones."
)


class Banner(View):
    """Hidden when there is nothing to say."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._status = text.Text(css_classes=["banner"])
        self._button = Button("", self._dismiss, width=72, margin=(0, 0, 0, 12))
        self._offer = Button("Find phone-like units", self._take_offer, width=150, look="strong")
        row = theme.bar(self._status.pane, self._offer, self._button)
        self._card = theme.card(row, grow=None, sizing_mode="stretch_width", visible=False)
        self._card.styles = self._card.styles | _FLOATING
        self.layout = self._card
        if classroom.room.address and not tab.workbench.is_visitors:
            invitation = self.add(Invitation(tab))
            self.layout = pn.Column(invitation, self._card, sizing_mode="stretch_width")

    def refresh(self) -> None:
        super().refresh()
        tab, workbench = self.tab, self.tab.workbench
        task = workbench.task
        failure = workbench.failure or (tab.bench and tab.runner.failure) or tab.failure
        said = task or failure or workbench.news
        offers = workbench.offers_phones and tab.bench and tab.runner.kind == DEFAULT_MODEL
        self._offer.visible = bool(offers and not said and tab.page == "Discover")
        # It leaves the Runs page's fields clear, and those of the page that stands in at the start.
        self._card.styles = self._card.styles | {"width": "56vw" if tab.bench else "38vw"}
        self._card.visible = bool(said) or self._offer.visible
        self._button.label = "Cancel" if task else "Dismiss" if said else "Keep it"
        if task:
            self._status.show(text.meter(*task))
        elif failure:
            self._status.show(
                text.warning(without_paths(failure) if workbench.is_visitors else failure)
            )
        else:
            self._status.show(text.paragraph(workbench.news or _OFFER))

    def _take_offer(self) -> None:
        self.tab.workbench.offers_phones = False
        self.tab.runner.reset(PHONE_LIKE, MODELS[PHONE_LIKE].settings())

    def _dismiss(self) -> None:
        self.tab.workbench.cancel()
        self.tab.failure = ""
        if self.tab.bench:
            self.tab.runner.error = None
