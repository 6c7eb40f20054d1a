"""A study's folder: what it is a study of, and the rows that are finished."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import numpy as np

from engine.damage import DAMAGE
from engine.errors import InputError
from engine.features.settings import FrontEndSettings
from engine.runs import folders
from engine.runs.imprint import Imprint
from engine.runs.speech import Speech
from engine.studies.bench import Corpora
from engine.studies.points import Point, Row

STUDY_FILE = "study.json"
_FORMAT = 1
_LEFTOVER = re.compile(r"study\.json\.[0-9a-f]{8}\.partial")
_DIFFERENCES = {
    "version": "another version of auddash",
    "front_end": "another front end",
    "minutes": "another number of minutes to train on",
    "convention": "another ABX convention",
}


def default_folder(corpora: Corpora) -> Path:
    """Return a place among the user's data that belongs to these corpora and options."""
    named = [corpora.speech, *(corpora.others if corpora.options.others else ())]
    items = corpora.options.items and _items(corpora)
    name = _digest([_terms(corpora), items, *map(_described, named)])[:12]
    return folders.data_folder() / "studies" / name


@contextmanager
def claimed(folder: Path, corpora: Corpora) -> Iterator[None]:
    """Be the only writer of a folder that is new, or holds studies of the same corpora."""
    names = folders.contents(folder)
    if folder.is_file() or not (STUDY_FILE in names or all(map(_LEFTOVER.fullmatch, names))):
        raise InputError(f"{folder}: holds something other than a study; name a new folder")
    lock = folders.locked(folder, "another study is running in it")
    try:
        _enter(folder, corpora)
        yield
    finally:
        lock.release()


def read_row(folder: Path, point: Point) -> Row | None:
    """Return a point's row, if it is finished and its file is whole."""
    file, digest = _files_of(folder, point)
    with suppress(OSError, *DAMAGE):
        row = json.loads(file.read_bytes())
        if not digest.exists() or digest.read_text(encoding="utf-8") == _digest(row):
            return row if isinstance(row, dict) else None
    return None


def write_row(folder: Path, point: Point, row: Row) -> None:
    """Keep a point's row."""
    file, digest = _files_of(folder, point)
    file.parent.mkdir(exist_ok=True)
    folders.write_whole(digest, _digest(row))
    folders.write_whole(file, json.dumps(row))


def _files_of(folder: Path, point: Point) -> tuple[Path, Path]:
    return folder / "points" / f"{point.key}.json", folder / "points" / f"{point.key}.sha256"


def _enter(folder: Path, corpora: Corpora) -> None:
    file = folder / STUDY_FILE
    kept = {"format": _FORMAT, **_terms(corpora), "corpus": _described(corpora.speech)}
    kept |= {"items": None, "others": []}  # until a study uses them
    if file.exists():
        try:
            before = json.loads(file.read_bytes())
            difference = _difference(before, corpora)
        except DAMAGE as error:
            raise InputError(f"{file}: is damaged, or not auddash's; name a new folder") from error
        if not difference:
            kept = before
        elif any(folder.glob("points/*")) or any(folder.glob("runs/*")):
            raise InputError(f"{folder}: holds results for {difference}; name a new folder")
    kept["items"] = kept["items"] or _items(corpora)
    kept["others"] = kept["others"] or [_described(other) for other in corpora.others]
    folders.write_whole(file, json.dumps(kept))


def _difference(kept: dict[str, Any], corpora: Corpora) -> str | None:
    for name, value in _terms(corpora).items():
        if kept[name] != value:
            return _DIFFERENCES[name]
    if change := _change(kept["corpus"], corpora.speech):
        return f"another corpus, {kept['corpus']['name']} ({change})"
    if kept["items"] and _items(corpora) not in (None, kept["items"]):
        return "other ABX items"
    before, now = kept["others"], corpora.others
    if before and now and (len(before) != len(now) or any(map(_change, before, now, strict=True))):
        return f"other sources of another language ({', '.join(each['name'] for each in before)})"
    return None


def _terms(corpora: Corpora) -> dict[str, Any]:
    options, release = corpora.options, None
    with suppress(PackageNotFoundError):
        release = version("auddash")
    front_end = options.front_end.to_dict().items() - FrontEndSettings().to_dict().items()
    return {
        "version": release,
        "front_end": dict(sorted(front_end)),
        "minutes": options.settings.minutes,
        "convention": options.settings.convention,
    }


def _described(speech: Speech) -> dict[str, Any]:
    """Return what tells a corpus from another, wherever it is moved to."""
    corpus = speech.corpus
    tiers = (corpus.phones.get(each.id) for each in corpus.utterances)
    return {
        "name": corpus.name,
        "speakers": _digest([each.speaker for each in corpus.utterances]),
        "alignment": _digest([t and [t.starts.tolist(), t.ends.tolist(), t.labels] for t in tiers]),
        "layout": str(speech.imprint.layout),
        "levels": [float(f"{level:.4g}") for level in speech.imprint.levels],
    }


def _change(kept: dict[str, Any], speech: Speech) -> str | None:
    now, unused = _described(speech), np.zeros(0, np.uint8)
    imprint = Imprint(np.array(kept["layout"]), np.array(kept["levels"], float), unused)
    changed = [name for name in ("speakers", "alignment") if kept[name] != now[name]]
    return imprint.change(speech) or (f"not the same {changed[0]}" if changed else None)


def _items(corpora: Corpora) -> str | None:
    if (items := corpora.items) is None:
        return "none" if corpora.about.uses_abx else None
    columns = items.utterance, items.onset, items.offset, items.phone, items.context, items.speaker
    return _digest([column.tolist() for column in columns])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
