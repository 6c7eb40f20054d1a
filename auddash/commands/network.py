"""The command that trains a phone recogniser."""

from typing import Annotated, Any

import typer

from auddash import console
from auddash import options as opt
from engine.features.settings import FrontEndSettings
from engine.models.network.settings import NetworkSettings, divided
from engine.runs.folders import claimed


@opt.with_reading
@opt.with_settings(NetworkSettings, FrontEndSettings)
def network(
    corpora: Annotated[
        list[str], typer.Argument(metavar="CORPUS...", help="An aligned corpus for each language.")
    ],
    output: opt.Output,
    as_json: opt.Json = False,
    *,
    source_at: opt.SourceAt,
    chosen: dict[str, Any],
) -> None:
    """Train a phone recogniser, for its posteriorgrams and its --bottleneck features."""
    from engine.models.network.training import train_network
    from engine.runs import store

    with claimed(output, new=True), console.progress_bar() as progress:
        sources = [source_at(corpus) for corpus in corpora]
        training = train_network(sources, *divided(chosen), progress=progress)
        store.save(training, output)
    units, notes = len(training.snapshot.unit_ids), training.summary()["notes"]
    result = {"run": str(output), "languages": len(corpora), "units": units}
    console.show_facts(result, notes, as_json=as_json)
