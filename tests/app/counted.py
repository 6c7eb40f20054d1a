"""The command line, whose server also says what it holds (/census) and if it works (/stepping)."""

import asyncio
import gc
import threading
from collections import Counter
from functools import partial

import psutil
from tornado.web import RequestHandler

from auddash import cli, server
from auddash.state import workbench
from engine.corpus.files import DEMO
from engine.runs.runner import Runner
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


class Stepping(RequestHandler):
    """The page cannot tell a chain at rest from one in a slow iteration."""

    def get(self):
        runners = [each.current.runner for each in workbench._open.values() if each.current]
        self.write({"is_stepping": any(each._steps or each.is_in_step for each in runners)})


def _step(runner, settings, step=Runner._step):
    runner.is_in_step = True
    try:
        step(runner, settings)
    finally:
        runner.is_in_step = False


if __name__ == "__main__":
    Runner._step, Runner.is_in_step = _step, False
    patterns = [("/census", Census), ("/stepping", Stepping)]
    server.start = partial(server.start, extra_patterns=patterns)
    cli.main()
