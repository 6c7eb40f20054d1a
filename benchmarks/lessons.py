"""What the lessons cost the server, in CPU time on one thread: python benchmarks/lessons.py"""

import json
import time
from contextlib import suppress
from typing import Any

from engine import workers
from engine.lessons.lesson import Lesson
from engine.lessons.registry import LESSONS
from engine.lessons.shared import Pending

REPEATS = 20


def prepare(lesson: Lesson[Any]) -> float:
    """Return the seconds that the first visitor waits, beyond what earlier lessons prepared."""
    began = time.process_time()
    while True:
        with suppress(Pending):
            if "pending" not in lesson.scene(lesson.defaults):
                return time.process_time() - began
        time.sleep(0.2)


def answer(lesson: Lesson[Any], fast: bool | None = None) -> float:
    """Return the mean milliseconds of a change of setting, or of a reel of a chain."""
    began = time.process_time()
    for repeat in range(1, REPEATS + 1):
        settings = lesson.defaults
        if fast is None:
            settings = settings.read({"seed": str(repeat), "sentence": str(repeat)})
        else:
            lesson.scene(settings)
            lesson.advance(fast=fast)
        json.dumps(lesson.scene(settings))
    return 1000 * (time.process_time() - began) / REPEATS


if __name__ == "__main__":
    workers.set_threads(1)
    for name, kind in LESSONS.items():
        lesson = kind()
        print(f"{name}: {prepare(lesson):.1f} s once, {answer(lesson):.1f} ms a change")
        if "reel" in (scene := lesson.scene(lesson.defaults)):
            print(f"  {answer(lesson, False):.1f} ms a reel, {answer(lesson, True):.1f} ms if fast")
        for run in scene.get("runs", []):
            print(f"  α = 1e{run['power']}, {run['frames']} frames: {run['units']} units")
