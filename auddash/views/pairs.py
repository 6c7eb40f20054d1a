"""ABX error by phone pair: a map, the worst pairs, and a triplet of the one that was clicked."""

from bokeh.events import Tap
from bokeh.models import BasicTicker, ColumnDataSource, FixedTicker, NumeralTickFormatter

from auddash.state.tab import Tab
from auddash.views import text, theme
from auddash.views.heatmap import Heatmap
from auddash.views.pieces.buttons import Toggles, csv_button
from auddash.views.scores import NEEDS_ALIGNMENT, how, when
from auddash.views.triplet import TripletView
from auddash.views.view import View
from engine.evaluation.averaging import AbxError, PairError

_WORST = 24
_LEAST_TRIPLETS = 20  # a pair with fewer is too often all wrong by chance


class PhonePairs(View):
    """Shows one speaker condition at a time."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._score: AbxError | None = None
        self._phones: tuple[str, ...] = ()
        self._worst: list[PairError] = []
        self._title, self._help, self._worst_title = text.Text(), text.Text(), text.Text()
        self._condition = Toggles(
            {"within": "Within speakers", "across": "Across"},
            value="across" if len(self.report.speech.corpus.speakers) > 1 else "within",
            margin=(0, 6),
        )
        self._download = csv_button("phone-pairs.csv", self._table)
        self._map = Heatmap(
            "pairs",
            ("phone of A and X", "phone of B", "ABX error"),
            lambda a, b: self._open(self._phones[a], self._phones[b]),
            high=0.5,
            colours=("#e3edf6", "#f5d78e", "#e08a3c", "#8f2d0a"),
        )
        self._bars = ColumnDataSource({"y": [], "error": [], "triplets": []}, name="worst-bars")
        self._plot = plot = theme.plot("worst", "ABX error", None)
        plot.ygrid.visible = False
        plot.yaxis.ticker = FixedTicker()
        plot.xaxis.update(
            formatter=NumeralTickFormatter(format="0%"), ticker=BasicTicker(desired_num_ticks=3)
        )
        bars = plot.hbar(
            "y", 0.7, "error", source=self._bars, color="#e08a3c", hover_color=theme.WARM
        )
        theme.hover(plot, bars, "@error{0.0%} of @triplets triplets")
        plot.on_event(Tap, self._tap)
        self._list = theme.pane(plot, clickable=True)
        top = theme.bar(self._title.pane, self._condition, self._download)
        self.layout = theme.row(
            theme.card(top, self._help.pane, self._map.pane, grow=3.1),
            theme.card(self._worst_title.pane, self._list),
            self.add(TripletView(tab, grow=2.2)),
        )

    def refresh(self) -> None:
        super().refresh()
        scores, condition = self.tab.evaluation.scores, self._condition.value
        abx = scores.abx if scores else None
        if not self.is_new("abx", scores and scores.test, condition):
            return
        self._score = score = getattr(abx, condition) if abx else None
        self._title.show(text.heading("Phone × phone", when(scores) + how(scores)))
        self._map.pane.visible = self._list.visible = score is not None
        self._download.is_disabled = score is None
        self._worst_title.show(text.heading("Worst pairs"))
        if score is None:
            reason = (
                abx.reasons[condition] if abx else "Press Score to see which phones are confused."
            )
            aligned = self.report.speech.corpus.phones
            self._help.show(text.paragraphs([reason if aligned else NEEDS_ALIGNMENT]))
            return
        self._help.show(
            text.small("Click a cell to open one of its triplets. Blank pairs have none.")
        )
        self._phones, errors = score.matrix()
        self._map.show(errors, self._phones, self._phones)
        sure = [pair for pair in score.pairs if pair.triplets >= _LEAST_TRIPLETS]
        self._worst = (sure or list(score.pairs))[:_WORST]
        self._worst_title.show(
            text.heading("Worst pairs"),
            text.small(f"Of those with {_LEAST_TRIPLETS} triplets or more." if sure else ""),
        )
        self._bars.data = {
            "y": list(range(len(self._worst))),
            "error": [pair.error for pair in self._worst],
            "triplets": [pair.triplets for pair in self._worst],
        }
        self._plot.x_range.update(start=0, end=max(self._worst[0].error, 0.1) * 1.05)
        self._plot.y_range.update(start=_WORST - 0.5, end=-0.5)
        theme.label(self._plot.yaxis, [f"{pair.a} – {pair.b}" for pair in self._worst], _WORST)

    def _tap(self, event: Tap) -> None:
        if event.y is not None and 0 <= round(event.y) < len(self._worst):
            pair = self._worst[round(event.y)]
            self._map.mark(self._phones.index(pair.a), self._phones.index(pair.b))
            self._open(pair.a, pair.b)

    def _open(self, a: str, b: str) -> None:
        self.tab.open_triplet((a, b), "within" if self._condition.value == "within" else "across")

    def _table(self) -> list[tuple[object, ...]]:
        return [PairError._fields, *(self._score.pairs if self._score else ())]
