"""Studies on the command line, and on the Runs page in Chromium."""

import json

from tests.studies.made_up import made_up

ATTACK = "=<img src=x onerror=window.attacked=1>"


def test_the_command_saves_prints_and_refuses(auddash, tmp_path):
    corpus, out = made_up(tmp_path / "toy"), tmp_path / "out"
    result = auddash("study", "features", corpus, "-o", out, "--seeds", 2, "--threads", 1)
    assert (result["points"], result["finished"], result["failed"]) == (3, 3, 0)
    assert result["rows"][1]["across"] == auddash("abx", out / result["rows"][1]["run"])["across"]
    names = {file.name for file in out.iterdir()}
    assert {"features.csv", "features-table.csv", "features.svg"} < names

    text = auddash("study", "features", corpus, "-o", out, text=True)
    line = next(line for line in text.splitlines() if line.startswith("DPGMM"))
    assert line.split()[-1] == f"{100 * result['rows'][1]['across']:.1f}"

    for arguments, cause in [
        (["tables", corpus], "one of features, components, priors, transfer"),
        (["priors", corpus, "--seeds", 0], "seeds must be a whole number"),
        (["priors", corpus, "--items", tmp_path / "lost.item"], "lost.item"),
        (["transfer", corpus, "--other", tmp_path / "lost"], "lost"),
        (["priors", corpus, "--leave-out", "speaker:s0"], "holds results for another corpus"),
    ]:
        assert cause in auddash("study", *arguments, "-o", out, fails=True)


def test_a_study_fills_in_and_outlives_its_tab(dashboard, tmp_path):
    corpus = made_up(tmp_path / "toy", utterances=7)
    app = dashboard("--args", corpus)
    page, status = app.page, app.page.locator(".studies .status")

    def says(words):
        app.until(lambda: words in status.inner_text(), status.inner_text)

    app.go("Runs")
    app.press("Studies")
    app.press("Priors")
    page.get_by_label("Other languages").wait_for(state="hidden")
    page.get_by_label("Seeds").fill(ATTACK)
    app.press("Start")
    page.get_by_text(f"seeds must be a number, not '{ATTACK}'").wait_for()
    page.get_by_label("Seeds").fill("50")
    app.press("Start")
    page.locator(".studies circle.mark").first.wait_for()
    says("left")

    page.reload()
    says("of 500 points")
    app.press("Stop")
    says("stopped at")
    (folder,) = (tmp_path / "data/studies").iterdir()
    kept = {file: file.stat().st_mtime_ns for file in folder.glob("points/*")}
    assert app.download() == (folder / "priors.csv").read_text(encoding="utf-8").splitlines()
    assert "Unit count by α" in "".join(app.download(name="Figure"))

    app.press("Features")
    page.get_by_label("Other languages").wait_for()
    page.get_by_label("Seeds").fill("")
    app.press("Start")
    says("2 points, saved in")
    row = json.loads((folder / "points/abx-dpgmm-seed0.json").read_bytes())
    shown = page.locator(".studies tr", has_text="DPGMM").inner_text()
    assert shown.split()[-1] == f"{100 * row['across']:.1f}"
    assert page.locator(".studies rect.mark").count() == 4

    app.press("Priors")
    app.press("Resume")  # and the server is stopped while it runs
    app.until(lambda: len(list(folder.glob("points/*.json"))) > len(kept) + 1)
    assert kept == {file: file.stat().st_mtime_ns for file in kept}
    assert not page.evaluate("window.attacked")
