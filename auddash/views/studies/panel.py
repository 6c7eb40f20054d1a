"""Starting, stopping and watching studies. panel.js is its other half."""

from dataclasses import replace
from typing import Any

import param

from auddash.state import studies
from auddash.state.tab import Tab
from auddash.views import theme, typed
from auddash.views.pieces.piece import Acts, Piece, script, style
from auddash.views.view import View
from engine.corpus.corpus import Source
from engine.evaluation.wording import counted
from engine.models.imported.frames import ImportedFrames
from engine.runs.export import csv_text
from engine.studies.results import Chart, Results
from engine.studies.settings import STUDIES, Options, StudySettings


class StudiesPiece(Piece):
    """`content` holds the chosen study's results, and `status` what it is doing."""

    about = param.Dict({})
    status = param.Dict({})

    _esm = script(__file__, "chart.js", "panel.js")
    _stylesheets = style(__file__, "studies.css")


class StudiesPanel(View):
    """Shows the last study of each name, whichever corpus is open now."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        last = studies.latest()
        self._name = last.study.name if last else next(iter(STUDIES))
        acts: Acts = {
            "choose": self._choose,
            "start": self._start,
            "resume": studies.resume,
            "stop": studies.stop,
            "download": self._download,
        }
        about = {
            "studies": {name: each._asdict() for name, each in STUDIES.items()},
            "help": {name: StudySettings.help(name) for name in ("seeds", "minutes")},
            "corpus": self.report.speech.corpus.name,
        }
        self._piece = StudiesPiece(tab, acts, about=about, css_classes=["studies"])
        self.layout = theme.card(self._piece)

    def refresh(self) -> None:
        started = studies.latest(self._name)
        results = started.study.results if started else None
        if self.is_new("results", self._name, results, started):
            fields = _fields(started.study.options) if started else {}
            self._piece.content = {"name": self._name, "fields": fields} | _drawn(results)
        self._piece.status = _status(started) if started else {"phase": "new"}

    def _choose(self, name: str) -> None:
        self._name = name if name in STUDIES else self._name

    def _start(self, name: str, fields: dict[str, str]) -> None:
        speech = self.report.speech
        source = speech.corpus.source
        if isinstance(speech.front_end, ImportedFrames):  # the rate is the units', not the audio's
            source = replace(source, frame_rate=None)
        paths = (typed.path(each) for each in fields.get("others", "").split(";"))
        options = Options(
            source,
            front_end=speech.front_end.settings,
            others=tuple(Source(path) for path in paths if path),
            items=typed.path(fields.get("items", "")) or None,
        )
        numbers = {each: _number(each, fields[each]) for each in ("seeds", "minutes")}
        studies.start(name, options.changed(**numbers), speech.corpus.name)

    def _download(self, name: str, suffix: str) -> None:
        from engine.studies.figures import svg_of  # a study has loaded it by now

        if (started := studies.latest(name)) and (results := started.study.results):
            text = svg_of(results.charts) if suffix == ".svg" else csv_text(results.cells())
            self._piece._send_msg({"name": name + suffix, "text": text})


def _number(name: str, field: str) -> float | None:
    value = typed.number(name, field)
    return int(value) if value is not None and value.is_integer() else value


def _fields(options: Options) -> dict[str, Any]:
    others = "; ".join(source.path for source in options.others)
    return options.settings.to_dict() | {"others": others, "items": options.items}


def _status(started: studies.Started) -> dict[str, Any]:
    study, job, results = started.study, started.job, started.study.results
    count = f"{results.finished} of {counted(results.points, 'point')}" if results else ""
    if not job.done:
        phase, words = "running", [count, f"{study.time_left} left"] if results else []
    elif job.error:
        phase, words = "failed", [job.error]
    elif results and results.finished == results.points:
        phase, words = "finished", [f"{counted(results.points, 'point')}, saved in {study.folder}"]
    elif results and results.finished + results.failed == results.points:
        phase, words = "stopped", [count, f"{results.failed} failed", f"saved in {study.folder}"]
    else:
        phase, words = "stopped", [f"stopped at {count}" if results else "stopped"]
    return {
        "phase": phase,
        "corpus": started.corpus,
        "words": ", ".join(words),
        "task": "" if job.done else job.task[0],
        "fraction": round(job.task[1], 3),
    }


def _drawn(results: Results | None) -> dict[str, Any]:
    if results is None:
        return {}
    return {
        "charts": [[_chart(chart) for chart in row] for row in results.charts],
        "tables": [
            {"title": table.title, "labels": len(table.headings), "rows": table.text()}
            for table in results.tables
        ],
        "notes": list(results.notes),
        "finished": results.finished,
    }


def _chart(chart: Chart) -> dict[str, Any]:
    series = [
        vars(each) | {"places": list(each.places), "values": [*map(list, each.values)]}
        for each in chart.series
    ]
    return vars(chart) | {
        "series": series,
        "ticks": list(chart.ticks.items()),
        **{name: getattr(chart, name) for name in ("has_bars", "place_range", "value_range")},
    }
