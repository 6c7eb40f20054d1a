"""The timeline: sends the browser the part of a recording that is in view, and no more."""

import time
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np
import param

from auddash.state.tab import Tab
from auddash.views import theme
from auddash.views.pieces.piece import Acts, Piece, packed, pictured, script, style
from auddash.views.timeline import layers
from auddash.views.timeline.layers import Layer
from auddash.views.view import View
from engine.arrays import Floats
from engine.corpus.corpus import SAMPLE_RATE
from engine.errors import InputError
from engine.features.spectrogram import MARGIN, Band, spectrogram
from engine.runs.examples import Stretch
from engine.runs.excerpt import LONGEST_SECONDS, Excerpt, Span, Track

Part = Literal["waveform", "speech", "spectrogram", "posteriorgram", "tiers", "find", "rebuild"]

_NEED_AUDIO = ("waveform", "speech", "spectrogram", "rebuild")
_COLUMNS = 1400
_SECONDS_BETWEEN_UPDATES = 0.5


class TimelinePiece(Piece):
    """`content` is the selection. Every time is in seconds in the recording."""

    parts = param.List()
    scene = param.Dict({}, doc="An excerpt's sound and tiers. A new `jump` moves the view.")
    picture = param.Dict({}, doc="The spectrogram of the view.")
    units = param.Dict({}, doc="What runs make of the excerpt. Live updates keep the `version`.")
    rebuilt = param.Dict({}, doc="An utterance made from other examples of its units.")

    _esm = script(__file__, "lanes.js", "stage.js", "timeline.js")
    _stylesheets = style(__file__, "timeline.css")


