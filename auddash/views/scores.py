"""The Score button, and the headline scores."""

from auddash.state.evaluation import Scores
from auddash.state.tab import Tab
from auddash.views import text, theme
from auddash.views.pieces.buttons import Button
from auddash.views.view import View
from engine.evaluation.abx import AbxScores
from engine.evaluation.meanings import MEANINGS
from engine.evaluation.settings import AbxSettings
from engine.runs.report import Report

NEEDS_ALIGNMENT = (
    "NMI and ABX need a phone alignment: TextGrid, ELAN or CTM files that lie with the "
    "recordings, and have a tier of phones."
)


class ScoreButton(View):
    """Starts scoring the latest iteration, or cancels it, and shows how far it has come."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self.status = text.Text(margin=(0, 12, 0, 0))
        self.layout = self._button = Button("Score", self._click, look="strong", width=64, margin=0)

    def refresh(self) -> None:
        evaluation = self.tab.evaluation
        self._button.label = "Cancel" if evaluation.busy else "Score"
        if evaluation.job and evaluation.busy:
            self.status.show(text.meter(*evaluation.job.task))
        else:
            self.status.show(text.warning(evaluation.failure) if evaluation.failure else "")

    def _click(self) -> None:
        self.tab.evaluation.start_or_cancel()
        self.refresh()


class ScoreSummary(View):
    """NMI, and ABX beside the features' own."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._title = text.Text(css_classes=["score-title"])
        self._table = text.Text(css_classes=["score-summary"])
        button = ScoreButton(tab)
        self._status = button.status.pane
        top = theme.bar(self._title.pane, button.status.pane, self.add(button))
        self.layout = theme.card(top, self._table.pane, grow=0.9)
        self.layout.styles = self.layout.styles | {"min-width": "290px"}

    def refresh(self) -> None:
        super().refresh()
        scores, evaluation = self.tab.evaluation.scores, self.tab.evaluation
        self._status.visible = evaluation.busy or bool(evaluation.failure)
        self._title.pane.visible = not self._status.visible
        if not self.is_new("scores", scores):
            return
        self._title.show(text.heading("Scores", when(scores)))
        units = scores.units.scores if scores else {}
        if not self.report.speech.corpus.phones:
            names = ["bitrate_segments", "bitrate"] + ["speaker_nmi"] * knows_speakers(self.report)
            rows = [(MEANINGS[n].label, MEANINGS[n].format(units.get(n))) for n in names]
            self._table.show(text.table(None, rows, right=[1]), text.small(NEEDS_ALIGNMENT))
            return
        own = scores.abx if scores else None
        given = next(iter(scores.baselines.values()), None) if scores else None
        lines = [
            *(
                (MEANINGS[name].label, text.strong(MEANINGS[name].format(units.get(name))), "")
                for name in ("nmi", "nmi_symmetric")
            ),
            *(
                (MEANINGS[name].label, text.strong(error(own, name)), error(given, name))
                for name in ("within", "across")
            ),
        ]
        speech = self.report.speech
        features = "Features" if speech.corpus.utterances[0].features else speech.front_end.label
        self._table.show(text.table((how(scores)[2:], "Units", features), lines, right=[1, 2]))


def knows_speakers(report: Report) -> bool:
    """Return whether the speakers are people, and not just the recordings."""
    return report.speech.corpus.speaker_rule != "recording"


def when(scores: Scores | None) -> str:
    """Say which iteration the scores belong to."""
    if scores is None:
        return "none yet"
    snapshot = scores.report.snapshot
    return f"iteration {snapshot.status.iteration:,}, {len(snapshot.unit_ids):,} units"


def how(scores: Scores | None) -> str:
    """Say which of ABX's settings were not the usual ones."""
    usual, used = AbxSettings().to_dict(), scores.settings.to_dict() if scores else {}
    unusual = (name for name in used if used[name] != usual[name])
    return "".join(f", {AbxSettings.label(name).lower()}: {used[name]}" for name in unusual)


def error(scores: AbxScores | None, condition: str) -> str:
    """Write the ABX error within or across speakers, or a dash."""
    return MEANINGS[condition].format(scores.to_dict()[condition] if scores else None)
