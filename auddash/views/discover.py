"""The Discover page: the controls, and the chain as it runs."""

from auddash.state.tab import Tab
from auddash.views import theme
from auddash.views.controls import Controls, ReadOnly
from auddash.views.curves import TraceCurve
from auddash.views.scores import ScoreSummary
from auddash.views.sizes import UnitSizes
from auddash.views.timeline.layers import Layer
from auddash.views.timeline.timeline import Timeline
from auddash.views.transitions import Transitions
from auddash.views.view import View


class DiscoverPage(View):
    """Fits a 1366 × 768 screen without scrolling."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        top = theme.row(
            self.add(TraceCurve(tab, "units", "units", "{:,}")),
            self.add(TraceCurve(tab, "loglik", "nats per frame", "{:.2f}")),
            self.add(ScoreSummary(tab)),
            grow=4.2,
        )
        timeline = Timeline(tab, ("spectrogram", "posteriorgram", "tiers"), self._layers, grow=1.7)
        bottom = theme.row(self.add(timeline), self.add(Transitions(tab, grow=1)), grow=7.6)
        self.layout = theme.row(
            self.add((ReadOnly if self.report.read_only else Controls)(tab)),
            theme.column(top, self.add(UnitSizes(tab, grow=2.8)), bottom),
        )

    def _layers(self) -> list[Layer]:
        return [Layer("units", self.tab.names(self.report), self.report.speech.features)]
