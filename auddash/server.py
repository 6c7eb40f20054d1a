"""Serving the dashboard: the owner's one workbench, one for each visitor, and their pages."""

import asyncio
import logging
import signal
import socket
import sys
import warnings
import webbrowser
from collections.abc import Sequence
from pathlib import Path
from types import FrameType
from typing import Any
from urllib.parse import parse_qsl, urlencode

import panel as pn
from panel.io.server import Server, get_server
from panel.viewable import Viewable
from tornado.websocket import WebSocketClosedError

from auddash.state import access, classroom, heap, threads, workbench
from auddash.state.tab import Tab
from auddash.views import theme
from auddash.views.dressing import detached, with_badge
from auddash.views.shell import Shell
from auddash.views.visit import Visit
from engine import workers
from engine.corpus.corpus import Source
from engine.corpus.files import DEMO, absolute, list_corpus
from engine.errors import InputError

USUAL_PORT = 5006
LOOPBACK = "127.0.0.1"
_POLL_MILLISECONDS = 200
_SWITCH_SECONDS = 0.0005  # the wait for the interpreter's lock, after each call that frees it


def _is_news(record: logging.LogRecord) -> bool:
    """Panel prints a traceback whenever a tab is closed or reloaded in the middle of an update."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))


logging.getLogger("asyncio").addFilter(_is_news)
# BokehJS sends a new component back whole if it speaks in its first moments, which does no harm.
warnings.filterwarnings("ignore", "reference already known")


def source_from_arguments() -> Source:
    """Return the corpus or run that `panel serve auddash --args` names, or else the demo."""
    return Source(sys.argv[1] if len(sys.argv) > 1 else DEMO)


def open_tab(source: Source) -> Viewable:
    """Build the page for the tab that is being opened."""
    document = pn.state.curdoc
    assert document and pn.state.location
    document.theme = theme.PLOTS
    query = parse_qsl(pn.state.location.search.removeprefix("?"), keep_blank_values=True)
    if (kept := [pair for pair in query if pair[0] != "key"]) != query:
        pn.state.location.search = f"?{urlencode(kept)}" if kept else ""
    if not access.is_owner(document.session_context):
        visitor = access.visitor_id(document.session_context)
        return with_badge(Visit(document, visitor).page, document, access.VISITOR_COOKIE, visitor)
    tab = Tab(workbench.open_workbench(source))
    shell = Shell(tab)
    page = detached(shell.page)
    document.on_session_destroyed(lambda _: tab.close())
    # Panel drops changes that are made after the browser has fetched the page, before it is ready.
    pn.state.onload(lambda: document.add_periodic_callback(shell.poll, _POLL_MILLISECONDS))
    if access.admits_other_origins():
        return with_badge(page, document, access.OWNER_COOKIE, access.KEY)
    return page


def check_exists(source: Source) -> None:
    """Raise `InputError` unless the source is a folder, or the demo."""
    if source.path != DEMO and not Path(absolute(source.path)).is_dir():
        list_corpus(Path(source.path))  # names the cause


def start(source: Source, port: int | None, address: str = LOOPBACK, **options: Any) -> Server:
    """Listen, by default to this machine alone. Pages are served once the `io_loop` is started."""
    port = free_port([USUAL_PORT, 0] if port is None else [port], address)
    workbench.open_workbench(source)
    logging.getLogger("bokeh").setLevel(logging.ERROR)
    own = [f"{host}:{port}" for host in ("localhost", LOOPBACK)]
    server = get_server(
        lambda: open_tab(source),
        port=port,
        address=address,
        websocket_origin=own + access.other_origins,
        title="auddash",
        **options,
    )
    server.start()
    threads.keep_to_one(server.io_loop.asyncio_loop)
    return server


def url_of(server: Server) -> str:
    """Return the address of a server's page."""
    return f"http://localhost:{server.port}/"


def serve(source: Source, port: int | None, *, browser: bool) -> None:
    """Serve the dashboard to this machine alone, until Ctrl-C."""
    heap.share_one()
    check_exists(source)
    server = start(source, port)
    url = url_of(server)
    print(f"auddash is at {url} (Ctrl-C stops it)", flush=True)
    run(server, url if browser else None)


def run(server: Server, url_to_open: str | None) -> None:
    """Serve pages until Ctrl-C."""
    put_pages_first()
    stop_between_callbacks(server.io_loop.asyncio_loop)
    if url_to_open:
        server.io_loop.add_callback(threads.aside, lambda: webbrowser.open(url_to_open))
    try:
        server.io_loop.start()
    except KeyboardInterrupt:
        pass
    finally:
        close()


def put_pages_first() -> None:
    """Keep a running chain from holding up the answer to a click."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    workers.give_way()


def stop_between_callbacks(loop: asyncio.AbstractEventLoop) -> None:
    """Put off the first Ctrl-C until the loop is free: within a callback it ends in a traceback."""

    def put_off(number: int, frame: FrameType | None) -> None:
        signal.signal(number, signal.default_int_handler)
        loop.call_soon_threadsafe(signal.default_int_handler, number, None)

    signal.signal(signal.SIGINT, put_off)


def close() -> None:
    """Stop every chain, the visitors' too, and wait until it has."""
    classroom.room.close()
    workbench.close_all()


def free_port(candidates: Sequence[int], address: str) -> int:
    """Return the first of some ports that can be listened on. 0 stands for any."""
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    for candidate in candidates:
        try:
            with socket.create_server((address, candidate), family=family) as probe:
                return probe.getsockname()[1]
        except OSError as error:
            cause = error.strerror
    raise InputError(f"port {candidates[0]} cannot be used: {cause}")
