"""The Dask cluster that the whole server works on, if it does."""

import time
from dataclasses import dataclass

from engine.cluster import shards
from engine.errors import InputError
from engine.progress import Progress
from engine.runs.jobs import Job

_SECONDS_BETWEEN_LOOKS = 1.0


@dataclass(frozen=True)
class Standing:
    """What was last seen of the cluster."""

    address: str = ""
    workers: int = 0
    threads: int = 0
    error: str = ""
    is_busy: bool = False


class Connection:
    """Asks the network only in the background, and only while a page is looking."""

    def __init__(self) -> None:
        self._seen = Standing()
        self._changing: Job | None = None
        self._looking: Job | None = None

    def change(self, address: str | None) -> None:
        """Start to connect or, given None, to go back to threads."""

        def work(_: Progress) -> None:
            shards.set_scheduler(address)
            self._look()

        if self._changing is None or self._changing.done:
            self._changing = Job(work)

    def standing(self) -> Standing:
        """Return at once what is known."""
        if self._changing and not self._changing.done:
            return Standing(is_busy=True)
        if shards.cluster() is None:
            return Standing(error=(self._changing and self._changing.error) or "")
        if self._looking is None or self._looking.done:
            self._looking = Job(self._look_and_rest)
        return self._seen

    def _look_and_rest(self, _: Progress) -> None:
        self._look()
        time.sleep(_SECONDS_BETWEEN_LOOKS)

    def _look(self) -> None:
        if cluster := shards.cluster():
            try:
                threads = cluster.link.workers()
                seen = Standing(cluster.link.address, len(threads), sum(threads.values()))
            except InputError as error:
                seen = Standing(cluster.link.address, error=str(error))
            if cluster is shards.cluster():
                self._seen = seen


CONNECTION = Connection()
