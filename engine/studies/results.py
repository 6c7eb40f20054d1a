"""A study's rows as tables and charts, in a form that any terminal, page or file can show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, Literal, NamedTuple

from engine.evaluation.meanings import MEANINGS
from engine.export.look import ACCENT, WARM
from engine.studies.points import Row

ABX = {"within": ("Within speakers", ACCENT), "across": ("Across speakers", WARM)}
"""The name and the colour of each error."""


class Spread(NamedTuple):
    """A figure over seeds."""

    mean: float
    low: float
    high: float


def spread(rows: Sequence[Row], name: str, scale: float = 1) -> Spread | None:
    """Return the mean and the range of a figure in those rows that have it."""
    values = [scale * row[name] for row in rows if row.get(name) is not None]
    return Spread(fmean(values), min(values), max(values)) if values else None


class Column(NamedTuple):
    """A column of figures."""

    heading: str
    name: str
    """The figure's name in a row."""
    prefix: str = ""
    """Tells it from another column of the same figure, in a file."""

    def written(self, value: Spread | None) -> str:
        """Write the mean, and the range if the seeds differ."""
        if value is None:
            return "–"
        is_share = self.name in MEANINGS and MEANINGS[self.name].unit == "fraction"
        digits = 1 if is_share else 2 if self.name == "loglik" else 0
        mean, low, high = (f"{each * (100 if is_share else 1):.{digits}f}" for each in value)
        return mean if low == high else f"{mean} ({low} to {high})"


ABX_COLUMNS = Column("Within, %", "within"), Column("Across, %", "across")


@dataclass(frozen=True)
class Table:
    """Each line is some labels, and then a figure for each column."""

    name: str
    title: str
    headings: Sequence[str]
    """Of the labels."""
    columns: Sequence[Column]
    lines: Sequence[tuple[Sequence[object], Sequence[Spread | None]]]

    def text(self) -> list[list[str]]:
        """Return it in words, beneath a header."""
        body = [
            [*map(str, labels), *map(Column.written, self.columns, values, strict=True)]
            for labels, values in self.lines
        ]
        return [[*self.headings, *(column.heading for column in self.columns)], *body]

    def cells(self) -> list[list[object]]:
        """Return it in numbers, beneath a header. Scores are fractions."""
        names = [c.prefix + c.name + end for c in self.columns for end in ("", "_min", "_max")]
        body = [
            [*labels, *(each for value in values for each in value or (None,) * 3)]
            for labels, values in self.lines
        ]
        return [[*map(str.lower, self.headings), *names], *body]


@dataclass(frozen=True)
class Series:
    """Figures at some places, each with its range over seeds."""

    name: str
    colour: str
    style: Literal["curve", "dots", "star", "level", "bars"]
    """A line; a line with dots; one marked place; a dashed line right across; or bars."""
    places: Sequence[float]
    values: Sequence[Spread]

    @classmethod
    def of(cls, name: str, colour: str, style: Any, at: Mapping[float, Spread | None]) -> Series:
        """Take the places that have a figure so far."""
        known = {place: value for place, value in at.items() if value}
        return cls(name, colour, style, list(known), list(known.values()))


@dataclass(frozen=True)
class Chart:
    """Places run along the bottom and values up the side, or for bars down and to the right."""

    title: str
    place_label: str
    value_label: str
    series: Sequence[Series]
    ticks: Mapping[float, str] = field(default_factory=dict)
    """Names of places. A logarithmic axis is one whose places are the logarithms."""
    limits: tuple[float, float] | None = None
    """Of the values, if they are not to be fitted to this chart's own."""
    has_legend: bool = True

    @property
    def has_bars(self) -> bool:
        """Whether it lies on its side."""
        return any(each.style == "bars" for each in self.series)

    @property
    def value_range(self) -> tuple[float, float]:
        """The ends of the axis of values."""
        return self.limits or limits_of(self.series, from_zero=self.has_bars)

    @property
    def place_range(self) -> tuple[float, float]:
        """The ends of the axis of places."""
        places = [*self.ticks, *(place for each in self.series for place in each.places)] or [0, 1]
        low, high = min(places), max(places)
        margin = 0.6 if self.has_bars else 0.06 * (high - low or 1) if self.ticks else 0
        return low - margin, max(high + margin, low + 1e-3)


def limits_of(series: Sequence[Series], *, from_zero: bool = False) -> tuple[float, float]:
    """Return a range that holds all of some series, with room to spare."""
    ends = [end for each in series for value in each.values for end in value]
    if not ends:
        return 0, 1
    low, high = 0 if from_zero else min(ends), max(ends)
    margin = 0.1 * (high - low) or 0.5
    return low - margin * (not from_zero), high + margin


@dataclass(frozen=True, eq=False)
class Results:
    """A study as it stands. It never changes, and any thread may read it."""

    rows: Sequence[Row]
    """One for each finished or failed point of each line, with the line's labels."""
    tables: Sequence[Table]
    charts: Sequence[Sequence[Chart]]
    """Row after row."""
    extras: Mapping[str, list[list[object]]]
    """More tables, only to be saved."""
    notes: Sequence[str]
    points: int
    finished: int
    failed: int

    def cells(self) -> list[list[object]]:
        """Return the rows beneath a header."""
        names = list(dict.fromkeys(name for row in self.rows for name in row))
        return [[*names], *([row.get(name) for name in names] for row in self.rows)]
