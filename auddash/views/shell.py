"""The frame round the six pages: the header, progress and messages."""

from typing import Any

import panel as pn
import panel_material_ui as pmui
from markupsafe import Markup

from auddash.state.address import Address
from auddash.state.tab import Tab
from auddash.views import text, theme
from auddash.views.banner import Banner
from auddash.views.corpus import CorpusPage, StartPage
from auddash.views.deck import Deck
from auddash.views.discover import DiscoverPage
from auddash.views.evaluate import EvaluatePage
from auddash.views.learn import LearnPage
from auddash.views.listen.page import ListenPage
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
_VISITORS_PAGES = "Discover", "Listen", "Evaluate", "Learn"

_FRAME = {
    ".MuiAppBar-root": {"bgcolor": "primary.contrastText", "color": "primary.main"},
    "& .header": {"boxShadow": f"0 1px {theme.RULE}"},
    "& .MuiToolbar-root": {"minHeight": "50px"},
    "& .title": {"fontSize": "20px", "fontWeight": 700, "color": theme.ACCENT},
    "& main": {"background": theme.GROUND},
}
_MENU = {"& .MuiTab-root": {"minWidth": 0, "fontSize": "14px"}}


class Shell(View):
    """Refreshes the page that is on screen, and no other."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._pages: dict[str, View] = {}
        self._names = names = list(_VISITORS_PAGES if tab.workbench.is_visitors else PAGES)
        self._place = text.Text(
            align="center", margin=(0, 12), css_classes=["place"], styles={"min-width": "0"}
        )
        self._deck = Deck()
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
            on_click=lambda item: tab.workbench.export(tab.outcome(), item["format"]),
        )
        self._menu = menu = pmui.TabMenu(
            items=names,
            active=names.index(tab.page),
            margin=(0, 0, 0, 16),
            align="end",
            sx=_MENU,
        )
        menu.param.watch(lambda event: tab.param.update(page=names[event.new]), "active")
        self.page = framed(
            header=[theme.bar(menu, self._place.pane, self._run, self._export, Frame(tab))],
            main=[
                pn.Column(
                    self.add(Banner(tab)),
                    self._deck.layout,
                    sizing_mode="stretch_both",
                    margin=5,
                )
            ],
        )
        tab.param.watch(lambda *_: self.refresh(), ["page", "visits", "caption", "acted"])
        self.refresh()

    def refresh(self) -> None:
        tab = self.tab
        tab.poll()
        self._address.follow()
        with pn.io.hold():
            super().refresh()
            self._show_header()
            self._menu.active = self._names.index(tab.page)
            if self.is_new("corpus", tab.bench):
                self._pages = {}
            name = tab.page if tab.bench else "Start"
            if not (was_built := name in self._pages):
                self._pages[name] = PAGES.get(name, StartPage)(tab)
            page = self._pages[name]
            if is_turned := self.is_new("page", page):
                page.enter()
            if not (is_turned and was_built):  # it shows at once, and catches up at the next poll
                page.refresh()
            if is_turned:
                self._deck.show(page.layout, (each.layout for each in self._pages.values()))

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
            self._place.show(
                Markup(
                    '<h2 style="text-align: right; font-weight: 400">'
                    "{} › {} › <b>iteration {:,}</b><small>{}</small></h2>"
                ).format(
                    text.shortened(report.speech.corpus.name, 24),
                    text.shortened(report.name, 28),
                    status.iteration,
                    phase if self.tab.looking_back is None else "looking back",
                )
            )

    def _run_or_pause(self, _: object) -> None:
        runner, self.tab.looking_back = self.tab.runner, None
        runner.pause() if self._run.label == "Pause" else runner.run()
        self.refresh()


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
