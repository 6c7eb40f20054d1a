"""Cache entries that outlast upgrades, for an encoder's work, which takes minutes an hour."""

import hashlib
import json
import uuid
from collections.abc import Callable
from contextlib import suppress

from engine.arrays import State
from engine.corpus import cache

REVISION = "encoder 1"
"""Stands in the key for the code's digest. Raise it when this folder's results, or the samples
that `engine.corpus.audio` reads, change."""


def cached(key: object, make: Callable[[cache.Allocate], State]) -> State:
    """Do as `cache.cached` does, under `REVISION`."""
    digest = hashlib.sha256(json.dumps([REVISION, key]).encode("ascii")).hexdigest()[:32]
    for checksums in sorted(cache.folder().glob(f"{digest}-*/{cache._CHECKSUMS}")):
        with suppress(OSError, ValueError, TypeError, KeyError):
            return cache._load(checksums.parent)
        cache._remove(checksums.parent)
    entry, kept = cache.folder() / f"{digest}-{uuid.uuid4().hex[:8]}", False
    try:
        arrays = make(lambda rows, columns: cache._allocate(entry, rows, columns))
        with suppress(OSError):
            cache._save(entry, arrays)
            cache._evict(keep=entry)
            kept = True
    finally:
        if not kept:
            cache._remove(entry)
    return cache._read_only(arrays)
