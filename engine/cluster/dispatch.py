"""Sharing jobs out among a cluster's workers, and again when one of them is lost."""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakKeyDictionary

from distributed import Client

from engine import workers
from engine.cluster import steps, wire
from engine.cluster.errors import ClusterError
from engine.cluster.link import Holdings, Link
from engine.cluster.sums import Branch

if TYPE_CHECKING:
    from engine.cluster.shards import Shards

PATIENCE_SECONDS = 60.0
"""How long work waits while the cluster has no worker."""

MOST_LOSSES = 5
"""Of one job. It may be what kills its workers."""

_TICK = 0.25  # seconds between looks at which workers there are
_AHEAD = 2  # jobs for each of a worker's threads, so that none waits for the network


class Cluster:
    """Does for `engine.cluster.shards` what the pool of threads otherwise does."""

    def __init__(self, link: Link) -> None:
        self.link = link
        self._holdings: WeakKeyDictionary[Shards[Any], Holdings] = WeakKeyDictionary()

    @classmethod
    def of(cls, scheduler: str | Client) -> Self:
        """Connect, and check the workers that are there so far."""
        link = Link(scheduler)
        try:
            link.workers()
        except BaseException:
            link.close()
            raise
        return cls(link)

    def release(self) -> None:
        """Let the workers drop their shards. Any that are wanted again are sent again."""
        self._holdings.clear()

    def close(self) -> None:
        """Release the shards, and disconnect."""
        self.release()
        self.link.close()

    def sweep(
        self,
        shards: Shards[Any],
        step: steps.Step,
        jobs: Sequence[tuple[Any, Any]],
        shared: tuple[Any, ...],
    ) -> tuple[dict[int, Any], list[Branch]]:
        """Give each worker some neighbouring shards: the same ones, while the workers stay."""
        holdings = self._holdings.setdefault(shards, Holdings())
        common = wire.dumps(steps.sweep_held), wire.dumps((step, shared))
        own: dict[int, Any] = {}
        branches: list[Branch] = []
        calls = _Calls(self.link, holdings, shards.load)
        try:
            while len(own) < len(jobs):
                threads = calls.some_workers()
                ends = list(accumulate(threads.values(), initial=0))
                bounds = [len(jobs) * end // ends[-1] for end in ends]
                for worker, (first, stop) in zip(threads, pairwise(bounds), strict=True):
                    if numbers := tuple(i for i in range(first, stop) if i not in own):
                        call = *common, wire.dumps({i: jobs[i][1] for i in numbers})
                        calls.start(numbers[0], worker, call, [jobs[i][0] for i in numbers])
                while calls.running:
                    for results, sums in calls.finished()[0].values():
                        own |= results
                        branches += sums
        finally:
            calls.cancel()
        return own, sorted(branches, key=attrgetter("first"))

    def imap(
        self,
        step: steps.Step,
        jobs: Sequence[Any],
        shared: tuple[Any, ...],
        pack: Callable[[Any], Any] | None,
        progress: Callable[[int], None],
    ) -> Iterator[Any]:
        """Give the next job to the worker with the least to do, and yield results in order."""
        packed = workers.imap(lambda job: wire.dumps(pack(job) if pack else job), jobs)
        calls = _Calls(self.link, Holdings(), lambda _: (step, shared))
        function = wire.dumps(steps.run_one)
        sent: dict[int, wire.Bytes] = {}
        results: dict[int, Any] = {}
        lost: deque[int] = deque()
        begun = done = 0
        try:
            while done < len(jobs):
                threads = calls.some_workers(partial(progress, done))
                reach = min(len(jobs), done + 2 * _AHEAD * sum(threads.values()))
                while (lost or begun < reach) and (worker := calls.idlest()):
                    if not lost:
                        sent[begun] = next(packed)
                        lost.append(begun)
                        begun += 1
                    number = lost.popleft()
                    calls.start(number, worker, (function, sent[number]), ["shared"])
                finished, failed = calls.finished()
                results |= finished
                lost += failed
                for number in finished:
                    del sent[number]
                while done in results:
                    yield results.pop(done)
                    done += 1
                progress(done)
        finally:
            calls.cancel()


class _Calls:
    """The numbered calls of one map that are under way."""

    def __init__(self, link: Link, holdings: Holdings, load: Callable[[Any], Any]) -> None:
        self.running: dict[Future[wire.Bytes], tuple[int, str]] = {}
        self._link, self._holdings, self._load = link, holdings, load
        self._losses: Counter[int] = Counter()
        self._look()

    def _look(self) -> None:
        self._threads, self._looked = self._link.workers(), time.monotonic()

    def some_workers(self, waiting: Callable[[], None] = lambda: None) -> dict[str, int]:
        """Return the threads of each worker, once there is one."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self._threads:
            if time.monotonic() > deadline:
                raise ClusterError(
                    f"{self._link.address}: the cluster has had no worker for "
                    f"{PATIENCE_SECONDS:g} s; start one with `dask worker {self._link.address}`"
                )
            waiting()
            time.sleep(_TICK)
            self._look()
        return self._threads

    def idlest(self) -> str | None:
        """Return the worker with the fewest calls for its threads, unless all have enough."""
        busy = Counter(worker for _, worker in self.running.values())
        worker = min(self._threads, key=lambda each: busy[each] / self._threads[each])
        return worker if busy[worker] < _AHEAD * self._threads[worker] else None

    def start(self, number: int, worker: str, call: Sequence[wire.Bytes], names: list[Any]) -> None:
        """Start a call on a worker, with the data that has these names."""
        threads = self._threads[worker]
        future = self._link.call(worker, threads, call, self._holdings, names, self._load)
        self.running[future] = number, worker

    def finished(self) -> tuple[dict[int, Any], list[int]]:
        """Wait a little. Return the results that have come, and the calls that are lost."""
        ended = wait(self.running, _TICK, FIRST_COMPLETED).done
        failed = {future for future in ended if future.cancelled() or future.exception()}
        if failed:
            time.sleep(_TICK)  # for the scheduler to notice too
        if time.monotonic() > self._looked + _TICK:
            self._look()
        results, lost = {}, []
        for future, (number, worker) in list(self.running.items()):
            if future in ended and future not in failed:
                results[number], error = wire.loads(future.result())
                if error:
                    raise error
            elif future in failed or worker not in self._threads:
                lost.append(number)
                self._count_loss(number, None if future.cancel() else future.exception())
            else:
                continue
            del self.running[future]
        return results, lost

    def _count_loss(self, number: int, cause: BaseException | None) -> None:
        self._losses[number] += 1
        if self._losses[number] >= MOST_LOSSES:
            raise ClusterError(
                f"{self._link.address}: the same job was lost {MOST_LOSSES} times; "
                "see the workers' logs, and whether they have memory enough"
            ) from cause

    def cancel(self) -> None:
        """Give up the calls that are left."""
        for future in self.running:
            future.cancel()
