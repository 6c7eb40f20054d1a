"""`auddash serve --classroom`: getting ready for a class, and letting it in."""

from auddash import console, server
from auddash.state import access, classroom, heap
from auddash.state.host import Host
from auddash.state.rehearsal import rehearse
from engine.corpus.corpus import Source

_EVERY_INTERFACE = ""
_PING_SECONDS = 30  # a laptop that was shut says no goodbye


def usual_address(host: Host) -> str:
    """Return where to listen. Behind a proxy, an open port would be a way round its login."""
    return server.LOOPBACK if host.scheme or access.is_local(host.name) else _EVERY_INTERFACE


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
    address = usual_address(host) if address is None else address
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
    heap.settle()
    own = f"http://{here}:{port}/?key={access.KEY}"
    lines = [
        *material.notes,
        f"Listening on port {port} of {address or 'every interface'} (Ctrl-C stops it).",
        f"The class joins at {url} ({most} places)",
        f"Your own page is at {own} (keep this address to yourself)",
    ]
    print("\n".join(lines), flush=True)
    server.run(serving, own if browser else None)
