"""The dashboard, in Chromium."""

import re
import shutil

import numpy as np

from engine.corpus.files import demo_folder
from engine.runs.store import StoredRun


def percentages(text):
    return [float(number) for number in re.findall(r"([\d.]+)%", text)]


def test_the_main_job(dashboard):
    app = dashboard()

    # It is sampling as it opens, and all of it fits the screen.
    first = app.until(lambda: len(app.data("units-points", "y")))
    app.until(lambda: len(app.data("units-points", "y")) > first + 10)
    app.slide("pace", "End")
    units = app.settled_units()
    logliks = app.data("loglik-points", "y")
    assert units > 20
    assert logliks[-1] > logliks[0] + 3
    assert len(app.data("sizes-bars", "share")) == units
    assert app.lanes()[:4] == ["spectrogram", "posteriorgram", "units", "phones"]
    for part in (
        ".setting-alpha",
        ".setting-pace",
        ".score-summary",
        ".bk-Figure:visible",
        ".lanes",
    ):
        for box in (each.bounding_box() for each in app.page.locator(part).all()):
            assert box["height"] > 30
            assert box["y"] + box["height"] <= 768 and box["x"] + box["width"] <= 1366

    def is_of_several_speakers(bar):  # which units are depends on the processor
        before = app.text("sizes-title")
        with app.sounding():
            app.click("sizes", bar, 0.005)
        app.until(lambda: app.text("sizes-title") != before)
        app.reads("sizes-title", r"Unit \d+: 12 segments from [1-4] speaker")
        return "speakers" in app.text("sizes-title")

    assert any(map(is_of_several_speakers, (2, 3, 4, 5)))

    app.press("Score")
    app.until(lambda: len(percentages(app.text("score-summary"))) == 6)
    nmi, _, within, mfcc_within, across, mfcc_across = percentages(app.text("score-summary"))
    assert nmi > 35
    assert within < across < 20
    assert mfcc_within < mfcc_across < 20

    # Looking back shows, and plays, the units as they were.
    iteration, counts = app.iteration(), app.data("units-points", "y")
    app.page.get_by_label("Look back").fill("8")
    app.reads("place", "looking back")
    assert 0 < app.iteration() < 12
    app.until(lambda: len(app.data("sizes-bars", "share")) == counts[app.iteration() - 1] < 10)
    with app.sounding():
        app.click("sizes", 1, 0.05)
    app.press("Now")
    app.until(lambda: app.iteration() == iteration)

    app.page.reload()
    assert app.settled_units() == units
    assert app.iteration() == iteration
    assert percentages(app.text("score-summary"))[0] == nmi

    def units_after(setting, *keys):
        before = app.iteration()
        app.slide(setting, *keys)
        return app.settled_units(after=before + 30)

    few_frames = units_after("frames", "Home")
    assert units_after("nu0", *["ArrowRight"] * 5) < 0.5 * few_frames
    units_after("nu0", *["ArrowLeft"] * 5)
    assert units_after("alpha", "End") > 1.5 * few_frames
    low_alpha = units_after("alpha", "Home")
    assert low_alpha < 0.8 * few_frames
    low_kappa = units_after("kappa0", "Home")
    assert low_kappa < 0.7 * low_alpha
    marks = app.data("units-marks", "text")
    assert (marks[0], *marks[-3:]) == ("Data 200", "α 1,000,000", "α 0.000001", "κ₀ 0.001")
    assert "ν₀ 90" in marks


def test_controls_and_the_other_pages(dashboard):
    app = dashboard(command=["auddash", "--no-browser"])
    app.until(lambda: app.iteration() > 25)
    app.press("Pause")
    app.page.get_by_role("button", name="Run").wait_for()
    app.page.wait_for_timeout(1000)
    paused = app.iteration()
    app.press("Step")
    app.until(lambda: app.iteration() == paused + 1)

    for name, words in {
        "Corpus": "145; click to play",
        "Runs": "Unit count",
        "Learn": "Dirichlet",
    }.items():
        app.go(name)
        app.page.get_by_text(words).filter(visible=True).first.wait_for()
    app.go("Discover")
    app.press("Reset")
    app.until(lambda: app.iteration() == 0)
    app.page.get_by_role("combobox", name="Model").click()
    app.page.locator("li", has_text="k-means").click()
    app.until(lambda: len(app.data("sizes-bars", "share")) == 100 + 1)
    assert "k-means" in app.text("place")


def test_a_segmental_model_and_its_transfer(dashboard, auddash, tmp_path):
    few = "--leave-out", "speaker:john", "--leave-out", "speaker:cori"
    auddash("train", "demo", "-o", tmp_path / "source", "--model", "bigram", "--units", 30, *few)
    target = tmp_path / "target"
    target.mkdir()
    for file in (demo_folder() / "audio").glob("john_0*"):
        shutil.copy(file, target)
    app = dashboard("--args", tmp_path / "source")
    app.page.get_by_text("Evidence lower bound").wait_for()
    app.reads("model-about", r"discount d 0\.\d+")
    chances = app.until(lambda: app.data("transitions-image", "dw"))
    assert chances == [len(app.data("sizes-bars", "share"))]
    with app.sounding():
        app.click("transitions", *_likeliest(tmp_path / "source"))
    app.reads("sizes-title", r", then \w+: \d+ segments")

    app.go("Corpus")
    app.page.get_by_label("Folder", exact=True).fill(str(target))
    app.press("Open")
    app.reads("place", "^target › Phone loop")
    app.go("Runs")
    app.page.locator(".runs:visible .row", has_text="source").click()
    app.press("Use as the prior")
    app.reads("model-about", "Prior: source")
    app.page.locator(".setting-strength").wait_for()
    app.until(lambda: app.iteration() > 2)
    app.go("Runs")
    app.page.locator(".runs:visible .row", has_text="source").click()
    app.press("Use as it is")
    app.page.get_by_text("source is applied to this corpus").filter(visible=True).wait_for()


