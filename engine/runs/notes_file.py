"""A run's notes on disk: names by the snapshot they were given to, and tiers by their corpus."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine.damage import DAMAGE, one_line, typed
from engine.errors import InputError
from engine.models.protocol import Snapshot
from engine.runs.folders import NOTES_FILE, RUN_FILE, write_whole
from engine.runs.notes import Found, Notes

Section = dict[str, Any]


@dataclass(frozen=True)
class OtherCorpus:
    """A corpus that a run is applied to. Either field finds it again, if it grows or moves."""

    path: str
    layout: str


@dataclass(frozen=True, eq=False)
class NotesFile:
    """The part of the file that holds for one snapshot and corpus. The rest is kept as it is."""

    folder: Path
    snapshot: Snapshot
    corpus: OtherCorpus | None = None
    """None stands for the run's own."""

    def read(self) -> Notes:
        """Return the notes, which are empty if there is no file."""
        with _sections(self.folder) as (names, tiers):
            return self._take(names, tiers)

    def write(self, before: Notes, after: Notes) -> Notes:
        """Make a change to what the file holds now, and return the result.

        The caller must have claimed the run if the change is to its units.
        """
        with _sections(self.folder) as (names, tiers):
            notes = self._take(names, tiers).merged(before, after)
        if notes.units:
            units = {str(unit): vars(own) for unit, own in sorted(notes.units.items())}
            names.append({"snapshot": self._mark, "units": units})
        if notes.tiers:
            found = {name: list(map(vars, own)) for name, own in notes.tiers.items()}
            tiers.append({"corpus": self.corpus and vars(self.corpus), "tiers": found})
        text = json.dumps({"names": names, "accepted": tiers}, indent=1, ensure_ascii=False)
        # Half a character, as in a folder's name that is not UTF-8, becomes JSON's own escape.
        write_whole(self.folder / NOTES_FILE, text.encode(errors="backslashreplace").decode())
        return notes

    @property
    def _mark(self) -> Section:
        return _mark(vars(self.snapshot.status), len(self.snapshot.unit_ids))

    def _take(self, names: list[Section], tiers: list[Section]) -> Notes:
        """Remove its own sections from the lists, and return what they hold."""
        notes = Notes()
        for section in [each for each in names if each["snapshot"] == self._mark]:
            names.remove(section)
            for unit, own in section["units"].items():
                notes = notes.named([int(unit)], own["name"]).noted(int(unit), own["note"])
        for section in [each for each in tiers if self._is_about(each["corpus"])]:
            tiers.remove(section)
            for name, rows in section["tiers"].items():
                notes = notes.with_found(name, (typed(Found(**row)) for row in rows))
        return notes

    def _is_about(self, corpus: Section | None) -> bool:
        if corpus is None or self.corpus is None:
            return corpus is self.corpus
        return bool(corpus.items() & vars(self.corpus).items())


def is_pinned(folder: Path) -> bool:
    """Return whether units are named at the iteration where the run stands on disk."""
    with _sections(folder) as (names, _):
        if not names:
            return False
        about = json.loads((folder / RUN_FILE).read_bytes())
        return _mark(about["status"], about["units"]) in [each["snapshot"] for each in names]


def stamp(folder: Path) -> object:
    """Return a value that changes whenever the file does."""
    with suppress(OSError):
        status = (folder / NOTES_FILE).stat()
        return status.st_mtime_ns, status.st_size, status.st_ino
    return None


def _mark(status: Mapping[str, Any], units: int) -> Section:
    return {"iteration": status["iteration"], "units": units, "loglik": float(status["loglik"])}


@contextmanager
def _sections(folder: Path) -> Iterator[tuple[list[Section], list[Section]]]:
    """Yield the file's two lists. A damaged file is refused, so that it is never written over."""
    path = folder / NOTES_FILE
    try:
        held = json.loads(path.read_bytes()) if path.exists() else {"names": [], "accepted": []}
        yield list(held["names"]), list(held["accepted"])
    except DAMAGE as error:
        cause = f"{type(error).__name__}: {one_line(error)}"
        raise InputError(f"{path}: is damaged ({cause}); mend it, or move it away") from error
