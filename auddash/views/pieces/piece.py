"""The base of every part of a page that is written in JavaScript."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import panel as pn
import param
from numpy.typing import NDArray
from panel.custom import JSComponent

from auddash.state.tab import Tab
from auddash.state.threads import aside
from engine.arrays import Floats
from engine.corpus.corpus import SAMPLE_RATE
from engine.errors import describe
from engine.runs.examples import FADE_SECONDS, GAP_SECONDS, Stretch, clips_of

Acts = Mapping[str, Callable[..., Any]]

_HERE = Path(__file__).parent
_MOST_KEYS = 16
_CONSTANTS = f"const [RATE, FADE_SECONDS, GAP_SECONDS] = {[SAMPLE_RATE, FADE_SECONDS, GAP_SECONDS]}"


def script(beside: str, *names: str) -> str:
    """Join the scripts that every piece has with some that lie beside a module, as one module."""
    shared = [_HERE / "page.js", _HERE / "sound.js"]
    files = [*shared, *(Path(beside).with_name(name) for name in names)]
    return "\n".join([_CONSTANTS, *(file.read_text(encoding="utf-8") for file in files)])


def style(beside: str, *names: str) -> list[str]:
    """Return the style that every piece has, and some that lie beside a module."""
    files = [_HERE / "piece.css", *(Path(beside).with_name(name) for name in names)]
    return [file.read_text(encoding="utf-8") for file in files]


def packed(clips: Sequence[Floats]) -> dict[str, Any]:
    """Return clips as `unpacked` in sound.js takes them: in 16 bits each, about their own peaks."""
    peaks = [max(float(np.abs(clip).max(initial=0)), 1e-9) for clip in clips]
    scaled = [np.rint(clip * (32767 / peak)) for clip, peak in zip(clips, peaks, strict=True)]
    samples = np.concatenate([[], *scaled]).astype(np.int16)
    return {"samples": samples, "lengths": [len(clip) for clip in clips], "peaks": peaks}


def pictured(image: NDArray[np.uint8]) -> dict[str, Any]:
    """Return an image as `picture` in page.js takes it. Its first row is drawn at the bottom."""
    return {"shades": image.ravel(), "height": image.shape[0], "width": image.shape[1]}


class Scripted(JSComponent):
    """Its script is plain JavaScript, which Panel would otherwise compile for every instance."""

    def _get_properties(self, doc: Any) -> dict[str, Any]:
        return super()._get_properties(doc) | {"bundle": f"auddash-{type(self).__name__}"}


class Piece(Scripted):
    """Shows `content`, as text and never as HTML. Its script's `ask(name, …)` calls one of `acts`.

    `sounds` says what a key stands for, so that the script's `Clips` can fetch it ahead of a click.
    """

    content = param.Dict({})

    def __init__(
        self,
        tab: Tab,
        acts: Acts,
        sounds: Callable[[Any], Sequence[Stretch]] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(**{"sizing_mode": "stretch_both", "margin": 0} | options)
        self._tab, self._acts, self._sounds = tab, acts, sounds

    def _handle_msg(self, message: dict[str, Any]) -> None:
        if message["act"] == "clips":
            pn.state.execute(self._fetching(*message["with"]))
        else:
            self._tab.attempt(lambda: self._acts[message["act"]](*message["with"]))

    def _fetching(self, keys: list[Any], serial: int) -> Callable[[], Any]:
        assert self._tab.report
        corpus = self._tab.report.speech.corpus

        def read() -> dict[str, Any]:
            assert self._sounds
            found = [self._sounds(key) if corpus.has_audio else [] for key in keys[:_MOST_KEYS]]
            clips = clips_of(corpus, [stretch for own in found for stretch in own])
            return {"counts": [len(own) for own in found], "clips": packed(clips)}

        async def fetch() -> None:
            try:
                found = await aside(read)
            except Exception as error:
                self._tab.failure, found = describe(error), {"counts": [], "clips": packed([])}
            self._send_msg({"keys": keys, "serial": serial} | found)

        return fetch
