"""One HTML file that shows and plays a run, with no network and nothing installed."""

import base64
from collections.abc import Mapping
from importlib.resources import files

import jinja2

from engine.errors import InputError
from engine.evaluation.abx import AbxScores
from engine.evaluation.meanings import MEANINGS
from engine.evaluation.settings import AbxSettings
from engine.evaluation.wording import counted
from engine.export import look
from engine.export.gallery import cards
from engine.export.job import Job
from engine.export.plots import plots, setting_changes
from engine.models.registry import IMPORTED, KINDS
from engine.runs.outcome import Outcome
from engine.runs.scoring import AbxTest, make_items, score_units
from engine.settings import Settings


def write_report(job: Job) -> None:
    """Write `report.html`."""
    outcome, speech = job.outcome, job.outcome.speech
    scores = score_units(speech, job.labelled, progress=job.progress)
    abx, abx_notes = _abx(job)
    if not speech.corpus.has_audio:
        job.note("The corpus has no audio, so the report's units cannot be played.")
    page = _template().render(
        outcome=outcome,
        corpus=speech.corpus,
        kind=KINDS[outcome.kind].label,
        frame_rate=speech.features.frame_rate,
        plots={name: _data_url(svg) for name, svg in plots(outcome, scores.by_phone).items()},
        cards=cards(job, scores.by_phone),
        scores=scores,
        abx=abx,
        abx_notes=abx_notes,
        settings=_settings(outcome),
        changes=setting_changes(outcome),
        meanings=MEANINGS,
        counted=counted,
        look=look,
    )
    job.write("report.html", page)


def _template() -> jinja2.Template:
    text = files("engine.export").joinpath("report.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(text)


def _data_url(svg: str) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode("ascii")


def _abx(job: Job) -> tuple[dict[str, AbxScores], list[str]]:
    """Score the units, and the features beneath them if those are acoustic."""
    speech, settings = job.outcome.speech, AbxSettings()
    if speech.reference is None:
        return {}, ["ABX needs a phone alignment."]
    systems = {"Units": job.outcome.snapshot, "Features": None}
    if job.outcome.kind == IMPORTED:
        del systems["Features"]
    try:
        items = make_items(speech, settings)
        scores = {
            name: AbxTest(speech, snapshot, items, settings).score(progress=job.progress)
            for name, snapshot in systems.items()
        }
    except InputError as error:
        job.note(f"The report has no ABX: {error}")
        return {}, ["The alignment cannot support an ABX test."]
    return scores, list(dict.fromkeys([*scores["Units"].reasons.values(), *scores["Units"].notes]))


def _settings(outcome: Outcome) -> dict[str, list[tuple[str, str, str]]]:
    """Return the label, value and meaning of each setting that had a part in the run."""
    if outcome.kind == IMPORTED:
        return {}
    groups = {"Model": _rows(outcome.settings, outcome.trace[-1].settings if outcome.trace else {})}
    if not outcome.speech.front_end.ready_made:
        settings = outcome.speech.front_end.settings
        used = set(map(settings.label, settings.in_force()))
        groups["Front end"] = [row for row in _rows(settings, {}) if row[0] in used]
    return groups


def _rows(settings: Settings, in_force: Mapping[str, float]) -> list[tuple[str, str, str]]:
    return [
        (
            settings.label(name),
            _words(in_force.get(name) if value is None else value),
            settings.help(name),
        )
        for name, value in settings.to_dict().items()
    ]


def _words(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return f"{value:,.7g}"
    return "automatic" if value is None else str(value)
