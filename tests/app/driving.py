"""Starting a server, and using its page as a person would."""

import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import numpy as np

CHECKOUT = Path(__file__).resolve().parents[2]
PATIENCE = 300  # seconds until a wait counts as a hang, on the slowest of shared machines
_OUR_TRACEBACK = re.compile(r'File ".*(auddash|engine)\W')

# Copies all that reaches the loudspeaker into window.heard.
EAR = """
window.heard = []
const connect = AudioNode.prototype.connect
const code = `registerProcessor("ear", class extends AudioWorkletProcessor {
  process([[samples]]) { if (samples) this.port.postMessage(samples.slice()); return true }
})`
AudioNode.prototype.connect = function (target, ...rest) {
  if (target instanceof AudioDestinationNode) {
    const context = this.context
    if (!context.ear) { // wait for the ear, or a short first sound would be missed
      context.suspend()
      context.resume = () => context.ear.then(() => AudioContext.prototype.resume.call(context))
      queueMicrotask(context.resume)
    }
    context.ear ??= context.audioWorklet
      .addModule(URL.createObjectURL(new Blob([code], { type: "text/javascript" })))
      .then(() => {
        const ear = new AudioWorkletNode(context, "ear")
        ear.port.onmessage = ({ data }) => window.heard.push(...data)
        connect.call(ear, context.destination)
        return (context.openEar = ear)
      })
    if (context.openEar) connect.call(this, context.openEar) // at once, to miss no sample
    else context.ear.then((ear) => connect.call(this, ear))
  }
  return connect.call(this, target, ...rest)
}
"""


def launched(playwright, *arguments, path=None):
    """Start Chromium. Without a graphics card, it draws faster if it does not emulate one."""
    path = path or shutil.which("chromium")
    return playwright.chromium.launch(executable_path=path, args=["--disable-gpu", *arguments])


@dataclass
class Server:
    port: int
    url: str
    log: Path


@contextmanager
def serving(log, arguments=(), command=None):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    path = "" if command else "auddash"
    command = command or ["panel", "serve", "auddash", "--address", "127.0.0.1"]
    line = [sys.executable, "-m", *command, "--port", str(port), *map(str, arguments)]
    with log.open("wb") as file:
        process = subprocess.Popen(line, cwd=CHECKOUT, stdout=file, stderr=file)
    try:
        while True:
            assert process.poll() is None, log.read_text(encoding="utf-8")
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield Server(port, f"http://localhost:{port}/{path}", log)
        if sys.platform != "win32":
            process.send_signal(signal.SIGINT)
            assert process.wait(PATIENCE) == 0
        assert not _OUR_TRACEBACK.search(log.read_text(encoding="utf-8"))
    finally:
        process.kill()
        process.wait()


