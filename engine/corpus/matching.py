"""Finding the recording that an annotation file belongs to."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PureWindowsPath

from engine.corpus.formats.annotation import Link
from engine.corpus.names import fold

_ADDITION = re.compile(r"[-_ .][^\W\d_]{2,}$")  # as in story_phones.TextGrid and story.wav.lab


class Matcher:
    """Matches by a media link, and then by name in any case, preferring the nearest folder."""

    def __init__(self, files: Mapping[str, Path]) -> None:
        self._by_place: dict[tuple[str, str], list[str]] = {}
        self._by_stem: dict[str, list[str]] = {}
        self._folders: dict[str, set[str]] = {}
        self._names = {id_: fold(file.name) for id_, file in files.items()}
        self._parent_of = {id_: fold(file.parent.name) for id_, file in files.items()}
        self._parents = set(self._parent_of.values())
        for id_, file in files.items():
            stem = fold(file.stem)
            self._by_place.setdefault((fold(str(file.parent)), stem), []).append(id_)
            self._by_stem.setdefault(stem, []).append(id_)
            self._folders[id_] = set(map(fold, file.parts[:-1]))

    def find(self, file: Path) -> list[str]:
        """Return the ids of the recordings whose names fit best: none, one, or several that tie."""
        stem = fold(file.stem)
        return self._named(file, stem) or self._named(file, _ADDITION.sub("", stem))

    def follow(self, file: Path, link: Link) -> list[str]:
        """Return the ids of the recordings that fit one of a file's links best."""
        for path in link.paths:
            target = Path(os.path.normpath(file.parent / PureWindowsPath(path).as_posix()))
            stem = fold(target.stem)
            ids = self._beside(target, stem) or self._beside(file, stem)
            if ids := ids or self._moved(file, target):
                return [id_ for id_ in ids if self._names[id_] == fold(target.name)] or ids
        return []

    def distance(self, file: Path, id_: str) -> tuple[bool, bool, int]:
        """Return a key that sorts a recording's annotation files by how well their paths fit."""
        if id_ not in self._folders:  # a Kaldi segment
            return False, False, 0
        stem = fold(file.stem)
        is_exact = id_ in self._by_stem.get(stem, ())
        is_beside = id_ in self._beside(file, stem if is_exact else _ADDITION.sub("", stem))
        shared = self._folders[id_].intersection(map(fold, file.parts[:-1]))
        return not is_exact, not is_beside, -len(shared)

    def _beside(self, file: Path, stem: str) -> list[str]:
        return self._by_place.get((fold(str(file.parent)), stem), [])

    def _named(self, file: Path, stem: str) -> list[str]:
        if beside := self._beside(file, stem):
            return beside
        ids = [id_ for id_ in self._by_stem.get(stem, []) if self._may_be_for(file, id_)]
        return self._nearest([file], ids)

    def _moved(self, file: Path, target: Path) -> list[str]:
        """Look elsewhere for the target of a file's link."""
        ids = [
            id_
            for id_ in self._by_stem.get(fold(target.stem), [])
            if self._parent_of[id_] == fold(target.parent.name)
            or (self._may_be_for(file, id_) and self._may_be_for(target, id_))
        ]
        return self._nearest([file, target], ids)

    def _may_be_for(self, file: Path, id_: str) -> bool:
        """`ben/1.lab` is not for `ana/1.wav`, if there are recordings in `ben`."""
        parent = fold(file.parent.name)
        return parent not in self._parents or parent in self._folders[id_]

    def _nearest(self, files: Sequence[Path], ids: list[str]) -> list[str]:
        if len(ids) < 2:
            return ids
        folders = {fold(part) for file in files for part in file.parts[:-1]}
        shared = [len(folders & self._folders[id_]) for id_ in ids]
        most = max(shared)
        return [id_ for id_, count in zip(ids, shared, strict=True) if count == most]
