"""What a visitor's browser may send.

Bokeh lets a browser set any property of any model, add models without end, and see the traceback
of whatever fails. A visitor may only use the controls, in small messages and at a person's speed.
"""

import asyncio
import functools
import json
import logging
import time
from collections.abc import Callable
from typing import Any

from bokeh.document import Document
from panel.io.document import _keep_unsent_models_new

_PROPERTIES = {"value", "value_throttled", "value_input", "active", "search", "hash", "pathname"}
_MOST_BYTES = 64_000  # a lesson's drawn points, or a note, fit many times over
_MESSAGES_A_SECOND = 60
_BURST_SECONDS = 4.0
_SHARE_OF_TIME = 0.3  # of the server's thread, that one tab's messages may take beyond a burst

_log = logging.getLogger("auddash")


def sift(document: Document, heard: Callable[[], None]) -> None:
    """Pass all that the browser sends through the sieve, and call `heard` at what gets through."""
    _keep_unsent_models_new(document)  # done later, it would put its own wrapper in place of ours
    apply, booked = document.apply_json_patch, 0.0

    async def stall() -> None:
        await asyncio.sleep(booked - time.monotonic() - _BURST_SECONDS)

    @functools.wraps(apply)
    def sifted(patch: Any, *, setter: Any = None) -> None:
        nonlocal booked
        began = time.thread_time()
        try:
            whole = patch.content["events"]
            booked = max(booked, time.monotonic()) + max(1, len(whole)) / _MESSAGES_A_SECOND
            if booked > time.monotonic() + _BURST_SECONDS:
                document.add_next_tick_callback(stall)  # holds the lock that the next one needs
            events = list(filter(_is_allowed, whole[:_MESSAGES_A_SECOND]))
            if events and len(json.dumps(events)) <= _MOST_BYTES:
                heard()
                apply({"events": events}, setter=setter)
        except Exception as error:
            _log.warning("a visitor's message was not understood: %.200r", error)
        booked += (time.thread_time() - began) / _SHARE_OF_TIME

    vars(document).update(apply_json_patch=sifted, replace_with_json=lambda _: None)
    # Panel's timers can outlive a session and hold its document, which must not hold the chain.
    document.on_session_destroyed(lambda _: vars(document).pop("apply_json_patch", None))


def _is_allowed(event: dict[str, Any]) -> bool:
    if event["kind"] == "ModelChanged":
        return event["attr"] in _PROPERTIES and not isinstance(event["new"], dict)
    return event["kind"] == "MessageSent" and event["msg_type"] == "bokeh_event"
