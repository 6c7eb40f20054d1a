"""The connection to a Dask scheduler: which workers there are, and one call on one of them."""

import asyncio
import logging
import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Coroutine, Hashable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from pkgutil import resolve_name
from typing import Any

from distributed import Client

from engine.cluster import steps, wire
from engine.cluster.errors import ClusterError
from engine.cluster.identity import IDENTITY
from engine.errors import InputError

CONNECT_SECONDS = 5.0
ANSWER_SECONDS = 60.0

_DIRECT_SECONDS = 2.0
_SENDERS = 4
_BYTES_AT_ONCE = 2**25


class Holdings:
    """What each worker holds of some data. Only the client's event loop touches it."""

    def __init__(self) -> None:
        self.futures: dict[str, dict[Hashable, Any]] = defaultdict(dict)
        self.locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)


class Link:
    """Any thread may call its methods."""

    def __init__(self, scheduler: str | Client) -> None:
        self._is_own = not isinstance(scheduler, Client)
        self._client: Any = scheduler if isinstance(scheduler, Client) else _connect(scheduler)
        if self._client.asynchronous or self._client.status != "running":
            raise InputError("the Client must be running, and not asynchronous")
        self.address: str = self._client.scheduler.address
        self.traffic: Counter[str] = Counter()
        """Bytes so far: `held` by workers from then on, `sent` with calls, and `received`."""
        self._direct: dict[str, bool] = {}  # for each worker that has been checked
        self._senders = asyncio.Semaphore(_SENDERS)
        self._is_closed = False

    def close(self) -> None:
        """Stop using the cluster, which goes on running."""
        self._is_closed = True
        if self._is_own:
            with suppress(Exception):
                self._client.close(timeout=CONNECT_SECONDS)

    def workers(self) -> dict[str, int]:
        """Return each worker's threads, by address. Raise `ClusterError` if one is unfit."""
        try:
            asking = self._start(self._workers())
            while not self._is_down:
                if wait([asking], 0.1).done:
                    return asking.result()
            asking.cancel()
        except ClusterError:
            raise
        except Exception as error:
            raise self._lost() from error
        raise self._lost()

    def call(
        self,
        worker: str,
        threads: int,
        call: Sequence[wire.Bytes],
        holdings: Holdings,
        names: Sequence[Hashable],
        load: Callable[[Any], Any],
    ) -> Future[wire.Bytes]:
        """Start a call, a function and its first arguments, on the data with these names.

        The worker is sent those that it lacks, and drops the others.
        """
        return self._start(self._call(worker, threads, call, holdings, names, load))

    @property
    def _is_down(self) -> bool:
        return self._is_closed or self._client.status != "running"

    def _lost(self) -> ClusterError:
        cause = "was disconnected" if self._is_closed else "was lost"
        return ClusterError(f"{self.address}: the Dask scheduler {cause}")

    def _start(self, work: Coroutine[Any, Any, Any]) -> Future[Any]:
        if self._is_down:
            work.close()
            raise self._lost()
        return asyncio.run_coroutine_threadsafe(work, self._client.loop.asyncio_loop)

    async def _workers(self) -> dict[str, int]:
        try:
            threads = await asyncio.wait_for(self._client.nthreads(), ANSWER_SECONDS)
        except TimeoutError as error:
            raise ClusterError(f"{self.address}: the Dask scheduler does not answer") from error
        self._direct = {worker: own for worker, own in self._direct.items() if worker in threads}
        await asyncio.gather(*map(self._check, threads.keys() - self._direct.keys()))
        return {worker: threads[worker] for worker in sorted(threads) if worker in self._direct}

    async def _check(self, worker: str) -> None:
        """Admit a worker or refuse it. One that does not answer is asked again later."""
        asking = self._client.run(
            resolve_name, "engine.cluster.identity:IDENTITY", workers=[worker], on_error="return"
        )
        try:
            theirs = (await asyncio.wait_for(asking, ANSWER_SECONDS))[worker]
        except TimeoutError:
            return
        mend = "give every worker this machine's environment"
        if isinstance(theirs, ImportError | AttributeError):
            raise ClusterError(f"the worker {worker} lacks auddash, or has an old one; {mend}")
        if isinstance(theirs, Exception):
            return
        for name, ours in IDENTITY.items():
            if theirs.get(name) != ours:
                raise ClusterError(
                    f"the worker {worker} has another version ({name} {theirs.get(name)}, "
                    f"not {ours}); {mend}"
                )
        direct = self._client.direct_to_workers
        if direct is None:  # through a tunnel, only the scheduler can be reached
            direct = False
            with suppress(OSError):
                await asyncio.wait_for(self._client.rpc(worker).ping(), _DIRECT_SECONDS)
                direct = True
        self._direct[worker] = direct

    async def _call(
        self,
        worker: str,
        threads: int,
        call: Sequence[wire.Bytes],
        holdings: Holdings,
        names: Sequence[Hashable],
        load: Callable[[Any], Any],
    ) -> wire.Bytes:
        for gone in holdings.futures.keys() - self._direct.keys():
            del holdings.futures[gone]  # a worker that retires hands its data to the others
        try:
            direct = self._direct.get(worker, False)
            send = partial(self._client.scatter, workers=[worker], direct=direct, hash=False)
            async with holdings.locks[worker]:
                held = await self._supply(holdings.futures[worker], names, load, send)
            is_here = worker.startswith("inproc:")  # and so shares this process's pool of threads
            (work,) = await send([partial(steps.perform, None if is_here else threads, call)])
            self.traffic["sent"] += sum(map(len, call))
            # The scheduler reads tasks, and this one holds nothing of auddash.
            task = self._client.submit(operator.call, work, *held, workers=[worker], pure=False)
            answer = await self._result(task, direct)
        except Exception:
            holdings.futures.pop(worker, None)
            self._direct.pop(worker, None)  # another may come to have its address
            raise
        self.traffic["received"] += len(answer)
        return answer

    async def _result(self, task: Any, direct: bool) -> wire.Bytes:
        """A client's gathers share one request, so cancelling one can break them all for good."""
        gathering = asyncio.ensure_future(self._client.gather(task, direct=direct))
        gathering.add_done_callback(lambda done: done.cancelled() or done.exception())
        try:
            return await asyncio.shield(gathering)
        finally:
            task.release()

    async def _supply(
        self,
        futures: dict[Hashable, Any],
        names: Sequence[Hashable],
        load: Callable[[Any], Any],
        send: Callable[..., Any],
    ) -> list[Any]:
        for name in futures.keys() - set(names):
            del futures[name]
        lacking = [name for name in reversed(names) if name not in futures]

        def some() -> dict[Hashable, wire.Wrapped]:
            batch, size = {}, 0
            while lacking and size < _BYTES_AT_ONCE:
                name = lacking.pop()
                batch[name] = wire.Wrapped(wire.dumps(load(name)))
                size += len(batch[name].data)
            return batch

        while lacking:
            async with self._senders:
                batch = await asyncio.to_thread(some)
                futures.update(zip(batch, await send(list(batch.values())), strict=True))
                self.traffic["held"] += sum(len(each.data) for each in batch.values())
                del batch
        return [futures[name] for name in names]


def _connect(address: object) -> Client:
    if not isinstance(address, str) or not address.strip():
        raise InputError("the scheduler must be an address, such as tcp://HOST:8786, or a Client")
    for logger in ("distributed", "distributed.client"):  # failures get one line of ours
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    try:
        return Client(address.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError as error:
        raise ClusterError(f"{address}: no Dask scheduler can be reached there") from error
    except Exception as error:
        raise ClusterError(
            f"{address}: is not the address of a Dask scheduler, such as tcp://HOST:8786"
        ) from error
