"""The one pool of threads on which all of the engine's parallel work runs."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait

from threadpoolctl import threadpool_limits

from engine.errors import InputError
from engine.progress import Progress, quiet

MOST_THREADS = 1024
_YIELDING = 10

_lock = threading.Lock()
_local = threading.local()
_pool: ThreadPoolExecutor | None = None
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_threads = _CORES
_niceness = 0


def thread_count() -> int:
    """Return the number of threads in the pool: one for each core, unless it was set."""
    return _threads


def set_threads(count: int | None) -> None:
    """Use `count` threads from now on, or one for each core. Results do not depend on it."""
    global _pool, _threads
    count = _CORES if count is None else count
    if not 1 <= count <= MOST_THREADS:
        raise InputError(f"threads must be from 1 to {MOST_THREADS}, not {count}")
    with _lock:
        _pool, _threads = None, count  # the old pool's threads end once its work is done


def give_way() -> None:
    """From now on, let the pool's threads yield the processor to others. Only Linux can."""
    global _pool, _niceness
    with _lock:
        _pool, _niceness = None, _YIELDING


def _mark_worker() -> None:
    _local.is_worker = True
    if _niceness and sys.platform == "linux":  # elsewhere it would be the whole process's
        os.nice(_niceness)


def _shared_pool() -> ThreadPoolExecutor:
    global _pool
    with _lock:
        if _pool is None:
            threadpool_limits(1, user_api="blas")  # BLAS's own threads would fight with ours
            _pool = ThreadPoolExecutor(_threads, "auddash-worker", _mark_worker)
        return _pool


def imap[Job, Result](
    function: Callable[[Job], Result],
    jobs: Sequence[Job],
    *,
    progress: Progress = quiet,
    task: str = "",
) -> Iterator[Result]:
    """Yield `function(job)` for each job, in order, computed on the pool.

    Only a few jobs are under way at once, so results do not pile up in memory, and callers on
    several threads share the pool in turn. `progress` is called on the caller's thread.
    """
    pool = _shared_pool()
    if _threads == 1 or len(jobs) == 1 or getattr(_local, "is_worker", False):
        for done, job in enumerate(jobs, 1):
            yield function(job)
            progress(task, done / len(jobs))
        return
    ahead = 2 * _threads
    pending: deque[Future[Result]] = deque(pool.submit(function, job) for job in jobs[:ahead])
    try:
        for done in range(1, len(jobs) + 1):
            result = pending.popleft().result()
            if done + ahead <= len(jobs):
                pending.append(pool.submit(function, jobs[done + ahead - 1]))
            yield result
            progress(task, done / len(jobs))
    finally:
        wait([future for future in pending if not future.cancel()])  # no job outlives the call


def run[Job, Result](
    function: Callable[[Job], Result],
    jobs: Sequence[Job],
    *,
    progress: Progress = quiet,
    task: str = "",
) -> list[Result]:
    """Return `function(job)` for each job, in order, computed on the pool."""
    return list(imap(function, jobs, progress=progress, task=task))


def spans(count: int, size: int) -> list[slice]:
    """Cut `range(count)` into consecutive slices of at most `size`."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
