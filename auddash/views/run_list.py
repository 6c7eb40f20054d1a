"""The list of runs, and what can be done to the selected one."""

import time
from pathlib import Path

import panel_material_ui as pmui

from auddash.state.comparison import MOST_RUNS, Comparison
from auddash.state.tab import Tab
from auddash.views import text, theme
from auddash.views.picker import Picker
from auddash.views.pieces.buttons import Button
from auddash.views.view import View
from engine.evaluation.meanings import MEANINGS
from engine.runs import library

_SECONDS_BETWEEN_LISTINGS = 1.0
_MOST_ROWS = 500


class RunList(View):
    """A click selects a run, and its box adds it to the comparison."""

    def __init__(self, tab: Tab, comparison: Comparison | None) -> None:
        super().__init__(tab)
        self._comparison = comparison
        self._runs: dict[str, library.Listed] = {}
        self._listed = 0.0
        self._ticked: list[str] = []
        self._touched = False
        self._about = text.Text(css_classes=["run-about"])
        header = ["", "Run", "Corpus", "Iteration", "Units"]
        widths = ["24px", "auto", "22%", "56px", "40px"]
        first, tick = (0, self._tick) if comparison else (1, None)
        self._table = Picker(
            header[first:], widths[first:], self._select, tick, css_classes=["runs"]
        )
        self._name = pmui.TextInput(
            label="Name",
            max_length=library.LONGEST_NAME,
            size="small",
            sizing_mode="stretch_width",
            margin=(10, 0, 4, 0),
        )
        self._name.param.watch(self._rename, "value")
        self._buttons = theme.bar(
            Button("Open", lambda: self._open(fork=False), look="strong"),
            Button("Fork", lambda: self._open(fork=True)),
            Button("Delete", lambda: self._ask(True)),
        )
        self._question = theme.bar(
            Button("Delete for good", self._delete, look="danger"),
            Button("Keep it", lambda: self._ask(False)),
        )
        self._question.visible = False
        title = text.block(
            text.heading("Runs", f"tick up to {MOST_RUNS} to compare them" * bool(comparison))
        )
        self.layout = theme.card(
            title, self._table, self._name, self._buttons, self._question, self._about.pane
        )

    @property
    def selected(self) -> Path | None:
        """The folder of the run that was last clicked."""
        return Path(self._table.chosen) if self._table.chosen in self._runs else None

    def refresh(self) -> None:
        report = self.tab.report
        own = str(report.folder.resolve()) if report and report.folder else None
        if self.is_new("own", own) or time.monotonic() > self._listed + _SECONDS_BETWEEN_LISTINGS:
            self._runs = {str(run.folder): run for run in library.list_runs()[:_MOST_ROWS]}
            self._listed = time.monotonic()
            self._table.rows = [
                [
                    key,
                    run.name + " (open)" * (key == own),
                    run.corpus,
                    f"{run.iteration:,}",
                    f"{run.units:,}",
                ]
                for key, run in self._runs.items()
            ]
        if not self._touched and self._runs:  # the open run, or else the one that was last opened
            self._table.chosen = own or str(self.tab.workbench.last_run or next(iter(self._runs)))
            self._ticked = [own] if own else []
        self._show_selected()
        if self._comparison is None:
            return
        self._table.ticked = self._ticked = [key for key in self._ticked if key in self._runs]
        ticked = [self._runs[key] for key in self._ticked]
        # A run that is training here is compared as it stood when it was ticked, or last stopped.
        training = own if self.tab.runner.running else None
        if self.is_new(
            "ticked", [(r.name, r.folder, str(r.folder) == training or r.changed) for r in ticked]
        ):
            self._comparison.choose(ticked)

    def _show_selected(self) -> None:
        run = self._runs.get(self._table.chosen)
        if self.is_new("selected", run and (run.folder, run.name)):
            self._name.param.update(value=run.name if run else "", disabled=run is None)
            self._ask(False)
            for button in self._buttons:
                button.param.update(is_disabled=run is None)
        if run:
            saved = time.strftime("%d %b %Y, %H:%M", time.localtime(run.changed))
            scores = [
                f" {MEANINGS[name].label} was {MEANINGS[name].format(value)} at iteration {at:,}."
                for name, (value, at) in library.recorded_scores(run.folder).items()
            ]
            self._about.show(text.small(f"Saved {saved}, in {run.folder}.{''.join(scores)}"))
        else:
            self._about.show(text.small("A run saves itself, and is listed within seconds."))

    def _select(self, key: str) -> None:
        self._table.chosen, self._touched = key, True
        self._show_selected()

    def _tick(self, key: str) -> None:
        others = [each for each in self._ticked if each != key]
        self._ticked = others if key in self._ticked else [*others, key][-MOST_RUNS:]
        self._touched = True
        if self._comparison and key in self._ticked:
            self._comparison.is_scoring = True

    def _rename(self, _: object) -> None:
        run, name = self._runs.get(self._table.chosen), self._name.value
        if run and name and name != run.name:
            self.tab.attempt(lambda: library.rename(run.folder, name))
            self._listed = 0.0

    def _open(self, *, fork: bool) -> None:
        if self.selected:
            self.tab.workbench.reopen(self.selected, fork=fork)
            self.tab.page = "Discover"

    def _ask(self, asking: bool) -> None:
        self._touched |= asking  # or the selection would follow the open run, under the question
        self._buttons.visible, self._question.visible = not asking, asking

    def _delete(self) -> None:
        if folder := self.selected:
            self.tab.attempt(lambda: library.delete(folder))
        self._listed = 0.0
        self._ask(False)
