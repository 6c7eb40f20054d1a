"""What was read, as `auddash info` prints it."""

from auddash.state.tab import Tab
from auddash.views import text, theme
from auddash.views.pieces.buttons import csv_button
from auddash.views.view import View
from engine.corpus.summary import summary_rows
from engine.runs.speech import speaker_rows

_MOST_ROWS = 200


class Summary(View):
    """Nothing here changes while the corpus is open."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        speech = self.report.speech
        summary, corpus = speech.summary, speech.corpus
        header, *speakers = speaker_rows(summary)
        skipped = [(each.file, text.small(each.cause)) for each in corpus.skipped]
        more = ["Only the first rows are shown; auddash info prints all."]
        count = [("Skipped", f"{len(skipped):,}, listed below")] * bool(skipped)
        body = text.block(
            text.table(None, summary_rows(summary) + count),
            text.table(header, speakers[:_MOST_ROWS], right=range(1, len(header))),
            text.paragraphs([*corpus.notes, *self.report.notes]),
            text.table(("Skipped", "Cause"), skipped[:_MOST_ROWS], fixed=True) if skipped else "",
            text.paragraphs(more if max(len(skipped), len(speakers)) > _MOST_ROWS else []),
            css_classes=["summary"],
        )
        where = "" if corpus.source.path == corpus.name else corpus.source.path
        figures = summary["by_speaker"]
        download = csv_button(
            "speakers.csv", lambda: [list(figures[0]), *(list(row.values()) for row in figures)]
        )
        self.layout = theme.card(
            theme.bar(text.block(text.heading(corpus.name, where)), download), body
        )
