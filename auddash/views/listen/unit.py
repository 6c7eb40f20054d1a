"""The selected unit. unit.js is its other half."""

from collections.abc import Sequence
from typing import Any, get_args

import param

from auddash.state.listener import Indexed
from auddash.state.names import Names
from auddash.state.tab import NO_AUDIO, Tab
from auddash.views import theme
from auddash.views.listen.clips import shown_clips
from auddash.views.listen.panel import Panel, audible
from auddash.views.pieces.piece import Acts, Piece, script, style
from engine.evaluation.wording import counted
from engine.listening.choosing import Example, Kind, examples
from engine.listening.profiles import surroundings
from engine.models.protocol import Descent
from engine.runs.examples import Stretch
from engine.runs.notes import LONGEST_NAME, LONGEST_NOTE

_MOST_NEIGHBOURS = 4
_MOST_STEPS = 12


class UnitPiece(Piece):
    """`content` holds all that is known of the unit but its examples."""

    examples = param.Dict({})
    longest_name = param.Integer(LONGEST_NAME)
    longest_note = param.Integer(LONGEST_NOTE)

    _esm = script(__file__, "naming.js", "examples.js", "unit.js")
    _stylesheets = style(__file__, "listen.css")


class UnitView(Panel):
    """A click on an example plays it, and shows it in its utterance."""

    def __init__(self, tab: Tab, *, grow: float) -> None:
        super().__init__(tab)
        self._kind: Kind = "typical"
        self._speaker, self._seed = "", 0
        acts: Acts = {
            "choose": self.choose,
            "name": self.name,
            "note": lambda serial, unit, note: self.edit(serial, lambda n: n.noted(unit, note)),
            "examples": self._choose_examples,
            "visit": lambda stretch: tab.visit(Stretch(*stretch)),
        }
        self._piece = UnitPiece(tab, acts, self.preview, css_classes=["unit"])
        self.layout = theme.card(self._piece, grow=grow)

    def refresh(self) -> None:
        indexed, unit, runner = self.indexed, self.tab.unit, self.tab.runner
        is_new = self.is_new("unit", indexed, unit, runner.notes)
        if indexed is None or unit not in indexed.profiles:
            words = "Click a unit's card to hear it. Its examples appear here, and you can name it."
            self._piece.content = {"words": words if indexed else ""}
            return
        if is_new:
            self._piece.content = self._facts(indexed, unit)
        if self.is_new("examples", indexed.serial, unit, self._kind, self._speaker, self._seed):
            self._piece.examples = self._examples(indexed, unit)

    def _choose_examples(self, kind: Kind, speaker: str) -> None:
        if kind in get_args(Kind):
            self._kind, self._speaker, self._seed = kind, speaker, self._seed + 1

    def _examples(self, indexed: Indexed, unit: int) -> dict[str, Any]:
        speakers = sorted(name for name, _ in indexed.profiles[unit].speakers)
        speaker = self._speaker if self._speaker in speakers else None
        found = examples(indexed.index, unit, self._kind, speaker=speaker, seed=self._seed)
        words = "No frame has this as its most likely unit, so there is nothing to play."
        if not indexed.report.speech.corpus.has_audio:
            found, words = [], f"{NO_AUDIO}."
        segments = [audible(each.stretch) for each in found]
        cores = [e.core if s == e.stretch else s for e, s in zip(found, segments, strict=True)]
        shown = shown_clips(indexed.report.speech.corpus, segments, cores)
        for place, example in zip(shown["places"], found, strict=True):
            place |= self._captions(indexed, example)
        return shown | {"speakers": speakers, "speaker": speaker or "", "words": words}

    def _captions(self, indexed: Indexed, example: Example) -> dict[str, str]:
        length = f"{1000 * example.stretch.seconds:,.0f} ms"
        rival = "" if example.rival is None else self.tab.names(indexed.report).short(example.rival)
        utterance = indexed.report.speech.corpus.utterances[example.stretch.utterance]
        doubt = f", and else unit {rival}" if rival else ""
        return {
            "words": f"or {rival}" if rival and self._kind == "borderline" else length,
            "help": f"{utterance.id}: {length}, {example.confidence:.0%} this unit{doubt}",
        }

    def _facts(self, indexed: Indexed, unit: int) -> dict[str, Any]:
        profile, around = indexed.profiles[unit], surroundings(indexed.index, unit)
        names = self.tab.names(indexed.report)
        snapshot, note = names.snapshot, names.notes.of(unit)

        def chip(other: int, share: float | None = None) -> dict[str, Any]:
            return {
                "unit": other,
                "label": snapshot.name(other),
                "name": names.notes.of(other).name,
                "colour": theme.unit_colours([other])[0],
                "share": share,
                "gone": other not in indexed.profiles,
            }

        def chips(pairs: Sequence[tuple[int, float]]) -> list[dict[str, Any]]:
            return [chip(*pair) for pair in pairs[:_MOST_NEIGHBOURS]]

        def step(descent: Descent) -> dict[str, Any]:
            words, other = _in_words(descent, unit)
            return {
                "iteration": f"iteration {descent.iteration}",
                "words": words,
                "other": chip(other),
            }

        group = names.notes.groups.get(note.name, [])
        summary = [f"{profile.share:.1%} of frames", f"{1000 * profile.mean_seconds:,.0f} ms"]
        summary += [counted(profile.segments, "segment")] * indexed.index.is_whole
        return chip(unit) | {
            "serial": indexed.serial,
            "title": Names(snapshot).long(unit),
            "summary": ", ".join(summary),
            "note": note.note,
            "durations": {
                "edges": around.durations[0].tolist(),
                "counts": around.durations[1].tolist(),
            },
            "phones": [list(pair) for pair in profile.phones[:_MOST_NEIGHBOURS]],
            "speakers": [list(pair) for pair in profile.speakers[:_MOST_NEIGHBOURS]],
            "nearest": [chip(other) for other, _ in around.nearest[:_MOST_NEIGHBOURS]],
            "before": chips(around.before[:3]),
            "after": chips(around.after[:3]),
            "group": [chip(other) | {"name": ""} for other in group if other != unit],
            "lineage": [step(each) for each in snapshot.lineage(unit)[-_MOST_STEPS:][::-1]],
        }


def _in_words(descent: Descent, unit: int) -> tuple[str, int]:
    """Say what happened, as the unit saw it, and name the other party."""
    if descent.kind == "split" and descent.source == unit:
        return "gave off", descent.to
    who = "" if descent.to == unit else f"{descent.to} "
    return who + ("split from" if descent.kind == "split" else "took in"), descent.source
