"""Scores of the order of labels in time: boundaries, and the phone error rate.

Labels come in stretches, given by their bounds. The edge of a stretch is no boundary.
"""

import math

import numpy as np

from engine.arrays import Flags, Ints
from engine.evaluation.labels import changes, owners
from engine.jit import kernel


def boundary_scores(
    found: Ints, true: Ints, stretches: Ints, tolerance: int, *, windows: bool
) -> dict[str, float | None]:
    """Compare where two label sequences change, to within `tolerance` places.

    Each boundary found, in order, takes the nearest true one that is still free, as in beer. With
    `windows`, as in DiscoPhon, it can take only the nearest of all.
    """
    stretch = owners(stretches, np.int32)

    def places(labels: Ints) -> Ints:
        at = np.flatnonzero(changes(labels) & ~changes(stretch))
        return at + stretch[at] * np.int64(tolerance + 1)  # no match spans two stretches

    guesses, truths = places(found), places(true)
    names = "boundary_precision", "boundary_recall", "boundary_f", "boundary_r_value"
    if not len(truths):
        return dict.fromkeys(names)
    hits = _hits(guesses, truths, tolerance, windows, np.zeros(len(truths), np.bool_))
    precision = hits / len(guesses) if len(guesses) else None
    recall, excess = hits / len(truths), len(guesses) / len(truths) - 1
    r_value = 1 - (math.hypot(1 - recall, excess) + abs(recall - 1 - excess) / math.sqrt(2)) / 2
    f = 2 * hits / (len(guesses) + len(truths))
    return dict(zip(names, (precision, recall, f, r_value), strict=True))


def phone_error_rate(found: Ints, true: Ints, stretches: Ints) -> float:
    """Merge repeats in both sequences, and return their edit distance over the true length."""
    stretch = owners(stretches, np.int32)

    def merged(labels: Ints) -> tuple[Ints, Ints]:
        at = np.flatnonzero(changes(labels, stretch))
        return labels[at].astype(np.int64), np.searchsorted(at, stretches)

    guesses, truths = merged(found), merged(true)
    row = np.empty(np.diff(truths[1]).max() + 1, np.int64)
    return _edits(*guesses, *truths, row) / len(truths[0])


@kernel
def _hits(guesses: Ints, truths: Ints, tolerance: int, windows: bool, taken: Flags) -> int:
    hits = first = 0
    for guess in guesses:
        while first < len(truths) and truths[first] < guess - tolerance:
            first += 1
        best, least = -1, tolerance + 1
        for i in range(first, len(truths)):
            if truths[i] > guess + tolerance:
                break
            if abs(truths[i] - guess) < least and (windows or not taken[i]):
                best, least = i, abs(truths[i] - guess)
        if best >= 0 and not taken[best]:
            taken[best] = True
            hits += 1
    return hits


@kernel
def _edits(a: Ints, a_bounds: Ints, b: Ints, b_bounds: Ints, row: Ints) -> int:
    """Sum the Levenshtein distances of the stretches of `a` and `b`."""
    total = 0
    for stretch in range(len(a_bounds) - 1):
        first, size = b_bounds[stretch], b_bounds[stretch + 1] - b_bounds[stretch]
        for j in range(size + 1):
            row[j] = j
        for i in range(a_bounds[stretch], a_bounds[stretch + 1]):
            corner = row[0]
            row[0] += 1
            for j in range(size):
                change = corner + (a[i] != b[first + j])
                corner = row[j + 1]
                row[j + 1] = min(change, min(corner, row[j]) + 1)
        total += row[size]
    return total
