"""A chain's earlier reports, for scrubbing back."""

from dataclasses import replace

import numpy as np

from engine.runs.report import Report

_DEPTH = 4  # of a snapshot's parts within parts


class History:
    """Over its limits it thins out evenly on a log scale, so early iterations are all kept."""

    def __init__(self, most_reports: int, most_bytes: int) -> None:
        self.reports: list[Report] = []
        """Oldest first. The list is replaced, and never changed."""
        self._most_reports, self._most_bytes = most_reports, most_bytes
        self._bytes: dict[Report, int] = {}

    def advance(self, last: Report, now: Report) -> None:
        """Add the last report, and keep only those that led to the present one."""
        last = replace(last, moment=None)
        self._bytes[last] = _bytes(last.snapshot, _DEPTH)
        kept = [*self.reports, last]
        if now.trace is not last.trace or _iteration(now) <= _iteration(last):
            kept = [each for each in kept if _led_to(each, now)]
        while len(kept) > self._most_reports or sum(map(self._bytes.__getitem__, kept)) > (
            self._most_bytes
        ):
            after = np.array([_iteration(each) + 1 for each in (*kept, now)])
            del kept[1 + int(np.argmin(after[2:] / after[:-2])) if len(kept) > 1 else 0]
        self.reports, self._bytes = kept, {each: self._bytes[each] for each in kept}


def _iteration(report: Report) -> int:
    return report.snapshot.status.iteration


def _led_to(earlier: Report, now: Report) -> bool:
    done = _iteration(earlier)
    same = earlier.trace[done - 1 : done] == now.trace[done - 1 : done]
    return earlier.chain == now.chain and done < _iteration(now) and same


def _bytes(part: object, depth: int) -> int:
    if isinstance(part, np.ndarray):
        return part.nbytes
    # A copy, since another thread may add a cached property meanwhile.
    parts = part if isinstance(part, list | tuple) else [*getattr(part, "__dict__", {}).values()]
    return sum(_bytes(each, depth - 1) for each in parts) if depth else 0
