"""The command that repeats the papers' experiments."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from auddash import console
from auddash import options as opt
from engine.corpus.corpus import Source
from engine.features.settings import FrontEndSettings
from engine.studies.settings import STUDIES, Options, StudySettings

if TYPE_CHECKING:
    from engine.studies.results import Results

_NAMES_HELP = " ".join(f"{name}: {about.summary}" for name, about in STUDIES.items())


@opt.with_reading
@opt.with_settings(StudySettings, FrontEndSettings)
def study(
    name: Annotated[str, typer.Argument(metavar="NAME", help=_NAMES_HELP)],
    corpus: opt.Corpora,
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", help="A new folder, or one with studies of this corpus to go on with."
        ),
    ],
    other: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CORPUS",
            help="(features, transfer) An aligned corpus of another language. May be repeated. "
            "[default: demo]",
        ),
    ] = None,
    items: Annotated[
        str | None, typer.Option(metavar="FILE", help="ABX items, in place of the alignment's.")
    ] = None,
    as_json: opt.Json = False,
    *,
    source_at: opt.SourceAt,
    chosen: dict[str, Any],
) -> None:
    """Repeat one of the papers' experiments, and save its tables and figure."""
    from engine.corpus.files import absolute
    from engine.studies.study import Study

    options = Options(source_at(corpus), others=tuple(map(Source, other or ())), items=items)
    queue = Study(name, options.changed(**chosen), absolute(str(output)))

    def announce(results: Results) -> None:
        if (waiting := results.points - results.finished) and not as_json:
            console.say(f"{waiting} of {results.points} points to do, in {queue.time_left}")

    with console.progress_bar() as bar:

        def progress(task: str, fraction: float) -> None:
            bar(f"{task} ({queue.time_left} left)" if queue.results else task, fraction)

        try:
            results = queue.run(progress, announce)
        except KeyboardInterrupt:
            if queue.results:
                console.say(queue.kept)
            raise
    saved = [("Saved in", str(queue.folder)), ("Files", ", ".join(f.name for f in queue.files))]
    tables = [table.text() for table in results.tables]
    console.show(queue.summary(), *tables, saved, as_json=as_json)
