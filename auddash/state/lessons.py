"""One tab's place in the lessons: what is open, with which settings, and its link."""

import asyncio
import json
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import parse_qsl, urlencode

import panel as pn
import param

from auddash.state.tab import Tab
from engine.arrays import Floats
from engine.errors import describe
from engine.lessons import demo
from engine.lessons.lesson import Lesson, LessonSettings, Scene
from engine.lessons.registry import LESSONS
from engine.lessons.shared import Pending
from engine.runs.examples import sound_of

PAGE = "Learn"
_KEYS = {"lesson"}.union(*(lesson.defaults.to_dict() for lesson in LESSONS.values()))
_CALM_SECONDS = 0.4  # before the link is written, since each is an entry in the browser's history

# One thread for all tabs' chains, and one for their controls, which must not queue behind those.
# The work is short and holds the interpreter's lock, so more threads would only starve the server.
_chains, _controls = (ThreadPoolExecutor(1, "auddash-lessons") for _ in range(2))


class Course(param.Parameterized):
    """Has one job at a time on the lessons' threads. What is asked meanwhile makes one more."""

    shown = param.String("{}", doc="The open lesson, its settings and its scene, as JSON.")

    def __init__(self, tab: Tab) -> None:
        super().__init__()
        self._tab, self._location = tab, pn.state.location
        self._settings = {name: lesson.defaults for name, lesson in LESSONS.items()}
        self._open = next(iter(LESSONS))
        self._lesson: Lesson[Any] = LESSONS[self._open]()
        self._wanted: dict[str, Any] | None = None
        self._turn = self._answers = 0
        self._busy = self._pending = False
        self._changed = 0.0
        query = dict(self._query())
        self._choose(query.get("lesson"), query)
        tab.param.watch(self._leave, "page")

    def ask(self, request: Mapping[str, Any]) -> None:
        """Do what the page asks: open a `lesson`, `set` values, `advance`, or `play` a clip.

        The answer repeats the request's `turn`, by which the page knows that it is the latest.
        """
        if isinstance(request.get("turn"), int):
            self._turn = request["turn"]
        values = request.get("set")
        self._choose(request.get("lesson"), values if isinstance(values, dict) else {})
        wanted = {name: request[name] for name in ("advance", "play") if name in request}
        if self._tab.page != PAGE:
            wanted = {}
        self._wanted = (self._wanted or {}) | wanted
        if not self._busy:
            self._busy = True
            pn.state.execute(self._work)

    def poll(self) -> None:
        """Look again at what was not ready, and bring the link up to date."""
        if self._pending and not self._busy:
            self.ask({})
        if time.monotonic() - self._changed > _CALM_SECONDS:
            own = {"lesson": self._open} | self._settings[self._open].written()
            # Merely opening the page adds nothing to its address, or Back could not leave it.
            if (
                own != {"lesson": next(iter(LESSONS)), "seed": "0"}
                or _KEYS & dict(self._query()).keys()
            ):
                self._link(own)

    def _choose(self, name: object, values: Mapping[str, object]) -> None:
        if isinstance(name, str) and name in LESSONS and name != self._open:
            self._open, self._lesson, self._wanted = name, LESSONS[name](), None
        if values:
            texts = {key: str(value) for key, value in values.items() if key in _KEYS}
            self._settings[self._open] = self._settings[self._open].read(texts)
            self._changed = time.monotonic()

    async def _work(self) -> None:
        try:
            while (wanted := self._wanted) is not None:
                self._wanted, self._answers = None, self._answers + 1
                lesson, settings = self._lesson, self._settings[self._open]
                about = {"lesson": self._open, "turn": self._turn, "answer": self._answers}
                worker = _chains if "advance" in wanted else _controls
                self._pending, shown, sound = await asyncio.wrap_future(
                    worker.submit(_answer, lesson, settings, wanted, about)
                )
                if lesson is self._lesson:
                    self.shown = shown
                    if sound is not None:
                        self._tab.param.update(sound=sound)
        finally:
            self._busy = False

    def _leave(self, event: param.parameterized.Event) -> None:
        if event.old == PAGE:
            self._link({})

    def _query(self) -> list[tuple[str, str]]:
        return parse_qsl(self._location.search[1:]) if self._location else []

    def _link(self, own: dict[str, str]) -> None:
        query = self._query()
        if self._location and {key: text for key, text in query if key in _KEYS} != own:
            search = urlencode([pair for pair in query if pair[0] not in _KEYS] + [*own.items()])
            self._location.search = f"?{search}" if search else ""


def _answer(
    lesson: Lesson[Any], settings: LessonSettings, wanted: dict[str, Any], about: Scene
) -> tuple[bool, str, Floats | None]:
    """Return whether there is more to come, what to show, and what to play."""
    answer, sound = about | {"settings": settings.to_dict()}, None
    try:
        scene = lesson.scene(settings)
        if "advance" in wanted:
            lesson.advance(fast=wanted["advance"] == "fast")
            scene = lesson.scene(settings)
        if isinstance(clip := wanted.get("play"), int) and clip >= 0:
            for stretches in lesson.clips(settings)[clip : clip + 1]:
                sound = sound_of(demo.speech.now().corpus, stretches)
        answer |= {"scene": scene, "pending": scene.get("pending")}
    except Pending as pending:
        answer["pending"] = pending.args
    except Exception as error:
        answer["failure"] = describe(error)
    return bool(answer.get("pending")), json.dumps(answer, separators=(",", ":")), sound