class Timeline(View):
    """Shows the tab's utterance and span, and changes them."""

    def __init__(
        self,
        tab: Tab,
        parts: Sequence[Part],
        runs: Callable[[], Sequence[Layer]] = tuple,
        acts: Acts | None = None,
        *,
        grow: float = 1,
    ) -> None:
        super().__init__(tab)
        self._speech, self._runs = self.report.speech, runs
        has_audio = self._speech.corpus.has_audio
        self._parts = [part for part in parts if has_audio or part not in _NEED_AUDIO]
        self._track = Track.of(self._speech, tab.utterance)
        self._view: Span = (0.0, 0.0)
        self._band: Band = "wide"
        self._excerpt: Excerpt | None = None
        self._samples, self._fault = np.zeros(0, np.float32), ""
        self._jumps = self._version = 0
        self._updated = 0.0
        own: dict[str, Callable[..., Any]] = {"look": self._look, "select": self._select}
        own |= {"turn": tab.turn, "seek": tab.seek, "hear": tab.play_unit}
        self._piece = TimelinePiece(
            tab,
            own | dict(acts or {}),
            parts=self._parts + ["sound"] * has_audio,
            css_classes=["timeline"],
        )
        self.layout = theme.card(self._piece, grow=grow)

    def refresh(self) -> None:
        tab = self.tab
        if self.is_new("visit", tab.utterance, tab.span, tab.visits):
            self._follow()
        if not (self._excerpt and self._excerpt.holds(self._view)):
            self._read()
        if self.is_new("scene", self._excerpt, self._jumps):
            self._send_scene()
        if "spectrogram" in self._parts and self.is_new(
            "picture", self._view, self._track, self._band
        ):
            self._send_picture()
        self._send_units()
        utterance = self._speech.corpus.utterances[tab.utterance]
        self._piece.content = {
            "id": utterance.id,
            "about": self._fault or f"speaker {utterance.speaker}",
            "start": utterance.start,
            "seconds": utterance.seconds,
            "span": tab.span and list(tab.span),
            "unit": tab.unit,
        }

    def show_rebuilt(self, stretch: Stretch, samples: Floats) -> None:
        """Draw an utterance's imitation beneath it, and play the two."""
        origin = self._speech.corpus.utterances[stretch.utterance].start
        place = {"start": origin + stretch.start, "end": origin + stretch.end}
        self._piece.rebuilt = {
            "track": Track.of(self._speech, stretch.utterance).members[0],
            "turn": time.monotonic(),
            "clips": packed([samples]),
            **place,
            **pictured(spectrogram(samples, columns=_COLUMNS, band=self._band)),
        }

    @property
    def in_view(self) -> Stretch:
        """As much of the utterance as is on screen."""
        return self._track.stretch(self._view, self.tab.utterance)

    def _follow(self) -> None:
        """Go where another view has sent the tab, unless that is on screen already."""
        tab, view = self.tab, self._view
        track = Track.of(self._speech, tab.utterance)
        if track != self._track:
            self._track, self._excerpt = track, None
        if not (self._excerpt and tab.span and view[0] <= tab.span[0] and tab.span[1] <= view[1]):
            self._view, self._jumps = track.view_of(tab.utterance, tab.span), self._jumps + 1

    def _read(self) -> None:
        self._excerpt = excerpt = Excerpt.around(self._track, self._view)
        self._samples, self._fault = np.zeros(0, np.float32), ""
        try:
            if self._speech.corpus.has_audio:
                gaps = not self.tab.workbench.is_visitors  # which may hold speakers left out
                self._samples = self._track.samples((excerpt.start, excerpt.end), gaps=gaps)
        except InputError as error:
            self._fault = str(error)

    def _send_scene(self) -> None:
        excerpt, track = self._excerpt, self._track
        assert excerpt
        tiers = excerpt.tiers() if "tiers" in self._parts else {}
        scene = {
            "track": track.members[0],
            "members": {"starts": track.spans[:, 0].copy(), "ends": track.spans[:, 1].copy()},
            "seconds": track.seconds,
            "longest": LONGEST_SECONDS,
            "jump": self._jumps,
            "view": list(self._view),
            "start": excerpt.start,
            "end": excerpt.end,
            "clips": packed([self._samples]),
            "tiers": [layers.own_tier(name or "tier", tier) for name, tier in tiers.items()],
        }
        if "speech" in self._parts:
            scene["speech"] = dict(zip(("starts", "ends"), excerpt.speech_times(), strict=True))
        self._piece.scene = scene

    def _send_picture(self) -> None:
        assert self._excerpt
        first, stop = (round((time - self._excerpt.start) * SAMPLE_RATE) for time in self._view)
        before, after = min(first, MARGIN), max(0, min(len(self._samples) - stop, MARGIN))
        samples = self._samples[first - before : stop + after]
        image = spectrogram(samples, columns=_COLUMNS, band=self._band, margins=(before, after))
        place = dict(zip(("start", "end"), self._view, strict=True))
        self._piece.picture = (
            pictured(image) | place | {"track": self._track.members[0], "band": self._band}
        )

    def _send_units(self) -> None:
        excerpt, runs, report = self._excerpt, self._runs(), self.report
        assert excerpt
        found = self.tab.runner.notes.tiers if "find" in self._parts else {}
        names = [run.name for run in runs]
        if self.is_new(
            "version", excerpt, report.chain, self.tab.runner.notes, names, self.tab.looking_back
        ):
            self._version, self._updated = self._version + 1, 0.0
        due = time.monotonic() > self._updated + _SECONDS_BETWEEN_UPDATES
        # Snapshots hold arrays, which `==` cannot compare, so their ids go first.
        snapshots = [(id(run.names.snapshot), run.names.snapshot) for run in runs]
        if not (due and self.is_new("units", self._version, snapshots)):
            return
        self._updated = time.monotonic()
        units = {
            "track": self._track.members[0],
            "version": self._version,
            "tiers": [layers.unit_tier(excerpt, run) for run in runs]
            + [layers.found_tier(excerpt, name, own) for name, own in found.items()],
            "found": [t for own in found.values() for t in layers.found_times(self._track, own)],
        }
        if runs and "posteriorgram" in self._parts:
            units |= layers.posteriorgram(excerpt, runs[0])
        self._piece.units = units

    def _look(self, jump: int, start: float, end: float, band: str) -> None:
        self._band = "narrow" if band == "narrow" else "wide"
        if jump == self._jumps:
            self._view = self._track.clipped(start, end)
            self._stay(self.tab.span, self.tab.unit, self._view)

    def _select(self, track: int, span: list[float] | None, unit: int | None) -> None:
        if track == self._track.members[0]:
            chosen = self._track.clipped(*span) if span else None
            self._stay(chosen, self.tab.unit if unit is None else int(unit), chosen or self._view)

    def _stay(self, span: Span | None, unit: int | None, place: Span) -> None:
        """Change the tab's selection, to the utterance at a place, without moving the view."""
        utterance = self.tab.utterance
        start, end = self._track.spans[self._track.members.index(utterance)]
        if place is span or not (start < place[1] and place[0] < end):
            utterance = self._track.stretch(place, utterance).utterance
        self.is_new("visit", utterance, span, self.tab.visits)
        self.tab.param.update(utterance=utterance, span=span, unit=unit)
