"""The runs that the dashboard lists: its own, and others that it has been shown."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from engine.corpus.corpus import Source
from engine.damage import DAMAGE
from engine.runs import folders
from engine.runs.folders import LOCK_FILE, NAME_FILE, RUN_FILE

LONGEST_NAME = 200
_AUTOMATIC = ".automatic"


@dataclass(frozen=True)
class Listed:
    """What a list says of a run, without reading its checkpoint."""

    folder: Path
    name: str
    changed: float
    corpus: str
    iteration: int
    units: int


def new_folder() -> Path:
    """Make an empty folder for a run in the library."""
    return folders.dated_folder(_root(), "run")


def remember(folder: Path) -> None:
    """Keep listing a run that the user has opened, wherever it lies, for as long as it is there."""
    folder = folder.resolve()
    if folder.parent == _root().resolve():
        spare(folder)
    else:
        with suppress(OSError):  # a list is no reason not to open a run
            _root().mkdir(parents=True, exist_ok=True)
            pointer = _root() / f"{hashlib.sha256(bytes(folder)).hexdigest()[:16]}.link"
            folders.write_whole(pointer, json.dumps(str(folder)))


def list_runs() -> list[Listed]:
    """Return the library's runs, those remembered and those in the working folder, newest first."""
    found = {*folders.subfolders(_root()), *folders.subfolders(Path.cwd())}
    for pointer in _root().glob("*.link"):
        with suppress(OSError, *DAMAGE):
            found.add(Path(json.loads(pointer.read_bytes())))
    runs = filter(None, map(_listed, {folder.resolve() for folder in found}))
    return sorted(runs, key=lambda run: (-run.changed, run.name))


def name_of(folder: Path) -> str:
    """Return the name that a run was given, or else its folder's."""
    with suppress(OSError, ValueError):
        return (folder / NAME_FILE).read_text(encoding="utf-8-sig").strip() or folder.name
    return folder.resolve().name


def rename(folder: Path, name: str) -> None:
    """Give a run a name. Its folder keeps its own."""
    folders.write_whole(folder / NAME_FILE, " ".join(name.split())[:LONGEST_NAME])


def delete(folder: Path) -> None:
    """Remove a run's own files, and then its folder unless the user keeps others in it."""
    with folders.claimed(folder, new=False):
        for file in folder.iterdir():
            if folders.OWN_FILE.fullmatch(file.name):
                file.unlink()
    with suppress(OSError):
        (folder / LOCK_FILE).unlink(missing_ok=True)
        folder.rmdir()


def replace_automatic(folder: Path, checkpoint: str, name: str) -> None:
    """Note a run that nobody asked for, and delete earlier such runs that are still as noted."""
    own = _note_of(folder)
    with suppress(OSError):
        folders.write_whole(own, json.dumps([checkpoint, name]))
    for note in set(_root().glob(f"*{_AUTOMATIC}")) - {own}:
        with suppress(OSError, *DAMAGE):  # such as while another process trains it
            if _is_untouched(earlier := note.with_suffix(""), *json.loads(note.read_bytes())):
                delete(earlier)
            note.unlink()


def spare(folder: Path) -> None:
    """Never let `replace_automatic` delete this run of the library."""
    with suppress(OSError):
        _note_of(folder).unlink()


def _note_of(folder: Path) -> Path:
    return _root() / f"{folder.name}{_AUTOMATIC}"


def _is_untouched(folder: Path, checkpoint: str, name: str) -> bool:
    """Return whether a run has not moved on, and has no other name, notes, scores or files."""
    files = {file.name for file in folder.glob("*")} - {LOCK_FILE}
    return files == {checkpoint, RUN_FILE, NAME_FILE, "trace.csv"} and name_of(folder) == name


def record_scores(
    folder: Path,
    kind: Literal["units", "abx"],
    source: Source,
    iteration: int,
    scores: dict[str, Any],
) -> None:
    """Keep scores with a run, if they are on its own corpus and its folder can be written."""
    with suppress(OSError, *DAMAGE):
        if Source.from_dict(json.loads((folder / RUN_FILE).read_bytes())["corpus"]) == source:
            text = json.dumps(scores | {"iteration": iteration}, indent=2)
            folders.write_whole(folder / f"scores-{kind}.json", text)


def recorded_scores(folder: Path) -> dict[str, tuple[float, int]]:
    """Return a run's recorded NMI and ABX error across speakers, each with its iteration."""
    found = {}
    for kind, name in (("units", "nmi"), ("abx", "across")):
        with suppress(OSError, *DAMAGE):
            scores = json.loads((folder / f"scores-{kind}.json").read_bytes())
            found[name] = float(scores[name]), int(scores["iteration"])
    return found


def _root() -> Path:
    return folders.data_folder() / "runs"


def _listed(folder: Path) -> Listed | None:
    """Return None unless it is a run of auddash's: other tools write a run.json too."""
    try:
        changed = (folder / RUN_FILE).stat().st_mtime
        about = json.loads((folder / RUN_FILE).read_bytes())
        if not folders.LEFTOVER.fullmatch(about["checkpoint"]):
            return None
        corpus, iteration = Path(about["corpus"]["path"]).name, int(about["status"]["iteration"])
        return Listed(folder, name_of(folder), changed, corpus, iteration, int(about["units"]))
    except (OSError, *DAMAGE):
        return None
