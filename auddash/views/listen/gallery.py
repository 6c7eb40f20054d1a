"""The gallery of units. gallery.js is its other half."""

from typing import Any

import numpy as np
import param

from auddash.state.listener import Indexed
from auddash.state.tab import Tab
from auddash.views import theme
from auddash.views.listen.panel import Panel, waiting
from auddash.views.pieces.piece import Acts, Piece, pictured, script, style
from engine.runs.notes import LONGEST_NAME


class GalleryPiece(Piece):
    """`content` holds the cards, and one sheet of their portraits side by side."""

    chosen = param.Integer(None)
    notes = param.Dict({})
    longest_name = param.Integer(LONGEST_NAME)

    _esm = script(__file__, "naming.js", "gallery.js")
    _stylesheets = style(__file__, "listen.css")


class Gallery(Panel):
    """A click on a card plays the unit, and selects it."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        acts: Acts = {"choose": self.choose, "name": self.name}
        self.layout = self._piece = GalleryPiece(tab, acts, self.preview, css_classes=["gallery"])

    def refresh(self) -> None:
        indexed, piece = self.indexed, self._piece
        is_new = self.is_new("cards", indexed)
        if indexed is None:
            piece.content = waiting(self.tab.listener.indexing)
            return
        if is_new:
            piece.content = _cards(indexed)
        notes = self.tab.names(indexed.report).notes.units
        rows = [[unit, each.name, each.note] for unit, each in notes.items()]
        piece.param.update(chosen=self.tab.unit, notes={"serial": indexed.serial, "notes": rows})


def _cards(indexed: Indexed) -> dict[str, Any]:
    corpus, units = indexed.report.speech.corpus, indexed.order.tolist()
    has_spread = len(indexed.index.speakers) > 1
    # The model's own shares, where they are of this corpus, hold before all of it is indexed.
    snapshot, is_own = indexed.report.snapshot, not indexed.report.read_only
    pairs = zip(snapshot.unit_ids.tolist(), snapshot.unit_shares.tolist(), strict=True)
    shares = dict(pairs) if is_own else {}
    cards = [
        {
            "unit": unit,
            "label": indexed.index.snapshot.name(unit),
            "colour": colour,
            "place": place,
            "share": shares.get(unit, profile.share),
            "seconds": profile.mean_seconds,
            "spread": profile.spread if has_spread else None,
            "speaker": profile.speakers[0][0] if profile.speakers else "",
            "phones": [list(pair) for pair in profile.phones[:2]],
            "mark": profile.mark,
        }
        for place, (unit, colour) in enumerate(zip(units, theme.unit_colours(units), strict=True))
        for profile in [indexed.profiles[unit]]
    ]
    blank = np.zeros_like(next(iter(indexed.portraits.values()), np.zeros((1, 1), np.uint8)))
    sheet = np.hstack([indexed.portraits.get(unit, blank) for unit in units])
    aligned = bool(corpus.phones)
    return {"serial": indexed.serial, "cards": cards, "sheet": pictured(sheet), "aligned": aligned}
