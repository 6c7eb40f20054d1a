"""Every feature through each interface, by the clock, with default settings.

    python -m benchmarks.interfaces CORPUS... [--only INTERFACE ...] [--skip JOB ...]

Each interface starts with no cached features, and with the kernels compiled. A command is timed
with Python's start, a call in a running process, and the dashboard from the click to the result, at
full pace, in a Chromium that shares the cores. Scores, exports and Listen use the phone loop.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from unittest import mock

from playwright.sync_api import sync_playwright

import auddash
from engine.export.formats import FORMATS
from engine.models.registry import MODELS
from engine.runs.training import compile_kernels
from tests.app.driving import Dashboard, launched, serving

Timed = Callable[[str, Callable[[], object]], None]

TRAINED = "dpgmm", "gmm", "kmeans", "contrast", "dphmm", "bigram", "phoneloop"


def command_line(corpus: str, folder: Path, timed: Timed, *, aligned: bool) -> None:
    def command(job: str, *words: object) -> None:
        line = [sys.executable, "-m", "auddash", *map(str, words)]
        timed(job, lambda: subprocess.run(line, check=True, stdout=subprocess.DEVNULL))

    command("Read", "info", corpus)
    command("Read again", "info", corpus)
    for kind in TRAINED:
        command(f"Train {kind}", "train", corpus, "-o", folder / kind, "--model", kind)
    run = folder / "phoneloop"
    command("Unit scores", "nmi", run)
    if aligned:
        command("ABX", "abx", run)
    for name in FORMATS:
        command(f"Export {name}", "export", run, "-o", folder / name, "--format", name)
    (units,) = (folder / "jsonl").glob("*.jsonl")
    command("Import", "import", units, corpus, "-o", folder / "imported")
    command("Fuse", "fuse", run, folder / "imported", "-o", folder / "fused")
    if aligned:
        command("Train a recogniser", "network", corpus, "-o", folder / "network")


def python(corpus: str, folder: Path, timed: Timed, *, aligned: bool) -> None:
    made: dict[str, auddash.Run] = {}
    timed("Read", lambda: auddash.open_corpus(corpus))
    timed("Read again", lambda: auddash.open_corpus(corpus))
    opened = auddash.open_corpus(corpus)
    for kind in TRAINED:
        timed(f"Train {kind}", lambda kind=kind: made.update(run=auddash.train(opened, model=kind)))
    run = made["run"]
    timed("Unit scores", run.nmi)
    if aligned:
        timed("ABX", run.abx)
    for name in FORMATS:
        timed(f"Export {name}", lambda name=name: run.export(folder / name, name))
    (units,) = (folder / "jsonl").glob("*.jsonl")
    timed("Import", lambda: made.update(imported=auddash.import_units(units, opened)))
    timed("Fuse", lambda: auddash.fuse([run, made["imported"]]))
    if aligned:
        timed("Train a recogniser", lambda: auddash.train_network(opened))


def use_page(app: Dashboard, corpus: str, folder: Path, timed: Timed, *, aligned: bool) -> None:
    page = app.page

    def until(job: str, act: Callable[[], object], is_done: Callable[[], object]) -> None:
        timed(job, lambda: (act(), app.until(is_done)))

    def reads(css_class: str, pattern: str) -> Callable[[], object]:
        own = page.locator(f".{css_class}:visible div")
        return lambda: re.search(pattern, " ".join(" ".join(own.all_inner_texts()).split()))

    def choose(kind: str) -> None:
        page.get_by_role("combobox", name="Model").click()
        page.get_by_role("option", name=MODELS[kind].label, exact=True).click()

    def export(name: str) -> None:
        app.press("Export")
        page.locator("li", has_text=FORMATS[name].rstrip(".")).click()

    page.get_by_label("Folder", exact=True).fill(corpus)
    until("Read", lambda: app.press("Open"), reads("place", "iteration"))
    app.slide("pace", "End")
    for kind in TRAINED:
        settled = reads("place", f"› {re.escape(MODELS[kind].label)}.*settled")
        until(f"Train {kind}", lambda kind=kind: choose(kind), settled)
    until("Unit scores", lambda: app.press("Score"), reads("score-summary", r"[\d.]+(%| bit)"))
    if aligned:
        until("ABX", str, reads("score-summary", r"across speakers [\d.]+%"))
        page.get_by_role("button", name="Score").wait_for()
    for name in FORMATS:
        until(f"Export {name}", lambda name=name: export(name), reads("banner", f"-{name}-"))
    until("Listen", lambda: app.go("Listen"), page.locator(".card").count)
    until("Listen, with all indexed", str, lambda: "%" not in app.text("panels"))
    until("Map", lambda: app.press("Map"), page.locator("canvas.map:visible").count)
    start, end = app.stage("stage.view")
    middle, reach = (start + end) / 2, min(0.4, (end - start) / 3)  # where there is speech
    page.mouse.move(*app.place("spectrogram", middle - reach))
    page.mouse.down()
    page.mouse.move(*app.place("spectrogram", middle + reach))
    page.mouse.up()
    until("Find by example", lambda: page.keyboard.press("f"), page.locator(".match").count)
    app.go("Runs")
    (units,) = folder.glob("data/auddash-jsonl-*/*.jsonl")
    page.get_by_label("File or folder of units").fill(str(units))
    until("Import", lambda: app.press("Import"), reads("place", "jsonl ›"))


def dashboard(corpus: str, folder: Path, timed: Timed, *, aligned: bool) -> None:
    (empty := folder / "empty").mkdir()
    line = ["auddash", "serve", str(empty), "--no-browser"]
    with sync_playwright() as playwright, serving(folder / "log", command=line) as server:
        browser = launched(playwright)
        with Dashboard.opened(browser, server) as app:
            use_page(app, corpus, folder, timed, aligned=aligned)


INTERFACES = {"dashboard": dashboard, "command-line": command_line, "python": python}


def main() -> None:
    """Print a table: a row for each job, and in each corpus's column a time for each interface."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--only", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument("--skip", nargs="+", default=[])
    arguments = parser.parse_args()
    for kind in TRAINED:
        compile_kernels(kind)
    table: dict[str, dict[tuple[str, str], str]] = defaultdict(dict)
    for corpus in arguments.corpora:
        aligned = auddash.open_corpus(corpus).info()["aligned_utterances"] > 0
        for name in arguments.only:

            def timed(job: str, work: Callable[[], object], place=(corpus, name)) -> None:
                if job not in arguments.skip:
                    began = time.perf_counter()
                    work()
                    table[job][place] = f"{time.perf_counter() - began:.1f}"
                    print(*place, job, table[job][place], file=sys.stderr, flush=True)

            with tempfile.TemporaryDirectory() as folder:
                own = {f"AUDDASH_{each.upper()}": f"{folder}/{each}" for each in ("cache", "data")}
                with mock.patch.dict(os.environ, own):
                    INTERFACES[name](corpus, Path(folder), timed, aligned=aligned)
    for job, row in table.items():
        cells = ([row.get((c, name), "–") for name in arguments.only] for c in arguments.corpora)
        print(f"| {job} |", " | ".join(map(" / ".join, cells)), "|")


if __name__ == "__main__":
    main()
