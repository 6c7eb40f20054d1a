"""The scores of a workbench's chain, found in the background."""

import time
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from engine.evaluation.abx import AbxScores
from engine.evaluation.settings import AbxSettings
from engine.evaluation.unit_scores import UnitScores
from engine.models.registry import IMPORTED
from engine.progress import Cancelled, Progress
from engine.runs import library
from engine.runs.jobs import Job
from engine.runs.runner import Report, Runner
from engine.runs.scoring import BASELINES, AbxTest, NmiProbe, baseline, make_items, score_units
from engine.runs.speech import Speech

_NMI_SHARE_OF_TIME = 0.1  # of one core


@dataclass(frozen=True, eq=False)
class Scores:
    """What is known so far of one iteration's scores."""

    report: Report
    settings: AbxSettings
    units: UnitScores
    test: AbxTest | None = None
    abx: AbxScores | None = None
    baselines: dict[str, AbxScores] = field(default_factory=dict)
    """By name. The first is the likest to the frames which the model was given."""


@dataclass(frozen=True, eq=False)
class NmiCurve:
    """The NMIs of some of one chain's iterations."""

    chain: int
    points: list[dict[str, float | None]]
    sampled: bool = False
    """Whether they are those of a sample of the frames."""


class Evaluation:
    """Scores an iteration when asked to, and follows the chain's NMI all the while."""

    def __init__(self, runner: Runner) -> None:
        self.settings = AbxSettings()
        self.job: Job | None = None
        self._runner = runner
        self._scores: Scores | None = None
        self._curve = NmiCurve(0, [])
        self._baselines: dict[tuple[object, ...], AbxScores] = {}
        self._follower = Job(self._follow)

    @property
    def scores(self) -> Scores | None:
        """The latest scores, unless the chain was since reset, or has returned to before them."""
        scores, report = self._scores, self._runner.report
        return scores if scores and report and _led_to(scores.report, report) else None

    @property
    def curve(self) -> NmiCurve:
        """The present chain's NMIs so far."""
        curve, report = self._curve, self._runner.report
        return curve if report and curve.chain == report.chain else NmiCurve(0, [])

    @property
    def busy(self) -> bool:
        """Whether an iteration is being scored."""
        return self.job is not None and not self.job.done

    @property
    def failure(self) -> str | None:
        """Why the last scoring stopped short, or the NMI curve did."""
        return (self.job and self.job.error) or self._follower.error

    def configure(self, **values: str) -> None:
        """Change ABX's settings for the next scoring."""
        self.settings = self.settings.changed(**values)

    def start_or_cancel(self) -> None:
        """Score the latest iteration, or stop if that is under way."""
        report, settings = self._runner.report, self.settings
        if self.job and self.busy:
            self.job.cancel()
        elif report:
            self.job = Job(lambda progress: self._score_or_keep(report, settings, progress))

    def close(self) -> None:
        """Stop, and wait until the threads have."""
        for job in filter(None, (self.job, self._follower)):
            job.cancel()
            job.wait()

    def _score_or_keep(self, report: Report, settings: AbxSettings, progress: Progress) -> None:
        """Score, unless cancelled or the chain is reset: then the last whole scores stand."""

        def watched(task: str, fraction: float) -> None:
            if self._runner.report and self._runner.report.chain != report.chain:
                raise Cancelled
            progress(task, fraction)

        before = self._scores
        try:
            self._score(report, settings, watched)
        except Cancelled:
            self._scores = before

    def _score(self, report: Report, settings: AbxSettings, progress: Progress) -> None:
        speech, snapshot = report.speech, report.snapshot
        self._scores = scores = Scores(
            report, settings, score_units(speech, snapshot, progress=progress)
        )
        _record(report, "units", scores.units.to_dict())
        if not speech.corpus.phones:
            return
        test = AbxTest(speech, snapshot, make_items(speech, settings), settings)
        abx = test.score(progress=lambda _, fraction: progress("ABX of the units", fraction))
        self._scores = scores = replace(scores, test=test, abx=abx)
        _record(report, "abx", settings.to_dict() | abx.to_dict())

        # KL and identity mean nothing for MFCCs.
        settings = settings.changed(distance="euclidean" if abx.distance == "euclidean" else "auto")
        made = speech.front_end
        own = "Input features" if made.ready_made else f"{made.label}, as trained on"
        given = [] if report.kind == IMPORTED else [own]  # an import's frames are its units
        for name in [*given, *(BASELINES if speech.corpus.has_audio else ())]:
            key = (name, *settings.to_dict().values())
            if key not in self._baselines:
                frames = speech if name == own else self._baseline(speech, name, progress)
                self._baselines[key] = AbxTest(frames, None, test.items, settings).score(
                    progress=lambda _, fraction: progress("ABX of the baselines", fraction)
                )
            baselines = scores.baselines | {name: self._baselines[key]}
            self._scores = scores = replace(scores, baselines=baselines)

    def _baseline(self, speech: Speech, name: str, progress: Progress) -> Speech:
        return baseline(speech, name, progress=progress)

    def _follow(self, progress: Progress) -> None:
        probe, seen, rest_until = None, None, 0.0
        while True:
            progress("", 0)
            report = self._runner.report
            if report is None or report.snapshot is seen or time.monotonic() < rest_until:
                time.sleep(0.1)
                continue
            probe = probe or NmiProbe.of(report.speech)
            if probe is None:
                return
            began, seen = time.thread_time(), report.snapshot
            if self._curve.chain != report.chain:
                self._curve = NmiCurve(report.chain, [], probe.sampled)
            iteration, points = report.snapshot.status.iteration, self._curve.points
            while points and (points[-1]["iteration"] or 0) >= iteration:  # it has gone back
                points.pop()
            points.append(probe.nmis(report.snapshot) | {"iteration": iteration})
            rest_until = time.monotonic() + (time.thread_time() - began) / _NMI_SHARE_OF_TIME


def _led_to(earlier: Report, now: Report) -> bool:
    last = slice(earlier.snapshot.status.iteration - 1, earlier.snapshot.status.iteration)
    return earlier.chain == now.chain and earlier.trace[last] == now.trace[last]


def _record(report: Report, kind: Literal["units", "abx"], scores: dict[str, Any]) -> None:
    if report.folder:
        source, iteration = report.speech.corpus.source, report.snapshot.status.iteration
        library.record_scores(report.folder, kind, source, iteration, scores)
