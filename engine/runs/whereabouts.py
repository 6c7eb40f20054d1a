"""Finding a run's own corpus again, from where it was and what the user says now."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath

from engine.corpus.corpus import Source
from engine.corpus.files import DEMO, absolute
from engine.errors import InputError

_UNSAID = Source("")


def lost(own: Source) -> list[str]:
    """Return the folders of a corpus that are no longer there."""
    if own.parts:
        return [path for _, part in own.parts for path in lost(part)]
    return [] if own.path == DEMO or Path(own.path).is_dir() else [own.path]


def is_own(own: Source, given: Source) -> bool:
    """Return whether a source has no path, or the run's own, or is its corpus, moved."""
    if not given.path:
        return True
    if own.parts:
        said = _of_each_part(own, given)
        return bool(said) and all(map(is_own, (part for _, part in own.parts), said, strict=False))
    if given.parts:
        return False
    here, there = absolute(given.path), _as_written(own.path)
    return given.path == own.path or here == there or (bool(lost(own)) and here.name == there.name)


def own_with(own: Source, given: Source) -> Source:
    """Return the run's own source, with whatever `given` says instead."""
    said = {name: value for name, value in vars(given).items() if value != getattr(_UNSAID, name)}
    if own.parts:
        if not (of_each := _of_each_part(own, given)):
            raise InputError(f"was trained on {own.path} together; name all of them")
        parts = tuple(
            (name, own_with(part, now))
            for (name, part), now in zip(own.parts, of_each, strict=True)
        )
        return replace(replace(own, **said), path=own.path, parts=parts)
    if lost(own) and given.path in ("", own.path):
        raise InputError(
            f"its corpus is no longer at {own.path}. Where is it now? "
            "Name it after the run, or on the Runs page"
        )
    for name in ("alignment", "features"):  # those inside the corpus's folder moved with it
        path = getattr(own, name) and _as_written(getattr(own, name))
        if given.path and path and path.is_relative_to(own.path):
            said.setdefault(name, str(Path(given.path, *path.relative_to(own.path).parts)))
    return replace(own, **said)


def _as_written(path: str) -> PurePath:
    """Read a stored path by the rules of its own system, since a run can come from another."""
    return windows if (windows := PureWindowsPath(path)).drive else PurePosixPath(path)


def _of_each_part(own: Source, given: Source) -> list[Source]:
    """Return what a source says of each of a run's corpora, or nothing if it is not about them."""
    parts = [part for _, part in own.parts]
    if not given.path:
        return [_UNSAID] * len(parts)
    if not given.parts:
        moved = [part for part in parts if lost(part) and is_own(part, given)]
        return [_moved_along(part, moved[0], given) for part in parts] if moved else []
    if len(given.parts) != len(parts):
        return []
    rest, known = [part for _, part in given.parts], {}
    for place, part in enumerate(parts):  # in any order, if their names tell them apart
        if same := [each for each in rest if is_own(part, each)]:
            known[place] = same[0]
            rest.remove(same[0])
    return [known.get(place) or rest.pop(0) for place in range(len(parts))]


def _moved_along(part: Source, moved: Source, to: Source) -> Source:
    """Return where a lost corpus is, if it has kept its place beside one that was found."""
    if lost(part):
        with suppress(ValueError):  # Windows has no relative path to another drive
            there = os.path.normpath(absolute(to.path) / os.path.relpath(part.path, moved.path))
            if Path(there).is_dir():
                return Source(there)
    return _UNSAID
