"""A tab's selection in its address, so that a reload or a link finds the same place."""

from collections.abc import Collection
from contextlib import suppress
from urllib.parse import parse_qsl, urlencode

from panel.io.location import Location

from auddash.state.tab import PANELS, Tab
from engine.runs.excerpt import Track

_KEYS = ("page", "panel", "utterance", "from", "to", "unit")


class Address:
    """Reads the address once there is a corpus, and from then on writes it."""

    def __init__(self, tab: Tab, location: Location, pages: Collection[str]) -> None:
        self._tab, self._location = tab, location
        # Panel's own parser would read an utterance called 007 as a number.
        self._asked: dict[str, str] | None = dict(parse_qsl(location.search.removeprefix("?")))
        if self._asked.get("page") in pages:
            tab.page = self._asked["page"]
        if self._asked.get("panel") in PANELS:
            tab.panel = self._asked["panel"]

    def follow(self) -> None:
        """Bring the tab and its address into step."""
        tab = self._tab
        if tab.report is None:
            return
        if self._asked is not None:
            asked, self._asked = self._asked, None
            self._restore(asked)
        start, end = (f"{seconds:.3f}" for seconds in tab.span) if tab.span else ("", "")
        chosen = tab.utterance or tab.span
        own = {
            "page": tab.page if tab.page != Tab.page else "",
            "panel": tab.panel if tab.panel != Tab.panel else "",
            "utterance": tab.report.speech.corpus.utterances[tab.utterance].id if chosen else "",
            "from": start,
            "to": end,
            "unit": "" if tab.unit is None else str(tab.unit),
        }
        now = dict(parse_qsl(self._location.search.removeprefix("?"), keep_blank_values=True))
        wanted = {k: v for k, v in now.items() if k not in _KEYS} | {
            k: v for k, v in own.items() if v
        }
        if wanted != now:
            self._location.search = f"?{urlencode(wanted)}" if wanted else ""

    def _restore(self, asked: dict[str, str]) -> None:
        """Select as much of what was asked for as this corpus and run have."""
        tab, report = self._tab, self._tab.report
        assert report
        with suppress(KeyError, ValueError):
            if (unit := int(asked["unit"])) in report.snapshot.unit_ids.tolist():
                tab.unit = unit
        with suppress(KeyError, ValueError):
            ids = [each.id for each in report.speech.corpus.utterances]
            tab.utterance = ids.index(asked["utterance"])
            track = Track.of(report.speech, tab.utterance)
            tab.span = track.clipped(float(asked["from"]), float(asked["to"]))
