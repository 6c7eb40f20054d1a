"""A run's history, an iteration to a row, and its form as `trace.csv`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import State

_COLUMNS = ("iteration", "seconds", "units", "loglik", "phase", "frames_in_use")


@dataclass(frozen=True, slots=True)
class TraceRow:
    """The state after one iteration."""

    iteration: int
    seconds: float
    """Training time so far, without loading, compiling or held-out scoring."""
    units: int
    loglik: float
    phase: str
    frames_in_use: int
    settings: Mapping[str, float]
    """The live settings that the iteration used."""
    heldout_loglik: float | None = None


def to_table(rows: Sequence[TraceRow]) -> list[list[object]]:
    """Return the rows beneath a header, as `trace.csv` has them."""
    settings = list(rows[0].settings) if rows else []
    heldout = ["heldout_loglik"] if any(row.heldout_loglik is not None for row in rows) else []
    body = [
        [
            *(getattr(row, name) for name in _COLUMNS),
            *(row.settings[name] for name in settings),
            *(getattr(row, name) for name in heldout),
        ]
        for row in rows
    ]
    return [[*_COLUMNS, *settings, *heldout], *body]


def to_arrays(rows: Sequence[TraceRow]) -> State:
    """Return the rows as named columns, for a checkpoint. A missing held-out score is NaN."""
    settings = list(rows[0].settings) if rows else []
    return {
        **{name: np.array([getattr(row, name) for row in rows]) for name in _COLUMNS},
        "heldout_loglik": np.array([row.heldout_loglik for row in rows], np.float64),
        "setting_names": np.array(settings, np.str_),
        "settings": np.array([[row.settings[name] for name in settings] for row in rows]),
    }


def from_arrays(state: State) -> list[TraceRow]:
    """Undo `to_arrays`."""
    names = state["setting_names"].tolist()
    settings = [dict(zip(names, row, strict=True)) for row in state["settings"].tolist()]
    heldout = [None if np.isnan(value) else value for value in state["heldout_loglik"].tolist()]
    return list(
        map(TraceRow, *(state[name].tolist() for name in _COLUMNS), settings, heldout, strict=True)
    )


def changes(before: TraceRow, after: TraceRow) -> dict[str, float]:
    """Return the settings that took new values from one iteration to the next."""
    return {name: value for name, value in after.settings.items() if value != before.settings[name]}
