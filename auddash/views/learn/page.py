"""The Learn page: one component, whose other half is stage.js."""

from functools import cache
from pathlib import Path
from typing import Any

import panel as pn
import param
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from panel.custom import JSComponent

from auddash.state.lessons import PAGE, Course
from auddash.state.tab import Tab
from auddash.views import theme
from auddash.views.view import View
from engine.export import look
from engine.lessons.registry import LESSONS

_HERE = Path(__file__).parent
_SCRIPTS = [_HERE / "drawing.js", *sorted(_HERE.glob("figures/*.js")), _HERE / "stage.js"]
_LIGHT = ("INK", "MUTED", "RULE", "GROUND", "ACCENT", "SECOND", "WARM")


@cache
def _markup() -> str:
    """Return the frame, and a template for each lesson. Controls come from its settings."""
    texts = Environment(
        loader=FileSystemLoader(_HERE / "texts"), autoescape=True, undefined=StrictUndefined
    )
    settings = {name: lesson.defaults for name, lesson in LESSONS.items()}
    return texts.get_template("frame.html").render(lessons=settings)


class Stage(JSComponent):
    """Draws scenes, and passes on what the visitor does.

    Its controls are the browser's own: they grow with the screen, and take no time to make.
    """

    markup = param.String()
    colours = param.Dict()
    shown = param.String("{}")
    on_screen = param.Boolean(True)

    _esm = "\n".join(script.read_text(encoding="utf-8") for script in _SCRIPTS)

    def __init__(self, course: Course) -> None:
        super().__init__(
            markup=_markup(),
            colours={name.lower(): getattr(look, name) for name in _LIGHT}
            | {"units": list(theme.UNIT_COLOURS)},
            stylesheets=[(_HERE / "stage.css").read_text(encoding="utf-8")],
            sizing_mode="stretch_both",
            margin=0,
        )
        self._course = course
        course.param.watch(lambda event: self.param.update(shown=event.new), "shown")

    def _handle_msg(self, message: Any) -> None:
        if isinstance(message, dict):  # an answer that came before the page was ready would be lost
            pn.state.onload(lambda: self._course.ask(message))


class LearnPage(View):
    """Computes nothing until the browser has shown it."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._course = Course(tab)
        stage = Stage(self._course)
        tab.param.watch(lambda event: stage.param.update(on_screen=event.new == PAGE), "page")
        self.layout = theme.row(theme.card(stage, css_classes=["lessons"]))

    def refresh(self) -> None:
        self._course.poll()
