"""A class on loopback: whether every chain advances, how soon controls answer, and memory.

    python -m benchmarks.classroom [CORPUS] [--visitors 30] [--browsers 1] [--seconds 60]
                                   [--linger 60] [--classes 1]

Visitors are real websocket sessions, but for a few in Chromium. All join at once.
Each then uses a control every 2 to 8 s, and an answer's time runs until its effect has arrived: for
a slider, until the chain has taken an iteration with the new value and the curve shows the mark.
Then all at once open each other page. In the sampler's lesson each asks for an iteration 0.1 s
after the last came, where Play asks every 1.6 s. The owner's chain runs throughout. Memory is read
on Linux. Bokeh keeps a closed session for up to 32 s, so --linger under 30 leaves its pages in it.
"""

import argparse
import os
import random
import re
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, sync_playwright

from auddash.state.visitors import LINGER_SECONDS
from tests.app.driving import PATIENCE, Dashboard, Server, launched, serving
from tests.app.visiting import NAME, Guest

Times = dict[str, list[float]]


class Student:
    """A visitor who keeps the chain running, and tries the controls."""

    def __init__(self, port: int, seed: int, controls: Times, others: Times) -> None:
        self._rng, self._controls, self._others = random.Random(seed), controls, others
        began = time.monotonic()
        self.guest = guest = Guest(port).connect()
        guest.keeps_all, guest.patience = False, 60
        self._run = guest.the(class_name="Button", label="Pause")
        others["Join"].append(time.monotonic() - began)
        guest.until(lambda: guest.iteration() > 0)

    def work(self, seconds: float) -> float:
        """Use the controls for so long, and return the iterations a second."""
        guest, began = self.guest, time.monotonic()
        first = guest.iteration()
        while (left := began + seconds - time.monotonic()) > 0:
            time.sleep(min(pause := self._rng.uniform(2, 8), left))
            if self._run["data"]["label"] == "Run":  # it has settled
                self._toggle()
            if pause < left:
                self._rng.choice([self._slide, self._slide, self._step, self._hear, self._turn])()
        return (guest.iteration() - first) / (time.monotonic() - began)

    def listen(self) -> None:
        """Open the Listen page, and wait for its cards."""
        guest = self.guest

        def cards() -> object:
            return "cards" in guest.the(class_name="GalleryPiece")["data"].get("content", {})

        self._time(self._others, "Open Listen, to its cards", lambda: guest.go("Listen"), cards)

    def score(self) -> None:
        """Open the Evaluate page, and score."""
        guest = self.guest

        def start() -> None:
            guest.go("Evaluate")
            guest.the(css_classes="abx-scores")
            guest.press("Score")

        self._time(self._others, "Open Evaluate, and score", start, lambda: "95%" in guest.texts())

    def learn(self) -> None:
        """Open the sampler's lesson, and take some of its iterations."""
        guest = self.guest
        guest.go("Learn")
        stage = guest.the(class_name="Stage")
        for turn in range(1, 21):
            asked = {"lesson": "sampler", "advance": "slow", "turn": turn}
            self._time(
                self._others,
                "An iteration of the lesson",
                lambda asked=asked: guest.event("data_event", stage, data=asked),
                lambda turn=turn: f'"turn":{turn},' in stage["data"].get("shown", "")[:60],
            )
            time.sleep(0.1)

    def _time(self, times: Times, name: str, act: Callable, read: Callable[[], object]) -> None:
        before, began = read() if times is self._controls else False, time.monotonic()
        act()
        self.guest.until(lambda: read() != before)
        times[name].append(time.monotonic() - began)

    def _control(self, name: str, act: Callable[[], None], read: Callable[[], object]) -> None:
        self._time(self._controls, name, act, read)

    def _slide(self) -> None:
        guest = self.guest
        marks, slider = guest.the(name="units-marks"), guest.the(css_classes="setting-alpha")
        stop = self._rng.choice([each for each in range(12, 25) if each != slider["data"]["value"]])
        self._control("Slider", lambda: guest.slide("alpha", stop), lambda: len(marks["data"]["x"]))

    def _toggle(self) -> None:
        label = self._run["data"]
        self._control("Run or Pause", lambda: self.guest.click(self._run), lambda: label["label"])

    def _step(self) -> None:
        self._toggle()
        time.sleep(0.7)
        self._control("Step", lambda: self.guest.press("Step"), self.guest.iteration)
        time.sleep(0.3)
        self._toggle()

    def _hear(self) -> None:
        guest = self.guest
        plot, sound = guest.the(name="sizes"), guest.the(class_name="Frame")["data"]
        self._control(
            "Hear a unit",
            lambda: guest.event("tap", plot, sx=0, sy=0, x=1, y=0),
            lambda: sound.get("content", {}).get("turn"),
        )

    def _turn(self) -> None:
        guest = self.guest
        timeline = guest.the(class_name="TimelinePiece")["data"]
        self._control(
            "Next utterance",
            lambda: guest.ask("TimelinePiece", "turn", 1),
            lambda: timeline["content"]["id"],
        )


