"""The command that finds units."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from auddash import console
from auddash import options as opt
from engine.corpus.corpus import Source
from engine.errors import InputError
from engine.features.settings import FrontEndSettings
from engine.models.registry import DEFAULT_MODEL, MODELS
from engine.runs.folders import claimed
from engine.runs.recipes import RECIPES

_RECIPES_HELP = " ".join(
    ["A model with its settings, which other options override."]
    + [f"{name}: {recipe.summary}" for name, recipe in RECIPES.items()]
)


@opt.with_reading
@opt.with_settings(FrontEndSettings, models={name: kind.settings for name, kind in MODELS.items()})
def train(
    corpora: opt.Corpora,
    output: opt.Output,
    model: Annotated[
        str | None, typer.Option(metavar="|".join(MODELS), help=f"[default: {DEFAULT_MODEL}]")
    ] = None,
    recipe: Annotated[
        str | None, typer.Option(metavar="|".join(RECIPES), help=_RECIPES_HELP)
    ] = None,
    prior_from: Annotated[
        Path | None,
        typer.Option(
            metavar="RUN",
            help="Take a run's posterior as the prior, its front end and, by default, its model.",
        ),
    ] = None,
    iterations: Annotated[
        int | None, typer.Option(min=1, help="In all. By default, until the model has settled.")
    ] = None,
    heldout: Annotated[
        str | None, typer.Option(metavar="CORPUS", help="Add its log-likelihood to trace.csv.")
    ] = None,
    heldout_features: Annotated[
        str | None, typer.Option(metavar="DIR", help="What --features is to CORPUS, for --heldout.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the run in -o.")] = False,
    as_json: opt.Json = False,
    *,
    source_at: opt.SourceAt,
    chosen: dict[str, Any],
) -> None:
    """Find units, and save them as a run with its trace.csv."""
    from engine.runs import starting, train

    if heldout_features and not heldout:
        raise InputError("--heldout-features are those of a corpus; name it with --heldout")
    source = source_at(corpora)
    with claimed(output, new=not resume), console.progress_bar() as progress:
        held = Source(heldout, features=heldout_features) if heldout else None
        start = partial(starting.resume, output) if resume else starting.begin
        training = start(
            source, model, chosen, recipe=recipe, prior_from=prior_from, progress=progress
        )
        starting.hold_out(training, held, progress=progress)

        folders = [output]
        try:
            train.train(training, output, iterations, progress=progress, forked=folders.append)
        except KeyboardInterrupt:
            console.say(f"saved iteration {len(training.trace)} in {folders[-1]}; --resume goes on")
            raise
    result = training.summary()
    result["run"] = str(folders[-1])
    result["notes"] += [
        f"{output} has named units, so it stays as it is. It went on in {fork}."
        for fork in folders[1:]
    ]
    rows = [
        ("Run", result["run"]),
        ("Iterations", f"{result['iterations']}, {'' if result['settled'] else 'not '}settled"),
        ("Units", str(result["units"])),
        ("Log-likelihood", f"{result['loglik']:.3f} per frame"),
        ("Training time", f"{result['seconds']:.1f} s"),
    ]
    console.show(result, rows, as_json=as_json)
