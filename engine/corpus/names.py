"""Utterance ids, and the other names by which a text file may mean an utterance."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path


def tidy(name: str) -> str:
    """Return a file's name in composed Unicode, with `?` for bytes that are not text."""
    return unicodedata.normalize("NFC", name.encode("utf-8", "replace").decode("utf-8"))


def fold(name: str) -> str:
    """Return a name as Windows and macOS compare it: whatever its case and composition."""
    return tidy(name).casefold()


def one_word(name: str) -> str:
    """Return a name as a CTM can hold it."""
    return re.sub(r"\s", "_", name)


def look_alikes(file: Path, labels: Iterable[str], what: str) -> list[str]:
    """Return a note on the first two labels that a person would take for one, if any are."""
    seen: dict[str, str] = {}
    for label in dict.fromkeys(labels):
        plain = " ".join(label.casefold().split())
        if (other := seen.setdefault(plain, label)) != label:
            how = "case" if other.casefold() == label.casefold() else "spacing"
            return [f"{file}: {other!r} and {label!r} differ only in {how}, and are two {what}s"]
    return []


def relative_names(files: Sequence[Path], folder: Path | None = None) -> list[str]:
    """Return each file's path, with `/`, from `folder` or the deepest one that holds them all."""
    if folder is None:
        parents = list({os.path.dirname(file) for file in files})  # noqa: PTH120
        with suppress(ValueError):  # on Windows they may lie on several drives
            folder = Path(os.path.commonpath(parents))
    top = folder.parts if folder else ()
    return [
        tidy("/".join(file.parts[len(top) :]) if file.parts[: len(top)] == top else file.as_posix())
        for file in files
    ]


class Names:
    """The ids of some files: the name without its extension, or the path where names collide.

    Names that differ only in letter case collide, as they would when exported on Windows.
    """

    def __init__(self, files: Sequence[Path], folder: Path, ids: Sequence[str] = ()) -> None:
        """`ids` are the files' own, if a table gives them."""
        paths, whole = relative_names(files), relative_names(files, folder)
        forms = [_forms(path) for path in paths]
        uses = [Counter(form[level].casefold() for form in forms) for level in range(2)]
        self.given = set(ids)
        self.ids = list(ids) or [
            next((form[i] for i in range(2) if uses[i][form[i].casefold()] == 1), form[2])
            for form in forms
        ]
        meanings = _unambiguous(
            (alias, id_)
            for id_, form, path in zip(self.ids, forms, whole, strict=True)
            for alias in (*form, *_forms(path)[1:], path.rpartition("/")[2])
        )
        self._meanings = meanings | {id_: id_ for id_ in self.ids}
        self._folded: dict[str, str | None] = {}

    def add(self, ids: Sequence[str]) -> None:
        """Know these ids too, which a table gives to parts of the files."""
        self.given.update(ids)
        self.ids = list(dict.fromkeys([*ids, *self.ids]))
        self._meanings |= {id_: id_ for id_ in ids}
        self._folded.clear()

    def allow_underscores(self) -> None:
        """Know each id also with `_` for its spaces, as an exported CTM writes it."""
        for id_ in self.ids:
            self._meanings.setdefault(one_word(id_), id_)
        self._folded.clear()

    def find(self, name: str) -> str | None:
        """Return the id of the one file that `name` can mean: as written, or else in any case."""
        if id_ := self._meanings.get(name) or self._meanings.get(name := name.replace("\\", "/")):
            return id_
        if not self._folded:
            self._folded = _unambiguous((a.casefold(), b) for a, b in self._meanings.items())
        return self._folded.get(name.casefold())

    def unmatched(self, file: Path, strays: dict[str, int]) -> str:
        """Describe the ids in a text file, given with their lines, that mean no utterance."""
        name, line = next(iter(strays.items()))
        others = f", nor do {len(strays) - 1} other ids" if len(strays) > 1 else ""
        return (
            f"{file}, line {line}: {name[:80]!r} matches no utterance{others}; "
            f"ids here are like {self.ids[0]!r}"
        )


def _forms(path: str) -> tuple[str, str, str]:
    bare = path.rpartition(".")[0] or path
    return bare.rpartition("/")[2], bare, path


def _unambiguous(aliases: Iterable[tuple[str, str | None]]) -> dict[str, str | None]:
    """Return the id that each alias stands for, or None if it stands for several."""
    meanings: dict[str, str | None] = {}
    for alias, id_ in aliases:
        meanings[alias] = id_ if meanings.get(alias, id_) == id_ else None
    return meanings
