"""The command that opens the dashboard."""

from typing import Annotated

import typer

from auddash import options as opt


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