def _likeliest(run):
    """Return the column and the row of the likeliest transition between two units of speech."""
    snapshot = StoredRun.open(run).snapshot
    order = np.argsort(snapshot.unit_ids)
    chances = snapshot.transitions()[np.ix_(order, order)][1:, 1:]
    np.fill_diagonal(chances, 0)
    row, column = np.unravel_index(chances.argmax(), chances.shape)
    return int(column) + 1, int(row) + 1


def test_the_evaluate_page(dashboard, auddash, tmp_path):
    auddash("train", "demo", "-o", tmp_path / "run", "--frames", 12_000)
    expected = auddash("abx", tmp_path / "run") | auddash("nmi", tmp_path / "run")
    app = dashboard("--args", tmp_path / "run")
    app.until(lambda: app.iteration() == expected["iteration"])
    app.go("Evaluate")
    assert app.until(lambda: app.data("nmi-points", "nmi")) == [expected["nmi"]]
    app.page.get_by_text("Unit scores").wait_for()
    app.press("Score")
    app.reads("abx-scores", "Raw MFCC")
    assert f"{expected['across']:.1%}" in app.text("abx-scores")
    assert f"Boundary F {expected['boundary_f']:.1%}" in app.text("unit-scores")
    abx, nmi, scores = (app.download(index) for index in range(3))
    assert abx[1].startswith(f"Units,{expected['iteration']},{expected['within']}")
    assert abx[4].startswith("Raw MFCC,")
    assert nmi[1].startswith(f"{expected['iteration']},{expected['nmi']}")
    assert f"nmi,{expected['nmi']},{expected['iteration']}" in scores

    app.press("Units and phones")
    app.until(lambda: app.data("by-speaker-image", "dw") == [4])
    table = [line.split(",") for line in app.download(0)]
    row = len(table) // 2
    column = int(np.argmax([int(count) for count in table[row][1:]]))
    with app.sounding():
        app.click("by-phone", column, row - 1)
    app.reads("by-phone-help", f"Unit {table[row][0]}, phone {table[0][column + 1]}:")
    with app.sounding():
        app.click("by-speaker", 0, 1)
    app.reads("by-speaker-help", ", speaker ")

    app.press("Phone pairs")
    app.until(lambda: app.data("worst-bars", "error"))
    with app.sounding():
        app.click("worst", 0.05, 0)
    app.reads("triplet", "X is ")
    assert app.data("path-A", "x")[0] == app.data("path-B", "y")[0] == 0
    with app.sounding():
        app.press("X")
    pairs = [line.split(",")[:2] for line in app.download()[1:]]
    phones, (a, b) = sorted({phone for pair in pairs for phone in pair}), pairs[-1]
    app.click("pairs", phones.index(b), phones.index(a))
    app.page.get_by_text(f"{a} against {b}", exact=True).wait_for()


def test_names_that_hold_html_stay_text_and_no_alignment_is_explained(dashboard, tmp_path):
    attack = "<img src=x onerror=window.attacked=1>"
    folder = tmp_path / "corpus"
    folder.mkdir()
    files = sorted((demo_folder() / "audio").iterdir())[::12]
    for file in files:
        shutil.copy(file, folder)
    (folder / "broken&amp;.wav").write_bytes(b"not audio")
    lines = "".join(f"{file.stem}\t{attack}{index % 2}\n" for index, file in enumerate(files))
    (folder / "utt2spk").write_text(lines, encoding="utf-8")
    app = dashboard("--args", folder)
    app.page.get_by_text(f"speaker {attack}0").first.wait_for()
    app.press("Score")
    app.reads("score-summary", "bit/s")
    assert "need a phone alignment" in app.text("score-summary")
    app.go("Corpus")
    app.reads("summary", f"{attack}1")
    app.reads("summary", "broken&amp;.wav")
    app.go("Evaluate")
    app.press("Units and phones")
    with app.sounding():
        app.click("by-speaker", 0, 1)
    app.reads("by-speaker-help", attack)
    assert app.page.evaluate("window.attacked") is None


def test_a_failure_reaches_the_page(dashboard, tmp_path):
    folder = tmp_path / "features"
    app = dashboard("--args", folder)
    app.reads("banner", "no such folder")
    folder.mkdir()
    np.save(folder / "a.npy", np.random.default_rng(0).standard_normal((60, 3)))
    app.page.reload()
    app.until(lambda: app.iteration() > 0)
    app.page.get_by_role("combobox", name="Model").click()
    app.page.locator("li", has_text="Fixed GMM").click()
    app.page.get_by_text("100 units cannot be found in 60 frames").wait_for()
