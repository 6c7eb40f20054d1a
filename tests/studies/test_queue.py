"""Stopping, resuming, failing, and what a study's folder refuses."""

import json
import pickle
import shutil

import numpy as np
import pytest

import auddash
from engine import workers
from engine.corpus.corpus import Source
from engine.errors import InputError
from engine.runs import starting, train
from engine.studies import study
from engine.studies.bench import Bench, Corpora
from engine.studies.corpora import part_of
from engine.studies.measuring import measure
from engine.studies.points import Fit, Point
from engine.studies.settings import STUDIES, Options
from tests.studies.made_up import made_up


@pytest.fixture
def trained(monkeypatch):
    """The fits that are trained, in order."""
    fits, train = [], Bench._train
    monkeypatch.setattr(Bench, "_train", lambda *given: fits.append(given[1]) or train(*given))
    return fits


@pytest.fixture(autouse=True)
def no_drawing(monkeypatch):
    monkeypatch.setattr(study, "svg_of", lambda charts: "<svg/>")


def test_a_stopped_study_goes_on_to_the_same_rows(toy, tmp_path, trained, iterations):
    whole = auddash.study("components", toy, tmp_path / "whole")
    trained.clear()
    workers.set_threads(1)
    part = auddash.study("components", toy, tmp_path / "s", callback=lambda r: r["finished"] == 3)
    assert (part["finished"], part["points"]) == (3, whole["points"])
    assert len((tmp_path / "s/components.csv").read_text(encoding="utf-8").splitlines()) == 4
    # What a kill can leave: a row cut short, and a run without its run.json.
    (tmp_path / "s/points/abx-gmm-units2-seed0.json").write_text('{"un', encoding="utf-8")
    (tmp_path / "s/runs/gmm-units8-seed0").mkdir()
    (tmp_path / "s/runs/gmm-units8-seed0/checkpoint-000050-abcdef.npz").touch()
    assert auddash.study("components", toy, tmp_path / "s")["rows"] == whole["rows"]
    assert len(trained) == len(set(trained)) == whole["points"]


def test_studies_share_runs_and_more_seeds_add_to_them(toy, tmp_path, trained, iterations):
    first = auddash.study("features", toy, tmp_path)
    moved = shutil.copytree(toy, tmp_path / "moved")
    second = auddash.study("features", moved, tmp_path, seeds=2)
    assert second["rows"][:2] == first["rows"] and len(second["rows"]) == 3
    auddash.study("priors", toy, tmp_path, callback=lambda result: True)
    assert trained == [Fit("dpgmm", 0), Fit("dpgmm", 1)]


def test_a_point_is_a_pure_job(toy, tmp_path, iterations):
    result = auddash.study("features", toy, tmp_path / "study")
    job = Options(Source(str(toy))), Point((Fit("dpgmm", 0),))
    options, point = pickle.loads(pickle.dumps(job))
    row = measure(Bench(Corpora(STUDIES["priors"], options), tmp_path / "elsewhere"), point)
    assert row == json.loads((tmp_path / f"study/points/{point.key}.json").read_bytes())
    assert row["within"] == result["rows"][1]["within"]


def test_a_failure_loses_nothing_else_and_is_tried_again(toy, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Bench, "_train", lambda *_: np.empty(2**58, np.uint8))
        result = auddash.study("features", toy, tmp_path)
    assert (result["finished"], result["failed"]) == (1, 1)
    assert "Warning: DPGMM failed: there is not enough memory for this" in result["notes"]
    assert "enough memory" in (tmp_path / "features.csv").read_text(encoding="utf-8")
    assert auddash.study("features", toy, tmp_path)["failed"] == 0


def test_a_study_that_wholly_fails_says_why_and_leaves_its_folder_free(toy, tmp_path):
    (tmp_path / "flat").mkdir()
    np.save(tmp_path / "flat/a.npy", np.ones((500, 5), np.float32))
    with pytest.raises(InputError, match="flat: all 500 frames are the same"):
        auddash.study("components", tmp_path / "flat", tmp_path / "out")
    assert auddash.study("features", toy, tmp_path / "out")["finished"] == 2


def test_a_run_that_does_not_settle_is_stopped(toy, tmp_path, iterations):
    result = auddash.study("features", toy, tmp_path)
    assert (
        result["rows"][1]["iterations"] == iterations and "had not settled" in result["notes"][-1]
    )


def test_nothing_else_is_mixed_in(toy, tmp_path):
    out, lines = tmp_path / "out", (toy / "phones.ctm").read_text(encoding="utf-8").splitlines()
    auddash.study("features", toy, out)
    before = {file: file.read_bytes() for file in out.glob("*.*") if file.name != ".lock"}
    (tmp_path / "half.ctm").write_text("\n".join(lines[:80]), encoding="utf-8")
    items = tmp_path / "few.item"
    header = "#file onset offset #phone prev-phone next-phone speaker"
    items.write_text(f"{header}\nu0 0 0.2 a b c s0\n", encoding="utf-8")
    louder = shutil.copytree(toy, tmp_path / "louder")
    np.save(louder / "u3.npy", 2 * np.load(louder / "u3.npy"))
    for cause, corpus, options in [
        ("another corpus, toy .*other utterances", made_up(tmp_path / "b", utterances=9), {}),
        ("u3 sounds different", louder, {}),
        ("same alignment", auddash.open_corpus(toy, alignment=tmp_path / "half.ctm"), {}),
        ("same speakers", auddash.open_corpus(toy, speakers="recording"), {}),
        ("other ABX items", toy, {"items": items}),
        ("minutes", toy, {"minutes": 0.1}),
        ("convention", toy, {"convention": "zs2015"}),
        ("front end", toy, {"vtln": False}),
    ]:
        with pytest.raises(InputError, match=cause):
            auddash.study("components", corpus, out, **options)
    assert before == {file: file.read_bytes() for file in out.glob("*.*") if file.name != ".lock"}


def test_a_folder_that_is_not_free_is_refused(toy, tmp_path):
    def meanwhile(result):
        with pytest.raises(InputError, match="another study is running"):
            auddash.study("priors", toy, tmp_path / "busy")
        return True

    auddash.study("features", toy, tmp_path / "busy", callback=meanwhile)
    with pytest.raises(InputError, match="something other than a study"):
        auddash.study("features", toy, tmp_path)
    (tmp_path / "busy/study.json").write_text("[]", encoding="utf-8")
    with pytest.raises(InputError, match="damaged"):
        auddash.study("features", toy, tmp_path / "busy")


def test_a_run_that_was_trained_further_is_not_used(toy, tmp_path):
    auddash.study("features", toy, tmp_path)
    folder = tmp_path / "runs/dpgmm-seed0"
    training = starting.resume(folder, Source(""), None, {"alpha": 5.0})
    train.train(training, folder, len(training.trace) + 1)
    (tmp_path / "points/abx-dpgmm-seed0.json").unlink()
    assert "has changed since" in auddash.study("features", toy, tmp_path)["notes"][-1]


def test_a_part_is_whole_utterances_of_every_speaker(demo):
    part = part_of(demo, 1.5)
    assert abs(part.corpus.seconds - 90) < max(each.seconds for each in demo.corpus.utterances)
    assert part.corpus.speakers == demo.corpus.speakers
    for number, utterance in enumerate(part.corpus.utterances):
        ours = part.features.rows(number)
        theirs = demo.features.rows(demo.corpus.utterances.index(utterance))
        assert np.array_equal(part.features.frames[ours], demo.features.frames[theirs])
        assert np.array_equal(part.features.speech[ours], demo.features.speech[theirs])
    assert part_of(demo, 60) is demo
