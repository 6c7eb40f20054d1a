"""Every score of one iteration, with what it means."""

from auddash.state.evaluation import Scores
from auddash.state.tab import Tab
from auddash.views import text, theme
from auddash.views.curves import NmiCurve
from auddash.views.pieces.buttons import csv_button
from auddash.views.scores import NEEDS_ALIGNMENT, error, how, knows_speakers, when
from auddash.views.view import View
from engine.evaluation.abx import AbxScores
from engine.evaluation.meanings import MEANINGS
from engine.runs.export import Table

_CONDITIONS = ("within", "across")
_NOT_YET = "Press Score to score the latest iteration. The chain runs on meanwhile."


class ScoreTables(View):
    """ABX beside its baselines, the NMI curve, and the unit scores."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._abx_title, self._abx = text.Text(), text.Text(css_classes=["abx-scores"])
        self._units_title, self._units = text.Text(), text.Text(css_classes=["unit-scores"])
        self._abx_file = csv_button("abx.csv", self._abx_table)
        self._units_file = csv_button("unit-scores.csv", self._units_table)
        abx = theme.card(theme.bar(self._abx_title.pane, self._abx_file), self._abx.pane, grow=1.35)
        units = theme.card(theme.bar(self._units_title.pane, self._units_file), self._units.pane)
        self.layout = theme.row(theme.column(abx, self.add(NmiCurve(tab)), grow=0.8), units)

    def refresh(self) -> None:
        super().refresh()
        scores = self.tab.evaluation.scores
        if not self.is_new("scores", scores):
            return
        self._abx_title.show(text.heading("ABX error", when(scores) + how(scores)))
        self._units_title.show(text.heading("Unit scores", when(scores)))
        self._units_file.is_disabled = scores is None
        self._abx_file.is_disabled = scores is None or scores.abx is None
        self._show_abx(scores)
        values = scores.units.scores if scores else dict.fromkeys(("units", "nmi", "boundary_f"))
        rows = [
            (meaning.label, text.strong(meaning.format(values[name])), text.small(meaning.line))
            for name, meaning in MEANINGS.items()
            if name in values and (name != "speaker_nmi" or knows_speakers(self.report))
        ]
        notes = scores.units.notes if scores else [_NOT_YET]
        remarks = text.paragraph(text.small(" ".join(notes))) if scores else text.paragraphs(notes)
        self._units.show(text.table(None, rows, right=[1]), remarks)

    def _show_abx(self, scores: Scores | None) -> None:
        meanings = [text.small(f"{MEANINGS[n].label}: {MEANINGS[n].line}") for n in _CONDITIONS]
        if not self.report.speech.corpus.phones:
            self._abx.show(text.paragraphs([NEEDS_ALIGNMENT]), *meanings)
        elif scores is None or scores.abx is None:
            self._abx.show(text.paragraphs([_NOT_YET] if scores is None else []), *meanings)
        else:
            rows = [
                (name, abx.distance, *(_with_interval(abx, each) for each in _CONDITIONS))
                for name, abx in _systems(scores).items()
            ]
            header = ("", "Distance", "Within speakers (95%)", "Across speakers (95%)")
            notes = text.small(" ".join(scores.abx.notes))
            warnings = [note for note in scores.abx.notes if note.startswith("Warning")]
            self._abx.show(
                text.table(header, rows, right=[2, 3]),
                text.paragraphs(warnings),
                *(text.paragraph(line) for line in (*meanings, notes)),
            )

    def _abx_table(self) -> Table:
        scores = self.tab.evaluation.scores
        if scores is None or scores.abx is None:
            return []
        iteration = scores.report.snapshot.status.iteration
        names = [name for name in scores.abx.to_dict() if name != "notes"]
        rows = [
            (name, iteration, *map(abx.to_dict().get, names))
            for name, abx in _systems(scores).items()
        ]
        return [("system", "iteration", *names), *rows]

    def _units_table(self) -> Table:
        scores = self.tab.evaluation.scores
        if scores is None:
            return []
        iteration = scores.report.snapshot.status.iteration
        rows = [(name, value, iteration) for name, value in scores.units.scores.items()]
        return [("score", "value", "iteration"), *rows]


def _systems(scores: Scores) -> dict[str, AbxScores]:
    assert scores.abx
    return {"Units": scores.abx} | scores.baselines


def _with_interval(abx: AbxScores, condition: str) -> str:
    score = abx.within if condition == "within" else abx.across
    interval = (
        " ({:.1f}–{:.1f})".format(*(100 * end for end in score.interval))
        if score and score.interval
        else ""
    )
    return text.strong(error(abx, condition)) + text.aside(interval)
