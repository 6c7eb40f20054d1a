"""The Corpus page: opening one, what was read, how it is read, and its utterances."""

import panel as pn

from auddash.state.tab import Tab
from auddash.views import text, theme
from auddash.views.cluster import ClusterSetting
from auddash.views.opener import Opener
from auddash.views.reading import Reading
from auddash.views.run_list import RunList
from auddash.views.run_tools import RunTools
from auddash.views.summary import Summary
from auddash.views.timeline.timeline import Timeline
from auddash.views.utterances import UtteranceTable
from auddash.views.view import View


class CorpusPage(View):
    """Is made anew for each corpus."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        about = theme.column(self.add(Summary(tab)), self.add(Reading(tab)), grow=2)
        timeline = Timeline(tab, ("waveform", "speech", "tiers"))
        sound = theme.column(self.add(UtteranceTable(tab)), self.add(timeline), grow=3)
        sources = pn.Column(
            self.add(Opener(tab)), self.add(ClusterSetting(tab)), sizing_mode="stretch_height"
        )
        self.layout = theme.row(sources, about, sound)


class StartPage(View):
    """Stands in for every page until a corpus is open."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        lines = [
            "auddash finds the phone-like units of a language in untranscribed speech.",
            "Any folder of recordings will do. TextGrid, ELAN and other annotations that lie with "
            "them are found, and are used only for display and scores.",
            "The very first start also compiles the engine, which takes some seconds.",
        ]
        words = text.block(text.heading("No corpus is open yet"), text.paragraphs(lines))
        runs = RunList(tab, None)
        stored = theme.column(self.add(runs), self.add(RunTools(tab, runs)))
        self.layout = theme.row(self.add(Opener(tab)), stored, theme.card(words))
