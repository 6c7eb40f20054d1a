"""The contrast model: its parts against plain references, and the whole on toys and speech."""

from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.metrics import adjusted_rand_score

from engine import workers
from engine.errors import InputError
from engine.evaluation.abx import abx
from engine.evaluation.items import items_from_alignment
from engine.features.features import Features
from engine.models.contrast import model as phases
from engine.models.contrast.matching import Windows
from engine.models.contrast.model import Contrast
from engine.models.contrast.settings import ContrastSettings
from engine.models.contrast.soft_units import TEMPERATURE, SoftUnits, balancing_weights
from engine.models.protocol import SILENCE_UNIT
from engine.models.transforms.context import speakers_at
from tests.models.toys import blobs, dpgmm, features_of, settle

EVERYTHING = slice(None)


def contrast(features, **values):
    return Contrast(features, ContrastSettings().changed(**values))


def spoken(features, speakers):
    """Cut the frames into equal utterances, one for each of these speakers."""
    offsets = np.linspace(0, len(features.frames), len(speakers) + 1).astype(np.int64)
    return replace(features, offsets=offsets, speakers=np.array(speakers))


def assert_same(a, b):
    assert a.keys() == b.keys()
    for name in a:
        np.testing.assert_array_equal(a[name], b[name], name)


@pytest.fixture(scope="module")
def toy():
    features, truth = blobs(4, 6, 2400)
    features = spoken(features_of(features.frames, np.arange(2400) % 5 > 0), [0, 1, 2, 0, 1, 2])
    return features, truth, settle(contrast(features, units=4))


def test_it_beats_its_features_on_speech(demo, monkeypatch):
    monkeypatch.setattr(phases, "MOST_SOUGHT", 6000)  # for time
    features, items = demo.features, items_from_alignment(demo.corpus)
    snapshot = settle(contrast(features))
    frames = snapshot.representation(features, EVERYTHING)
    before = abx(items, features)
    after = abx(items, features, frames_at=lambda rows: frames[rows], distance=snapshot.distance)
    network = abx(items, features, frames_at=lambda rows: frames[rows, :48])
    assert after.across.error < 0.8 * before.across.error
    assert network.across.error < 0.8 * before.across.error
    assert after.within.error < before.within.error


def test_blobs_are_found_and_silence_is_a_unit(toy):
    features, truth, snapshot = toy
    labels = snapshot.all_labels(features)
    assert np.array_equal(labels == SILENCE_UNIT, ~features.speech)
    assert adjusted_rand_score(truth[features.speech], labels[features.speech]) > 0.98
    assert snapshot.unit_shares[0] == pytest.approx(0.2)
    assert snapshot.mean_log_density(features) == pytest.approx(snapshot.status.loglik, abs=1e-3)


def test_a_row_is_represented_alike_whichever_others_are_asked_for(toy):
    features, _, snapshot = toy
    whole, rows = snapshot.representation(features, EVERYTHING), np.array([2399, 400, 0, 399, 400])
    np.testing.assert_allclose(snapshot.representation(features, rows), whole[rows], atol=1e-4)
    np.testing.assert_allclose((whole**2).sum(axis=1), 1 + 0.7**2 + 0.8**2, rtol=1e-4)
    assert whole.dtype == np.float32
    assert snapshot.representation(features, slice(0, 0)).shape == (0, whole.shape[1])


def test_it_applies_to_many_new_speakers_with_little_speech_or_none(toy):
    features, truth, snapshot = toy
    other = spoken(features_of(features.frames + 3, np.arange(2400) >= 8), np.arange(600))
    assert np.isfinite(snapshot.representation(other, EVERYTHING)).all()
    assert adjusted_rand_score(truth[8:], snapshot.all_labels(other)[8:]) > 0.98


def test_every_step_is_saved_and_resumed_to_the_same_bits_on_any_number_of_threads(
    toy, monkeypatch
):
    for name, value in (
        ("_SOUGHT_PER_STEP", 600),
        ("_BATCHES_PER_STEP", 16),
        ("FIRST_ITERATIONS", 2),
    ):
        monkeypatch.setattr(phases, name, value)
    features = toy[0]
    model, snapshots, before = contrast(features), [], []
    for _ in range(14):
        other = contrast(features)
        other.restore(model.state())
        for each, threads in (model, 1), (other, 3):
            workers.set_threads(threads)
            each.step()
        assert_same(model.state(), other.state())
        assert model.snapshot().status == other.snapshot().status
        snapshots.append(model.snapshot())
        before.append(snapshots[-1].representation(features, slice(0, 50)))
    runs = [(name, len(list(run))) for name, run in groupby(s.status.phase for s in snapshots)]
    twice = [("matching", 2), ("network", 2)] * 2
    assert runs == [("first units", 2), ("projection", 1), *twice, ("units", 3)]
    assert set(snapshots[0].unit_ids) & set(snapshots[-1].unit_ids) == {SILENCE_UNIT}
    for each, expected in zip(snapshots, before, strict=True):
        saved = Contrast.restore_snapshot(
            each.status, each.unit_ids, each.unit_shares, each.state()
        )
        np.testing.assert_array_equal(saved.representation(features, slice(0, 50)), expected)


