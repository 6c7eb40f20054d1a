"""The command that opens the dashboard."""

from typing import Annotated

import typer

from auddash import options as opt
from auddash.state import heap
from auddash.state.host import Host
from auddash.state.visitors import LINGER_SECONDS, MOST_VISITORS
from engine.errors import InputError

_CLASS = "Classroom"


@opt.with_reading
def serve(
    target: Annotated[str, typer.Argument(metavar="[CORPUS_OR_RUN]")] = "demo",
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="By default 5006, or else any free one.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
    classroom: Annotated[
        str | None,
        typer.Option(
            metavar="HOST",
            help="Let a class in, at this machine's NAME or NAME:PORT or a proxy's address. "
            "Each visitor gets a private chain, and can hear the corpus.",
            rich_help_panel=_CLASS,
        ),
    ] = None,
    visitors: Annotated[
        int, typer.Option(min=1, help="The most at once.", rich_help_panel=_CLASS)
    ] = MOST_VISITORS,
    linger: Annotated[
        float,
        typer.Option(
            min=0, help="Seconds for which a chain outlives its tab.", rich_help_panel=_CLASS
        ),
    ] = LINGER_SECONDS,
    address: Annotated[
        str | None,
        typer.Option(
            help="The interface to listen on. By default all, or 127.0.0.1 behind a proxy.",
            rich_help_panel=_CLASS,
        ),
    ] = None,
    *,
    source_at: opt.SourceAt,
) -> None:
    """Open the dashboard, for this machine only or for a class."""
    if classroom is None:
        if (visitors, linger, address) != (MOST_VISITORS, LINGER_SECONDS, None):
            raise InputError("--visitors, --linger and --address need --classroom")
        with heap.for_good():
            from auddash.server import serve

        return serve(source_at(target), port, browser=browser)
    host = Host.read(classroom)
    heap.restart_on_malloc()
    from auddash.hosting import host_class

    return host_class(
        source_at(target),
        host,
        port=port,
        address=address,
        most=visitors,
        linger=linger,
        browser=browser,
    )
