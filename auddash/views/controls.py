"""The model's controls, made from the definitions of its settings."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui
import param

from auddash.state import rations
from auddash.state.tab import Tab
from auddash.views import text, theme
from auddash.views.pieces.buttons import Button
from auddash.views.view import View
from engine.models.protocol import Dial
from engine.models.registry import MODELS
from engine.runs.recipes import RECIPES

_PACES = {"1 a second": 1.0, "2 a second": 2.0, "5 a second": 5.0, "20 a second": 20.0}
_PACES |= {"full speed": math.inf}
_RECIPE = "recipe "
_FIRST = "units", "seed"  # the other settings that start a new chain come last


class Controls(View):
    """Sliders for the live settings, and inputs, which start a new chain, for the others."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        runner, is_visitor = tab.runner, tab.workbench.is_visitors
        recipes = {} if is_visitor else RECIPES
        paces = {k: v for k, v in _PACES.items() if not is_visitor or v <= rations.MOST_PACE}
        self._most = rations.MOST if is_visitor else {}
        self._sliders: dict[str, pmui.DiscreteSlider] = {}
        self._inputs: dict[str, Any] = {}
        self._model = pmui.Select(
            label="Model or recipe" if recipes else "Model",
            options={kind.label: name for name, kind in MODELS.items()}
            | {f"Recipe: {recipe.label}": _RECIPE + name for name, recipe in recipes.items()},
            value=self._chosen(),
            size="small",
            sizing_mode="stretch_width",
            margin=(8, 0, 4, 0),
        )
        self._model.param.watch(self._choose_model, "value")
        self._fixed = pn.Row(sizing_mode="stretch_width", margin=0)
        self._more = pn.Column(sizing_mode="stretch_width", margin=0)
        self._about = text.Text(css_classes=["model-about"])
        self._live = pn.Column(sizing_mode="stretch_width", margin=0)
        self._pace = _slider("Pace", "pace", paces, runner.pace, runner.set_pace)
        buttons = theme.bar(
            Button("Step", runner.step, icon="skip_next", margin=(4, 6, 4, 0)),
            Button("Reset", runner.reset, icon="restart_alt", margin=(4, 0)),
        )
        help_ = text.block(text.small("Holds the chain back, so that you can watch."))
        self.layout = theme.card(
            *(self._model, self._fixed, buttons, self._about.pane),
            *(self._live, self._pace, help_, self._more),
            width=theme.SIDEBAR,
        )

    def refresh(self) -> None:
        report, runner = self.report, self.tab.runner
        values = runner.settings.to_dict() if runner.kind == report.kind else {}
        stops = {name: slider.values for name, slider in self._sliders.items()}
        is_off = any(
            dial.value not in stops.get(n, [dial.value]) for n, dial in report.dials.items()
        )
        if self.is_new("kind", report.kind, list(report.dials)) or is_off:
            self._make_settings()
        self._about.show(*map(text.small, self._remarks()))
        if self.tab.workbench.task is None:  # as after a recipe that could not start
            self._model.value = self._chosen()
        widgets = self._sliders | self._inputs
        values = {name: dial.value for name, dial in report.dials.items() if values} | {
            name: value for name, value in values.items() if value is not None
        }
        if self.is_new("values", values, runner.pace, widgets):  # as by another tab, or a reset
            self._pace.value = runner.pace
            for name, value in values.items():
                if name in self._inputs or (name in widgets and value in widgets[name].values):
                    widgets[name].value = value

    def _chosen(self) -> str:
        """Return the recipe or else the model, counting one that is on its way."""
        kind, recipe = self.tab.runner.kind, self.report.provenance.recipe
        return _RECIPE + recipe if recipe in RECIPES and RECIPES[recipe].kind == kind else kind

    def _remarks(self) -> list[str]:
        learned, prior = self.report.snapshot.learned(), self.report.provenance.prior
        inferred = ", ".join(f"{name} {value:.3g}" for name, value in learned.items())
        return [f"Inferred: {inferred}"] * bool(learned) + (
            [f"Prior: {prior.name}"] if prior else []
        )

    def _make_settings(self) -> None:
        dials, settings = self.report.dials, MODELS[self.report.kind].settings
        self._sliders = {
            name: _slider(
                settings.label(name),
                name,
                _stops(dial, " frames" if isinstance(settings.param[name], param.Integer) else ""),
                dial.value,
                partial(self._configure, self.report.kind, name),
            )
            for name, dial in dials.items()
            if dial.low < dial.high
        }
        self._live.objects = [
            part
            for name, slider in self._sliders.items()
            for part in (slider, text.block(text.small(settings.help(name))))
        ]
        fixed = [name for name in settings().to_dict() if name not in settings.live]
        self._inputs = {name: self._input(settings.param[name]) for name in fixed}
        self._fixed.objects = [self._inputs[name] for name in _FIRST if name in fixed]
        self._more.objects = [
            part
            for name in fixed
            if name not in _FIRST
            for part in (self._inputs[name], text.block(text.small(settings.help(name))))
        ]

    def _configure(self, kind: str, name: str, value: float) -> None:
        if (runner := self.tab.runner).kind == kind:  # or else the slider is on its way out
            self.tab.attempt(lambda: runner.configure(**{name: value}))

    def _input(self, setting: Any) -> Any:
        runner, kind, name = self.tab.runner, self.report.kind, setting.name

        def reset(event: param.parameterized.Event) -> None:
            value = (event.new or None) if setting.allow_None else event.new  # 0 stands for unset
            is_own = runner.kind == kind and event.new is not None
            if is_own and value != getattr(runner.settings, name):
                self.tab.attempt(
                    lambda: runner.reset(settings=runner.settings.changed(**{name: value}))
                )

        usual = {
            "label": setting.label,
            "value": getattr(self.report.settings, name),
            "size": "small",
            "sizing_mode": "stretch_width",
            "margin": (8, 6 * (name == _FIRST[0]), 4, 0) if name in _FIRST else (14, 0, 2, 0),
        }
        widget: Any
        if isinstance(setting, param.Boolean):
            widget = pmui.Switch(**usual)
        else:
            field = pmui.IntInput if isinstance(setting, param.Integer) else pmui.FloatInput
            look = {"& input": {"padding": "6px 0"}}
            widget = field(
                start=0 if setting.allow_None else setting.bounds[0],
                end=self._most.get(name, setting.bounds[1]),
                sx=look,
                **usual,
            )
        widget.param.watch(reset, "value")
        return widget

    def _choose_model(self, event: param.parameterized.Event) -> None:
        self.tab.workbench.stop_opening()  # such as of a recipe that was chosen just before
        if event.new == self._chosen():
            return
        if event.new.startswith(_RECIPE):
            self.tab.workbench.begin(recipe=event.new.removeprefix(_RECIPE))
        elif self._chosen().startswith(_RECIPE):  # its front end goes with it
            self.tab.workbench.begin(event.new)
        else:
            self.tab.runner.reset(event.new, MODELS[event.new].settings())


