"""Writing results for other programs."""

import csv
import io
from collections.abc import Iterable, Sequence

Table = Iterable[Sequence[object]]
"""Rows of cells, the header first."""


def csv_text(table: Table) -> str:
    """Return a table as CSV, in which a spreadsheet takes no text for a formula."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in table)
    return text.getvalue()


def _inert(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if is_formula else cell
