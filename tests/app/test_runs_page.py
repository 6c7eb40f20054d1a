"""The Runs page and the Export menu, in Chromium."""

import json
import re
import shutil

import numpy as np

from engine.corpus.files import demo_folder

ATTACK = "<img src=x onerror=window.attacked=1>"


def row(app, name):
    return app.page.locator(".runs .row", has_text=name).first


def test_runs_are_saved_named_compared_forked_and_deleted(dashboard, auddash, tmp_path):
    run = tmp_path / "from-shell"
    auddash("train", "demo", "-o", run, "--frames", 6000, "--iterations", 30)
    expected = auddash("nmi", run)["nmi"]
    app = dashboard()
    app.until(lambda: app.iteration() > 20)
    app.press("Pause")
    app.reads("place", "DPGMM of ")
    app.go("Runs")
    row(app, "(open)").click()
    app.page.get_by_label("Name").fill(ATTACK)
    app.page.keyboard.press("Enter")
    row(app, ATTACK).wait_for()

    app.go("Corpus")
    app.page.get_by_label("Folder", exact=True).fill(str(run))
    app.press("Open")
    app.reads("place", "from-shell › iteration 30")
    app.go("Runs")
    row(app, ATTACK).locator("input").click()
    app.reads("compared", rf"NMI {expected:.1%} [\d.]+% .* ABX across speakers [\d.]+% [\d.]+%")
    assert ATTACK in app.text("compared")
    assert app.data("compared-units-lines", "name") == ["from-shell", ATTACK]
    assert app.until(lambda: app.lanes()[1:4] == ["from-shell", ATTACK, "phones"])
    app.until(lambda: app.is_steady_at("phones"))
    with app.sounding():
        app.page.mouse.click(*app.place("phones", 1.27))
    assert sum(line.startswith("from-shell,") for line in app.download(name="Traces")) == 30
    assert any(line.startswith(f"nmi,{expected},") for line in app.download())

    row(app, "from-shell").click()
    app.press("Fork")
    app.reads("place", "from-shell, fork › iteration 30")
    app.slide("nu0", "ArrowRight")
    app.until(lambda: app.iteration() > 33)
    app.press("Pause")
    assert json.loads((run / "run.json").read_bytes())["status"]["iteration"] == 30

    app.go("Runs")
    app.page.locator(".runs .row", has_text=re.compile("from-shell(?!,)")).click()
    app.reads("run-about", re.escape(str(run)))
    app.press("Delete")
    app.press("Keep it")
    app.page.get_by_role("button", name="Fork").wait_for()
    assert run.exists()
    app.press("Delete")
    app.press("Delete for good")
    app.until(lambda: not run.exists())
    row(app, ATTACK).click()
    app.reads("run-about", "runs")
    app.press("Open")
    app.reads("place", re.escape(ATTACK[-15:]))
    before = app.iteration()
    app.press("Run")
    app.until(lambda: app.iteration() > before + 2)
    assert app.page.evaluate("window.attacked") is None


def test_units_are_imported_applied_and_exported(dashboard, auddash, demo, tmp_path):
    auddash("train", "demo", "-o", tmp_path / "own", "--model", "kmeans", "--units", 12)
    auddash("export", tmp_path / "own", "-o", tmp_path / "units", "--format", "jsonl")
    (units,) = (tmp_path / "units").glob("*.jsonl")
    expected = auddash("nmi", tmp_path / "own")["nmi"]
    app = dashboard("--args", tmp_path / "own")
    app.reads("place", "own")
    app.go("Runs")
    app.page.get_by_label("File or folder of units").fill(str(units))
    app.press("Import")
    app.reads("place", "jsonl › iteration 0")
    app.go("Discover")
    app.page.get_by_text("Read-only").wait_for()
    with app.sounding():
        app.click("sizes", 3, 0.005)
    app.press("Score")
    app.reads("score-summary", rf"NMI {expected:.1%} .* across speakers [\d.]+% [\d.]+%")

    (tmp_path / "new").mkdir()
    for index in range(3):
        shutil.copy(
            demo_folder() / "audio" / f"john_0{index + 1}.ogg", tmp_path / "new" / f"b_{index}.ogg"
        )
    app.go("Runs")
    row(app, "own").click()
    app.reads("run-about", "own")
    app.page.get_by_label("Recordings").fill(str(tmp_path / "new"))
    app.press("Apply")
    app.reads("place", "^new")
    app.press("Export")
    app.page.locator("li", has_text="Posteriorgrams: a NumPy").click()
    app.reads("banner", "is exported to")
    (folder,) = (tmp_path / "data").glob("auddash-npy-*")
    assert np.load(folder / "b_0.npy").shape[1] == 12 + 1


def test_a_run_whose_audio_has_moved_asks_where_it_is(dashboard, auddash, tmp_path):
    corpus = shutil.copytree(
        demo_folder() / "audio", tmp_path / "tapes", ignore=shutil.ignore_patterns("*_[123]*")
    )
    auddash("train", corpus, "-o", tmp_path / "run", "--iterations", 8)
    moved = corpus.rename(tmp_path / "renamed")
    app = dashboard("--args", tmp_path / "run")
    app.reads("banner", "Where is it now")
    app.page.get_by_label("Recordings").fill(str(moved))
    app.press("Apply")
    app.reads("place", "renamed › run › iteration 8")
    app.press("Run")
    app.until(lambda: app.iteration() > 9)
