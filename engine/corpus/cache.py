"""Arrays kept on disk between sessions, under a key of all that they were made from.

An entry is a folder of `.npy` files with a name of its own, which counts once its list of
checksums is there. No file is ever replaced, so processes need no lock, and Windows no exception.
"""

import hashlib
import json
import os
import re
import shutil
import time
import uuid
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from engine.arrays import Floats, State
from engine.damage import DAMAGE

MOST_BYTES = 5_000_000_000
"""The cache's size, beyond which the least recently used entries go. The newest always stays."""

LARGE_BYTES = 1_000_000_000
MOST_LARGE = 4
"""Entries of that size or more are counted apart, so that small ones never push them out."""

Allocate = Callable[[int, int], Floats]
"""Gives an entry's one large array, rows × columns, which lies on disk as it is filled."""

_CODE = ("*.py", "corpus/**/*.py", "features/**/*.py")
_LIBRARIES = ("kaldi-native-fbank", "numba", "numpy", "scipy", "soundfile", "soxr")
_CHECKSUMS = "checksums.json"
_ENTRY = re.compile(r"[0-9a-f]{32}-[0-9a-f]{8}")
_ABANDONED_SECONDS = 24 * 3600
_SPARE_BYTES = 100_000_000
_SAMPLED_BLOCKS, _SAMPLED_BYTES = 64, 1 << 16


def folder() -> Path:
    """Return the folder that holds the entries."""
    base = os.environ.get("AUDDASH_CACHE") or platformdirs.user_cache_dir("auddash", False)
    return Path(base).expanduser() / "arrays"


def stamps(files: Iterable[Path | None]) -> list[tuple[str, int, int, int] | None]:
    """Return for each file something that changes whenever the file does."""

    def stamp(file: Path) -> tuple[str, int, int, int] | None:
        with suppress(OSError):
            status = file.stat()
            return str(file), status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return None

    return [stamp(file) if file else None for file in files]


def cached(key: object, make: Callable[[Allocate], State], *, revision: str = "") -> State:
    """Return the read-only arrays that `make` gives, from disk if they were made before.

    `key` is anything that JSON can hold. Where nothing can be written, they stay in memory. An
    entry with a `revision` outlasts upgrades, until that is changed.
    """
    whole = json.dumps([revision or _code_digest(), key])
    digest = hashlib.sha256(whole.encode("ascii")).hexdigest()[:32]
    for checksums in sorted(folder().glob(f"{digest}-*/{_CHECKSUMS}")):
        try:
            return _load(checksums.parent)
        except (OSError, *DAMAGE):
            _remove(checksums.parent)
    entry = folder() / f"{digest}-{uuid.uuid4().hex[:8]}"
    try:
        arrays = make(lambda rows, columns: _allocate(entry, rows, columns))
    except BaseException:
        _remove(entry)
        raise
    try:
        _save(entry, arrays)
        _evict(keep=entry)
    except OSError:
        _remove(entry)
    return _read_only(arrays)


def cached_json(key: object, make: Callable[[], object]) -> Any:
    """Do as `cached` does, for anything that JSON can hold. Tuples come back as lists."""
    stored = cached(key, lambda _: {"json": np.frombuffer(json.dumps(make()).encode(), np.uint8)})
    return json.loads(stored["json"].tobytes())


def derived(key: object, array: Floats, make: Callable[[], State]) -> State:
    """Do as `cached` does, for what is worked out from an array, if that is a large entry's."""
    mapped: Any = array
    while isinstance(mapped, np.ndarray) and not isinstance(mapped, np.memmap):
        mapped = mapped.base
    if array.nbytes >= LARGE_BYTES and isinstance(mapped, np.memmap) and mapped.filename:
        entry = Path(mapped.filename).parent.name
        if _ENTRY.fullmatch(entry) and mapped.shape == array.shape:
            return cached([key, entry], lambda _: make())
    return make()


