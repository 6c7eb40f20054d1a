"""Serving the dashboard: one workbench for the process, and a page of it for each tab."""

import logging
import socket
import sys
import webbrowser
from pathlib import Path

import panel as pn
from panel.io.server import Server, get_server
from panel.viewable import Viewable
from tornado.websocket import WebSocketClosedError

from auddash.state import access, workbench
from auddash.state.tab import Tab
from auddash.views import theme
from auddash.views.shell import Shell, visitor_page
from engine.corpus.corpus import Source
from engine.corpus.files import DEMO, absolute, list_corpus
from engine.errors import InputError

_USUAL_PORT = 5006
_ADDRESS = "127.0.0.1"
_POLL_MILLISECONDS = 200


def _is_news(record: logging.LogRecord) -> bool:
    """Panel prints a traceback whenever a tab is closed or reloaded in the middle of an update."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))


logging.getLogger("asyncio").addFilter(_is_news)


def source_from_arguments() -> Source:
    """Return the corpus or run that `panel serve auddash --args` names, or else the demo."""
    return Source(sys.argv[1] if len(sys.argv) > 1 else DEMO)


def open_tab(source: Source) -> Viewable:
    """Build the page for the tab that is being opened."""
    document = pn.state.curdoc
    if document is None or not access.is_owner(document.session_context):
        return visitor_page()
    document.theme = theme.PLOTS
    tab = Tab(workbench.open_workbench(source))
    shell = Shell(tab)
    document.on_session_destroyed(lambda _: tab.close())
    # Panel drops changes that are made after the browser has fetched the page, before it is ready.
    pn.state.onload(lambda: document.add_periodic_callback(shell.refresh, _POLL_MILLISECONDS))
    return shell.page


def check_exists(source: Source) -> None:
    """Raise `InputError` unless the source is a folder, or the demo."""
    if source.path != DEMO and not Path(absolute(source.path)).is_dir():
        list_corpus(Path(source.path))  # names the cause


def start(source: Source, port: int | None) -> Server:
    """Listen to this machine alone. Pages are served once this thread starts the `io_loop`."""
    port = _free_port(port)
    workbench.open_workbench(source)
    logging.getLogger("bokeh").setLevel(logging.ERROR)
    server = get_server(
        lambda: open_tab(source),
        port=port,
        address=_ADDRESS,
        websocket_origin=[f"{host}:{port}" for host in ("localhost", _ADDRESS)],
        title="auddash",
    )
    server.start()
    return server


def url_of(server: Server) -> str:
    """Return the address of a server's page."""
    return f"http://localhost:{server.port}/"


def serve(source: Source, port: int | None, *, browser: bool) -> None:
    """Serve the dashboard to this machine alone, until Ctrl-C."""
    check_exists(source)
    server = start(source, port)
    url = url_of(server)
    print(f"auddash is at {url} (Ctrl-C stops it)", flush=True)
    if browser:
        server.io_loop.run_in_executor(None, webbrowser.open, url)
    try:
        server.io_loop.start()
    except KeyboardInterrupt:
        pass
    finally:
        workbench.close_all()


def _free_port(port: int | None) -> int:
    """Return the port that was asked for, or without one the usual port or any other."""
    for candidate in [_USUAL_PORT, 0] if port is None else [port]:
        try:
            with socket.create_server((_ADDRESS, candidate)) as probe:
                return probe.getsockname()[1]
        except OSError as error:
            cause = error.strerror
    raise InputError(f"port {port} cannot be used: {cause}")
