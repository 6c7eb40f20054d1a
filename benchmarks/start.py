"""A newcomer's first start and a later one: seconds from the command to the page, and to a sound.

    python -m benchmarks.start [PROGRAM ...]

PROGRAM is an installed `auddash`, by default this environment's. It starts outside the checkout,
with a new home folder and no compiled kernels. The browser is open, and shares the cores.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from tests.app.driving import PATIENCE, Dashboard, Server, launched

_SOUNDED = """
const start = AudioBufferSourceNode.prototype.start
AudioBufferSourceNode.prototype.start = function () { start.call(this); window.sounded = true }
"""


def start(program: list[str], home: Path, environment: dict[str, str], browser: Browser) -> str:
    """Start the dashboard, and click the largest unit of speech as soon as there is one."""
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.set_default_timeout(PATIENCE * 1000)
    page.add_init_script(_SOUNDED)
    began = time.perf_counter()
    line = [*program, "--no-browser"]
    with subprocess.Popen(line, cwd=home, env=environment, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            url = re.findall(r"http\S+", process.stdout.readline().decode())[0]
            page.goto(url, wait_until="commit")
            page.get_by_role("tab", name="Discover").wait_for()
            appeared = time.perf_counter() - began
            app, progress = Dashboard(page, Server(0, url, Path(os.devnull))), set()
            while len(app.data("sizes-bars", "share")) < 2:
                texts = page.locator(".banner:visible div").all_inner_texts()
                progress |= set(re.findall(r"\. ([A-Z][a-z ]+[a-z])", " ".join(texts)))
                page.wait_for_timeout(100)
            app.click("sizes", 1, 0.005)
            page.wait_for_function("window.sounded")
            sounded = time.perf_counter() - began
            page.close()
        finally:
            process.send_signal(signal.SIGINT)
    return f"page {appeared:.1f} s, sound {sounded:.1f} s; meanwhile: {', '.join(sorted(progress))}"


def main() -> None:
    program = sys.argv[1:] or [str(shutil.which("auddash"))]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        home = Path(folder)
        home.chmod(0o777)  # the program may run as another user
        environment = {"PATH": os.environ["PATH"], "HOME": folder}
        if len(program) == 1:  # or else it is left to find a place for itself
            environment["NUMBA_CACHE_DIR"] = str(home / "kernels")
        began = time.perf_counter()
        subprocess.run([*program, "--help"], env=environment, check=True, capture_output=True)
        print(f"--help: {time.perf_counter() - began:.2f} s")
        browser = launched(playwright)
        for name in ("First start", "Later start", "Later start"):
            print(f"{name}: {start(program, home, environment, browser)}", flush=True)
        browser.close()


if __name__ == "__main__":
    main()
