"""The Evaluate page: scores, the tables behind them, and the triplets behind ABX."""

import panel_material_ui as pmui

from auddash.state.tab import Tab
from auddash.views import theme
from auddash.views.matrices import UnitMatrices
from auddash.views.pairs import PhonePairs
from auddash.views.pieces.buttons import Toggles
from auddash.views.score_tables import ScoreTables
from auddash.views.scores import ScoreButton
from auddash.views.view import View

_CHOICES = ("item_kind", "context", "distance", "convention")
_SECTIONS: dict[str, type[View]] = {
    "Scores": ScoreTables,
    "Units and phones": UnitMatrices,
    "Phone pairs": PhonePairs,
}


class EvaluatePage(View):
    """One section at a time, beneath the Score button and ABX's settings."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._sections: dict[str, View] = {}
        self._body = theme.column()
        self._menu = Toggles(list(_SECTIONS), margin=(0, 16, 0, 0), css_classes=["evaluate-menu"])
        self._menu.param.watch(lambda _: self.refresh(), "value")
        button = ScoreButton(tab)
        button.status.pane.margin = (0, 16, 0, 0)
        self._choices = {name: self._choice(name) for name in _CHOICES}
        top = theme.bar(self._menu, button.status.pane, *self._choices.values(), self.add(button))
        self.layout = theme.column(
            theme.card(top, grow=None, sizing_mode="stretch_width"), self._body
        )

    def refresh(self) -> None:
        super().refresh()
        if self.is_new("settings", values := self.tab.evaluation.settings.to_dict()):
            for setting, choice in self._choices.items():  # as when another tab sets one
                choice.value = values[setting]
        name = self._menu.value
        if name not in self._sections:
            self._sections[name] = _SECTIONS[name](self.tab)
        self._sections[name].refresh()
        if self.is_new("section", name):
            self._body.objects = [self._sections[name].layout]

    def _choice(self, name: str) -> pmui.Select:
        evaluation = self.tab.evaluation
        setting = evaluation.settings.param[name]
        choice = pmui.Select(
            label=f"ABX {evaluation.settings.label(name).lower()}",
            options=list(setting.objects),
            value=getattr(evaluation.settings, name),
            size="small",
            width=130,
            margin=(4, 8, 0, 0),
        )
        choice.param.watch(lambda event: evaluation.configure(**{name: event.new}), "value")
        return choice
