"""Scoring a task's cells in jobs of bounded memory. The jobs depend on the task alone.

A context whose matrix of distances fits is a *square*: each pair in it is warped once, for both
orders and both speaker conditions. A larger one is cut into *strips*: some X against one group.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine import workers
from engine.arrays import Floats, Ints
from engine.cluster import shards
from engine.evaluation.cell_kernels import count_errors
from engine.evaluation.distances import ItemFrames, Taken
from engine.evaluation.dtw_kernels import Side, warp_pairs, workspace
from engine.evaluation.labels import bounds_of, owners, run_bounds
from engine.evaluation.task import Task
from engine.progress import Progress, quiet

MOST_DISTANCES = 1 << 23
"""The distances between items that a job holds."""

MOST_VALUES = 1 << 23
"""The values of frames that a job holds, for each side of its pairs."""

_JOBS = 48
_LARGE_GROUP = 24  # items that fill a panel or two by themselves


class Cells(NamedTuple):
    """Cells, or parts of them that add up: a strip counts only its own X."""

    x: Ints
    """An item of the task that is X."""
    b: Ints
    """One that is B."""
    half_errors: Ints
    triplets: Ints
    cell_triplets: Ints


@dataclass(frozen=True)
class _Pairs:
    """The pairs of a job. Each column is an X, with a range of rows to be warped against."""

    columns: Ints
    rows: Ints
    first_row: Ints
    stop_row: Ints
    first_target: Ints
    """With `stop_target`, the range of the task's items that are the column's A and B."""
    stop_target: Ints


@dataclass(frozen=True)
class _Squares:
    """Neighbouring squares."""

    bounds: Ints

    @property
    def size(self) -> int:
        return int(np.sum(np.diff(self.bounds) ** 2))

    def pairs(self, task: Task) -> _Pairs:
        """Pair each item with those after it. Short ones come first, so panels need no padding."""
        first, stop = self.bounds[0], self.bounds[-1]
        square, group = owners(self.bounds), task.group[first:stop]
        apart = np.zeros_like(group)
        if not task.within:  # large groups go first, each apart, and skip their own pairs
            size = task.groups[group + 1] - task.groups[group]
            apart = np.where(size >= _LARGE_GROUP, -size * len(task.groups) - group, 0)
        order = np.lexsort((task.length[first:stop], apart, square))
        runs = run_bounds(square, apart[order])
        first_row = np.where(apart[order] < 0, runs[owners(runs) + 1], np.arange(len(order)) + 1)
        targets, items = (self.bounds[square], self.bounds[square + 1]), order + first
        return _Pairs(items, items, first_row, targets[1] - first, *targets)


@dataclass(frozen=True)
class _Strip:
    """Some X, and the group of items from `first` to `stop`."""

    candidates: Ints
    first: int
    stop: int

    @property
    def size(self) -> int:
        return len(self.candidates) * (self.stop - self.first)

    def pairs(self, task: Task) -> _Pairs:
        xs = self.candidates[
            np.isin(task.phone[self.candidates], task.phone[self.first : self.stop])
        ]
        if not task.within:
            xs = xs[task.group[xs] != task.group[self.first]]
        limits = 0, self.stop - self.first, self.first, self.stop
        rows = np.arange(self.first, self.stop)
        return _Pairs(xs, rows, *(np.full(len(xs), limit) for limit in limits))


class _Job(NamedTuple):
    area: _Squares | _Strip
    taken: Taken | None = None
    """Its items' frames, if it travels."""


def score_cells(task: Task, frames: ItemFrames, progress: Progress = quiet) -> Iterator[Cells]:
    """Yield the error counts of all cells, in an order that depends on the task alone."""
    jobs = sorted(_plan(task), key=lambda job: -job.size)
    done = bounds_of(np.array([job.size for job in jobs], np.int64))

    def pack(job: _Job) -> _Job:
        pairs = job.area.pairs(task)
        sides = [pairs.columns] if pairs.rows is pairs.columns else [pairs.columns, pairs.rows]
        chunks = (items[chunk] for items in sides for chunk in _chunks(task, frames, items))
        return _Job(job.area, frames.taken(chunks))

    def report(_: str, fraction: float) -> None:
        progress("Scoring ABX", float(done[round(fraction * len(jobs))] / done[-1]))

    results = shards.imap(_score, [*map(_Job, jobs)], task, frames, pack=pack, progress=report)
    for cells, with_zeros in results:
        frames.has_zero[with_zeros] = True
        yield cells


