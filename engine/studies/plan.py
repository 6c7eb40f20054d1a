"""What every study has: lines of points, and a way to lay out their rows."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.errors import InputError
from engine.evaluation.wording import counted
from engine.features.extra import require_extra
from engine.studies.bench import MOST_ITERATIONS, Corpora
from engine.studies.points import Point, Row
from engine.studies.results import ABX, Chart, Column, Results, Series, Table, spread

Rows = Mapping[Point, Row]
"""Those that there are so far."""

_NOT_IN_FILES = "logliks", "notes"


@dataclass(frozen=True, eq=False)
class Line:
    """One condition of a study, with a point for each seed."""

    name: str
    labels: Mapping[str, Any]
    points: tuple[Point, ...]

    def rows(self, found: Rows) -> list[Row]:
        """Return its rows, of those that were found."""
        return [found[point] for point in self.points if point in found]


class Plan(ABC):
    """Holds no frames, so it is cheap to keep."""

    def __init__(self, corpora: Corpora, seeds: int) -> None:
        self.lines: list[Line] = []
        self.seeds, self.has_items = seeds, corpora.items is not None
        self.notes = [*corpora.speech.notes, *corpora.notes_on_others]
        if corpora.part is not corpora.speech:
            part, whole = corpora.part.corpus, corpora.speech.corpus
            self.notes.append(
                f"Units were found in {part.seconds / 60:,.1f} of {whole.seconds / 60:,.1f} "
                f"minutes ({counted(len(part.utterances), 'evenly spaced utterance')}, "
                f"{counted(np.count_nonzero(corpora.part.features.speech), 'frame')} of speech), "
                "and scored on all."
            )
        self.draw_up(corpora)
        if corpora.about.uses_abx:
            lacking = ["ABX needs a phone alignment or an item file, so there are no errors."]
            self.notes += lacking if corpora.items is None else corpora.items.notes
        if seeds > 1:
            self.notes.append(f"Figures are means of {seeds} seeds; bands and brackets, the range.")

    @abstractmethod
    def draw_up(self, corpora: Corpora) -> None:
        """Add the lines, and a note for any that this corpus cannot have."""

    @abstractmethod
    def tables(self, found: Rows) -> list[Table]:
        """Return the study's tables."""

    @abstractmethod
    def charts(self, found: Rows) -> list[list[Chart]]:
        """Return the study's figure, as rows of charts."""

    def extras(self, found: Rows) -> dict[str, list[list[object]]]:
        """Return any more tables to save, by name."""
        return {}

    def add(self, name: str, point: Callable[[int], Point], **labels: Any) -> Line:
        """Add a line, given its point for a seed."""
        points = tuple(dict.fromkeys(map(point, range(self.seeds))))
        self.lines.append(Line(name, labels, points))
        return self.lines[-1]

    @property
    def points(self) -> list[Point]:
        """Each point once, a seed at a time, so that a whole figure is there early."""
        every = dict.fromkeys(point for line in self.lines for point in line.points)
        return sorted(every, key=lambda point: point.seed or 0)

    def name_of(self, point: Point) -> str:
        """Return what a point is called."""
        name = next(line.name for line in self.lines if point in line.points)
        return f"{name}, seed {point.seed}" if self.seeds > 1 and point.fits else name

    def results(self, found: Rows) -> Results:
        """Lay out the rows."""
        rows = [
            {**line.labels, "seed": point.seed}
            | {name: value for name, value in found[point].items() if name not in _NOT_IN_FILES}
            for line in self.lines
            for point in line.points
            if point in found
        ]
        notes = [*self.notes, *(note for row in found.values() for note in row.get("notes", ()))]
        for point, row in found.items():
            if "error" in row:
                notes.append(f"Warning: {self.name_of(point)} failed: {row['error']}")
            elif row.get("settled") is False:
                cut = f"had not settled when it was stopped, at iteration {MOST_ITERATIONS:,}"
                notes.append(f"Warning: {self.name_of(point)} {cut}.")
        failed = sum("error" in row for row in found.values())
        return Results(
            rows,
            self.tables(found),
            self.charts(found),
            self.extras(found),
            list(dict.fromkeys(notes)),
            len(self.points),
            len(found) - failed,
            failed,
        )

    def recognisable(self, corpora: Corpora) -> list[int]:
        """Return the places of the other corpora that a network can be trained on."""
        aligned = [place for place, other in enumerate(corpora.others) if other.corpus.phones]
        self.notes += [
            f"{name} has no phone alignment, so no network is trained on it."
            for place, name in enumerate(names_of_others(corpora))
            if place not in aligned
        ]
        try:
            if aligned:
                require_extra("training a network")
        except InputError as error:
            self.notes.append(f"Lines with a network are left out, as {error}")
            return []
        return aligned


def names_of_others(corpora: Corpora) -> list[str]:
    """Return the other corpora's names, numbered where they are not the only ones so called."""
    names = [other.corpus.name for other in corpora.others]
    counts = Counter([corpora.speech.corpus.name, *names])
    return [name if counts[name] == 1 else f"{name} {n}" for n, name in enumerate(names, 1)]


def name_of_frames(corpora: Corpora) -> str:
    """Return what the front end's output is called."""
    settings = corpora.options.front_end.to_dict()
    neural = [name.capitalize() for name in ("encoder", "bottleneck") if settings.get(name)]
    return "Ready-made" if corpora.speech.front_end.ready_made else next(iter(neural), "MFCC")


def table_of(
    name: str,
    title: str,
    lines: Sequence[Line],
    labels: Sequence[str],
    columns: Sequence[Column],
    found: Rows,
) -> Table:
    """Return a table with a line for each of the study's."""
    body = [
        (
            [line.labels[label] for label in labels],
            [spread(line.rows(found), column.name) for column in columns],
        )
        for line in lines
    ]
    return Table(name, title, [label.capitalize() for label in labels], columns, body)


def errors_at(lines: Mapping[float, Line], style: str, found: Rows) -> list[Series]:
    """Return the ABX errors of lines at some places, in %."""
    return [
        Series.of(label, colour, style, figures_at(lines, name, found, 100))
        for name, (label, colour) in ABX.items()
    ]


def figures_at(lines: Mapping[float, Line], name: str, found: Rows, scale: float = 1) -> Any:
    """Return a figure of the line at each place."""
    return {place: spread(line.rows(found), name, scale) for place, line in lines.items()}
