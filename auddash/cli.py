"""The command line. Commands import the engine when they run, so that `--help` is quick."""

import io
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import typer

from auddash import console
from auddash import options as opt
from engine.corpus.corpus import Source
from engine.errors import InputError, describe
from engine.evaluation.options import UnitConvention
from engine.evaluation.settings import AbxSettings
from engine.export.formats import FORMATS
from engine.features.settings import FrontEndSettings
from engine.models.registry import DEFAULT_MODEL, MODELS
from engine.runs.folders import check_vacant, claimed

app = typer.Typer(
    help="Find, hear and score the phone-like units of untranscribed speech. "
    "With no command, open the dashboard.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.command()
@opt.with_reading
def serve(
    target: Annotated[str, typer.Argument(metavar="[CORPUS_OR_RUN]")] = "demo",
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="By default 5006, or else any free one.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
    *,
    source_at: opt.SourceAt,
) -> None:
    """Open the dashboard, for this machine only."""
    from auddash.server import serve

    serve(source_at(target), port, browser=browser)


@app.command()
@opt.with_reading
def info(
    corpus: opt.Corpus,
    as_json: opt.Json = False,
    *,
    source_at: opt.SourceAt,
) -> None:
    """Summarise a corpus."""
    from engine.corpus.summary import summary_rows
    from engine.runs.speech import Speech, speaker_rows

    with console.progress_bar() as progress:
        summary = Speech.load(source_at(corpus), FrontEndSettings(), progress=progress).summary
    skipped = [("Skipped", f"{each['file']}: {each['cause']}") for each in summary["skipped"]]
    console.show(summary, summary_rows(summary) + skipped, speaker_rows(summary), as_json=as_json)


@app.command()
@opt.with_reading
@opt.with_settings(FrontEndSettings)
def features(
    corpus: opt.Corpus,
    output: opt.Output,
    as_json: opt.Json = False,
    *,
    source_at: opt.SourceAt,
    chosen: dict[str, Any],
) -> None:
    """Write the front end's frames, one UTTERANCE.npy for each utterance."""
    from engine.runs.export import write_frames
    from engine.runs.speech import Speech

    check_vacant(output)
    with console.progress_bar() as progress:
        speech = Speech.load(source_at(corpus), FrontEndSettings(**chosen), progress=progress)
        write_frames(speech, speech.features.frames.__getitem__, output, progress=progress)
    frames, dimensions = speech.features.frames.shape
    counts = {
        "utterances": len(speech.corpus.utterances),
        "frames": frames,
        "dimensions": dimensions,
    }
    rows = [(name.capitalize(), f"{count:,}") for name, count in counts.items()]
    console.show(counts | {"notes": speech.notes}, rows, as_json=as_json)


@app.command()
@opt.with_reading
@opt.with_settings(*(kind.settings for kind in MODELS.values()), FrontEndSettings)
def train(
    corpus: opt.Corpus,
    output: opt.Output,
    model: Annotated[
        str | None, typer.Option(metavar="|".join(MODELS), help=f"[default: {DEFAULT_MODEL}]")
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

    source = source_at(corpus)
    with claimed(output, new=not resume), console.progress_bar() as progress:
        if resume:
            training = starting.resume(output, source, model, chosen, progress=progress)
        else:
            training = starting.begin(source, model, chosen, progress=progress)
        if heldout:
            starting.hold_out(
                training, Source(heldout, features=heldout_features), progress=progress
            )

        def forked(folder: Path) -> None:
            nonlocal output
            console.say(f"{output} has named units, so it stays as it is and goes on in {folder}")
            output = folder

        try:
            train.train(training, output, iterations, progress=progress, forked=forked)
        except KeyboardInterrupt:
            console.say(f"saved iteration {len(training.trace)} in {output}; --resume goes on")
            raise
    result = training.summary() | {"run": str(output)}
    rows = [
        ("Run", str(output)),
        ("Iterations", f"{result['iterations']}, {'' if result['settled'] else 'not '}settled"),
        ("Units", str(result["units"])),
        ("Log-likelihood", f"{result['loglik']:.3f} per frame"),
        ("Training time", f"{result['seconds']:.1f} s"),
    ]
    console.show(result, rows, as_json=as_json)


@app.command("import")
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


@app.command()
@opt.with_reading
def export(
    run: opt.Run,
    output: opt.Output,
    format_: Annotated[str, typer.Option("--format", metavar="|".join(FORMATS))],
    corpus: opt.OtherCorpus = None,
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


@app.command()
@opt.with_reading
def nmi(
    run: opt.Run,
    corpus: opt.OtherCorpus = None,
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


@app.command()
@opt.with_reading
@opt.with_settings(AbxSettings, FrontEndSettings)
def abx(
    target: Annotated[str, typer.Argument(metavar="RUN_OR_CORPUS")],
    corpus: opt.OtherCorpus = None,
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


def main() -> None:
    """Run a command. A user's mistake gives one line and exit status 2."""
    arguments = sys.argv[1:]
    if arguments == ["--version"]:
        print(f"auddash {version('auddash')}")
        return
    commands = typer.main.get_group(app).commands
    if not arguments or arguments[0] not in (*commands, "-h", "--help"):
        if arguments[1:2] and not any(each.startswith("-") for each in arguments[:2]):
            console.say(f"{arguments[0]} is not one of the commands: {', '.join(commands)}")
            sys.exit(2)
        arguments = ["serve", *arguments]
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows may lack α, or a file's name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = app(arguments, prog_name="auddash", standalone_mode=False)
    except typer.TyperException as error:
        console.say(error.format_message())
        status = 2
    except (InputError, OSError, MemoryError) as error:
        console.say(describe(error))
        status = 2
    sys.exit(status)
