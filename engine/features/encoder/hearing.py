"""An encoder at work on the windows of a tape, on threads or on a cluster's workers."""

import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from engine.arrays import Floats
from engine.cluster import shards
from engine.cluster.errors import ClusterError
from engine.features.encoder.tape import Tape, Window
from engine.features.encoder.weights import at_hand
from engine.features.extra import require_extra
from engine.late import LATE_IMPORT
from engine.progress import Progress

if TYPE_CHECKING:
    from engine.features.encoder.encoder import Encoder


class Hearing:
    """Samples travel to a worker, and the weights do not: it loads its own copy."""

    def __init__(self, encoder: Encoder, encode: Callable[[Floats], Floats] | None) -> None:
        self._encoder, self._encode, self._lock = encoder, encode, threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Hearing, (self._encoder, None)

    def imap(self, tape: Tape, windows: Sequence[Window], progress: Progress) -> Iterator[Floats]:
        """Yield the kept frames of each window, reduced."""
        return shards.imap(
            self._frames,
            [(window.within, partial(tape.read, window.heard)) for window in windows],
            pack=lambda job: (job[0], job[1]()),
            progress=progress,
            task="Encoding",
        )

    def _frames(self, job: tuple[slice, Floats | Callable[[], Floats]]) -> Floats:
        within, samples = job
        with self._lock:
            encode = self._encode = self._encode or self._loaded()
        whole = encode(samples() if callable(samples) else samples)[within]
        return (whole - self._encoder.centre) @ self._encoder.directions

    def _loaded(self) -> Callable[[Floats], Floats]:
        place = self._encoder.place
        require_extra(f"{place}: on each worker, an encoder")
        with LATE_IMPORT:
            from engine.features.encoder.layers import load

        weights = at_hand(place)
        if weights is None or weights.digest() != self._encoder.digest:
            raise ClusterError(f"{place}: a worker lacks these weights; give each one a copy")
        return load(weights, self._encoder.layer)
