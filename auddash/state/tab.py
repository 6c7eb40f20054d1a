"""What one browser tab has selected, and what it is playing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import panel as pn
import param

from auddash.state.comparison import Comparison
from auddash.state.evaluation import Evaluation
from auddash.state.listener import Listener
from auddash.state.names import Names
from auddash.state.threads import aside
from auddash.state.workbench import Bench, Workbench
from engine.errors import InputError, describe
from engine.evaluation.options import SpeakerCondition
from engine.evaluation.triplets import Triplet
from engine.evaluation.wording import counted
from engine.runs.catalogue import Catalogue
from engine.runs.examples import Stretch, clips_of, find_examples, frames_of
from engine.runs.excerpt import Span, Track
from engine.runs.outcome import Outcome
from engine.runs.runner import Report, Runner
from engine.runs.scoring import AbxTest
from engine.runs.speech import Speech

PANELS = ("Units", "Map", "Matches")
NO_AUDIO = "These features came without audio, so there is nothing to play"


class Tab(param.Parameterized):
    """The views read this and the workbench, and change things only through their methods."""

    page = param.String("Discover")
    panel: Any = param.Selector(default=PANELS[0], objects=list(PANELS), doc="Of the Listen page.")
    utterance = param.Integer(0, doc="Its index in the corpus.")
    span: Any = param.Parameter(
        None, doc="The `Span` that is selected, in seconds in the recording."
    )
    visits = param.Integer(0, doc="Counts jumps, so that the same place can be gone to twice.")
    unit = param.Integer(None, doc="The id of the unit that was last clicked.")
    looking_back = param.Integer(None, doc="The earlier iteration that is shown, if one is.")
    acted = param.Event(doc="Something was done that the views should show at once.")
    folder = param.String(doc="As last typed or browsed to. It outlives the Corpus page.")
    caption = param.String(doc="What was last played, or why it could not be.")
    triplet = param.Parameter(None, doc="The ABX triplet that is open.")
    failure = param.String(doc="Why the last click came to nothing.")
    sound = param.Parameter(None, doc="The samples that were last played, or a list of clips.")

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.workbench = workbench
        self.bench: Bench | None = None
        """The corpus that the views show."""
        self.report: Report | None = None
        """The iteration that the views show."""
        self._listener: Listener | None = None
        self._comparison: Comparison | None = None
        self._turns = 0
        self._drawn: tuple[AbxTest, tuple[str, str], SpeakerCondition, int] | None = None

    @property
    def runner(self) -> Runner:
        """The open corpus's runner."""
        assert self.bench
        return self.bench.runner

    @property
    def evaluation(self) -> Evaluation:
        """The open corpus's scores."""
        assert self.bench
        return self.bench.evaluation

    @property
    def listener(self) -> Listener:
        """What the Listen page has worked out of the present chain."""
        self._listener = self._listener or Listener(self.runner)
        return self._listener

    @property
    def comparison(self) -> Comparison:
        """The runs that the Runs page compares on the open corpus."""
        assert self.report
        self._comparison = self._comparison or Comparison(self.report.speech)
        return self._comparison

    def names(self, report: Report) -> Names:
        """Return what the units of some iteration of the open run are called."""
        return Names(report.snapshot, self.runner.notes_for(report))

    def export(self, format_: str) -> None:
        """Start to export what `outcome` returns."""
        self.attempt(lambda: self.workbench.export(self.outcome(), format_))

    def outcome(self) -> Outcome:
        """Return the iteration that is on screen, with its names and the accepted matches."""
        indexed = self._listener.indexed if self._listener and self.page == "Listen" else None
        report = indexed.report if indexed else self.report
        assert report
        return replace(report.outcome(), notes=self.runner.notes_for(report))

    def close(self) -> None:
        """Stop the tab's own background work."""
        self._stop_listening()
        if self._comparison:
            self._comparison.close()
        self._comparison = None

    def _stop_listening(self) -> None:
        if self._listener:
            self._listener.close()
        self._listener = None

    def poll(self) -> None:
        """Move on to the latest iteration, and drop what belonged to an earlier chain or corpus."""
        self.workbench.poll()
        bench, self.bench = self.bench, self.workbench.current
        if self.bench is None:
            return
        before, self.report = self.report, self.runner.report
        with param.parameterized.discard_events(self):  # the caller refreshes the views next
            if bench is not self.bench:
                self.param.update(utterance=0, span=None)
                self.close()
            if before and self.report and (bench, before.chain) != (self.bench, self.report.chain):
                self._turns += 1
                self.param.update(unit=None, looking_back=None, caption="", failure="")
                self._stop_listening()
            if self.page != "Discover":
                self.looking_back = None
        if self.looking_back is not None:
            distances = {
                abs(each.snapshot.status.iteration - self.looking_back): each
                for each in self.runner.history
            }
            self.report = distances[min(distances)] if distances else self.report
        scores = self.evaluation.scores
        if self._drawn and self._drawn[0] is not (scores and scores.test):
            self._drawn, self.triplet = None, None

    def turn(self, step: int) -> None:
        """Select the next utterance or, for a step of −1, the last."""
        assert self.report
        self.go((self.utterance + int(step)) % len(self.report.speech.corpus.utterances))

    def seek(self, query: str) -> None:
        """Select the utterance with this id, or else the next text that has these words."""
        assert self.report
        origin = self.report.speech.corpus.utterances[self.utterance].start
        here = self.span[0] - origin if self.span else 0.0
        found = Catalogue.of(self.report.speech).next_place(
            query, Stretch(self.utterance, here, here)
        )
        if found is None:
            raise InputError(f"No utterance's id, speaker or text has {query!r}")
        self.visit(found) if found.seconds else self.go(found.utterance)

    def go(self, utterance: int, span: Span | None = None) -> None:
        """Show an utterance, with nothing selected or with a span."""
        self.param.update(utterance=utterance, span=span, visits=self.visits + 1)

    def visit(self, stretch: Stretch) -> None:
        """Show a stretch in its utterance, and select it."""
        assert self.report
        origin = self.report.speech.corpus.utterances[stretch.utterance].start
        track = Track.of(self.report.speech, stretch.utterance)
        self.go(stretch.utterance, track.clipped(origin + stretch.start, origin + stretch.end))

    def attempt(self, work: Callable[[], None]) -> None:
        """Do something quick, and show why if it fails."""
        self.failure = ""
        try:
            work()
        except Exception as error:
            self.failure = describe(error)
        self.param.trigger("acted")

    def play_unit(
        self,
        unit: int,
        *,
        of: Report | None = None,
        within: tuple[str, str] | None = None,
        then: int | None = None,
    ) -> None:
        """Select a unit and play examples of it, as it is in `of` or else in the shown iteration.

        `within` limits them to one phone or speaker, as in `("phone", "a")`, and `then` to those
        before another unit, which is played too.
        """
        report = of or self.report
        assert report
        speech, name = report.speech, self.names(report).long(unit)
        name += f", {within[0]} {within[1]}" if within else ""
        name += "" if then is None else f", then {self.names(report).short(then)}"
        self.param.update(unit=unit, caption=f"{name}…")

        def find() -> dict[str, Any]:
            among = frames_of(speech, *within) if within else None
            examples = find_examples(report.snapshot, speech, unit, among=among, then=then)
            if not examples:
                return {"caption": f"{name}: there is no such segment to play"}
            speakers = {speech.corpus.utterances[each.utterance].speaker for each in examples}
            counts = counted(len(examples), "segment"), counted(len(speakers), "speaker")
            caption = f"{name}: {counts[0]} from {counts[1]}"
            return {"caption": caption} | _sound(speech, examples)

        self._in_background(find)

    def play(self, stretches: Sequence[Stretch]) -> None:
        """Play some stretches, one after another."""
        assert self.report
        self._in_background(partial(_sound, self.report.speech, stretches))

    def open_triplet(
        self, pair: tuple[str, str], speakers: SpeakerCondition, seed: int = 0
    ) -> None:
        """Draw a triplet of a phone pair from the latest ABX test, and play it."""
        scores = self.evaluation.scores
        if scores is None or (test := scores.test) is None:
            return
        self._drawn = test, pair, speakers, seed

        def draw() -> dict[str, Any]:
            triplet = test.triplet(pair, speakers, seed)
            return {"triplet": triplet} | _sound(test.speech, _stretches(triplet, "ABX"))

        self._in_background(draw)

    def another_triplet(self) -> None:
        """Draw again, from the same pair."""
        if self._drawn:
            _, pair, speakers, seed = self._drawn
            self.open_triplet(pair, speakers, seed + 1)

    def play_tokens(self, names: str) -> None:
        """Play some of the triplet's A, B and X."""
        if self.triplet:
            self.play(_stretches(self.triplet, names))

    def _in_background(self, work: Callable[[], dict[str, Any]]) -> None:
        """Set the parameters that `work` returns, unless a later click has come meanwhile."""
        self._turns = turn = self._turns + 1

        async def run() -> None:
            try:
                values = await aside(work) | {"failure": ""}
            except Exception as error:
                values = {"failure": describe(error)}
            if turn == self._turns:
                self.param.update(**values)

        pn.state.execute(run)


def _sound(speech: Speech, stretches: Sequence[Stretch]) -> dict[str, Any]:
    corpus = speech.corpus
    return {"sound": clips_of(corpus, stretches)} if corpus.has_audio else {"caption": NO_AUDIO}


def _stretches(triplet: Triplet, names: str) -> list[Stretch]:
    return [Stretch.of(getattr(triplet, name.lower())) for name in names]
