"""A tab's selection in its address, so that a reload or a link finds the same place."""

from collections.abc import Collection
from contextlib import suppress
from urllib.parse import parse_qsl, urlencode

from panel.io.location import Location

from auddash.state.tab import PANELS, Tab
from engine.runs.excerpt import Track

_KEYS = ("page", "panel", "utterance", "from", "to", "unit")


class Address:
    """Writes the address, and reads it at the start and whenever the browser has changed it."""

    def __init__(self, tab: Tab, location: Location, pages: Collection[str]) -> None:
        self._tab, self._location, self._pages = tab, location, pages
        self._written: dict[str, str] | None = None
        self._turn_to(self._read())

    def follow(self) -> None:
        """Bring the tab and its address into step."""
        tab, now = self._tab, self._read()
        if tab.report is None:
            return
        if (asked := {k: v for k, v in now.items() if k in _KEYS}) != self._written:
            has_gone_back, self._written = self._written is not None, asked
            self._restore(asked)
            if has_gone_back:
                self._turn_to(asked)
                now = self._read()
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
        self._written = {k: v for k, v in own.items() if v}
        wanted = {k: v for k, v in now.items() if k not in _KEYS} | self._written
        if wanted != now:
            self._location.search = f"?{urlencode(wanted)}" if wanted else ""

    def _read(self) -> dict[str, str]:
        # Panel's own parser would read an utterance called 007 as a number.
        return dict(parse_qsl(self._location.search.removeprefix("?"), keep_blank_values=True))

    def _turn_to(self, asked: dict[str, str]) -> None:
        page, panel = asked.get("page"), asked.get("panel")
        self._tab.param.update(
            page=page if page in self._pages else Tab.page,
            panel=panel if panel in PANELS else Tab.panel,
        )

    def _restore(self, asked: dict[str, str]) -> None:
        """Select as much of what was asked for as this corpus and run have."""
        tab, report = self._tab, self._tab.report
        assert report
        tab.param.update(unit=None, utterance=0, span=None)
        with suppress(KeyError, ValueError):
            if (unit := int(asked["unit"])) in report.snapshot.unit_ids.tolist():
                tab.unit = unit
        with suppress(KeyError, ValueError):
            ids = [each.id for each in report.speech.corpus.utterances]
            tab.utterance = ids.index(asked["utterance"])
            track = Track.of(report.speech, tab.utterance)
            tab.span = track.clipped(float(asked["from"]), float(asked["to"]))
