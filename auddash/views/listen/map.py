"""The map of segments. map.js is its other half."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import param

from auddash.state.listener import Indexed
from auddash.state.tab import Tab
from auddash.views import theme
from auddash.views.listen.panel import Panel, audible, waiting
from auddash.views.pieces.piece import Piece, script, style
from engine.listening.mapping import SegmentMap
from engine.runs.examples import Stretch


class MapPiece(Piece):
    """`content` holds the points, and their groups by unit, by phone and by speaker."""

    chosen = param.Integer(None)

    _esm = script(__file__, "map.js")
    _stylesheets = style(__file__, "listen.css")


class MapView(Panel):
    """The map is made when it is first looked at. A click plays a point, and goes to its place."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._map: SegmentMap | None = None
        self.layout = self._piece = MapPiece(
            tab, {"visit": self._visit}, self._sound, css_classes=["segment-map"]
        )

    def refresh(self) -> None:
        indexed, mapping = self.indexed, self.tab.listener.map()
        self._map = found = mapping.result if mapping else None
        is_new = self.is_new("map", id(found), self.tab.runner.notes)
        if not (indexed and found):
            self._piece.content = waiting(mapping or self.tab.listener.indexing)
        elif is_new:
            self._piece.content = self._points(indexed, found)
        self._piece.chosen = self.tab.unit

    def _points(self, indexed: Indexed, found: SegmentMap) -> dict[str, Any]:
        def groups(labels: Sequence[Any], name: Callable[[Any], str] = str) -> dict[str, Any]:
            kinds, of, counts = np.unique(labels, return_inverse=True, return_counts=True)
            order = np.argsort(-counts, kind="stable")
            ids, of = kinds[order].tolist(), np.argsort(order)[of].astype(np.int32)
            numbers = (
                ids if kinds.dtype.kind != "U" else [(i + 1) * bool(k) for i, k in enumerate(ids)]
            )
            return {
                "of": of,
                "ids": ids,
                "names": list(map(name, ids)),
                "colours": theme.unit_colours(numbers),
                "centres": [_central(found, np.flatnonzero(of == g)) for g in range(len(ids))],
            }

        return {
            "serial": indexed.serial,
            "x": found.xy[:, 0].copy(),
            "y": found.xy[:, 1].copy(),
            "unit": groups(found.units.tolist(), self.tab.names(indexed.report).short),
            "phone": groups(found.phones) if any(found.phones) else None,
            "speaker": groups(found.speakers),
        }

    def _sound(self, point: int) -> list[Stretch]:
        return [audible(self._map.stretches[point])] if self._map else []

    def _visit(self, point: int) -> None:
        if self._map:
            self.choose(int(self._map.units[point]))
            self.tab.visit(self._map.stretches[point])


def _central(found: SegmentMap, points: np.ndarray) -> int:
    """Return the point of a group that is nearest to its median, where its name is written."""
    places = found.xy[points]
    return int(points[np.abs(places - np.median(places, axis=0)).sum(axis=1).argmin()])
