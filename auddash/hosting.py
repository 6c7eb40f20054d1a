"""`auddash serve --classroom`: getting ready for a class, and letting it in."""

import gc
import re
from dataclasses import dataclass
from typing import Self

from auddash import console, server
from auddash.state import access, classroom, heap
from auddash.state.rehearsal import rehearse
from engine.corpus.corpus import Source
from engine.errors import InputError

_HOST = re.compile(r"(?:(https?)://)?([a-z0-9][a-z0-9._-]*)(?::(\d{1,5}))?(/[\w./~-]*)?", re.I)
_EVERY_INTERFACE = ""
_PING_SECONDS = 30  # a laptop that was shut says no goodbye


@dataclass(frozen=True)
class Host:
    """What the class types to get here."""

    scheme: str
    """Given only for a reverse proxy."""
    name: str
    port: int | None
    path: str

    @classmethod
    def read(cls, text: str) -> Self:
        """Read NAME, NAME:PORT, or a reverse proxy's whole address."""
        found = _HOST.fullmatch(text)
        if not found or not 0 < int(found[3] or 1) < 2**16:
            raise InputError(
                "--classroom takes this machine's name or IPv4 address, as in lab.example or "
                f"192.168.1.20:8000, or a reverse proxy's address, not {text!r}"
            )
        scheme, name, port, path = found.groups("")
        return cls(scheme.lower(), name.lower(), int(port) if port else None, path.rstrip("/"))

    def origins(self, port: int) -> list[str]:
        """Return the origins of its pages. To Bokeh, any that names no port is at port 80."""
        return [f"{self.name}:{each}" for each in dict.fromkeys([self.port or 80, port, 80])]

    def url(self, port: int, *, is_direct: bool) -> str:
        """Return the address to join, given the server's port and whether the class reaches it."""
        shown = self.port or (port if is_direct and not (self.scheme or self.path) else None)
        place = f"{self.name}:{shown}" if shown else self.name
        return f"{self.scheme or 'http'}://{place}{self.path}{'/' * bool(self.path)}"


def host_class(
    source: Source,
    host: Host,
    *,
    port: int | None,
    address: str | None,
    most: int,
    linger: float,
    browser: bool,
) -> None:
    """Compile, and then serve the owner and the class until Ctrl-C."""
    heap.share_one()
    server.check_exists(source)
    if address is None:
        address = server.LOOPBACK if access.is_local(host.name) else _EVERY_INTERFACE
    carried = [host.port] if host.port and not host.scheme else []
    port = server.free_port([*carried, server.USUAL_PORT, 0] if port is None else [port], address)
    is_direct = access.is_local(host.name) or not access.is_local(address)
    url = host.url(port, is_direct=is_direct)
    room = classroom.Classroom(source, address=url, most=most, linger=linger)
    console.say("getting the models and the lessons ready")
    with console.progress_bar() as progress:
        material = room.material.wait(progress)
        rehearse(material, progress)
    is_here = address in (_EVERY_INTERFACE, "0.0.0.0") or access.is_local(address)
    here = "localhost" if is_here else address
    classroom.room, access.other_origins = room, [*host.origins(port), f"{here}:{port}"]
    serving = server.start(source, port, address, websocket_ping_interval=_PING_SECONDS)
    gc.collect()
    gc.freeze()  # or each full collection would stop every page, to look through numba's objects
    own = f"http://{here}:{port}/?key={access.KEY}"
    lines = [
        *material.notes,
        f"Listening on port {port} of {address or 'every interface'} (Ctrl-C stops it).",
        f"The class joins at {url} ({most} places)",
        f"Your own page is at {own} (keep this address to yourself)",
    ]
    print("\n".join(lines), flush=True)
    server.run(serving, own if browser else None)
