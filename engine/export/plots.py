"""A run's plots, as SVG."""

import io
import math
import threading
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from engine.evaluation.tables import CountTable, diagonal_order
from engine.export.job import Job
from engine.export.look import ACCENT, GROUND, INK, MUTED, RULE, SECOND, WARM
from engine.models.protocol import SILENCE_UNIT, Snapshot
from engine.runs.outcome import Outcome
from engine.runs.scoring import score_units
from engine.runs.trace import TraceRow, changes

_SMALL, _FULL_WIDTH = (4.4, 2.7), 11.5  # inches
_MOST_NAMED_CHANGES = 6
_MOST_UNIT_TICKS, _MOST_PHONE_TICKS = 64, 70
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "auddash",
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9,
    "font.family": "sans-serif",
    "font.sans-serif": ["Roboto", "Segoe UI", "Helvetica", "Arial", "DejaVu Sans"],
    "axes.edgecolor": RULE,
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.color": GROUND,
    "legend.frameon": False,
    "text.color": INK,
    **{f"{axis}tick.color": RULE for axis in "xy"},
    **{f"{axis}tick.labelcolor": MUTED for axis in "xy"},
}
_style_lock = threading.Lock()  # Matplotlib's style is global


def write_svgs(job: Job) -> None:
    """Write each plot that the run has the data for."""
    speech = job.outcome.speech
    by_phone = score_units(speech, job.labelled).by_phone if speech.reference else None
    if not job.outcome.trace:
        job.note("This run was not trained here, or not yet, so it has no curves.")
    if by_phone is None:
        job.note("The plot of units against phones needs a phone alignment.")
    for name, svg in plots(job.outcome, by_phone).items():
        job.write(f"{name}.svg", svg)


def plots(outcome: Outcome, by_phone: CountTable | None) -> dict[str, str]:
    """Return `unit-sizes`, and with the data `unit-count`, `log-likelihood`, `units-by-phone`."""
    made = {}
    if outcome.trace:
        made["unit-count"] = as_svg(partial(_unit_count, outcome), _SMALL)
        made["log-likelihood"] = as_svg(partial(_log_likelihood, outcome), _SMALL)
    made["unit-sizes"] = as_svg(partial(_sizes, outcome.snapshot), _SMALL)
    if by_phone:
        height = min(max(1.5 + 0.13 * len(by_phone.columns), 3), 11)
        draw = partial(_by_phone, outcome, by_phone)
        made["units-by-phone"] = as_svg(draw, (_FULL_WIDTH, height))
    return made


def as_svg(draw: Callable[[Axes], None], inches: tuple[float, float]) -> str:
    """Return what `draw` draws, in the style of all exported plots."""
    text = io.StringIO()
    with _style_lock, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer's fonts draw the text
        figure = Figure(inches, layout="constrained")
        draw(figure.subplots())
        figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()


def _unit_count(outcome: Outcome, axes: Axes) -> None:
    _curve(axes, outcome.trace, "units", ACCENT)
    axes.set(ylabel="units", ylim=(0, 1.08 * max(row.units for row in outcome.trace)))
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    _mark_changes(outcome, axes)


def _log_likelihood(outcome: Outcome, axes: Axes) -> None:
    _curve(axes, outcome.trace, "loglik", ACCENT, label="training")
    if heldout := [row for row in outcome.trace if row.heldout_loglik is not None]:
        _curve(axes, heldout, "heldout_loglik", SECOND, label="held out")
        axes.legend(loc="lower right")
    axes.set_ylabel("log-likelihood (nats per frame)")
    _mark_changes(outcome, axes)


def _curve(axes: Axes, rows: Sequence[TraceRow], column: str, colour: str, **look: Any) -> None:
    iterations, values = [row.iteration for row in rows], [getattr(row, column) for row in rows]
    axes.plot(iterations, values, color=colour, marker="o", ms=3.5, markevery=[-1], **look)
    axes.set_xlabel("iteration")
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True))


def setting_changes(outcome: Outcome) -> list[tuple[int, str]]:
    """Return each iteration at which settings took new values, and those in words."""
    label = outcome.settings.label
    return [
        (after.iteration, ", ".join(f"{label(name)} = {value:,.7g}" for name, value in new.items()))
        for before, after in pairwise(outcome.trace)
        if (new := changes(before, after))
    ]


def _mark_changes(outcome: Outcome, axes: Axes) -> None:
    marks = setting_changes(outcome)
    for iteration, _ in marks:
        axes.axvline(iteration, color=WARM, linewidth=0.7, linestyle=":")
    for place, (iteration, words) in enumerate(marks[-_MOST_NAMED_CHANGES:]):
        is_late = iteration > sum(axes.get_xlim()) / 2
        axes.text(
            iteration,
            0.2 + 0.08 * place,
            f" {words} ",
            transform=axes.get_xaxis_transform(),
            ha="right" if is_late else "left",
            color=WARM,
            fontsize=8,
            in_layout=False,
        )


def _sizes(snapshot: Snapshot, axes: Axes) -> None:
    is_silence = snapshot.unit_ids == SILENCE_UNIT
    shares = np.sort(snapshot.unit_shares[~is_silence])[::-1]
    axes.stairs(shares, np.arange(len(shares) + 1) + 0.5, fill=True, color=ACCENT)
    axes.set(xlabel="units, from the largest to the smallest", ylabel="share of frames")
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.margins(x=0.01)
    if is_silence.any():
        words = f"Not drawn: silence, {snapshot.unit_shares[is_silence].sum():.0%}"
        axes.text(1, 0.97, words, transform=axes.transAxes, ha="right", va="top", color=MUTED)


def _by_phone(outcome: Outcome, table: CountTable, axes: Axes) -> None:
    table = diagonal_order(table)
    shares = table.counts / table.counts.sum(axis=1, keepdims=True).clip(1)
    colours = LinearSegmentedColormap.from_list("shares", ["white", "#7fb0dd", ACCENT, INK])
    image = axes.imshow(shares.T, colours, vmin=0, vmax=1, aspect="auto", interpolation="none")
    ids = outcome.snapshot.unit_ids.tolist()
    names = {unit: f"{n} {outcome.notes.of(unit).name}".strip() for n, unit in enumerate(ids)}
    _name(axes.xaxis, [names[unit] for unit in table.rows], _MOST_UNIT_TICKS, rotation=90)
    _name(axes.yaxis, table.columns, _MOST_PHONE_TICKS)
    axes.set(xlabel="unit", ylabel="phone")
    axes.grid(visible=False)
    bar = axes.figure.colorbar(image, format=PercentFormatter(1), pad=0.015, aspect=40)
    bar.set_label("share of the unit's frames")


def _name(axis: Any, names: Sequence[str], most: int, **look: Any) -> None:
    places = range(0, len(names), math.ceil(len(names) / most))
    shown = ["".join(filter(str.isprintable, names[place]))[:16] for place in places]
    axis.set_ticks(places, shown, fontsize=8, **look)
