"""A large corpus on one machine: memory, time per frame, and opening it in the dashboard.

    python -m benchmarks.scale LARGE SMALL FOLDER [--only SECTION ...]

LARGE is what `large_corpus.py` made of SMALL. Runs and exports go to FOLDER. Each command runs
under a cap of 2 GB on private memory (RLIMIT_DATA), and its peak of RssAnon + RssShmem is shown.
Both leave out the file cache, and need Linux.
"""

import argparse
import os
import re
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import numpy as np

from engine import workers
from engine.corpus.corpus import Source
from engine.features.features import Features
from engine.features.settings import FrontEndSettings
from engine.models.dpgmm.sampler import Dpgmm
from engine.models.dpgmm.settings import DpgmmSettings
from engine.models.mixture import sweep
from engine.models.mixture.partition import Partition
from engine.models.mixture.schedule import Schedule
from engine.models.phoneloop.model import PhoneLoop
from engine.models.phoneloop.settings import PhoneLoopSettings
from engine.models.protocol import Model
from engine.runs.speech import Speech
from engine.runs.training import compile_kernels

CAP_BYTES = 2 * 10**9


def held_gigabytes(process: int) -> float:
    status = Path(f"/proc/{process}/status").read_text(encoding="utf-8")
    return sum(map(int, re.findall(r"Rss(?:Anon|Shmem):\s+(\d+)", status))) * 1024 / 1e9


def command(*arguments: object) -> None:
    """Run auddash on two threads. Print its time, and its peak of memory, seen every 20 ms."""
    words = list(map(str, arguments))
    before, began, peak = os.times(), time.perf_counter(), 0.0
    process = subprocess.Popen([sys.executable, "-m", "auddash", *words, "--threads", "2"])
    resource.prlimit(process.pid, resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))
    while process.poll() is None:
        peak = max(peak, held_gigabytes(process.pid))
        time.sleep(0.02)
    used, seconds = sum(os.times()[2:4]) - sum(before[2:4]), time.perf_counter() - began
    assert process.returncode == 0
    print(f"== {' '.join(words)}: {seconds:.1f} s, {used:.1f} s of CPU, {peak:.2f} GB", flush=True)


def features(arguments: argparse.Namespace) -> None:
    command("features", arguments.large, "-o", arguments.folder / "features")
    shutil.rmtree(arguments.folder / "features")


def pipeline(arguments: argparse.Namespace, model: str) -> None:
    run = arguments.folder / model
    command("train", arguments.large, "-o", run, "--model", model)
    command("nmi", run)
    command("abx", run)
    command("export", run, "-o", arguments.folder / f"{model}-ctm", "--format", "ctm")


def frames_of(corpus: Path) -> Features:
    return Speech.load(Source(str(corpus)), FrontEndSettings()).features


def dpgmm_with(features: Features, units: int) -> Dpgmm:
    """Return a chain on all the frames, which start in the unit of the nearest of some of them."""
    compile_kernels("dpgmm")
    model = Dpgmm(features, DpgmmSettings())
    points = model.training.points
    centres = points[:units, 1:] / np.linalg.norm(points[:units, 1:], axis=1, keepdims=True)
    labels = np.concatenate(
        workers.run(
            lambda span: (points[span, 1:] @ centres.T).argmax(axis=1).astype(np.int32),
            workers.spans(len(points), 512),
        )
    )
    moments = model._sweep(len(points)).moments(slice(None), labels, units)
    model.partition = Partition(labels, moments, 1 + np.arange(units), 1 + units)
    model.schedule = Schedule(sampled=0)
    model.step()
    return model


def stepper(model: Model, *, searching: bool = False) -> Callable[[], None]:
    """Return a function that takes the same iteration each time."""
    state = model.state()

    def step() -> None:
        model.restore(state)
        if searching:
            model.schedule = Schedule()
        model.step()

    return step


def cpu_seconds(work: Callable[[], None], repeats: int = 2) -> float:
    def once() -> float:
        began = time.process_time()
        work()
        return time.process_time() - began

    return min(once() for _ in range(repeats))


def per_frame(arguments: argparse.Namespace) -> None:
    """Time iterations on one thread, and the search for each unit's nearest, which is quadratic."""
    workers.set_threads(1)
    nearest, spent = sweep.nearest_units, []

    def timed_nearest(*given: object) -> object:
        began = time.process_time()
        found = nearest(*given)
        spent.append(time.process_time() - began)
        return found

    for corpus in (arguments.small, arguments.large):
        own = frames_of(corpus)
        count = np.count_nonzero(own.speech)
        print(f"{corpus.name}: {count:,} frames of speech, of {len(own.speech):,}")
        for units in (300, 1500):
            model = dpgmm_with(own, units)
            steps = {"sampling": stepper(model), "search": stepper(model, searching=True)}
            for phase, step in steps.items():
                with mock.patch.object(sweep, "nearest_units", timed_nearest):
                    seconds = cpu_seconds(step)
                print(
                    f"  DPGMM, {units} units, {phase}: {seconds / count * 1e9:.0f} ns a frame, "
                    f"{spent[-1] / seconds:.1%} of it quadratic",
                    flush=True,
                )
        compile_kernels("phoneloop")
        seconds = cpu_seconds(stepper(PhoneLoop(own, PhoneLoopSettings())))
        print(f"  Phone loop, 100 units: {seconds / count * 1e9:.0f} ns a frame", flush=True)


def opening(arguments: argparse.Namespace) -> None:
    """Time the dashboard from Enter on a run's path until the page shows that run."""
    from playwright.sync_api import sync_playwright

    from tests.app.driving import Dashboard, launched, serving

    os.environ["AUDDASH_DATA"] = str(arguments.folder / "data")
    with sync_playwright() as playwright:
        browser = launched(playwright)
        for run in (arguments.folder / "dpgmm", arguments.folder / "phoneloop"):
            line = ["auddash", "serve", "--no-browser"]
            with (
                serving(arguments.folder / "log", command=line) as server,
                Dashboard.opened(browser, server) as app,
            ):
                app.until(lambda: app.iteration() > 0)
                app.press("Pause")
                app.go("Corpus")
                app.page.get_by_label("Folder").fill(str(run))
                app.page.wait_for_timeout(1000)
                began = time.perf_counter()
                app.page.get_by_label("Folder").press("Enter")
                app.reads("place", re.escape(arguments.large.name))
                print(f"{run.name} opens in {time.perf_counter() - began:.1f} s", flush=True)


SECTIONS: dict[str, Callable[[argparse.Namespace], None]] = {
    "features": features,
    "dpgmm": lambda given: pipeline(given, "dpgmm"),
    "phoneloop": lambda given: pipeline(given, "phoneloop"),
    "per-frame": per_frame,
    "opening": opening,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("large", "small", "folder"):
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name in arguments.only:
        SECTIONS[name](arguments)


if __name__ == "__main__":
    main()
