"""The curves, settings and scores of the runs that are compared."""

from pathlib import Path

from bokeh.models import BasicTicker, ColumnDataSource
from markupsafe import Markup

from auddash.state.comparison import Compared, Comparison
from auddash.state.tab import Tab
from auddash.views import text, theme
from auddash.views.curves import thinned
from auddash.views.pieces.buttons import Button, csv_button
from auddash.views.view import View
from engine.evaluation.meanings import MEANINGS
from engine.models.registry import KINDS
from engine.runs.store import StoredRun
from engine.runs.trace import to_table

COLOURS = ("#2160a8", "#d9730d", "#1f8a70", "#aa4499", "#7a7a00", "#555555")
_DASHES = ("solid", "dashed", "dotted", "dashdot", "solid", "dashed")
_SCORES = ("units", "nmi", "nmi_symmetric", "boundary_f", "within", "across", "bitrate_segments")


class ComparedCurve(View):
    """One column of each run's trace. The table's header is the legend."""

    def __init__(
        self, tab: Tab, comparison: Comparison, column: str, title: str, unit: str
    ) -> None:
        super().__init__(tab)
        self._comparison, self._column = comparison, column
        names = ("xs", "ys", "colour", "dash", "name")
        self._lines = ColumnDataSource(
            {name: [] for name in names}, name=f"compared-{column}-lines"
        )
        self._plot = plot = theme.plot(f"compared-{column}", "iteration", unit)
        plot.axis.ticker = BasicTicker(desired_num_ticks=4)
        lines = plot.multi_line(source=self._lines, color="colour", line_dash="dash", line_width=2)
        theme.hover(plot, lines, "@name")
        self._name, self._title = title, text.Text(text.heading(title))
        self.layout = theme.card(self._title.pane, theme.pane(plot))

    def refresh(self) -> None:
        runs = self._comparison.runs
        if not self.is_new("runs", [(run.stored, run.listed.name) for run in runs]):
            return
        trained = [run.stored for run in runs if run.stored and run.stored.trace]
        kinds = {(str(_frames(each)), KINDS[each.kind].objective) for each in trained}
        unlike = self._column == "loglik" and len(kinds) > 1
        self._title.show(text.heading(self._name, "not comparable" * unlike))
        traces = [thinned(run.stored.trace) if run.stored else [] for run in runs]
        values = [[getattr(row, self._column) for row in trace] for trace in traces]
        self._lines.data = {
            "xs": [[row.iteration for row in trace] for trace in traces],
            "ys": values,
            "colour": COLOURS[: len(runs)],
            "dash": _DASHES[: len(runs)],
            "name": [run.listed.name for run in runs],
        }
        every = [value for each in values for value in each] or [0, 1]
        low, high = 0 if self._column == "units" else min(every), max(every)
        self._plot.y_range.update(start=low, end=high + 0.05 * (high - low or 1))
        self._plot.x_range.end = max([20, *(trace[-1].iteration for trace in traces if trace)])


class ComparedTable(View):
    """A column for each run."""

    def __init__(self, tab: Tab, comparison: Comparison) -> None:
        super().__init__(tab)
        self._comparison = comparison
        self._title, self._table = text.Text(), text.Text(css_classes=["compared"])
        self._score = Button(
            "Score", lambda: tab.attempt(comparison.score_or_cancel), look="strong", width=64
        )
        buttons = (
            csv_button("traces.csv", self._traces, label="Traces"),
            csv_button("comparison.csv", self._cells),
            self._score,
        )
        self.layout = theme.card(theme.bar(self._title.pane, *buttons), self._table.pane, grow=1.5)

    def refresh(self) -> None:
        comparison, runs = self._comparison, self._comparison.runs
        busy = comparison.job and comparison.busy and comparison.job.task
        self._title.show(
            text.meter(*busy) if busy else text.heading("Compared", "on the open corpus")
        )
        is_scored = all(run.scores or run.failure for run in runs)
        self._score.param.update(
            label="Cancel" if busy else "Score", is_disabled=is_scored and not busy
        )
        error = comparison.job and comparison.job.error
        if not self.is_new("runs", runs, error):
            return
        if not runs:
            self._table.show(
                text.paragraphs(["Tick runs to compare their curves, settings and scores."])
            )
            return
        names = [
            Markup('<b style="color: {}; white-space: normal">{}</b>').format(
                colour, run.listed.name[:40]
            )
            for colour, run in zip(COLOURS, runs, strict=False)
        ]
        rows = [
            (label, *(_written(name, value) for value in values))
            for name, label, values in self._rows()
        ]
        failures = [f"Warning: {run.listed.name}: {run.failure}" for run in runs if run.failure]
        failures += [f"Warning: the comparison stopped short: {error}"] * bool(error)
        self._table.show(
            text.table(["", *names], rows, right=range(1, len(runs) + 1)),
            text.paragraphs(failures),
        )

    def _rows(self) -> list[tuple[str, str, list[object]]]:
        columns = [_column(run) for run in self._comparison.runs]
        keys = dict.fromkeys(key for column in columns for key in column)
        ordered = sorted(keys, key=lambda key: key[0] not in ("model", *MEANINGS))
        rows = [(*key, [column.get(key) for column in columns]) for key in ordered]
        return [row for row in rows if not row[0].startswith("frames:") or len(set(row[2])) > 1]

    def _traces(self) -> list[list[object]]:
        rows: list[dict[object, object]] = []
        for run in self._comparison.runs:
            header, *body = to_table(run.stored.trace if run.stored else [])
            rows += [
                {"run": run.listed.name, **dict(zip(header, row, strict=True))} for row in body
            ]
        names = list(dict.fromkeys(name for row in rows for name in row))
        return [names, *([row.get(name) for name in names] for row in rows)]

    def _cells(self) -> list[list[object]]:
        header: list[object] = ["", *(run.listed.name for run in self._comparison.runs)]
        return [header, *([name, *values] for name, _, values in self._rows())]


def _column(run: Compared) -> dict[tuple[str, str], object]:
    """Return a run's figures, by name and label."""
    if run.stored is None:
        return {}
    stored, settings = run.stored, run.stored.settings
    values = settings.to_dict() | (dict(stored.trace[-1].settings) if stored.trace else {})
    scores = run.scores or {}
    return {
        ("model", "Model"): KINDS[stored.kind].label,
        ("iteration", "Iteration"): stored.snapshot.status.iteration,
        **{(f"frames:{label}", label): value for label, value in _frames(stored).items()},
        **{
            (f"--{n}", "Units asked for" if n == "units" else settings.label(n)): v
            for n, v in values.items()
            if stored.trace
        },
        **{(name, MEANINGS[name].label): scores[name] for name in _SCORES if name in scores},
    }


def _frames(stored: StoredRun) -> dict[str, str]:
    """Return what decides the frames that a run was trained on, by label."""
    source, front_end = stored.source, stored.front_end
    steps = {} if front_end.ready_made else front_end.settings.in_force()
    files = Path(source.features or source.path).name
    return {
        "Trained on": Path(source.path).name,
        "Left out": ", ".join(source.leave_out) or "nothing",
        "Speakers": source.speakers,
        "Features": files if front_end.ready_made else front_end.label,
        **{front_end.settings.label(name): _words(value) for name, value in steps.items()},
    }


def _words(value: object) -> str:
    return ("off", "on")[value] if isinstance(value, bool) else str(value or "automatic")


def _written(name: str, value: object) -> str:
    if not isinstance(value, int | float):
        return "–" if value is None else str(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return text.strong(MEANINGS[name].format(value)) if name in MEANINGS else text.number(value)
