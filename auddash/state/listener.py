"""What one tab's Listen page has worked out: an index of one iteration, a map, a search."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints
from engine.errors import InputError
from engine.listening.index import Index
from engine.listening.mapping import SegmentMap, segment_map
from engine.listening.portraits import portraits
from engine.listening.profiles import Profile, profiles
from engine.listening.rebuilding import rebuild
from engine.listening.search import Match, find_similar
from engine.progress import Progress
from engine.runs.examples import Stretch
from engine.runs.jobs import Job
from engine.runs.runner import Report, Runner

_SERIALS = count(1)  # never used twice, even for another chain
_FIRST_FRAMES = 60_000  # indexed first, so that the page fills at once


class Errand[Result](Job):
    """A job that finds something."""

    def __init__(self, work: Callable[[Progress], Result]) -> None:
        self.result: Result | None = None
        super().__init__(lambda progress: setattr(self, "result", work(progress)))


@dataclass(frozen=True, eq=False)
class Indexed:
    """One iteration, ready to be listened to."""

    serial: int
    """Tells it from every other. It stays when a sample's index gives way to the whole one."""
    report: Report
    index: Index
    order: Ints
    profiles: dict[int, Profile]
    portraits: dict[int, NDArray[np.uint8]]


@dataclass(eq=False)
class Search:
    """A query, its matches once they are found, and what the user makes of them."""

    serial: int
    query: Stretch
    errand: Errand[list[Match]]
    label: str
    rejected: set[int] = field(default_factory=set)

    @property
    def stretches(self) -> list[Stretch]:
        """The query, and then its matches."""
        return [self.query, *(match.stretch for match in self.errand.result or ())]


class Listener:
    """Stays at the iteration that it indexed, while the chain goes on, until it is updated."""

    def __init__(self, runner: Runner) -> None:
        self.indexed: Indexed | None = None
        self.indexing: Job | None = None
        self.mapping: Errand[SegmentMap] | None = None
        self.search: Search | None = None
        self.rebuilding: Errand[tuple[Stretch, Floats]] | None = None
        self._runner, self._serial = runner, 0

    @property
    def newer(self) -> int | None:
        """The chain's iteration, if that is no longer the one that is indexed."""
        report = self._runner.report
        if report is None or self.indexed is None:
            return None
        now, shown = report.snapshot.status.iteration, self.indexed.report.snapshot.status.iteration
        return now if now != shown else None

    def update(self) -> None:
        """Drop what was worked out, except the matches, and index the chain as it now is."""
        self.close()
        self._serial = next(_SERIALS)
        self.indexed = self.mapping = self.rebuilding = None
        serial = self._serial
        self.indexing = Job(lambda progress: self._index(serial, progress))
        if self.search and self.search.errand.result is None:
            self.find(self.search.query, self.search.label)

    def close(self) -> None:
        """Stop all work."""
        for job in (
            self.indexing,
            self.mapping,
            self.rebuilding,
            self.search and self.search.errand,
        ):
            if job:
                job.cancel()

    def map(self) -> Errand[SegmentMap] | None:
        """Return the job that maps the indexed iteration's segments, starting it if need be."""
        if self.mapping is None and (indexed := self.indexed):
            self.mapping = Errand(lambda progress: segment_map(indexed.index, progress=progress))
        return self.mapping

    def find(self, query: Stretch, label: str) -> None:
        """Start to look through the whole corpus for stretches like the query."""
        if self.search:
            self.search.errand.cancel()
        errand = Errand(lambda p: find_similar(self._whole_index(p), query, progress=p))
        self.search = Search(next(_SERIALS), query, errand, label)

    def rebuild(self, stretch: Stretch) -> None:
        """Start to imitate a stretch with other examples of its units."""
        self.rebuilding = Errand(lambda p: (stretch, rebuild(self._whole_index(p), stretch)))

    def _whole_index(self, progress: Progress) -> Index:
        while self.indexing and not self.indexing.done:
            progress(*self.indexing.task)
            self.indexing.wait(0.02)
        if not (self.indexed and self.indexed.index.is_whole):
            raise InputError((self.indexing and self.indexing.error) or "the units are not indexed")
        return self.indexed.index

    def _index(self, serial: int, progress: Progress) -> None:
        progress("Indexing units", 0)
        report, indexed = self._runner.moment(), None
        for most in (_FIRST_FRAMES, None):
            index = Index.of(report.speech, report.snapshot, most_frames=most, progress=progress)
            pictures = portraits(index, progress=progress) if report.speech.corpus.has_audio else {}
            found = Indexed(serial, report, index, index.order, profiles(index), pictures)
            indexed = replace(found, order=indexed.order) if indexed else found  # rows stay put
            if serial == self._serial:
                self.indexed = indexed
            if index.is_whole:
                break
