"""Who is at a tab: the owner, or which visitor.

`panel serve` listens on every interface, and a tab can be opened through the websocket alone, so
this is decided when the page is built.
"""

import argparse
import ipaddress
import re
import secrets
import sys
from typing import Any
from urllib.parse import parse_qs, urlsplit

from bokeh.settings import settings

KEY = secrets.token_urlsafe(18)
"""Proves ownership where an address cannot: behind a proxy, every peer looks like this machine."""

# Servers on one host share their cookies, so each has names of its own.
OWNER_COOKIE, VISITOR_COOKIE = (f"auddash-{secrets.token_hex(4)}" for _ in range(2))

other_origins: list[str] = []
"""Those that `auddash serve --classroom` has allowed."""

_PROXY_HEADERS = {"forwarded", "x-forwarded-for", "x-real-ip"}


def is_owner(session_context: Any) -> bool:
    """Return whether the tab that this Bokeh session serves is the owner's."""
    request = session_context.request
    if _may_be_shared(request):
        return False
    if admits_other_origins():
        keys = [*request.arguments.get("key", []), request.cookies.get(OWNER_COOKIE, "").encode()]
        return any(secrets.compare_digest(key, KEY.encode()) for key in keys)
    peer = request.connection.context.address[0]  # the socket's own, which no header can change
    return (
        ipaddress.ip_address(peer).is_loopback
        and is_local(request.host)
        and _PROXY_HEADERS.isdisjoint(name.lower() for name in request.headers)
    )


def visitor_id(session_context: Any) -> str:
    """Return the secret by which this browser is known, which is a new one at its first visit."""
    request = session_context.request
    known = "" if _may_be_shared(request) else request.cookies.get(VISITOR_COOKIE, "")
    return known if re.fullmatch(r"[0-9a-f]{32}", known) else secrets.token_hex(16)


def admits_other_origins() -> bool:
    """Return whether the server was told to let in pages that are not on localhost."""
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--allow-websocket-origin", action="append", default=[], dest="origins")
    origins = parser.parse_known_args(sys.orig_argv)[0].origins + settings.allowed_ws_origin()
    return bool(other_origins) or not all(map(is_local, origins))


def _may_be_shared(request: Any) -> bool:
    """Whoever chose a session's id, or loaded it as a script, could join it from anywhere."""
    chosen = {"bokeh-session-id", "bokeh-token"} & parse_qs(urlsplit(request.uri).query).keys()
    return bool(chosen) or request.path.endswith("autoload.js")


def is_local(host: str) -> bool:
    """Return whether a name, with or without a port, can mean only this machine."""
    return re.fullmatch(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", host.lower()) is not None
