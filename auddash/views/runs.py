"""The Runs page: the list of runs, a comparison of those that are ticked, and studies."""

from auddash.state import studies
from auddash.state.names import Names
from auddash.state.tab import Tab
from auddash.views import theme
from auddash.views.compare import ComparedCurve, ComparedTable
from auddash.views.pieces.buttons import Toggles
from auddash.views.run_list import RunList
from auddash.views.run_tools import RunTools
from auddash.views.studies.panel import StudiesPanel
from auddash.views.timeline.layers import Layer
from auddash.views.timeline.timeline import Timeline
from auddash.views.view import View


class RunsPage(View):
    """Runs are compared on the corpus that is open."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._comparison = comparison = tab.comparison
        runs = RunList(tab, comparison)
        left = theme.column(self.add(runs), self.add(RunTools(tab, runs)), grow=5)
        curves = theme.column(
            self.add(ComparedCurve(tab, comparison, "units", "Unit count", "units")),
            self.add(
                ComparedCurve(
                    tab, comparison, "loglik", "Log-likelihood or its bound", "nats per frame"
                )
            ),
        )
        top = theme.row(curves, self.add(ComparedTable(tab, comparison)), grow=2.2)
        tiers = self.add(Timeline(tab, ("waveform", "tiers"), self._layers, grow=1.2))
        self._sides = {
            "Compare": theme.column(top, tiers),
            "Studies": self.add(StudiesPanel(tab)),
        }
        first = "Studies" if studies.any_running() else "Compare"
        switch = Toggles(list(self._sides), value=first, margin=theme.GAP)
        switch.param.watch(lambda event: self._turn_to(event.new), "value")
        self._turn_to(first)
        self.layout = theme.row(left, theme.column(switch, *self._sides.values(), grow=9))

    def _turn_to(self, name: str) -> None:
        for own, side in self._sides.items():
            side.visible = own == name

    def _layers(self) -> list[Layer]:
        return [
            Layer(run.listed.name, Names(run.stored.snapshot), run.speech.features, is_own=False)
            for run in self._comparison.runs
            if run.stored and run.speech
        ]