def _stops(dial: Dial, suffix: str) -> dict[str, float]:
    """Return the values 1, 2, 5, 10, … from the dial's origin, its ends, and its own, by label."""
    powers = range(math.floor(math.log10(dial.low)), math.ceil(math.log10(dial.high)))
    steps = [digit * 10**power for power in powers for digit in (1, 2, 5)]
    inside = [round(dial.origin + step, 9) for step in steps if dial.low < step < dial.high]
    values = sorted({*inside, dial.origin + dial.low, dial.origin + dial.high, dial.value})
    return {text.number(value) + suffix: value for value in values}


def _slider(
    label: str, name: str, stops: dict[str, float], value: float, chosen: Callable[..., None]
) -> pmui.DiscreteSlider:
    slider = pmui.DiscreteSlider(
        label=label,
        options=stops,
        value=value,
        size="small",
        tooltips=False,
        sizing_mode="stretch_width",
        margin=(12, 6, -7, 0),
        css_classes=[f"setting-{name}"],
    )
    slider.param.watch(lambda event: chosen(event.new), "value_throttled", onlychanged=False)
    return slider


class ReadOnly(View):
    """Stands in for the controls of a run that cannot train."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        report = self.report
        lines = [
            *(report.notes or ["These units came from another system."]),
            "They can be heard, scored, compared and exported. To train, open the corpus itself.",
            *report.speech.notes,
        ]
        words = text.block(text.heading("Read-only"), text.paragraphs(lines))
        self.layout = theme.card(words, width=theme.SIDEBAR)
