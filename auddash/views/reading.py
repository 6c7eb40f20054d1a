"""How the corpus is read: its speakers, what is left out, its tiers, and the front end."""

import glob
from dataclasses import replace
from typing import get_args

import panel as pn
import panel_material_ui as pmui

from auddash.state.tab import Tab
from auddash.views import text, theme, typed
from auddash.views.pieces.buttons import Button, Toggles
from auddash.views.view import View
from engine.corpus.corpus import SPEAKER_ORIGINS, Corpus, Source
from engine.corpus.files import DEMO, absolute, demo_folder
from engine.corpus.formats.annotation import TierKind
from engine.features.settings import DEFAULT_ENCODER, FrontEndSettings
from engine.models.registry import MODELS

_MOST_TIERS = 40
_MOST_CHOICES = 6000


class Reading(View):
    """Nothing changes until Apply, which reads the corpus again."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        corpus, front_end = self.report.speech.corpus, self.report.speech.front_end
        field = {"sizing_mode": "stretch_width", "margin": (10, 0, 0, 0)}
        rules = dict.fromkeys([corpus.speaker_rule, *corpus.speaker_rules])
        self._speakers = pmui.Select(
            label="Speakers",
            size="small",
            options={SPEAKER_ORIGINS[rule]: rule for rule in rules},
            value=corpus.speaker_rule,
            **field,
        )
        self._leave_out = pmui.MultiChoice(
            label="Leave out",
            options=_entries(corpus),
            value=list(corpus.source.leave_out),
            searchable=True,
            sx={"& .MuiSelect-select": {"padding": "10px 14px"}},
            stylesheets=['label[data-shrink="false"] { top: -6px }'],  # it has no small size
            css_classes=["leave-out"],
            **field,
        )
        self._kinds = {
            name: Toggles(get_args(TierKind), value=kind, margin=(2, 0), css_classes=["kind"])
            for name, kind in list(corpus.tier_kinds.items())[:_MOST_TIERS]
        }
        self._steps = {
            name: pmui.Switch(
                label=front_end.settings.label(name),
                description=front_end.settings.help(name),
                value=on,
                size="small",
                disabled=front_end.ready_made,
                margin=(2, 4),
            )
            for name, on in front_end.settings.in_force().items()
            if isinstance(on, bool)
        }
        self._encoder = pmui.TextInput(
            label="Encoder, in place of MFCCs",
            placeholder=f"A folder, or a name such as {DEFAULT_ENCODER}",
            value=front_end.settings.encoder,
            size="small",
            visible=not (front_end.ready_made or front_end.settings.bottleneck),
            **field,
        )
        self._apply = Button("Apply", self._reopen, look="strong", width=60, margin=0)
        tiers = [
            theme.bar(text.block(text.aside("Tier "), name or "(no name)"), kind)
            for name, kind in self._kinds.items()
        ]
        self.layout = theme.card(
            theme.bar(text.block(text.heading("Reading", "and the front end")), self._apply),
            self._speakers,
            self._leave_out,
            pn.Column(*tiers, sizing_mode="stretch_width", margin=(6, 0)),
            *self._steps.values(),
            self._encoder,
            grow=None,
            sizing_mode="stretch_width",
            max_height=440,
        )

    def refresh(self) -> None:
        speech = self.report.speech
        source, front_end = self._chosen()
        unchanged = front_end.to_dict() == speech.front_end.settings.to_dict()
        self._apply.is_disabled = unchanged and source == speech.corpus.source

    def _chosen(self) -> tuple[Source, FrontEndSettings]:
        corpus = self.report.speech.corpus
        source, rule = corpus.source, self._speakers.value
        kinds = {n: w.value for n, w in self._kinds.items() if w.value != corpus.tier_kinds[n]}
        renamed = rule != corpus.speaker_rule  # the speakers' names go with the rule
        entries = self._leave_out.value or ()
        source = replace(
            source,
            speakers=rule if renamed else source.speakers,
            leave_out=tuple(e for e in entries if not (renamed and e.startswith("speaker:"))),
            tiers=tuple((dict(source.tiers) | kinds).items()),
        )
        steps = {name: step.value for name, step in self._steps.items()}
        settings = self.report.speech.front_end.settings
        return source, settings.changed(**steps, encoder=typed.path(self._encoder.value_input))

    def _reopen(self) -> None:
        kind = self.report.kind
        self.tab.workbench.open(*self._chosen(), kind if kind in MODELS else None)


def _entries(corpus: Corpus) -> list[str]:
    """Return what can be left out, and what already is."""
    root = demo_folder() if corpus.source.path == DEMO else absolute(corpus.source.path)
    files = [each.audio or each.features for each in corpus.utterances[:_MOST_CHOICES]]
    paths = [
        file.relative_to(root).as_posix() for file in files if file and file.is_relative_to(root)
    ]
    entries = [
        *corpus.source.leave_out,
        *(f"channel:{number + 1}" for number in range(corpus.channels) if corpus.channels > 1),
        *(f"speaker:{name}" for name in corpus.speakers),
        *(f"file:{glob.escape(path)}" for path in paths),
    ]
    return list(dict.fromkeys(entries))[:_MOST_CHOICES]
