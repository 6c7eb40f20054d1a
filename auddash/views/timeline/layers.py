"""What the timeline shows of runs and of notes, in the form that lanes.js draws."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from auddash.state.names import Names
from auddash.views import theme
from engine.arrays import Ints
from engine.corpus.corpus import Tier, Utterance
from engine.features.features import Features
from engine.runs.excerpt import Excerpt, Track
from engine.runs.notes import Found


@dataclass(frozen=True, eq=False)
class Layer:
    """A run's units on the open corpus."""

    name: str
    names: Names
    features: Features
    is_own: bool = True
    """Whether it is the open run, whose units can be selected, and whose posteriorgram shows."""
    order: Ints | None = field(default=None, kw_only=True)
    """Its units by likeness, where that is known."""


def unit_tier(excerpt: Excerpt, layer: Layer) -> dict[str, Any]:
    """Return a run's segments."""
    starts, ends, units = excerpt.segments(layer.names.snapshot, layer.features)
    ids, places = np.unique(units, return_inverse=True)
    return {
        "name": layer.name,
        "starts": starts,
        "ends": ends,
        "units": places.astype(np.int32),
        "legend": _legend(layer.names, ids),
        "selects": layer.is_own,
    }


def posteriorgram(excerpt: Excerpt, layer: Layer) -> dict[str, Any]:
    """Return a run's posteriors, with each unit's row if they have an order."""
    times, units, values = excerpt.posteriors(layer.names.snapshot, layer.features)
    ids, places = np.unique(units, return_inverse=True)
    posteriors = {
        "times": times,
        "units": places.astype(np.int32),
        "values": values,
        "seconds": 1 / layer.features.frame_rate,
    }
    if (order := layer.order) is not None:
        sorter = np.argsort(order)
        rows = sorter[np.searchsorted(order, ids, sorter=sorter)]
        posteriors |= {"rows": rows.astype(np.int32), "count": len(order)}
    return {"posteriors": posteriors, "legend": _legend(layer.names, ids)}


def own_tier(name: str, tier: Tier) -> dict[str, Any]:
    """Return a tier of the user's."""
    return {"name": name, "starts": tier.starts, "ends": tier.ends, "labels": list(tier.labels)}


def found_tier(excerpt: Excerpt, name: str, found: Sequence[Found]) -> dict[str, Any]:
    """Return a tier of accepted matches."""

    def of(utterance: Utterance) -> Tier:
        own = sorted((e.start, e.end, e.label) for e in found if e.utterance == utterance.id)
        starts, ends = (np.array([row[column] for row in own]) for column in (0, 1))
        return Tier(starts, ends, tuple(row[2] for row in own))

    return own_tier(name, excerpt.tier(of)) | {"found": True}


def found_times(track: Track, found: Sequence[Found]) -> list[float]:
    """Return where in a whole recording the accepted matches start."""
    members = (track.speech.corpus.utterances[index] for index in track.members)
    starts = {each.id: each.start for each in members}
    return [starts[each.utterance] + each.start for each in found if each.utterance in starts]


def _legend(names: Names, ids: Ints) -> dict[str, Any]:
    units = ids.astype(int).tolist()
    return {
        "ids": units,
        "names": list(map(names.short, units)),
        "numbers": list(map(names.snapshot.name, units)),
        "titles": list(map(names.long, units)),
        "colours": theme.unit_colours(units),
    }
