"""A visitor's tab: a few words until it has a place, and then the workbench."""

import panel as pn
from bokeh.document import Document
from panel.viewable import Viewable

from auddash.state import classroom, sieve
from auddash.state.classroom import MOST_TABS, Place
from auddash.state.rounds import Caller
from auddash.state.visitor import VisitorsTab, without_paths
from auddash.views import text, theme
from auddash.views.dressing import detached
from auddash.views.shell import Shell, framed
from engine.errors import InputError
from engine.lessons.shared import Pending


class Visit:
    """Until the browser has opened its websocket, it is one line of text and takes no place."""

    def __init__(self, document: Document, visitor: str) -> None:
        self._visitor = visitor
        self._place: Place | None = None
        self._shell: Shell | None = None
        self._has_ended = False
        self._words = text.Text(text.meter("Joining", 0), css_classes=["lobby"], margin=40)
        self._words.pane.param.update(max_width=640, styles={"zoom": "1.3"})
        # Material's page cannot lay out plots that it is given later. Panel's own boxes can.
        self._top, self._body = theme.bar(), theme.column(self._words.pane)
        self.page = detached(framed(header=[self._top], main=[self._body]))
        caller = Caller(document, self._refresh, self._leave)
        sieve.sift(document, caller.heed)
        pn.state.onload(caller.join)

    def _refresh(self) -> None:
        if self._has_ended or not (place := self._place or self._enter()):
            return
        if self not in place.tabs:
            self._end(
                "This tab has made way for a newer one",
                f"One browser can have {MOST_TABS} tabs open here. Reload to use this one again.",
            )
        elif self._shell and self._shell.tab.workbench is place.workbench:
            place.workbench.runner.is_watched = True
            self._shell.refresh()
        else:
            self._begin(place)

    def _enter(self) -> Place | None:
        room = classroom.room
        try:
            self._place = room.enter(self._visitor, self)
        except Pending as pending:
            self._words.show(text.meter(*pending.args))
        except InputError as error:
            self._end("The server cannot start your chain", without_paths(str(error)))
        else:
            if self._place is None:
                self._say(
                    "This classroom is full",
                    f"It has room for {room.most}, and every place is taken. Keep this tab open, "
                    "and it will join by itself when someone has left.",
                )
        return self._place

    def _begin(self, place: Place) -> None:
        workbench = place.workbench
        workbench.poll()
        if workbench.current:
            self._shell = Shell(VisitorsTab(workbench))
            page = detached(self._shell.page)
            self._show(page.header, page.main)
        elif workbench.opening:
            self._words.show(text.meter(*workbench.opening.runner.job.task))
        else:
            self._end("The server cannot start your chain", without_paths(workbench.failure or ""))

    def _show(self, top: list[Viewable], body: list[Viewable]) -> None:
        with pn.io.hold():
            self._top.objects, self._body.objects = top, body

    def _say(self, title: str, line: str) -> None:
        self._words.show(text.heading(title), text.paragraphs([line]))

    def _end(self, title: str, line: str) -> None:
        self._leave()
        self._say(title, line)
        self._show([], [self._words.pane])
        self._has_ended, self._shell = True, None

    def _leave(self) -> None:
        """Give up the tab's hold on its place. If it connects again, it enters again."""
        if self._place:
            self._place.leave(self)
            self._place = None
            if self._shell:
                self._shell.tab.close()
