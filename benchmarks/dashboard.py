"""How quickly the dashboard answers, in Chromium, while the chain runs at full speed.

    python -m benchmarks.dashboard RUN

Each time runs from the browser's input event to the start of the sound, or to the frame after
the one that shows the change. A copy of the run samples on meanwhile.
"""

import argparse
import os
import random
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
from playwright.sync_api import Locator, Page, sync_playwright

from tests.app import driving
from tests.app.driving import Dashboard, launched, serving

_CLOCKS = """
for (const kind of ["pointerup", "keydown"])
  addEventListener(kind, (event) => ((window.acted = event.timeStamp), (window.sounded = 0)), true)
const start = AudioBufferSourceNode.prototype.start
AudioBufferSourceNode.prototype.start = function () {
  start.call(this)
  window.sounded ||= performance.now()
}
window.watch = (element, read) => {
  const before = read(element)
  window.shown = 0
  const look = () =>
    read(element) == before
      ? requestAnimationFrame(look)
      : requestAnimationFrame(() => (window.shown = performance.now()))
  look()
}
"""
_UTTERANCE = "(canvas) => canvas.getRootNode().querySelector('input').value"
_MARKS = {
    "Corpus": ".utterances",
    "Discover": ".score-summary",
    "Listen": ".gallery",
    "Evaluate": ".unit-scores",
    "Runs": ".compared",
    "Learn": ".lessons",
}


class Timer:
    """Collects milliseconds by the name of the action."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.times: dict[str, list[float]] = defaultdict(list)

    def sound(self, name: str, act: Callable[[], None]) -> None:
        """Time an action to the start of its sound."""
        act()
        self._record(name, "sounded")

    def change(self, name: str, act: Callable[[], None], element: Locator, read: str) -> None:
        """Time an action until `read` of an element has changed and been drawn."""
        element.evaluate(f"(element) => watch(element, {read})")
        act()
        self._record(name, "shown")

    def _record(self, name: str, clock: str) -> None:
        self.page.wait_for_function(f"window.{clock}", polling=50)
        self.times[name].append(self.page.evaluate(f"window.{clock} - window.acted"))
        self.page.wait_for_timeout(250)  # no person is quicker


def measure(app: Dashboard, rounds: int) -> dict[str, list[float]]:
    """Use the Listen page and turn the pages, in a seeded order."""
    page, rng, timer = app.page, random.Random(0), Timer(app.page)

    def click(selector: str, among: int) -> Callable[[], None]:
        target = page.locator(selector).nth(rng.randrange(among))
        target.scroll_into_view_if_needed()
        page.wait_for_timeout(150)  # to look at it
        box = target.bounding_box()
        assert box
        return lambda: page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def somewhere(lane: str) -> Callable[[], None]:
        start, end = app.stage("stage.view")
        place = app.place(lane, rng.uniform(0.9 * start + 0.1 * end, 0.1 * start + 0.9 * end))
        return lambda: page.mouse.click(*place)

    lanes, grid = page.locator("canvas.lanes:visible"), page.locator(".unit .examples")
    page.locator(".card").nth(1).click()
    page.locator(".example").first.wait_for()
    for _ in range(rounds):
        read = "(grid) => grid.firstChild.title"
        timer.change("Change unit", click(".card:not(.chosen)", 40), grid, read)
        timer.times["Sound: a card"].append(page.evaluate("window.sounded - window.acted"))
        timer.sound("Sound: an example", click(".example", page.locator(".example").count()))
        timer.change("Change utterance", lambda: page.keyboard.press("n"), lanes, _UTTERANCE)
        timer.sound("Sound: a segment in the utterance", somewhere("units"))
    app.press("Map")
    canvas = page.locator("canvas.map")
    canvas.wait_for()
    page.wait_for_timeout(500)
    for _ in range(rounds):
        x, y = canvas.evaluate("(canvas, point) => canvas.where(point)", rng.randrange(500))
        corner = canvas.bounding_box()
        assert corner
        page.mouse.move(corner["x"] + x, corner["y"] + y)
        page.wait_for_timeout(100)  # from arriving on a point to clicking it
        timer.sound("Sound: a point of the map", lambda: (page.mouse.down(), page.mouse.up()))
    app.press("Units")
    for name in (name for name in _MARKS if name != "Listen"):
        app.go(name)
        page.locator(_MARKS[name]).first.wait_for()
        page.wait_for_function("new Promise((done) => requestIdleCallback(() => done(true)))")
        if name != "Discover":
            timer.times["Open a page for the first time"].append(
                page.evaluate("performance.now() - window.acted")
            )
    name, shows = "Learn", "(each) => each.checkVisibility({ visibilityProperty: true })"
    for _ in range(rounds):
        name = rng.choice([other for other in _MARKS if other != name])
        tab, mark = page.get_by_role("tab", name=name), page.locator(_MARKS[name]).first
        timer.change("Change page", tab.click, mark, shows)
    return timer.times


def main() -> None:
    """Print the median and the 95th percentile of each action."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("--rounds", type=int, default=40)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        os.environ["AUDDASH_DATA"] = folder
        run = shutil.copytree(arguments.run, Path(folder) / "run")
        command = ["auddash", "serve", str(run), "--no-browser"]
        with serving(Path(folder) / "log", command=command) as server:
            browser = launched(playwright)
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.add_init_script(_CLOCKS)
            page.goto(server.url)
            driving.PATIENCE, app = 600, Dashboard(page, server)  # to index a large corpus
            app.slide("pace", "End")
            app.go("Listen")
            app.reads("panels", r"Iteration \d+$")
            app.press("Run")
            first = app.iteration()
            times = measure(app, arguments.rounds)
            print(f"The chain took {app.iteration() - first} iterations meanwhile.")
            for name, own in sorted(times.items()):
                median, most = np.percentile(own, [50, 95])
                print(f"{name:36}median {median:5.0f} ms, 95th percentile {most:5.0f} ms")
            browser.close()


if __name__ == "__main__":
    main()
