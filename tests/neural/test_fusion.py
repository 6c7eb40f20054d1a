"""Fusing runs of different kinds, front ends and frame rates."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from engine.corpus.corpus import Source
from engine.errors import InputError
from engine.models.fusion.fusing import fuse
from engine.models.protocol import SILENCE_UNIT
from engine.runs import starting, store
from engine.runs.store import StoredRun

OWN = Source("")


def saved(training, folder):
    store.save_new(training, folder)
    return StoredRun.open(folder)


def kmeans(source, folder, units, **chosen):
    training = starting.begin(source, "kmeans", {"units": units, **chosen})
    training.step()
    return saved(training, folder)


def posteriors(run, source=OWN):
    """Return each utterance's posteriorgram, by id."""
    speech = run.speech(source)
    return {
        each.id: run.snapshot.posteriorgram(speech.features, speech.features.rows(index))
        for index, each in enumerate(speech.corpus.utterances)
    }


@pytest.fixture(scope="module")
def runs(corpora, tmp_path_factory):
    """Two on MFCCs, one on `.npy` files at 25 a second, and units imported at 50."""
    root, few = tmp_path_factory.mktemp("members"), corpora["few"]
    runs = {"a": kmeans(few, root / "a", 5), "b": kmeans(few, root / "b", 7, vtln=False)}
    speech, lines = runs["a"].speech(OWN), []
    (root / "npy").mkdir()
    for index, each in enumerate(speech.corpus.utterances):
        frames = speech.features.frames[speech.features.rows(index)]
        np.save(root / "npy" / f"{each.id}.npy", frames[::4, :6])
        lines.append(json.dumps({"file": each.id, "units": frames[::2, :3].argmax(1).tolist()}))
    (root / "units.jsonl").write_text("\n".join(lines[1:]), encoding="utf-8")
    slow = replace(few, features=str(root / "npy"), frame_rate=25)
    imported = starting.imported(root / "units.jsonl", replace(few, frame_rate=50))
    return runs | {"slow": kmeans(slow, root / "slow", 4), "in": saved(imported, root / "in")}


def test_members_are_weighted_and_joined_frame_by_frame(runs, tmp_path):
    chosen = [("in", 2, 0.1), ("a", 1, 0.4), ("slow", 4, 0.2), ("b", 1, 0.3)]
    fused = saved(fuse([runs[name] for name, _, _ in chosen], [1, 4, 2, 3]), tmp_path / "fused")
    found, members = posteriors(fused), {name: posteriors(run) for name, run in runs.items()}
    assert found.keys() == members["in"].keys() < members["a"].keys()
    for id_, own in found.items():
        parts = [w * np.repeat(members[n][id_], k, axis=0)[: len(own)] for n, k, w in chosen]
        np.testing.assert_allclose(own, np.hstack(parts), atol=1e-5)
        np.testing.assert_allclose(own.sum(axis=1), 1, atol=1e-5)


def test_a_partial_import_changes_no_other_member_even_of_an_inner_fusion(runs, tmp_path):
    inner = saved(fuse([runs["a"], runs["in"]]), tmp_path / "inner")
    found = posteriors(saved(fuse([inner, runs["b"]]), tmp_path / "outer"))
    a, b = posteriors(runs["a"]), posteriors(runs["b"])
    assert found.keys() < a.keys()
    for id_, own in found.items():
        np.testing.assert_allclose(own[:, :6], a[id_] / 4, atol=1e-5)
        np.testing.assert_allclose(own[:, -8:], b[id_] / 2, atol=1e-5)


def test_pauses_get_the_silence_unit_and_others_their_members_names(runs):
    training = fuse([runs["a"], runs["b"]], [1, 2])
    snapshot, features = training.snapshot, training.speech.features
    assert (snapshot.all_labels(features)[~features.speech] == SILENCE_UNIT).all()
    names = [snapshot.name(unit) for unit in snapshot.unit_ids]
    assert names[:2] == ["a:sil", "a:1"] and names[6:8] == ["sil", "b:1"]
    assert snapshot.unit_shares.sum() == pytest.approx(1)
    assert snapshot.posteriorgram(features, np.zeros(0, int)).shape == (0, 14)


def test_a_fusion_outlives_its_members_and_can_be_one(runs, network, corpora, tmp_path):
    copy = StoredRun.open(shutil.copytree(network, tmp_path / "net"))
    inner = saved(fuse([copy, runs["a"]]), tmp_path / "inner")
    assert inner.source == runs["a"].source
    outer = saved(fuse([inner, runs["b"]], None, corpora["spelt"]), tmp_path / "outer")
    parts = [(0.25, copy), (0.25, runs["a"]), (0.5, runs["b"])]
    expected = np.hstack([w * posteriors(run, corpora["plain"])["cori_11"] for w, run in parts])
    for folder in (copy.folder, inner.folder):
        shutil.rmtree(folder)
    found = posteriors(StoredRun.open(outer.folder), corpora["plain"])["cori_11"]
    np.testing.assert_allclose(found, expected, atol=1e-5)
    reopened = starting.reopen(outer.folder, OWN)
    assert reopened.model.read_only and "inner (0.5), b (0.5)" in reopened.model.notes[0]


@pytest.mark.parametrize(
    ("names", "weights", "message"),
    [
        ("a", None, "at least two"),
        ("ab", [1], "need 2 weights"),
        ("ab", [1, 0], "above 0"),
        ("ab", [1, float("nan")], "above 0"),
        ("ab", [1, float("inf")], "above 0"),
    ],
)
def test_unfit_weights_are_refused(runs, names, weights, message):
    with pytest.raises(InputError, match=message):
        fuse([runs[name] for name in names], weights)


def test_runs_on_different_ready_made_features_are_refused(runs, tmp_path):
    source = runs["slow"].source
    other = replace(source, features=str(shutil.copytree(source.features, tmp_path / "npy")))
    with pytest.raises(InputError, match=r"other \.npy features"):
        fuse([runs["slow"], kmeans(other, tmp_path / "run", 3)])
