"""The command line, whose server also says at /census what it holds once its tabs are gone."""

import asyncio
import gc
import threading
from collections import Counter
from functools import partial

import psutil
from tornado.web import RequestHandler

from auddash import cli, server
from engine.corpus.files import DEMO
from engine.runs.speech import Speech

COUNTED = ("Document", "Tab", "Runner")


def _is_own_speech(each):
    """The lessons keep the demo's for good."""
    return type(each) is Speech and each.corpus.source.path != DEMO


class Census(RequestHandler):
    async def get(self):
        for context in self.application._applications.values():
            await context._cleanup_sessions(0)  # Bokeh would, within half a minute
        await asyncio.sleep(0.3)
        gc.collect()
        objects, process = gc.get_objects(), psutil.Process()
        kinds = Counter(type(each).__name__ for each in objects)
        self.write(
            {name: kinds[name] for name in COUNTED}
            | {
                "Speech": sum(map(_is_own_speech, objects)),
                "jobs": sum(each.name == "auddash-job" for each in threading.enumerate()),
                "threads": process.num_threads(),
                "objects": len(objects),
                "megabytes": round(process.memory_info().rss / 1e6),
            }
        )


if __name__ == "__main__":
    server.start = partial(server.start, extra_patterns=[("/census", Census)])
    cli.main()
