"""Keeping the tiers of one file apart: in time, and by name."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from engine.corpus.formats.intervals import Draft
from engine.corpus.layers import Interval

_ROUNDING = 2e-6  # seconds of overlap that come of arithmetic alone


def lanes(intervals: Iterable[Interval]) -> list[list[Interval]]:
    """Deal intervals, in time order, into as few lists as will keep them from overlapping."""
    dealt: list[list[Interval]] = []
    for interval in sorted(intervals):
        for lane in dealt:
            start, end, label = lane[-1]
            if start < interval[0] and end <= interval[0] + _ROUNDING:
                if end > interval[0]:
                    lane[-1] = start, interval[0], label
                lane.append(interval)
                break
        else:
            dealt.append([interval])
    return dealt


def named_apart(drafts: Sequence[Draft], taken: Iterable[str] = ()) -> list[Draft]:
    """Number the drafts whose name an earlier one has, or which is taken."""
    used, named = set(taken), []
    wanted = {draft.name for draft in drafts}
    for draft in drafts:
        name, count = draft.name, 1
        while name in used or (count > 1 and name in wanted):
            count += 1
            name = f"{draft.name}_{count}"
        used.add(name)
        named.append(replace(draft, name=name))
    return named
