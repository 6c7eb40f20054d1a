"""Running steps on the machine that has their data: this one, or a worker."""

import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from engine import workers
from engine.cluster.sums import Branch, joined

Step = Callable[..., Any]

_local = threading.local()


@contextmanager
def here() -> Iterator[None]:
    """Keep the work that this thread starts on this machine, even if there is a cluster."""
    before, _local.is_kept = is_kept_here(), True
    try:
        yield
    finally:
        _local.is_kept = before


def is_kept_here() -> bool:
    """Return whether this thread is within `here`."""
    return getattr(_local, "is_kept", False)


def sweep(
    step: Step,
    shared: tuple[Any, ...],
    jobs: Sequence[tuple[int, Any]],
    data_of: Callable[[int], Any],
) -> tuple[dict[int, Any], list[Branch]]:
    """Run a step on some numbered shards. Return what is each one's own, and the sums."""
    own = {}

    def run(numbered: tuple[int, Any]) -> Branch:
        number, job = numbered
        own[number], *terms = step(data_of(number), job, *shared)
        return Branch(number, 1, tuple(terms))

    return own, joined(workers.imap(run, jobs))


def sweep_held(common: tuple[Step, tuple[Any, ...]], jobs: dict[int, Any], *held: Any) -> Any:
    """Do as `sweep` does, on a worker that holds the data of each job."""
    return sweep(*common, list(jobs.items()), dict(zip(jobs, held, strict=True)).__getitem__)


def run_one(job: Any, common: tuple[Step, tuple[Any, ...]]) -> Any:
    """Run one job on a worker, which holds what all the jobs share."""
    step, shared = common
    return workers.run(lambda own: step(own, *shared), [job])[0]


def perform(threads: int | None, calls: Sequence[Any], *held: Any) -> Any:
    """Make a call on a worker. Its failure is returned, so as not to look like the cluster's."""
    from engine.cluster import wire  # which loads NumPy

    if threads and workers.thread_count() != threads:
        workers.set_threads(threads)
    try:
        function, *arguments = map(wire.loads, calls)
        with here():
            return wire.dumps((function(*arguments, *map(wire.unwrapped, held)), None))
    except Exception as error:
        error.add_note(f"On a worker:\n{traceback.format_exc()}")
        return wire.dumps((None, error))
