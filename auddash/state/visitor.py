"""A visitor's workbench and tab: one private chain, and no way to open or store anything."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import param

from auddash.state import rations
from auddash.state.evaluation import Evaluation, NmiCurve
from auddash.state.listener import Errand, Listener
from auddash.state.material import Material
from auddash.state.rations import VisitorsRunner, in_turn
from auddash.state.tab import Tab
from auddash.state.workbench import FIRST_PACE, Bench, Workbench
from engine.errors import InputError
from engine.evaluation.settings import AbxSettings
from engine.listening.mapping import SegmentMap, segment_map
from engine.progress import Progress
from engine.runs.examples import Stretch
from engine.runs.jobs import Job
from engine.runs.outcome import Outcome
from engine.runs.report import Report
from engine.runs.runner import Runner
from engine.runs.scoring import NmiProbe
from engine.runs.speech import Speech
from engine.runs.training import Training
from engine.turns import Share

VISITORS_PAGES = "Discover", "Listen", "Evaluate", "Learn"
_NMI_SPACING = 1.25  # the least ratio of two iterations on a visitor's curve
_PATH = re.compile(r"""(^|[\s'"(])([/\\]|[A-Za-z]:[/\\])\S*[/\\]""")


class VisitorsWorkbench(Workbench):
    """Its chain is `current` once it is ready, and for good."""

    is_visitors = True

    def __init__(self, material: Material) -> None:
        super().__init__()
        self.runner = runner = VisitorsRunner(material.speech, FIRST_PACE)
        self.opening = Bench(material.speech.corpus.name, runner, _Evaluation(runner, material))

    def export(self, outcome: Outcome, format_: str) -> NoReturn:
        raise InputError("only the server's owner can export")

    def _start(self, path: str | Path, start: Callable[[Progress], Training]) -> NoReturn:
        raise InputError("only the server's owner can open a corpus, a run or a recipe")


class VisitorsTab(Tab):
    """Cannot turn to a page that shows the server's files."""

    page = param.String(Tab.page, regex=f"({'|'.join(VISITORS_PAGES)})$")

    @property
    def listener(self) -> Listener:
        self._listener = self._listener or _Listener(self.runner)
        return self._listener

    def _in_background(self, work: Callable[[], dict[str, Any]]) -> None:
        turn = self._turns + 1  # clicks that were overtaken in the queue are not worked on
        super()._in_background(lambda: work() if turn == self._turns else {})


def without_paths(failure: str) -> str:
    """Return a failure's message, or a blander one if it names a file."""
    return rations.FAILED if _PATH.search(failure) else failure


class _Listener(Listener):
    """Indexes and maps in turn with other visitors, and does one thing of each kind at a time."""

    def __init__(self, runner: Runner) -> None:
        super().__init__(runner)
        self._share = Share()

    def map(self) -> Errand[SegmentMap] | None:
        if self.mapping is None and (indexed := self.indexed):

            def work(progress: Progress) -> SegmentMap:
                with in_turn(rations.LISTENING, self._share, progress):
                    return segment_map(indexed.index, progress=progress)

            self.mapping = Errand(work)
        return self.mapping

    def rebuild(self, stretch: Stretch) -> None:
        if self.rebuilding is None or self.rebuilding.done:
            super().rebuild(stretch)

    def _index(self, serial: int, progress: Progress) -> None:
        with in_turn(rations.LISTENING, self._share, progress):
            super()._index(serial, progress)


class _Evaluation(Evaluation):
    """Scores in turn. NMI is found only while its curve is looked at, from the chain's history."""

    def __init__(self, runner: VisitorsRunner, material: Material) -> None:
        self._material, self._share, self._steps = material, Share(), Share()
        super().__init__(runner)
        self._baselines = material.baseline_scores

    @property
    def curve(self) -> NmiCurve:
        curve, runner = super().curve, self._runner
        if self._follower.done and runner.report and runner.report.speech.reference:
            known = [point["iteration"] or 0 for point in curve.points]
            for report in (runner.report, *reversed(runner.history)):
                at = report.snapshot.status.iteration
                is_end = report is runner.report and not runner.running
                ratio = 1 if is_end else _NMI_SPACING
                if not any(at / ratio <= each <= at * ratio for each in known):
                    self._follower = Job(lambda p, report=report: self._probe(report, p))  # type: ignore[misc]
                    break
        return curve

    def _follow(self, progress: Progress) -> None:
        return

    def _probe(self, report: Report, progress: Progress) -> None:
        with in_turn(rations.STEPS, self._steps, progress):
            probe = NmiProbe.of(report.speech)
            assert probe and self._runner.report
            point = probe.nmis(report.snapshot) | {"iteration": report.snapshot.status.iteration}
            now = self._runner.report.snapshot.status.iteration  # it may have gone back
            points = [*self._curve.points, point] if self._curve.chain == report.chain else [point]
            kept = (each for each in points if (each["iteration"] or 0) <= now)
            ordered = sorted(kept, key=lambda each: each["iteration"] or 0)
            self._curve = NmiCurve(report.chain, ordered, probe.sampled)

    def _score(self, report: Report, settings: AbxSettings, progress: Progress) -> None:
        with in_turn(rations.SCORES, self._share, progress):
            super()._score(report, settings, progress)

    def _baseline(self, speech: Speech, name: str, progress: Progress) -> Speech:
        return self._material.baselines[name]
