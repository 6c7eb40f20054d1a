"""Find by example: the matches of a query. matches.js is its other half."""

from dataclasses import replace
from functools import partial
from typing import Any

import param

from auddash.state.listener import Errand, Search
from auddash.state.tab import Tab
from auddash.views.listen.clips import shown_clips
from auddash.views.listen.panel import Panel, waiting
from auddash.views.pieces.piece import Acts, Piece, script, style
from engine.runs.catalogue import said
from engine.runs.examples import Stretch
from engine.runs.excerpt import Track
from engine.runs.notes import LONGEST_NAME, Found, Notes

_HOW = (
    "Drag over a word in the utterance view, or click it in a tier, and press Find. "
    "The stretches of the corpus that sound most like it are listed here."
)
_SAME_SHARE = 0.5  # of a match, that an accepted one must cover to count as the same


class MatchesPiece(Piece):
    """`content` holds the query and its matches."""

    verdicts = param.Dict({})
    longest_name = param.Integer(LONGEST_NAME)
    can_export = param.Boolean(True)

    _esm = script(__file__, "naming.js", "examples.js", "matches.js")
    _stylesheets = style(__file__, "listen.css")


class Matches(Panel):
    """Accepted matches go to a tier of the run's notes at once."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._tier = "found"
        self._listing: Errand[dict[str, Any]] | None = None
        acts: Acts = {
            "visit": lambda stretch: tab.visit(Stretch(*stretch)),
            "judge": self._judge,
            "call": self._call,
            "export": tab.export,
        }
        self.layout = self._piece = MatchesPiece(
            tab, acts, can_export=not tab.workbench.is_visitors, css_classes=["matches"]
        )

    def find(self) -> None:
        """Search for the tab's selection."""
        tab, speech = self.tab, self.report.speech
        if tab.span:
            query = Track.of(speech, tab.utterance).stretch(tab.span, tab.utterance)
            known = [each.label for each in self._overlapping(query)]
            label = known[0] if known else said(speech.corpus, query, "word")[:LONGEST_NAME]
            tab.listener.find(query, label or "match")
            tab.panel = "Matches"

    def refresh(self) -> None:
        search, tiers = self.tab.listener.search, self.tab.runner.notes.tiers
        is_found = search is not None and search.errand.result is not None
        if self.is_new("search", search, is_found):
            self._listing = Errand(lambda _: self._rows(search)) if search and is_found else None
        listing = self._listing
        is_listed = self.is_new("listing", listing, listing and listing.done)
        if not (search and listing and listing.result):
            job = listing if listing and listing.error else search and search.errand
            self._piece.content = waiting(job) if job else {"words": _HOW}
        elif is_listed:
            self._piece.content = listing.result
        verdicts: dict[str, Any] = {"accepted": sum(map(len, tiers.values())), "tier": self._tier}
        if search:
            verdicts |= {"serial": search.serial, "label": search.label}
            verdicts["verdicts"] = [
                "accepted" if self._accepted(search, each) else "rejected" * (i in search.rejected)
                for i, each in enumerate(search.stretches)
            ]
        self._piece.verdicts = verdicts

    def _rows(self, search: Search) -> dict[str, Any]:
        corpus, stretches = self.report.speech.corpus, search.stretches
        shown = shown_clips(corpus, stretches)
        scores = ["Query", *(f"{match.score:.0%}" for match in search.errand.result or ())]
        for place, stretch, score in zip(shown["places"], stretches, scores, strict=True):
            utterance = corpus.utterances[stretch.utterance]
            place |= {
                "score": score,
                "recording": utterance.recording or utterance.id,
                "time": utterance.start + stretch.start,
                "text": said(corpus, stretch, "word") or said(corpus, stretch, "sentence"),
            }
        return shown | {"serial": search.serial}

    def _found(self, search: Search, stretch: Stretch) -> Found:
        utterance = self.report.speech.corpus.utterances[stretch.utterance]
        return Found(utterance.id, stretch.start, stretch.end, search.label)

    def _accepted(self, search: Search, stretch: Stretch) -> list[Found]:
        """Return what the tier has there under this label, perhaps from an earlier search."""
        return [each for each in self._overlapping(stretch) if each.label == search.label]

    def _overlapping(self, stretch: Stretch, tier: str = "") -> list[Found]:
        utterance = self.report.speech.corpus.utterances[stretch.utterance].id
        least = _SAME_SHARE * stretch.seconds
        return [
            each
            for each in self.tab.runner.notes.tiers.get(tier or self._tier, ())
            if each.utterance == utterance
            and min(each.end, stretch.end) - max(each.start, stretch.start) > least
        ]

    def _judge(self, serial: int, number: int, verdict: str) -> None:
        search = self.tab.listener.search
        if search and search.serial == serial:
            stretch = search.stretches[number]
            old = self._accepted(search, stretch)
            new = (old or [self._found(search, stretch)]) if verdict == "accepted" else []
            self._replace(old, new, self._tier)
            (search.rejected.add if verdict == "rejected" else search.rejected.discard)(number)

    def _call(self, label: str, tier: str) -> None:
        """Give this search's matches, those already accepted too, another label or tier."""
        if search := self.tab.listener.search:
            ((tier, (tidied,)),) = Notes().with_found(tier, Found("", 0, 1, label)).tiers.items()
            label = tidied.label
            old = [each for own in search.stretches for each in self._accepted(search, own)]
            new = [
                replace(each, label=label)
                for own in search.stretches
                for each in self._accepted(search, own)
                if all(o.label != label or o == each for o in self._overlapping(own, tier))
            ]
            self._replace(old, new, tier)
            search.label, self._tier = label, tier

    def _replace(self, old: list[Found], new: list[Found], tier: str) -> None:
        def change(was: str, notes: Notes) -> Notes:
            return notes.without_found(was, old).with_found(tier, new)

        if (old, self._tier) != (new, tier):
            self.tab.runner.edit_notes(self.report, partial(change, self._tier))
