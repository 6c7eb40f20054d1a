"""The dashboard in a notebook: served from a background thread, and shown in a frame."""

import asyncio
import threading
from concurrent.futures import Future
from dataclasses import replace

from markupsafe import Markup
from panel.io.server import Server

from auddash import server
from auddash.facades.corpus import AnyPath, Corpus, source_of
from auddash.facades.run import Run
from auddash.state import workbench
from engine.corpus.corpus import Source
from engine.corpus.files import DEMO, absolute
from engine.features.settings import FrontEndSettings

_FRAME = Markup(
    '<iframe src="{url}" title="auddash" allow="autoplay; microphone" '
    'style="width: 100%; height: {height}px; border: 0"></iframe>'
    '<a href="{url}" target="_blank" rel="noopener">Open in a tab of its own</a>'
)

_open: Dashboard | None = None


class Dashboard:
    """The process's one dashboard, for this machine alone. A notebook displays it."""

    def __init__(self, source: Source) -> None:
        self.height = 760
        """Of the frame, in pixels."""
        self._first = source
        self._shown: tuple[Source, object] = source, None
        started: Future[Server] = Future()
        self._thread = threading.Thread(target=self._serve, args=(started,), daemon=True)
        self._thread.start()
        self._server = started.result()
        self.url = server.url_of(self._server)
        """Where any browser on this machine finds it."""
        # Unlike `atexit`, this comes before the thread pool stops, so a chain can end and be saved.
        threading._register_atexit(self.close)  # type: ignore[attr-defined]

    def __repr__(self) -> str:
        return f"<Dashboard at {self.url}>" if self._thread.is_alive() else "<Dashboard, closed>"

    def _repr_html_(self) -> str | None:
        return _FRAME.format(url=self.url, height=self.height) if self._thread.is_alive() else None

    def close(self) -> None:
        """Stop serving and training, and wait until that is done."""
        if self._thread.is_alive():
            self._server.io_loop.add_callback(self._server.io_loop.stop)
            self._thread.join()

    def _serve(self, started: Future[Server]) -> None:
        with asyncio.Runner():  # gives the thread an event loop, and ends its tasks afterwards
            try:
                serving = server.start(self._first, None)
            except Exception as error:
                started.set_exception(error)
                return
            started.set_result(serving)
            try:
                serving.io_loop.start()
            finally:
                serving.stop()
                workbench.close_all()

    def _show(self, source: Source, front_end: FrontEndSettings | None) -> None:
        """Open something else. The same again goes on undisturbed, as when a cell is run twice."""
        wanted = source, front_end and front_end.to_dict()
        if wanted != self._shown:
            self._shown = wanted
            self._server.io_loop.add_callback(
                lambda: workbench.open_workbench(self._first).open(source, front_end)
            )


def dashboard(corpus_or_run: Corpus | Run | AnyPath = DEMO) -> Dashboard:
    """Open a corpus or a run in the dashboard. As a cell's last line, it shows in the notebook.

    The browser must be on the same machine. A run in memory is copied to the dashboard's list of
    runs, and what is done there does not change the `Run`. A later call reuses the dashboard.
    """
    global _open
    front_end = None
    if isinstance(corpus_or_run, Corpus):
        front_end = corpus_or_run._speech.front_end.settings
    source = source_of(
        corpus_or_run._on_disk() if isinstance(corpus_or_run, Run) else corpus_or_run
    )
    if source.path != DEMO and not source.parts:  # the notebook may change its working folder
        server.check_exists(source)
        source = replace(source, path=str(absolute(source.path)))
    if _open is None or not _open._thread.is_alive():
        _open = Dashboard(source)
    _open._show(source, front_end)
    return _open