def _score(job: _Job, task: Task, frames: ItemFrames) -> tuple[Cells, Ints]:
    """Return a job's cells, and those of its items that hold a frame of zeros."""
    pairs, layout = job.area.pairs(task), (task.phone, task.bag, task.bags, task.group, task.groups)
    sizes = pairs.stop_target - pairs.first_target
    origins = bounds_of(sizes)[:-1] - pairs.first_target
    distances = np.empty(sizes.sum(), np.float32)
    _warp(task, frames, job.taken, pairs, origins, distances)
    order = np.argsort(pairs.columns)
    xs, first, stop = pairs.columns[order], pairs.first_target[order], pairs.stop_target[order]
    most = (task.bag[stop - 1] - task.bag[first])[run_bounds(task.bag[xs])[:-1]].sum()
    out, scratch = np.empty((most, 5), np.int64), np.empty(sizes.max(initial=0), np.float32)
    conditions = task.within, task.across
    written = count_errors(
        distances, xs, origins[order], first, stop, layout, *conditions, scratch, out
    )
    items = np.concatenate([pairs.columns, pairs.rows])
    return Cells(*out[:written].T.copy()), items[frames.has_zero[items]]


def _plan(task: Task) -> Iterator[_Squares | _Strip]:
    """Gather small squares into jobs, and cut those too large into strips."""
    bounds = run_bounds(task.context) if task.across else task.groups
    areas = np.diff(bounds) ** 2
    share = min(max(areas.sum() // _JOBS, 1 << 12), MOST_DISTANCES // 8 + 1)
    alone = np.where(areas > share, np.arange(len(areas)), -1)
    for first, stop in pairwise(run_bounds(bounds_of(areas)[:-1] // share, alone)):
        if areas[first] <= MOST_DISTANCES:
            yield _Squares(bounds[first : stop + 1])
            continue
        low, high = bounds[first], bounds[stop]
        by_length = low + np.argsort(task.length[low:high], kind="stable")
        for start, end in pairwise(task.groups[task.group[low] : task.group[high - 1] + 2]):
            for span in workers.spans(high - low, max(1, MOST_DISTANCES // (end - start))):
                yield _Strip(by_length[span], start, end)


def _chunks(task: Task, frames: ItemFrames, items: Ints) -> list[slice]:
    ends = np.cumsum(task.length[items]) * frames.width
    return [slice(*ends) for ends in pairwise(run_bounds(ends // MOST_VALUES))]


def _warp(
    task: Task, frames: ItemFrames, taken: Taken | None, pairs: _Pairs, origins: Ints, out: Floats
) -> None:
    """Find the distances of the pairs, holding one chunk of columns and one of rows at a time."""
    mirrored = pairs.rows is pairs.columns

    def side(items: Ints, chunk: slice) -> Side:
        chosen = items[chunk]
        return frames.load(chosen, taken), bounds_of(task.length[chosen]), chosen, origins[chunk]

    space = workspace(task.length[pairs.columns], frames.width)
    row_chunks = _chunks(task, frames, pairs.rows)
    for chunk in _chunks(task, frames, pairs.columns):
        columns = side(pairs.columns, chunk)
        for other in row_chunks:
            first = np.clip(pairs.first_row[chunk], other.start, other.stop) - other.start
            stop = np.clip(pairs.stop_row[chunk], other.start, other.stop) - other.start
            if np.any(first < stop):
                rows = columns if mirrored and other == chunk else side(pairs.rows, other)
                warp_pairs(
                    frames.metric, frames.mean, mirrored, columns, rows, first, stop, space, out
                )
                del rows  # before the next chunk is loaded