ODD_FEATURES = {
    "120 frames of 2 dimensions": lambda x: features_of(x[:120, :2]),
    "too short for a match": lambda x: features_of(x[:40]),
    "three frames": lambda x: features_of(x[:3, :1]),
    "wide, at 50 Hz": lambda x: replace(blobs(3, 100, 500)[0], frame_rate=50.0),
    "at 2 Hz": lambda x: replace(features_of(x), frame_rate=2.0),
    "constant and equal columns": lambda x: features_of(np.column_stack([x, x[:, 0], 0 * x + 0.1])),
    "columns of both scales": lambda x: features_of((x + 100) * np.logspace(-5, 5, 4)),
    "utterances of one frame": lambda x: spoken(features_of(x), np.arange(500) // 2),
    "30% identical frames": lambda x: features_of(np.vstack([x, np.tile(x[0], (220, 1))])),
}


@pytest.mark.parametrize("oddity", ODD_FEATURES)
def test_odd_features_settle_with_as_many_units_as_they_can_bear(oddity):
    features = ODD_FEATURES[oddity](blobs(3, 4, 500)[0].frames)
    model = contrast(features)
    snapshot = settle(model)
    assert f"speech enough for only {len(snapshot.unit_ids)} units" in model.notes[-1]
    assert np.isfinite(snapshot.status.loglik)
    assert np.isfinite(snapshot.representation(features, EVERYTHING)).all()


@pytest.mark.parametrize(
    ("frames", "cause"),
    [
        (np.ones((0, 3)), "too little speech"),
        (np.eye(39)[:20], "more frames than dimensions"),
        (np.ones((300, 3)), "frames are the same"),
    ],
)
def test_hopeless_features_are_refused_with_the_cause(frames, cause):
    with pytest.raises(InputError, match=cause):
        contrast(features_of(frames))


@pytest.mark.parametrize("speakers", [[0], [0, 1, 1, 1, 1, 2], list(range(30))])
def test_matches_are_those_of_a_plain_search(speakers):
    features = spoken(blobs(1, 5, 3000, spread=0)[0], speakers)
    rows, sought = np.arange(3000), np.arange(0, 3000, 9)
    windows = Windows.of(features, rows, lambda rows: features.frames[rows])
    owners, expected = speakers_at(features, rows), []
    halves = [h for g in set(owners % 12) for h in np.array_split(rows[owners % 12 == g], 2)]
    for row in sought:
        cosines = windows.vectors @ windows.vectors[row]
        far = [half[abs(half - row) >= 50] for half in halves]
        offers = [half[cosines[half].argmax()] for half in far if len(half)]
        offers.sort(key=lambda offer: -cosines[offer])
        last = [offer for offer in offers if owners[offer] == owners[row]][1:]
        expected += [[row, offer] for offer in ([o for o in offers if o not in last] + last)[:3]]
    assert windows.pairs(sought).tolist() == expected


def test_a_stretch_that_another_speaker_repeats_is_matched():
    rng = np.random.default_rng(0)
    said = rng.normal(size=(500, 8))
    frames = np.vstack([said, np.roll(said, 100, axis=0) + rng.normal(0, 0.3, said.shape)])
    features = Features(
        frames.astype(np.float32), np.array([0, 500, 1000]), np.ones(1000, bool), 100.0
    )
    windows = Windows.of(features, np.arange(1000), lambda rows: features.frames[rows])
    best = windows.pairs(np.arange(20, 380))[::2]
    assert np.array_equal(best[:, 1], best[:, 0] + 600)


def test_weights_even_out_a_speaker_with_much_speech_and_hardly_touch_one_with_little():
    logits = np.random.default_rng(0).normal([1, 0, 0, -1], 1, (4000, 4))
    posteriors, shares = softmax(logits, axis=1).astype(np.float32), np.array([0.1, 0.2, 0.3, 0.4])
    weighted = posteriors * balancing_weights(posteriors, shares)
    found = (weighted / weighted.sum(axis=1, keepdims=True)).mean(axis=0)
    np.testing.assert_allclose(found, shares, atol=0.01)
    np.testing.assert_allclose(balancing_weights(posteriors[:2], shares), 1, atol=0.2)


def test_soft_units_are_tempered_posteriors_under_each_speakers_weights():
    features = spoken(blobs(3, 3, 3000, spread=1.5)[0], [1, 0, 1])
    snapshot, rows = settle(dpgmm(features)), np.arange(3000)
    expected = snapshot.posteriorgram(features, rows) ** (1 / TEMPERATURE)
    for own in (rows // 1000 == 1, rows // 1000 != 1):
        expected[own] *= balancing_weights(expected[own], snapshot.unit_shares)
    found = SoftUnits(snapshot.density).posteriors(features, rows, lambda at: features.frames[at])
    assert found.shape[1] > 1
    np.testing.assert_allclose(found, expected / expected.sum(axis=1, keepdims=True), atol=5e-3)
