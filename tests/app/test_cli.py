"""The command line."""

import csv
import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from auddash import load
from engine.corpus.files import demo_folder
from engine.runs.store import StoredRun
from tests.models.toys import blobs

STORED = Path(__file__).parent / "stored"


def trace(run):
    with (run / "trace.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def chain(run):
    (checkpoint,) = run.glob("checkpoint-*")
    with np.load(checkpoint) as arrays:
        return {name: arrays[name].tolist() for name in arrays if name.startswith("chain.")}


def feature_folder(folder, dimensions=4):
    folder.mkdir()
    for index, frames in enumerate(np.split(blobs(3, dimensions, 5000)[0].frames, 10)):
        np.save(folder / f"u{index}.npy", frames)
    return folder


def test_info(auddash):
    info = auddash("info", "demo")
    assert (info["utterances"], info["aligned_utterances"], info["speakers"]) == (145, 145, 4)
    assert (info["phones"], info["skipped"], round(info["seconds"] / 60)) == (39, [], 10)
    assert "145 utterances, 39 phones" in auddash("info", "demo", text=True)


def test_features_score_the_same_from_their_files(auddash, demo, tmp_path):
    auddash("features", "demo", "-o", tmp_path)
    assert len(list(tmp_path.iterdir())) == 145
    first = np.load(tmp_path / "allison_01.npy")
    assert np.array_equal(first, demo.features.frames[demo.features.rows(0)])
    own, attached = auddash("abx", "demo"), auddash("abx", "demo", "--features", tmp_path)
    assert (own["within"], own["across"]) == (attached["within"], attached["across"])
    raw = auddash("abx", "demo", "--no-vtln", "--no-normalise")
    assert own["within"] < own["across"] < raw["across"] - 0.05


def test_train_then_score(auddash, tmp_path):
    run = tmp_path / "run"
    result = auddash("train", "demo", "-o", run, "--frames", 20_000, "--alpha", 2, "--nu0", 42)
    rows = trace(run)
    assert result["settled"]
    assert [int(row["iteration"]) for row in rows] == list(range(1, result["iterations"] + 1))
    assert (rows[0]["phase"], rows[-1]["phase"]) == ("search", "sampling")
    assert [float(rows[-1][name]) for name in ("alpha", "kappa0", "nu0")] == [2, 1, 42]
    assert (int(rows[-1]["units"]), float(rows[-1]["loglik"])) == (
        result["units"],
        result["loglik"],
    )
    assert np.all(np.diff([float(row["seconds"]) for row in rows]) >= 0)

    nmi, abx = auddash("nmi", run), auddash("abx", run)
    assert 0.3 < nmi["nmi"] < 0.6
    assert nmi["units"] <= result["units"]
    assert abx["distance"] == "kl"
    assert abx["within"] < abx["across"] < 0.25
    assert auddash("abx", run, "--distance", "identity")["across"] > abx["across"]
    assert auddash("nmi", run, "--convention", "discophon")["pnmi"] == nmi["nmi"]
    assert f"{nmi['nmi']:.1%}" in auddash("nmi", run, text=True)

    other = shutil.copytree(demo_folder(), tmp_path / "other")
    said = [line.split(maxsplit=1) for line in (other / "text").read_text("utf-8").splitlines()]
    topics = [f"{name} {'real' if 'allison' in name else 'made'}\n" for name, _ in said]
    (other / "utt2topic").write_text("".join(topics), encoding="utf-8")
    applied = auddash("nmi", run, other)
    assert applied["nmi"] == pytest.approx(nmi["nmi"], abs=0.005)
    assert applied["topic_accuracy"] > applied["topic_chance"] == 114 / 145


def test_english_meets_its_targets(auddash, shared, tmp_path):
    auddash("train", shared / "corpora" / "librispeech", "-o", tmp_path)
    assert auddash("nmi", tmp_path)["nmi"] >= 0.40
    assert auddash("abx", tmp_path)["across"] <= 0.13


@pytest.mark.parametrize("model", [["dpgmm"], ["gmm", "--units", 3], ["kmeans", "--units", 3]])
def test_a_resumed_run_equals_one_that_never_stopped(auddash, tmp_path, model):
    folder = feature_folder(tmp_path / "features")
    common = "train", folder, "--heldout", folder, "--seed", 3, "--model", *model
    auddash(*common, "-o", tmp_path / "whole", "--iterations", 20)
    auddash(*common, "-o", tmp_path / "parts", "--iterations", 7, "--threads", 1)
    auddash("train", folder, "-o", tmp_path / "parts", "--iterations", 20, "--resume")
    assert chain(tmp_path / "whole") == chain(tmp_path / "parts")
    whole, parts = (
        [row | {"seconds": 0} for row in trace(tmp_path / n)] for n in ("whole", "parts")
    )
    assert whole == parts
    assert float(whole[-1]["heldout_loglik"]) == pytest.approx(float(whole[-1]["loglik"]), abs=0.1)
    assert auddash("nmi", tmp_path / "whole")["nmi"] is None


def test_a_named_run_of_several_corpora_is_resumed_beside_itself(auddash, tmp_path):
    corpora = [feature_folder(tmp_path / name) for name in ("one", "two")]
    common = "train", *corpora, "-o", tmp_path / "run", "--recipe", "paper", "--iterations"
    auddash(*common, 2)
    run = load(tmp_path / "run")
    run.name_units(run.units[0], "m")
    assert auddash(*common, 3, "--resume")["run"] == str(tmp_path / "run-fork")
    assert [len(trace(tmp_path / name)) for name in ("run", "run-fork")] == [2, 3]
    auddash("export", tmp_path / "run", *corpora, "-o", tmp_path / "out", "--format", "ctm")
    assert "two/u9 1 " in (tmp_path / "out" / "unit-names.ctm").read_text("utf-8")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGINT to send")
def test_ctrl_c_saves_first(tmp_path):
    folder, run = feature_folder(tmp_path / "features"), tmp_path / "run"
    line = [sys.executable, "-m", "auddash", "train", folder, "-o", run, "--iterations", "99999999"]
    with subprocess.Popen(line, stderr=subprocess.PIPE) as process:
        while not (run / "trace.csv").exists() and process.poll() is None:
            time.sleep(0.05)
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert len(trace(run)) == json.loads((run / "run.json").read_bytes())["status"]["iteration"] > 0


@pytest.mark.parametrize(
    "model", ["dpgmm", "gmm", "kmeans", "phoneloop", "bigram", "dphmm", "contrast"]
)
def test_stored_runs_still_open_and_resume(auddash, tmp_path, model):
    run = shutil.copytree(STORED / model, tmp_path / "run")
    expected = json.loads((STORED / "expected.json").read_bytes())[model]
    assert auddash("nmi", run)["nmi"] == pytest.approx(expected, abs=0.002)
    before = trace(run)
    auddash("train", "demo", "-o", run, "--resume", "--iterations", len(before) + 1)
    assert trace(run)[:-1] == before


@pytest.mark.parametrize(
    ("kind", "within"), [("imported", 1e-4), ("network", 2e-3), ("fusion", 2e-3), ("named", 2e-3)]
)
def test_stored_runs_that_do_not_move_still_open(auddash, tmp_path, kind, within):
    expected = json.loads((STORED / "expected.json").read_bytes())[kind]
    run = shutil.copytree(STORED / kind, tmp_path / "run")
    assert auddash("nmi", run)["nmi"] == pytest.approx(expected, abs=within)
    assert StoredRun.open(run).notes().groups == ({"ŋ": [1, 2]} if kind == "named" else {})


def test_a_mistake_is_one_line_that_names_the_file_and_the_cause(auddash, tmp_path):
    folder, wide = feature_folder(tmp_path / "four"), feature_folder(tmp_path / "five", 5)
    run, new = tmp_path / "run", tmp_path / "new"
    auddash("train", folder, "-o", run, "--iterations", 2)
    damaged, newer = (shutil.copytree(run, tmp_path / name) for name in ("damaged", "newer"))
    next(damaged.glob("*.npz")).write_bytes(b"PK\x03\x04 cut short")
    (newer / "run.json").write_text('{"format": 99}', encoding="utf-8")
    changed = shutil.copytree(folder, tmp_path / "changed")
    np.save(changed / "u3.npy", 2 * np.load(changed / "u3.npy"))
    for arguments, words in [
        (["train", changed, "-o", run, "--resume"], "changed: is not the speech that"),
        (["info", tmp_path / "nowhere"], "nowhere: no such folder"),
        ([tmp_path / "nowhere"], "nowhere: no such folder"),
        (["train", folder, "-o", wide], "five: already holds something"),
        (["train", folder, "-o", run], "run: already holds something"),
        (["features", "demo", "-o", wide / "u0.npy" / "out"], "u0.npy"),
        (["train", folder, "-o", new, "--alpha", 0], "alpha must be a number from"),
        (["train", folder, "-o", new, "--alpha", "nan"], "alpha must be a number from"),
        (["train", folder, "-o", new, "--alpha", "x"], "--alpha"),
        (["train", folder, "-o", new, "--nu0", 5], "nu0 must be over 5"),
        (["train", folder, "-o", new, "--units", 5], "units is not one of these settings"),
        (["train", folder, "-o", new, "--model", "hmm"], "must be one of dpgmm, gmm, kmeans"),
        (["train", folder, "-o", new, "--threads", 0], "threads must be from 1"),
        (["train", folder, "-o", new, "--heldout", wide], "five: these features have 5"),
        (["train", folder, "-o", run, "--resume", "--seed", 1], "its seed is 0"),
        (["train", "demo", "-o", run, "--resume"], "trained on ready-made features"),
        (["train", folder, "-o", run, "--resume", "--iterations", 1], "has 2 iterations already"),
        (["train", folder, "-o", run, "--resume", "--frame-rate", 50], "is not the speech that"),
        (["nmi", STORED / "dpgmm", folder], "four: the run computes its own features"),
        (["trian", folder], "trian is not one of the commands"),
        (["info", "demo", "--tier", "phones"], "--tier takes NAME=KIND"),
        (["nmi", folder], "four: is not a run"),
        (["nmi", run, wide], "five: these features have 5"),
        (["nmi", damaged], "damaged: the run is damaged"),
        (["nmi", newer], "newer: was written by a newer auddash"),
        (["abx", run], "ABX needs a phone alignment"),
        (["abx", "demo", "--distance", "kl"], "distribution"),
    ]:
        assert words in auddash(*arguments, fails=True)
    assert not new.exists()


def test_help_imports_nothing_slow():
    slow = "{'numba', 'panel', 'bokeh', 'scipy', 'sklearn'}"
    code = f"import sys, auddash.cli; assert not {slow} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_exported_units_come_back_in_with_the_same_scores(auddash, tmp_path):
    run, copy = STORED / "kmeans", tmp_path / "imported"
    auddash("export", run, "-o", tmp_path / "out", "--format", "jsonl")
    (units,) = (tmp_path / "out").glob("*.jsonl")
    assert auddash("import", units, "demo", "-o", copy)["frame_rate"] == 100
    expected = auddash("nmi", shutil.copytree(run, tmp_path / "run"))["nmi"]
    assert auddash("nmi", copy)["nmi"] == pytest.approx(expected)
    assert json.loads((copy / "scores-units.json").read_bytes())["nmi"] == pytest.approx(expected)
    auddash("export", copy, "-o", tmp_path / "grids", "--format", "textgrid")
    assert len(list((tmp_path / "grids").glob("*.TextGrid"))) == 145
    assert "cannot be trained" in auddash("train", "demo", "-o", copy, "--resume", fails=True)
    assert "already holds" in auddash("export", run, "-o", copy, "--format", "ctm", fails=True)
