"""The queue: runs a study's unfinished points in turn, and keeps its files up to date."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name

from engine.cluster.errors import ClusterError
from engine.errors import InputError
from engine.evaluation.wording import counted
from engine.progress import Progress, quiet
from engine.runs.export import csv_text
from engine.runs.folders import write_whole
from engine.studies import folder as files
from engine.studies.bench import Bench, Corpora, cause_of
from engine.studies.costs import Forecast, in_words
from engine.studies.figures import svg_of
from engine.studies.measuring import measure
from engine.studies.plan import Plan
from engine.studies.points import Point, Row
from engine.studies.results import Results
from engine.studies.settings import Options, study_named

_DRAWING_SHARE = 0.05  # of the time, while the study runs


class Study:
    """One thread calls `run`. Any may read the attributes."""

    def __init__(self, name: str, options: Options, folder: Path | None = None) -> None:
        self.name, self.options, self._about = name, options, study_named(name)
        if options.others and not self._about.uses_others:
            raise InputError(f"the {name} study uses no other corpus")
        self.folder = folder
        """Unless one is given, `run` finds it among the user's data."""
        self.results: Results | None = None
        self.files: list[Path] = []
        self._forecast: Forecast | None = None
        self._next_drawing = 0.0

    @property
    def time_left(self) -> str:
        """How much longer it expects to take, in words."""
        return in_words(self._forecast.seconds) if self._forecast else "an unknown time"

    @property
    def kept(self) -> str:
        """What to say if it is cut short."""
        points = counted(self.results.finished if self.results else 0, "finished point")
        return f"The study keeps its {points}, and goes on when it is started again"

    def run(
        self, progress: Progress = quiet, planned: Callable[[Results], object] = lambda _: None
    ) -> Results:
        """Do what is not yet done. `planned` is told where it stands before the first point.

        A point that fails does not stop the rest, and is tried again the next time.
        """
        corpora = Corpora(self._about, self.options, progress)
        seeds = self.options.settings.seeds or self._about.seeds
        plan: Plan = resolve_name(self._about.location)(corpora, seeds)
        folder = self.folder = self.folder or files.default_folder(corpora)
        with files.claimed(folder, corpora):
            bench = Bench(corpora, folder)
            found = {p: row for p in plan.points if (row := files.read_row(folder, p))}
            waiting = [point for point in plan.points if point not in found]
            self._forecast = Forecast(bench, waiting)
            self.results = plan.results(found)
            planned(self.results)
            try:
                for point in waiting:
                    done = len(found) / len(plan.points)
                    found[point] = self._measure(bench, point, plan.name_of(point), done, progress)
                    if "error" not in found[point]:
                        files.write_row(folder, point, found[point])
                    self._forecast.advance()
                    self.results = plan.results(found)
                    if point != waiting[-1] and time.monotonic() > self._next_drawing:
                        with suppress(PermissionError):  # Windows, while a spreadsheet has one open
                            self._save(folder)
            except ClusterError as error:
                raise ClusterError(f"{error}. {self.kept}") from error
            finally:
                if found:
                    self._save(folder)
        if not self.results.finished:
            raise InputError(next(iter(found.values()))["error"])
        return self.results

    def _measure(self, bench: Bench, point: Point, name: str, done: float, tell: Progress) -> Row:
        def progress(task: str, _: float) -> None:
            tell(f"{name}: {task[:1].lower()}{task[1:]}", done)

        progress("starting", 0)
        try:
            return measure(bench, point, progress)
        except Exception as error:
            return {"error": cause_of(error)}

    def _save(self, folder: Path) -> None:
        assert self.results
        began, results = time.monotonic(), self.results
        texts = {f"{self.name}{end}": text for end, text in _texts(results)}
        for name, text in texts.items():
            write_whole(folder / name, text)
        self.files = [folder / name for name in texts]
        self._next_drawing = began + (time.monotonic() - began) / _DRAWING_SHARE

    def summary(self) -> dict[str, object]:
        """Return where it stands, ready for JSON."""
        results = self.results
        assert results
        return {
            "study": self.name,
            "folder": str(self.folder),
            "points": results.points,
            "finished": results.finished,
            "failed": results.failed,
            "rows": list(results.rows),
            "files": list(map(str, self.files)),
            "notes": list(results.notes),
        }


def _texts(results: Results) -> Iterator[tuple[str, str]]:
    """Yield how each file's name ends, and what it holds."""
    yield ".csv", csv_text(results.cells())
    for name, cells in ({t.name: t.cells() for t in results.tables} | dict(results.extras)).items():
        yield f"-{name}.csv", csv_text(cells)
    yield ".svg", svg_of(results.charts)
    yield "-notes.txt", "".join(f"{note}\n" for note in results.notes)
