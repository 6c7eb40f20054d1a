"""Where heavy work runs: on the pool of threads or, once one is set, on a Dask cluster.

A *step* is a pure function that can be imported by name. Both places run the same steps on the same
jobs, and sum in the same order, so they give the same bits.
"""

import atexit
from collections.abc import Callable, Hashable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine import workers
from engine.cluster import steps, sums
from engine.errors import InputError, installing
from engine.progress import Progress, quiet

if TYPE_CHECKING:
    from distributed import Client

    from engine.cluster.dispatch import Cluster


_cluster: Cluster | None = None


def set_scheduler(scheduler: str | Client | None) -> None:
    """Extract features, train and score ABX on a Dask cluster from now on, or with None on threads.

    `scheduler` is its address, or a `distributed.Client`, which stays the caller's to close.
    Results do not depend on it.
    """
    global _cluster
    cluster = None
    if scheduler is not None:
        if find_spec("distributed") is None:
            raise InputError(f"a cluster needs Dask. {installing('cluster')}")
        from engine.cluster.dispatch import Cluster

        cluster = Cluster.of(scheduler)
        atexit.unregister(set_scheduler)
        atexit.register(set_scheduler, None)  # before Dask's own, which ends its event loops
    before, _cluster = _cluster, cluster
    if before:
        before.close()


def cluster() -> Cluster | None:
    """Return the cluster that this thread's work goes to, if there is one."""
    return None if steps.is_kept_here() else _cluster


def release() -> None:
    """Free the memory in which a cluster's workers hold shards, as when training ends."""
    if _cluster:
        _cluster.release()


class Shards[Name: Hashable]:
    """Data that is passed over again and again. On a cluster, each shard stays on its worker."""

    def __init__(self, load: Callable[[Name], Any]) -> None:
        """`load` gives a shard's data, which never changes. It is called again if that is lost."""
        self.load = load

    def sweep(
        self, step: steps.Step, jobs: Sequence[tuple[Name, Any]], *shared: Any
    ) -> tuple[list[Any], sums.Terms]:
        """Run `step(data, job, *shared)` for each shard's name and job.

        A step returns something of the shard's own, such as labels, and then statistics. Returns a
        list of the first, and the sum of each of the rest.
        """
        if len(jobs) > 1 and (remote := cluster()):
            own, branches = remote.sweep(self, step, jobs, shared)
        else:
            numbered = [(number, job) for number, (_, job) in enumerate(jobs)]
            own, branches = steps.sweep(step, shared, numbered, lambda i: self.load(jobs[i][0]))
        return [own[number] for number in range(len(jobs))], sums.total(branches)


def imap[Result, Job](
    step: Callable[..., Result],
    jobs: Sequence[Job],
    *shared: Any,
    pack: Callable[[Job], Any] | None = None,
    progress: Progress = quiet,
    task: str = "",
) -> Iterator[Result]:
    """Yield `step(job, *shared)` for each job, in order. A job should take 50 ms or more.

    `shared` goes once to each worker. A job that travels first passes through `pack`, which can add
    what it would otherwise read here. The work that a step itself starts stays on its worker.
    """
    if len(jobs) > 1 and (remote := cluster()):
        return remote.imap(step, jobs, shared, pack, lambda done: progress(task, done / len(jobs)))
    return workers.imap(lambda job: step(job, *shared), jobs, progress=progress, task=task)


def imap_files[Result, Job](
    step: Callable[..., Result],
    jobs: Sequence[Job],
    *shared: Any,
    files: Callable[[Job], Sequence[Path]],
    progress: Progress = quiet,
    task: str = "",
) -> Iterator[Result]:
    """Do as `imap` does, for jobs that read files. Once a worker lacks one, threads do the rest."""
    done = 0
    if cluster():
        stamped = imap(
            _if_seen,
            [(job, None) for job in jobs],
            step,
            shared,
            pack=lambda own: (own[0], {file: _stamp(file) for file in files(own[0])}),
            progress=progress,
            task=task,
        )
        for results in stamped:
            if not results:
                task = f"{task} here, as the workers cannot see the files"
                break
            done += 1
            yield results[0]
        del stamped  # which cancels the jobs under way
    for number, result in enumerate(workers.imap(lambda j: step(j, *shared), jobs[done:]), 1):
        yield result
        progress(task, (done + number) / len(jobs))


def _if_seen(
    stamped: tuple[Any, dict[Path, object] | None], step: steps.Step, shared: tuple[Any, ...]
) -> list[Any]:
    job, stamps = stamped
    is_seen = all(stamp and _stamp(file) == stamp for file, stamp in (stamps or {}).items())
    return [step(job, *shared)] if is_seen else []


def _stamp(file: Path) -> tuple[int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