class Dashboard:
    def __init__(self, page, server):
        self.page, self.server = page, server

    @classmethod
    @contextmanager
    def opened(cls, browser, server):
        context = browser.new_context(viewport={"width": 1366, "height": 768})
        context.set_default_timeout(PATIENCE * 1000)
        context.add_init_script(EAR)
        page, errors, hosts = context.new_page(), [], set()
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        try:
            page.goto(server.url)
            yield cls(page, server)
        finally:
            context.close()
        assert errors == [], errors
        assert hosts <= {"localhost", None}, hosts

    def until(self, condition, seen=str):
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()):
            log = self.server.log.read_text(encoding="utf-8")
            assert not _OUR_TRACEBACK.search(log), log
            assert time.monotonic() < deadline, seen() + log
            self.page.wait_for_timeout(50)
        return value

    def text(self, css_class):
        return " ".join(self.page.locator(f".{css_class}:visible div").first.inner_text().split())

    def reads(self, css_class, pattern):
        self.until(lambda: re.search(pattern, self.text(css_class)), lambda: self.text(css_class))

    def data(self, source, column):
        """Return a column of a plot's data, as the browser has it."""
        script = """([name, column]) => {
            const views = [...window.Bokeh?.index.all_views() ?? []]
            const sources = views.map((view) => view.model.data_source)
            return Array.from(sources.find((source) => source?.name == name)?.data[column] ?? [])
        }"""
        return self.page.evaluate(script, [source, column])

    def iteration(self):
        found = re.search(r"› iteration ([\d,]+)", self.text("place"))
        return int(found[1].replace(",", "")) if found else -1

    def press(self, name):
        self.page.get_by_role("button", name=re.compile(rf"^{name}\b")).first.click()

    def go(self, name):
        self.page.get_by_role("tab", name=name).click()

    def slide(self, setting, *keys):
        for key in keys:
            self.page.locator(f".setting-{setting} input").press(key)

    def settled_units(self, after=0):
        self.until(lambda: self.iteration() > after and "settled" in self.text("place"))
        self.until(lambda: self.data("units-points", "x")[-1] == self.iteration())
        return self.data("units-points", "y")[-1]

    def click(self, plot, x, y):
        """Click a plot at a point of its data."""
        script = """([name, x, y]) => {
            const view = [...Bokeh.index.all_views()].find((each) => each.model.name == name)
            if (!view?.has_finished()) return null
            const { left, top } = view.canvas_view.el.getBoundingClientRect()
            return [left + view.frame.x_scale.compute(x), top + view.frame.y_scale.compute(y)]
        }"""
        self.until(lambda: self.page.evaluate(script, [plot, x, y]))
        self.page.wait_for_timeout(400)  # for the layout, and so that it is no double click
        self.page.mouse.click(*self.page.evaluate(script, [plot, x, y]))

    def stage(self, expression):
        """Evaluate something of the timeline that is on screen, which it calls `stage`."""
        canvas = self.page.locator("canvas.lanes:visible")
        return canvas.evaluate(f"(canvas) => {{ const stage = canvas.stage; return {expression} }}")

    def lanes(self):
        return self.stage("stage.lanes.filter((lane) => lane.box).map((lane) => lane.name)")

    def place(self, lane, seconds):
        """Return where on the screen a lane of the timeline shows a time."""
        self.until(lambda: lane in self.lanes())
        box = self.stage(f"stage.lanes[{self.lanes().index(lane)}].box")
        corner = self.page.locator("canvas.lanes:visible").bounding_box()
        return corner["x"] + self.stage(f"stage.x({seconds})"), corner["y"] + box["top"] + 10

    def is_steady_at(self, lane):
        """Return whether a lane has stopped moving, as it may while a page is first laid out."""
        before = self.place(lane, 1)
        self.page.wait_for_timeout(500)
        return self.place(lane, 1) == before

    def pointed(self, lane, seconds):
        """Point at a lane, and return the read-out."""
        self.page.mouse.move(*self.place(lane, seconds))
        return self.page.locator(".timeline .tip:visible").inner_text()

    def heard(self):
        """Return the samples that have come out since `sounding` began, once they have ended."""
        self.until(lambda: self._is_steady("window.heard.length"))
        return np.array(self.page.evaluate("window.heard"), np.float32)

    def address(self):
        return dict(parse_qsl(urlsplit(self.page.url).query))

    @contextmanager
    def sounding(self):
        """Check that what is done within makes sound come out."""
        self.page.evaluate("window.auddashLoudspeaker.stop()")
        self.until(lambda: self._is_steady("window.heard.length"))
        self.page.evaluate("window.heard = []")
        yield
        self.until(lambda: self.page.evaluate("window.heard.some((x) => Math.abs(x) > 0.1)"))

    def _is_steady(self, expression):
        before = self.page.evaluate(expression)
        self.page.wait_for_timeout(200)
        return self.page.evaluate(expression) == before

    def download(self, index=0, name="CSV"):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=re.compile(name)).nth(index).click()
        return Path(started.value.path()).read_text(encoding="utf-8-sig").splitlines()
