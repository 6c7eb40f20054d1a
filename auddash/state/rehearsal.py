"""Doing once all that a visitor can do, so that no class waits for a compiler."""

import time

from auddash.state.material import Material
from auddash.state.visitor import VisitorsTab, VisitorsWorkbench
from engine.errors import InputError
from engine.lessons.registry import LESSONS
from engine.lessons.shared import Pending
from engine.models.registry import MODELS
from engine.progress import Progress
from engine.runs.examples import Stretch
from engine.runs.jobs import Job
from engine.runs.training import compile_kernels

_POLL_SECONDS = 0.02
_ITERATIONS = 8  # by which there are a few units


def rehearse(material: Material, progress: Progress) -> None:
    """Compile every model, listen and score as a visitor, and make what the lessons share."""
    for done, (name, kind) in enumerate(MODELS.items()):
        progress(f"Compiling the {kind.label}", done / len(MODELS))
        compile_kernels(name)
    workbench = VisitorsWorkbench(material)
    try:
        _visit(workbench, progress)
    finally:
        workbench.close()
    for lesson in LESSONS.values():
        while True:
            try:
                pending = lesson().scene(lesson.defaults).get("pending")
            except Pending as raised:
                pending = raised.args
            if not pending:
                break
            progress(*pending)
            time.sleep(_POLL_SECONDS)


def _visit(workbench: VisitorsWorkbench, progress: Progress) -> None:
    def finish(job: Job | None) -> None:
        while job and not job.done:
            progress(*job.task)
            job.wait(_POLL_SECONDS)

    tab, workbench.runner.is_watched = VisitorsTab(workbench), True
    while not (tab.report and tab.report.snapshot.status.iteration >= _ITERATIONS):
        if failure := workbench.failure or (tab.bench and tab.runner.failure):
            raise InputError(failure)
        if tab.report and not tab.runner.running:
            break
        time.sleep(_POLL_SECONDS)
        tab.poll()
    tab.runner.pause()
    listener, utterances = tab.listener, tab.report.speech.corpus.utterances
    stretch = Stretch(0, 0, min(utterances[0].seconds, 2.0))
    listener.update()
    finish(listener.indexing)
    finish(listener.map())
    listener.find(stretch, "")
    finish(listener.search.errand if listener.search else None)
    listener.rebuild(stretch)
    finish(listener.rebuilding)
    tab.evaluation.start_or_cancel()
    finish(tab.evaluation.job)
