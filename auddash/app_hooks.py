"""What `panel serve auddash` does as it starts and stops."""

import asyncio

from bokeh.application.application import ServerContext

from auddash import server
from auddash.state import access, classroom, heap, threads
from engine.lessons.frames import readings
from engine.progress import Progress
from engine.runs.jobs import Job


def on_server_loaded(server_context: ServerContext) -> None:
    """Print the owner's key, and cache what visitors need, if they are let in."""
    heap.share_one()
    loop = asyncio.get_event_loop()
    loop.call_soon(threads.keep_to_one, loop)  # after Panel has installed any pool of its own
    server.put_pages_first()
    server.stop_between_callbacks(loop)
    if access.admits_other_origins():
        print(f"auddash: to open the workbench, add ?key={access.KEY} to its address", flush=True)
        Job(_cache_for_visitors)


def _cache_for_visitors(progress: Progress) -> None:
    classroom.room.material.wait(progress)
    readings.wait(progress)


def on_server_unloaded(server_context: ServerContext) -> None:
    """Stop the background threads."""
    server.close()
