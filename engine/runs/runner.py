"""Training on a background thread, which carries out what `Steering` is asked."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, nullcontext

from engine.cluster.errors import ClusterError
from engine.errors import InputError, describe
from engine.models.settings import ModelSettings
from engine.progress import Cancelled, Progress
from engine.runs.history import History
from engine.runs.jobs import Job
from engine.runs.keeper import LEAST_SECONDS, Keeper
from engine.runs.provenance import TracedTraining, provenance_of
from engine.runs.report import Report
from engine.runs.steering import Steering
from engine.runs.training import Training

_TICK = 0.2  # seconds between looks at whether the runner was closed


class Runner(Steering):
    """Pauses by itself when the model settles, and a change of setting then wakes it.

    It saves the chain every few seconds, and whenever it stops. With `keep=False` it never touches
    the disk, and its history is shorter.
    """

    def __init__(
        self, start: Callable[[Progress], Training], *, pace: float = math.inf, keep: bool = True
    ) -> None:
        super().__init__(History(200, 100_000_000) if keep else History(60, 8_000_000), pace)
        self._chain = self._chains = 1
        self._began = self._retry = 0.0
        self._asked: list[Future[Report]] = []
        self._starting = self._broken = False
        self.job = Job(lambda progress: self._work(start, keep, progress))

    def moment(self) -> Report:
        """Wait for the present iteration to end, and return a report whose units can be named."""
        with self._changed:
            if self.report and self.report.moment:
                return self.report
            self._asked.append(answer := Future[Report]())
            self._changed.notify()
        while not wait([answer], _TICK).done:
            if self.job.done and not answer.done():
                raise InputError(self.failure or "the run has been closed")
        return answer.result()

    def close(self) -> None:
        """Stop for good, and wait for the present iteration to end."""
        self.job.cancel()
        self.job.wait()

    @property
    def failure(self) -> str | None:
        """Why loading or the last iteration failed, if it did."""
        return self.job.error or self.error

    @property
    def is_starting(self) -> bool:
        """Whether a new chain is on its way, which takes long if its kernels must be compiled."""
        return self._resetting or self._starting

    def wait_until_saved(self, progress: Progress) -> None:
        """Pause, and return when the run on disk is the chain as it stands, or cannot be."""
        self.pause()
        time.sleep(_TICK)  # for an iteration that was about to begin
        while not (self.failure or self.job.done) and (
            self._edits or self._broken or self._keeper.is_behind
        ):
            progress("Saving", 0)
            time.sleep(_TICK / 4)

    def _work(self, start: Callable[[Progress], Training], keep: bool, progress: Progress) -> None:
        self._keeper = Keeper(start(progress), keep=keep)
        with self._changed:
            training = self._keeper.training
            self.kind, self.settings = training.kind, training.settings
            self._provenance = provenance_of(training)
            self.running &= not (training.origin or training.model.read_only)
        self._publish()
        del training
        try:
            while True:
                progress("", 1)
                self._guarded(lambda: self._turn(progress))
        finally:
            self._guarded(self._carry_out_edits)
            self._guarded(self._rest)

    def _leave_to_step(self, progress: Progress) -> AbstractContextManager[None]:
        """Return what is held during each step. A chain among many waits here for its turn."""
        return nullcontext()

    def _turn(self, progress: Progress) -> None:
        is_due = not self._edits and self._wait(self._began) <= 0
        with self._leave_to_step(progress) if is_due else nullcontext():
            self._act(is_due, progress)

    def _act(self, is_due: bool, progress: Progress) -> None:
        """Do the next thing that is wanted, or else wait a little."""
        with self._changed:
            editing = bool(self._edits)
            if editing and time.monotonic() < self._retry:
                self._changed.wait(_TICK)
                return None
            if not editing:
                kind, settings, delay = self.kind, self.settings, self._wait(self._began)
                if is_due != (delay <= 0):
                    return None
                fresh, forking = delay <= 0 and (self._resetting or self._broken), self._forking
                self._starting, self._resetting, self._forking = fresh, False, False
                self._keeper.set_automatic(self.is_automatic)
                self._steps = max(0, self._steps - (not fresh))
        if editing:
            self._carry_out_edits()
            return self._publish()
        if forking:
            self._keeper.fork()
        if fresh:
            self._start_afresh(kind, settings, progress)
        elif delay <= 0:
            self._step(settings)
        elif not (self._asked or forking or self._idle(delay)):
            return None
        return self._publish()

    def _start_afresh(self, kind: str, settings: ModelSettings, progress: Progress) -> None:
        self._rest()
        speech, provenance = self._keeper.training.speech, self._provenance.for_reset(kind)
        training = TracedTraining(speech, kind, settings, provenance, progress=progress)
        keeper = Keeper(training, keep=self._keeper.keep)
        keeper.start_with(self._keeper.notes.unnamed())
        self._chain = self._chains = self._chains + 1
        self._keeper, self._broken = keeper, False

    def _carry_out_edits(self) -> None:
        """Bring the chain and the disk to what is on show. An edit that fails is tried again."""
        while self._edits:
            edit, self._retry = self._edits[0], time.monotonic() + LEAST_SECONDS
            if edit.pins and (moment := edit.report.moment) and moment is not self._keeper.moment:
                self._rest()
                self._keeper = self._keeper.back_to(moment, edit.before.units)
                self._chain, self._broken = edit.report.chain, False
            self._keeper.notes = self._keeper.notes.merged(edit.before, edit.after)
            self._edits.popleft()
            self._retry = 0.0
        if self._keeper.folder or not self._broken:
            self._keeper.save_notes()

    def _idle(self, delay: float) -> bool:
        """Save, or catch up with the run's own writer, or wait. Return whether there is news."""
        keeper = self._keeper
        # After a failed save, the next try waits until it is due.
        if not (
            self.running or self._broken or (self.error and keeper.is_behind and not keeper.is_due)
        ):
            was_behind, settings = keeper.is_behind, keeper.training.settings
            keeper.rest()
            if keeper.follow():
                if keeper.training.settings is not settings:
                    self.settings = keeper.training.settings
                return True
            if was_behind or not (keeper.moment or self.error):
                return True
        with self._changed:
            if self._wait(self._began) > 0 and not (self._forking or self._edits or self._asked):
                self._changed.wait(min(delay, _TICK))
        return False

    def _rest(self) -> None:
        if not self._broken:
            self._keeper.rest()

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Cancelled:
            raise
        except Exception as error:
            with self._changed:
                self.error, self.running, self._steps = describe(error), False, 0
                self._starting = False
                while self._asked and self.report:
                    self._asked.pop().set_result(self.report)
                if not (self._resetting or self._edits):
                    training = self._keeper.training
                    self.kind, self.settings = training.kind, training.settings

    def _wait(self, began: float) -> float:
        """Return the seconds until there is work."""
        if self._resetting or self._steps:
            return 0.0
        return began + 1 / self.pace - time.monotonic() if self.running else _TICK

    def _step(self, settings: ModelSettings) -> None:
        self._began, keeper = time.monotonic(), self._keeper
        training = keeper.training
        if training.model.read_only:
            training.step()  # says why it cannot
        keeper.move_on(settings)
        was_settled, self._broken = training.snapshot.status.settled, True
        try:
            training.step()
        except ClusterError:  # the chain has been put back
            self._broken = False
            raise
        self._broken = False  # a chain that stops in mid-move is neither stepped again nor saved
        with self._changed:
            if training.snapshot.status.settled and not was_settled and settings is self.settings:
                self.running = False
        if keeper.is_due:
            keeper.save()

    def _publish(self) -> None:
        keeper = self._keeper
        if (self._asked or not (self.running or self._steps)) and not self._broken:
            keeper.take_moment()
        report = Report.of(keeper, self._chain)
        with self._changed:
            self._starting = False
            if not self._edits:  # or else what is on show is newer
                self._show(report)
            while self._asked and self.report and (self.report.moment or self._broken):
                self._asked.pop().set_result(self.report)
