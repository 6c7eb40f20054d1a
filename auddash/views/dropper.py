"""The place to drop files on, and the microphone. dropper.js is its other half."""

import shutil
from pathlib import Path
from typing import Any

from auddash.state import inbox
from auddash.state.workbench import Workbench
from auddash.views.pieces.piece import Scripted, style
from engine.corpus.corpus import Source
from engine.errors import describe

_STYLE = """
.zone { border: 1.5px dashed var(--edge); border-radius: 8px; padding: 10px; text-align: center; }
.zone.over { border-color: var(--accent); background: var(--ground); }
p { color: var(--muted); margin: 0 0 8px; overflow-wrap: anywhere; }
"""


class Dropper(Scripted):
    """Copies what it is given to a folder of its own, in pieces, and opens that.

    Panel's own droppers hold whole files in memory, and forget the folders that name speakers.
    """

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    _stylesheets = [*style(__file__), _STYLE]  # noqa: RUF012

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(sizing_mode="stretch_width", margin=(8, 0, 0, 0))
        self._workbench = workbench
        self._folder: Path | None = None

    def _handle_msg(self, message: dict[str, Any]) -> None:
        try:
            self._take(**message)
        except Exception as error:
            self._send_msg({"error": describe(error)})
        else:
            self._send_msg({"error": None})

    def _take(self, step: str, **given: Any) -> None:
        workbench = self._workbench
        if step == "begin":
            if given["recorded"]:
                workbench.recordings = workbench.recordings or inbox.new_folder("recorded")
            self._folder = (
                workbench.recordings if given["recorded"] else inbox.new_folder("dropped")
            )
            assert self._folder
            inbox.check_room(self._folder, given["files"], given["size"])
        elif self._folder and step == "piece":
            inbox.receive(self._folder, **given)
        elif self._folder:
            folder, self._folder = self._folder, None
            if step == "end":
                inside = list(folder.iterdir())
                only_a_folder = len(inside) == 1 and inside[0].is_dir()
                workbench.open(
                    Source(str(inside[0] if only_a_folder else folder)), kind=workbench.kind
                )
            elif folder != workbench.recordings:  # copies, half made
                shutil.rmtree(folder, ignore_errors=True)
