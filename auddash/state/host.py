"""The address at which a class joins."""

import re
from dataclasses import dataclass
from typing import Self

from engine.errors import InputError

_HOST = re.compile(r"(?:(https?)://)?([a-z0-9][a-z0-9._-]*)(?::(\d{1,5}))?(/[\w./~-]*)?", re.I)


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
