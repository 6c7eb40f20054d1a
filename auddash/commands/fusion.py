"""The command that fuses runs."""

from pathlib import Path
from typing import Annotated

import typer

from auddash import console
from auddash import options as opt
from engine.errors import InputError
from engine.runs.folders import claimed


@opt.with_reading
def fuse(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Two or more, of any kind.")],
    output: opt.Output,
    weights: Annotated[
        str | None,
        typer.Option(metavar="W,W...", help="One for each run, scaled to a sum of 1; or equal."),
    ] = None,
    corpus: Annotated[
        str | None,
        typer.Option(
            "--corpus", metavar="CORPUS", help="By default, the first run's that is not a network."
        ),
    ] = None,
    as_json: opt.Json = False,
    *,
    source_at: opt.SourceAt,
) -> None:
    """Join runs' weighted posteriorgrams, as a read-only run."""
    from engine.models.fusion import fusing
    from engine.runs import store

    try:
        numbers = None if weights is None else [float(each) for each in weights.split(",")]
    except ValueError as error:
        raise InputError(f"--weights takes numbers, such as 0.7,0.3, not {weights!r}") from error
    with claimed(output, new=True), console.progress_bar() as progress:
        members = [store.StoredRun.open(run) for run in runs]
        training = fusing.fuse(members, numbers, source_at(corpus), progress=progress)
        store.save(training, output)
    result = {
        "run": str(output),
        "corpus": training.speech.corpus.name,
        "units": len(training.snapshot.unit_ids),
    }
    console.show_facts(result, training.summary()["notes"], as_json=as_json)