def has_room(place: Path, size: int) -> bool:
    """Make a folder, and say if a file fits. Writing to a mapped file on a full disk is fatal."""
    place.mkdir(parents=True, exist_ok=True)
    return shutil.disk_usage(place).free > size + _SPARE_BYTES


@cache
def _code_digest() -> str:
    """Digest the code that fills the cache, so that an upgrade never reads an old entry."""
    engine = Path(__file__).parents[1]
    sources = [file.read_bytes() for glob in _CODE for file in sorted(engine.glob(glob))]
    versions = [version(library).encode("utf-8") for library in _LIBRARIES]
    return hashlib.sha256(b"\0".join([*sources, *versions])).hexdigest()


def _read_only(arrays: State) -> State:
    views = {name: array.view(np.ndarray) for name, array in arrays.items()}
    for view in views.values():
        view.flags.writeable = False
    return views


def _checksum(file: Path) -> int:
    """Of a large file, only its size and some blocks: it was flushed before its entry counted."""
    checksum, size = 0, file.stat().st_size
    with file.open("rb") as stream:
        if size >= LARGE_BYTES:
            checksum = zlib.crc32(str(size).encode())
            for start in np.linspace(0, max(size - _SAMPLED_BYTES, 0), _SAMPLED_BLOCKS):
                stream.seek(int(start))
                checksum = zlib.crc32(stream.read(_SAMPLED_BYTES), checksum)
        while block := stream.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _allocate(entry: Path, rows: int, columns: int) -> Floats:
    with suppress(OSError):
        if has_room(entry, 4 * rows * columns):
            return np.lib.format.open_memmap(entry / "large.npy", "w+", np.float32, (rows, columns))
    return np.zeros((rows, columns), np.float32)


def _save(entry: Path, arrays: State) -> None:
    entry.mkdir(parents=True, exist_ok=True)
    checksums = []
    for name, array in arrays.items():
        file = entry / ("large.npy" if isinstance(array, np.memmap) else f"{name}.npy")
        if not isinstance(array, np.memmap):
            np.save(file, array, allow_pickle=False)
        elif file.stat().st_size >= LARGE_BYTES:
            array.flush()
        checksums.append((name, file.name, _checksum(file)))
    draft = entry / "draft.json"
    draft.write_text(json.dumps(checksums), encoding="utf-8")
    (entry / f"{_checksum(draft)}.crc").touch()
    draft.rename(entry / _CHECKSUMS)


def _load(entry: Path) -> State:
    if any(mark.stem != str(_checksum(entry / _CHECKSUMS)) for mark in entry.glob("*.crc")):
        raise ValueError(f"{entry / _CHECKSUMS} is damaged")
    arrays = {}
    for name, file, checksum in json.loads((entry / _CHECKSUMS).read_text(encoding="utf-8")):
        if _checksum(entry / file) != checksum:
            raise ValueError(f"{entry / file} is damaged")
        arrays[name] = np.load(entry / file, mmap_mode="r" if file == "large.npy" else None)
    with suppress(OSError):
        os.utime(entry)
    return _read_only(arrays)


def _remove(entry: Path) -> None:
    with suppress(OSError):
        (entry / _CHECKSUMS).unlink()
    shutil.rmtree(entry, ignore_errors=True)


def _evict(keep: Path) -> None:
    entries = []
    for entry in folder().iterdir():
        with suppress(OSError):  # another process may be evicting too
            if _ENTRY.fullmatch(entry.name):
                size = sum(file.stat().st_size for file in entry.iterdir())
                entries.append((entry == keep, entry.stat().st_mtime, size, entry))
    total = large = 0
    for kept, used, size, entry in sorted(entries, reverse=True):
        if (entry / _CHECKSUMS).exists():
            is_large = size >= LARGE_BYTES
            total, large = total + size * (not is_large), large + is_large
            if (large > MOST_LARGE if is_large else total > MOST_BYTES) and not kept:
                _remove(entry)
        elif time.time() - used > _ABANDONED_SECONDS:
            _remove(entry)
