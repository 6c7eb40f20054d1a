"""A cache of what has been worked out about each corpus."""

import weakref
from collections.abc import Callable

from engine.features.features import Features


class PerFeatures[Value]:
    """Calls `make` once for each `Features`, and keeps the result as long as those live.

    It takes no lock, so threads that come together may each call `make`. The result must not
    refer to the features.
    """

    def __init__(self, make: Callable[[Features], Value]) -> None:
        self._make = make
        self._entries: dict[int, tuple[object, Value]] = {}

    def __call__(self, features: Features) -> Value:
        key, entries = id(features), self._entries
        if key not in entries:
            watcher = weakref.ref(features, lambda _: entries.pop(key, None))
            entries.setdefault(key, (watcher, self._make(features)))
        return entries[key][1]
