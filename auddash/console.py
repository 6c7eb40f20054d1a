"""What the command line prints: results on standard output, and progress on standard error."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from engine.evaluation.meanings import MEANINGS
from engine.progress import Progress, quiet


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yield a callback that draws a bar on a terminal, and nothing anywhere else."""
    if not sys.stderr.isatty():
        yield quiet
        return
    from rich import progress as bars
    from rich.console import Console

    columns = bars.TextColumn("{task.description}", markup=False), bars.BarColumn()
    with bars.Progress(
        *columns, bars.TimeElapsedColumn(), console=Console(stderr=True), transient=True
    ) as bar:
        line = bar.add_task("Starting", total=None)

        def report(task: str, fraction: float) -> None:
            bar.tasks[line].total = 1 if fraction else None  # without a total, the bar pulses
            bar.update(line, description=task, completed=min(fraction, 0.999))

        yield report


def say(message: str) -> None:
    """Print one line on standard error."""
    print(f"auddash: {_plain(message)}", file=sys.stderr)


def show(result: Mapping[str, Any], *tables: Sequence[Sequence[str]], as_json: bool) -> None:
    """Print a result as JSON, or else some tables of it and then its notes."""
    if as_json:
        print(json.dumps(result))
        return
    for number, table in enumerate(tables):
        rows = [[_plain(cell) for cell in row] for row in table]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)
        print("\n" * bool(number) + "\n".join(lines))
    for note in result.get("notes", ()):
        print(_plain(note))


def show_facts(facts: Mapping[str, Any], notes: Sequence[str], *, as_json: bool) -> None:
    """Print a result that is a few named values, and its notes."""
    rows = [(name.capitalize(), str(value)) for name, value in facts.items()]
    show({**facts, "notes": notes}, rows, as_json=as_json)


def score_rows(scores: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Return the label and the value of each score, with its interval if it has one."""
    rows = []
    for name, meaning in MEANINGS.items():
        if name in scores:
            text = meaning.format(scores[name])
            if scores.get(f"{name}_low") is not None:
                low, high = (meaning.format(scores[f"{name}_{end}"]) for end in ("low", "high"))
                text += f"  (95%: {low} to {high})"
            rows.append((meaning.label, text))
    return rows


def _plain(text: str) -> str:
    """Spell out what a terminal would obey, such as an escape code in a file's name."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
