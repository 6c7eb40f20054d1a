"""Training to the end in the foreground, with checkpoints."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from engine.cluster import shards
from engine.cluster.errors import ClusterError
from engine.errors import InputError
from engine.models.registry import IMPORTED
from engine.progress import Progress, quiet
from engine.runs import folders, notes_file
from engine.runs.keeper import Keeper
from engine.runs.trace import TraceRow
from engine.runs.training import Training


def steps(training: Training, iterations: int | None) -> Iterator[TraceRow]:
    """Step until `iterations` are done in all or, given None, the model has settled.

    Ctrl-C waits for the iteration to end.
    """
    try:
        while not training.is_done(iterations):
            with _interrupts_held() as interrupted:
                training.step()
            if interrupted.is_set():
                raise KeyboardInterrupt
            yield training.trace[-1]
    finally:
        shards.release()


def train(
    training: Training,
    folder: Path,
    iterations: int | None,
    *,
    progress: Progress = quiet,
    forked: Callable[[Path], object] = lambda _: None,
) -> None:
    """Take `steps`, and save first, last, often and at Ctrl-C, to a folder that is claimed.

    A run whose units are named stays as it is. `forked` is then told where its chain goes on.
    """
    keeper = Keeper(training, folder)
    check_can_reach(training, iterations)
    if training.origin is None or not notes_file.is_pinned(folder):
        _train(keeper, iterations, progress)
    elif not training.is_done(iterations):
        fork, training.origin = folders.fork_folder(folder), None
        with folders.claimed(fork, new=True):
            forked(fork)
            tiers, keeper = keeper.notes.unnamed(), Keeper(training, fork)
            keeper.start_with(tiers)
            _train(keeper, iterations, progress)


def check_can_reach(training: Training, iterations: int | None) -> None:
    """Raise `InputError` if no training leads to that many iterations."""
    if training.model.read_only:
        made = "were imported" if training.kind == IMPORTED else "are read-only"
        raise InputError(f"these units {made}, and cannot be trained")
    if iterations is not None and iterations < (done := len(training.trace)):
        raise InputError(f"the run has {done} iterations already, and iterations is the total")


def _train(keeper: Keeper, iterations: int | None, progress: Progress) -> None:
    training = keeper.training
    if training.origin is None:
        keeper.save()
    try:
        for row in steps(training, iterations):
            progress(
                f"Iteration {row.iteration}, {row.phase}: {row.units} units, "
                f"log-likelihood {row.loglik:.3f}",
                row.iteration / iterations if iterations else 0,
            )
            if keeper.is_due:
                keeper.save()
    except KeyboardInterrupt:
        keeper.save()
        raise
    except ClusterError as error:
        keeper.save()
        saved = f"Iteration {len(training.trace)} is saved, and --resume goes on from it"
        raise ClusterError(f"{error}. {saved}") from error
    keeper.rest()


@contextmanager
def _interrupts_held() -> Iterator[threading.Event]:
    """Turn Ctrl-C into an event, since a chain that stops in mid-move cannot be saved."""
    interrupted = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield interrupted
        return
    previous = signal.signal(signal.SIGINT, lambda *_: interrupted.set())
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, previous)
