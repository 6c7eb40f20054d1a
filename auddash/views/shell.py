"""The frame round the six pages: the header, progress and messages."""

from typing import Any

import panel as pn
import panel_material_ui as pmui
from markupsafe import Markup

from auddash.state.address import Address
from auddash.state.tab import Tab
from auddash.state.visitor import VISITORS_PAGES
from auddash.views import text, theme
from auddash.views.banner import Banner
from auddash.views.corpus import CorpusPage, StartPage
from auddash.views.deck import Deck
from auddash.views.discover import DiscoverPage
from auddash.views.evaluate import EvaluatePage
from auddash.views.learn import LearnPage
from auddash.views.listen.page import ListenPage
from auddash.views.menu import PageMenu
from auddash.views.pieces.frame import Frame
from auddash.views.runs import RunsPage
from auddash.views.view import View
from engine.export.formats import FORMATS

PAGES: dict[str, type[View]] = {
    "Corpus": CorpusPage,
    "Discover": DiscoverPage,
    "Listen": ListenPage,
    "Evaluate": EvaluatePage,
    "Runs": RunsPage,
    "Learn": LearnPage,
}
_START = "Start"

_FRAME = {
    ".MuiAppBar-root": {"bgcolor": "primary.contrastText", "color": "primary.main"},
    "& .header": {"boxShadow": f"0 1px {theme.RULE}"},
    "& .MuiToolbar-root": {"minHeight": "50px"},
    "& .title": {"fontSize": "20px", "fontWeight": 700, "color": theme.ACCENT},
    "@media (max-width: 1180px)": {"& .title": {"display": "none"}},
    "& main": {"background": theme.GROUND},
}
_GIVING_WAY = {"contain": "inline-size", "min-width": "0"}  # however long its line is
_PLACE = Markup(  # where there is little room, the names are cut first
    '<h2 title="{}" style="display: flex; justify-content: end; align-items: baseline; '
    'font-weight: 400"><span style="overflow: hidden; text-overflow: ellipsis">{} › {}</span>'
    "&nbsp;›&nbsp;<b>iteration {:,}</b><small>{}</small></h2>"
)


class Shell(View):
    """Refreshes the page that is on screen, and no other."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._pages: dict[str, View] = {}
        names = list(VISITORS_PAGES if tab.workbench.is_visitors else PAGES)
        self._place = text.Text(
            align="center", margin=(0, 12), css_classes=["place"], styles=_GIVING_WAY
        )
        self._deck = Deck([*names, _START])
        assert pn.state.location
        self._address = Address(tab, pn.state.location, names)
        self._run = pmui.Button(
            label="Pause", icon="pause", width=92, align="center", on_click=self._run_or_pause
        )
        self._export = pmui.MenuButton(
            label="Export",
            items=[{"label": line.rstrip("."), "format": name} for name, line in FORMATS.items()],
            variant="outlined",
            align="center",
            margin=(0, 6),
            visible=not tab.workbench.is_visitors,
            on_click=lambda item: tab.export(item["format"]),
        )
        self._menu = menu = PageMenu(tab, names)
        self._frame = frame = Frame(tab)
        self.page = framed(
            header=[theme.bar(menu.layout, self._place.pane, self._run, self._export, frame)],
            main=[
                pn.Column(
                    self.add(Banner(tab)),
                    self._deck.layout,
                    sizing_mode="stretch_both",
                    margin=5,
                )
            ],
        )
        tab.param.watch(lambda *_: self._catch_up(), ["page", "acted"])
        # These change in the middle of an action, which must not find another run under it.
        tab.param.watch(lambda *_: self._show(), ["visits", "caption"])
        self.refresh()

    def refresh(self) -> None:
        self._catch_up()
        self._menu.confirm()

    def poll(self) -> None:
        """Refresh, but follow a running chain no faster than the browser draws it."""
        is_running = self.tab.report and self.tab.runner.running
        if not (is_running and self._frame.is_behind):
            self.refresh()
            if is_running:
                self._frame.mark()

    def _catch_up(self) -> None:
        self.tab.poll()
        self._show()

    def _show(self) -> None:
        tab = self.tab
        self._address.follow()
        with pn.io.hold():
            super().refresh()
            self._show_header()
            self._menu.refresh()
            if self.is_new("corpus", tab.bench):  # the lessons have a corpus of their own
                for name in self._pages.keys() - {"Learn"}:
                    self._deck.clear(name)
                    del self._pages[name]
            name = tab.page if tab.bench else _START
            if name not in self._pages:
                self._pages[name] = PAGES.get(name, StartPage)(tab)
            page = self._pages[name]
            if is_turned := self.is_new("page", page):
                page.enter()
            # A page that last showed this chain appears at once, and catches up at the next poll.
            if page.is_new("shown chain", tab.report and tab.report.chain) or not is_turned:
                page.refresh()
            self._deck.show(name, page.layout)

    def _show_header(self) -> None:
        report = self.tab.report
        running = report and self.tab.runner.running
        self._export.disabled = report is None or self.tab.workbench.task is not None
        self._run.disabled = report is None or report.read_only
        self._run.param.update(
            label="Pause" if running else "Run", icon="pause" if running else "play_arrow"
        )
        if report:
            status = report.snapshot.status
            phase = f"{status.phase}, settled" if status.settled else status.phase
            phase = phase if self.tab.looking_back is None else "looking back"
            self._place.show(
                _PLACE.format(
                    report.folder or "Not saved yet",
                    text.shortened(report.speech.corpus.name, 24),
                    text.shortened(report.name, 28),
                    status.iteration,
                    "starting a new chain…" if self.tab.runner.is_starting else phase,
                )
            )

    def _run_or_pause(self, _: object) -> None:
        runner, self.tab.looking_back = self.tab.runner, None
        runner.pause() if self._run.label == "Pause" else runner.run()
        self._catch_up()


def framed(**areas: Any) -> pmui.Page:
    """Return a page with the application's title and look."""
    return pmui.Page(
        title="auddash",
        site_url="",
        theme_config=theme.MATERIAL,
        theme_toggle=False,
        dark_theme=False,
        busy_indicator=None,
        sx=_FRAME,
        raw_css=[theme.PAGE_STYLE],
        **areas,
    )
