"""The commands that bring units in from other programs, and out to them."""

from pathlib import Path
from typing import Annotated

import typer

from auddash import console
from auddash import options as opt
from engine.export.formats import FORMATS
from engine.runs.folders import check_vacant, claimed


@opt.with_reading
def import_(
    units: Annotated[
        Path, typer.Argument(metavar="UNITS", help="JSON Lines, .km, CTM, or a folder of .npy.")
    ],
    corpus: opt.Corpus,
    output: opt.Output,
    as_json: opt.Json = False,
    *,
    source_at: opt.SourceAt,
) -> None:
    """Make a read-only run of another system's units. --frame-rate is theirs."""
    from engine.runs import starting, store

    with claimed(output, new=True), console.progress_bar() as progress:
        training = starting.imported(units, source_at(corpus), progress=progress)
        store.save(training, output)
    speech, count = training.speech, len(training.snapshot.unit_ids)
    counts = {
        "units": count,
        "utterances": len(speech.corpus.utterances),
        "frame_rate": speech.features.frame_rate,
    }
    rows = [(name.replace("_", " ").capitalize(), f"{value:g}") for name, value in counts.items()]
    console.show(counts | {"notes": speech.notes}, [("Run", str(output)), *rows], as_json=as_json)


@opt.with_reading
def export(
    run: opt.Run,
    output: opt.Output,
    format_: Annotated[str, typer.Option("--format", metavar="|".join(FORMATS))],
    corpus: opt.OtherCorpora = None,
    as_json: opt.Json = False,
    *,
    source_at: opt.SourceAt,
) -> None:
    """Write a run's units for other programs, or as a report."""
    from engine.export.writing import export
    from engine.runs.store import StoredRun

    check_vacant(output)
    with console.progress_bar() as progress:
        outcome = StoredRun.open(run).outcome(source_at(corpus), progress=progress)
        notes = outcome.speech.notes + export(outcome, format_, output, progress=progress)
    result = {"folder": str(output), "format": format_, "notes": notes}
    console.show(result, [("Exported to", str(output))], as_json=as_json)