def in_chromium(browser: Browser, server: Server) -> Dashboard:
    """Join in a browser of its own."""
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.set_default_timeout(PATIENCE * 1000)
    page.goto(f"http://{NAME}:{server.port}/")
    app = Dashboard(page, server)
    app.until(lambda: app.iteration() > 0)
    return app


def slide_in_chromium(app: Dashboard, key: str) -> float:
    """Return the seconds from a key on α's slider to its mark on the curve."""
    before, began = len(app.data("units-marks", "x")), time.monotonic()
    app.slide("alpha", key)
    app.until(lambda: len(app.data("units-marks", "x")) > before)
    return time.monotonic() - began


def open_sampler(app: Dashboard) -> None:
    """Open the sampler's lesson."""
    app.go("Learn")
    app.page.locator(".learn nav [value=sampler]").click()
    app.page.locator(".learn .point").first.wait_for()


def play(app: Dashboard) -> float:
    """Press Play, and return the pictures a second that are drawn from its first move on."""
    script = """(svg, seconds) => new Promise((resolve) => {
        const pictures = new Set()
        new MutationObserver(() => {
            if (!svg.querySelector(".verdict") && !pictures.size) return
            if (!pictures.size) setTimeout(() => resolve(pictures.size / seconds), 1000 * seconds)
            pictures.add(svg.innerHTML)
        }).observe(svg, { childList: true })
    })"""
    app.press("Play")
    return app.page.locator(".learn svg").evaluate(script, 8)


def megabytes(server: Server) -> float:
    """Return the resident memory of this process's child that serves on that port."""
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            status = (folder / "status").read_text(encoding="utf-8")
            is_it = f"--port\0{server.port}\0".encode() in (folder / "cmdline").read_bytes()
            if is_it and f"PPid:\t{os.getpid()}\n" in status:
                return int(status.split("VmRSS:")[1].split()[0]) / 1000
    return float("nan")


def show(times: Times) -> None:
    """Print the median and the 95th percentile of each action."""
    for name, own in times.items():
        median, most = np.percentile(own, [50, 95])
        figures = f"median {median:5.2f} s, 95th percentile {most:5.2f} s"
        print(f"{name:32}{len(own):4} times, {figures}", flush=True)


def lesson(server: Server, browser: Browser | None, arguments: argparse.Namespace) -> None:
    """Let one class in and out, and print what it found."""
    controls: Times = defaultdict(list)
    others: Times = defaultdict(list)
    count = arguments.visitors - arguments.browsers
    before = megabytes(server)
    apps = [in_chromium(browser, server) for _ in range(arguments.browsers) if browser]
    with ThreadPoolExecutor(count) as pool:
        class_ = list(pool.map(lambda n: Student(server.port, n, controls, others), range(count)))
        working = [pool.submit(each.work, arguments.seconds) for each in class_]
        while not all(each.done() for each in working):
            for app in apps:
                key = random.choice(["ArrowLeft", "ArrowRight"])
                controls["Slider, in Chromium"].append(slide_in_chromium(app, key))
            time.sleep(4)
        low, median, high = np.percentile([each.result() for each in working], [0, 50, 100])
        print(f"Iterations a second: least {low:.2f}, median {median:.2f}, most {high:.2f}")
        show(dict(sorted(controls.items())))
        show({"All controls": [each for own in controls.values() for each in own]})
        for activity in (Student.listen, Student.score):
            list(pool.map(activity, class_))
        for app in apps:
            open_sampler(app)
        learning = pool.map(Student.learn, class_)
        for app in apps:
            print(f"Play, in Chromium meanwhile: {play(app):.1f} steps a second")
        list(learning)
    show(others)
    during = megabytes(server)
    for student in class_:
        student.guest.close()
    for app in apps:
        app.page.close()
    time.sleep(arguments.linger + 5)
    print(f"Memory: {before:.0f} MB before, {during:.0f} during, {megabytes(server):.0f} after")


def main() -> None:
    """Start a classroom, and measure one class after another."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", default="demo")
    for name, default in {"visitors": 30, "browsers": 1, "seconds": 60, "classes": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--linger", type=float, default=LINGER_SECONDS)
    arguments = parser.parse_args()
    command = ["auddash", "serve", arguments.corpus, "--no-browser", "--classroom", NAME]
    options = ["--address", "127.0.0.1", "--visitors", arguments.visitors]
    options += ["--linger", arguments.linger]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        os.environ["AUDDASH_DATA"] = folder
        log = Path(folder) / "log"
        with serving(log, options, command) as server:
            while not (key := re.search(r"\?key=\S+", log.read_text(encoding="utf-8"))):
                time.sleep(0.1)
            owner = Guest(server.port, f"/{key[0]}").connect()
            owner.keeps_all = False
            owner.until(lambda: "settled" in owner.place())
            owner.press("Run")
            resolving = f"--host-resolver-rules=MAP {NAME} 127.0.0.1"
            browser = launched(playwright, resolving, "--no-proxy-server")
            for _ in range(arguments.classes):
                first, began = owner.iteration(), time.monotonic()
                lesson(server, browser, arguments)
                rate = (owner.iteration() - first) / (time.monotonic() - began)
                print(f"The owner's chain took {rate:.2f} iterations a second.", flush=True)
            browser.close()


if __name__ == "__main__":
    main()
