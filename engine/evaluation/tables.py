"""Tables of counts, and the information in them."""

from dataclasses import dataclass

import numpy as np

from engine import workers
from engine.arrays import Ints

_ROWS_AT_ONCE = 2**20


@dataclass(frozen=True)
class CountTable:
    """How many frames each unit shares with each phone, or with each speaker."""

    counts: Ints
    """Rows × columns."""
    rows: tuple[int, ...]
    """Unit ids."""
    columns: tuple[str, ...]


def diagonal_order(table: CountTable) -> CountTable:
    """Order columns by size, and put each unit at its commonest column, the largest first."""
    columns = np.argsort(-table.counts.sum(axis=0), kind="stable")
    counts = table.counts[:, columns]
    rows = np.lexsort((-counts.max(axis=1), counts.argmax(axis=1)))
    return CountTable(
        counts[rows], tuple(table.rows[i] for i in rows), tuple(table.columns[i] for i in columns)
    )


def cross_counts(rows: Ints, columns: Ints, shape: tuple[int, int] | None = None) -> Ints:
    """Count each pair of a row number and a column number."""
    height, width = shape or (int(rows.max(initial=0)) + 1, int(columns.max(initial=0)) + 1)
    counts = np.zeros(height * width, np.int64)
    for span in workers.spans(len(rows), max(_ROWS_AT_ONCE, len(counts))):
        cells = rows[span].astype(np.int64) * width + columns[span]
        counts += np.bincount(cells, minlength=len(counts))
    return counts.reshape(height, width)


def entropy(counts: Ints) -> float:
    """Return the entropy, in bits, of the distribution that has these counts."""
    shares = counts[counts > 0] / counts.sum()
    return float(np.sum(shares * np.log2(1 / shares)))


def nmis(counts: Ints) -> tuple[float | None, float | None]:
    """Return I / H(columns) and 2I / (H(rows) + H(columns)), or None with under two columns."""
    of_rows, of_columns = entropy(counts.sum(axis=1)), entropy(counts.sum(axis=0))
    if of_columns == 0:
        return None, None
    shared = min(max(of_rows + of_columns - entropy(counts), 0.0), of_rows, of_columns)
    return shared / of_columns, 2 * shared / (of_rows + of_columns)
