"""The commands that score."""

from pathlib import Path
from typing import Annotated, Any

import typer

from auddash import console
from auddash import options as opt
from engine.evaluation.options import UnitConvention
from engine.evaluation.settings import AbxSettings
from engine.features.settings import FrontEndSettings


@opt.with_reading
def nmi(
    run: opt.Run,
    corpus: opt.OtherCorpora = None,
    convention: Annotated[
        UnitConvention, typer.Option(help="discophon adds that benchmark's scores.")
    ] = "default",
    as_json: opt.Json = False,
    *,
    source_at: opt.SourceAt,
) -> None:
    """Score a run's units: NMI, purity, boundaries, bitrate and more."""
    from engine.runs import library
    from engine.runs.scoring import score_units
    from engine.runs.store import StoredRun

    with console.progress_bar() as progress:
        stored = StoredRun.open(run)
        source = source_at(corpus)
        speech = stored.speech(source, progress=progress)
        scores = score_units(speech, stored.snapshot, convention=convention, progress=progress)
    result = scores.to_dict()
    result.update(iteration=stored.snapshot.status.iteration, notes=speech.notes + result["notes"])
    library.record_scores(run, "units", speech.corpus.source, result["iteration"], result)
    console.show(result, console.score_rows(result), as_json=as_json)


@opt.with_reading
@opt.with_settings(AbxSettings, FrontEndSettings)
def abx(
    target: Annotated[str, typer.Argument(metavar="RUN_OR_CORPUS")],
    corpus: opt.OtherCorpora = None,
    items: Annotated[
        str | None, typer.Option(metavar="FILE", help="An item file, in place of the alignment.")
    ] = None,
    as_json: opt.Json = False,
    *,
    source_at: opt.SourceAt,
    chosen: dict[str, Any],
) -> None:
    """Give the ABX error of a run's posteriorgrams, or of a corpus's frames."""
    from engine.runs import library
    from engine.runs.starting import abx_test

    with console.progress_bar() as progress:
        source = source_at(corpus)
        test = abx_test(target, source, items, chosen, progress=progress)
        result = test.score(progress=progress).to_dict()
    result["notes"] = test.speech.notes + result["notes"]
    if test.snapshot and not items:
        own, iteration = test.speech.corpus.source, test.snapshot.status.iteration
        library.record_scores(Path(target), "abx", own, iteration, test.settings.to_dict() | result)
    console.show(result, console.score_rows(result), as_json=as_json)
