"""The DPGMM as a whole: what it finds, and how it takes a change of settings."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from engine.models.dpgmm import search
from engine.models.dpgmm.sampler import Dpgmm
from engine.models.levelling import WINDOW, has_levelled
from engine.models.mixture.sweep import Layout
from tests.models.toys import blobs, dpgmm, features_of, large_units, settle


@pytest.mark.parametrize(
    ("units", "dimensions", "count"), [(1, 5, 3000), (4, 2, 4000), (12, 13, 12_000), (6, 39, 9000)]
)
@pytest.mark.parametrize("start", [1, 60])
def test_known_mixtures_are_recovered(monkeypatch, units, dimensions, count, start):
    features, truth = blobs(units, dimensions, count)
    if start > 1:

        def nearest_of_many(_, points):
            distances = (points[:start] ** 2).sum(axis=1) - 2 * points @ points[:start].T
            return distances.argmin(axis=1).astype(np.int32)

        monkeypatch.setattr(Dpgmm, "first_labels", nearest_of_many)
    model = dpgmm(features)
    assert len(model.snapshot().unit_ids) == start
    snapshot = settle(model)
    assert large_units(snapshot) == units
    labels = snapshot.all_labels(features)
    assert units == 1 or adjusted_rand_score(truth, labels) > 0.98


@pytest.mark.parametrize("dimensions", [1, 2, 13])
def test_two_gaussians_three_sigma_apart_survive_a_return_to_search(dimensions):
    frames = np.random.default_rng(0).standard_normal((10_000, dimensions))
    frames[::2, 0] += 3
    model = dpgmm(features_of(frames))
    assert large_units(settle(model)) == 2
    model.configure(model.settings.changed(alpha=0.5))
    for _ in range(30):
        model.step()
        assert model.snapshot().status.phase == "search"
        assert large_units(model.snapshot()) == 2


def test_copies_of_frames_do_not_each_get_a_unit(monkeypatch):
    rng = np.random.default_rng(0)
    frames = np.tile(rng.standard_normal((300, 8)), (30, 1)) + rng.normal(0, 0.01, (9000, 8))
    assert len(settle(dpgmm(features_of(frames))).unit_ids) > 40
    monkeypatch.setattr(search, "MANY_UNITS", 4)
    monkeypatch.setattr(search, "LEAST_SHARE", 1 / 10)
    model = dpgmm(features_of(frames))
    model.layout = Layout(sequential_frames=0)  # whose share of a large corpus is nothing
    assert len(settle(model).unit_ids) <= 14


@pytest.mark.parametrize("change", [{"nu0": 60}, {"nu0": 40.05}, {"nu0": 5000}])
def test_a_running_chain_ends_near_a_fresh_one_after_a_change_of_prior(demo, change):
    counts = {}
    for name, there in (("default", {}), ("changed", change)):
        fresh = [dpgmm(demo.features, frames=15_000, seed=seed, **there) for seed in (0, 1)]
        counts[name] = np.mean([len(settle(model).unit_ids) for model in fresh])
    model = dpgmm(demo.features, frames=15_000)
    default = model.settings
    settle(model)
    for name, settings in (("changed", default.changed(**change)), ("default", default)):
        model.configure(settings)
        assert len(settle(model).unit_ids) == pytest.approx(counts[name], rel=0.3, abs=2)
    assert abs(np.log(counts["changed"] / counts["default"])) > 0.4


def test_more_or_less_data_ends_near_a_fresh_chain(demo):
    model = dpgmm(demo.features, frames=200)
    assert len(settle(model).unit_ids) > 40
    for frames in (15_000, 2000):
        model.configure(model.settings.changed(frames=frames))
        fresh = len(settle(dpgmm(demo.features, frames=frames)).unit_ids)
        assert len(settle(model).unit_ids) == pytest.approx(fresh, rel=0.3, abs=2)


def test_the_chain_takes_in_all_frames_then_samples_and_returns_to_search_on_a_change():
    model = dpgmm(blobs(5, 4, 20_000)[0])
    statuses = [model.snapshot().status]
    while not statuses[-1].settled:
        model.step()
        statuses.append(model.snapshot().status)
    frames = [status.frames_in_use for status in statuses]
    assert sorted(set(frames)) == [2500, 5000, 10_000, 20_000]
    assert frames == sorted(frames)
    assert [status.phase for status in statuses[-11:]] == ["search"] + ["sampling"] * 10
    model.configure(model.settings.changed(kappa0=2))
    model.step()
    status = model.snapshot().status
    assert (status.phase, status.settled, status.iteration) == ("search", False, len(statuses))


def test_alpha_shows_on_little_data(demo):
    counts = [
        len(settle(dpgmm(demo.features, frames=200, alpha=a)).unit_ids) for a in (1e-4, 1, 1e4)
    ]
    assert counts[0] * 1.3 < counts[1] < counts[2] / 1.3


def test_the_amount_of_data_can_fall_and_rise_again():
    model = dpgmm(blobs(4, 3, 9000)[0])
    for frames in (None, 200, 5000):
        model.configure(model.settings.changed(frames=frames))
        snapshot = settle(model)
        assert snapshot.status.frames_in_use == model.partition.counts.sum() == (frames or 9000)
    assert large_units(snapshot) == 4


@pytest.mark.parametrize("frames", [300, 8000])
def test_ids_are_never_reused_and_statistics_follow_the_labels(demo, frames):
    model, dead, before = dpgmm(demo.features, frames=frames), set(), set()
    for iteration in range(80):
        if iteration in (30, 55):
            model.configure(model.settings.changed(nu0=60 if iteration == 30 else 40.1))
        model.step()
        partition = model.partition
        now = set(partition.ids.tolist())
        assert len(now) == len(partition)
        assert not now & dead
        dead |= before - now
        before = now
        sweep = model._sweep(len(partition.labels))
        expected = sweep.moments(slice(None), partition.labels, len(partition))
        np.testing.assert_allclose(partition.moments, expected, rtol=1e-9, atol=1e-7)
    assert dead


def test_the_larger_side_keeps_its_id():
    frames = np.random.default_rng(0).standard_normal((3000, 2))
    frames[:600] += 20
    features = features_of(frames)
    model = dpgmm(features)
    (first,) = model.snapshot().unit_ids
    assert np.mean(settle(model).labels(features, slice(600, None)) == first) > 0.95
    model.partition.merge(*np.argsort(model.partition.counts)[-2:])
    assert model.partition.ids[model.partition.counts.argmax()] == first


def test_levelling_ignores_jitter_but_not_a_trend():
    rng, steps = np.random.default_rng(0), np.arange(2 * WINDOW)
    flat, jitter = np.full(len(steps), 300.0), rng.normal(0, 0.002, len(steps))
    assert has_levelled(flat, jitter, 39)
    assert not has_levelled(flat[1:], jitter[1:], 39)
    assert not has_levelled(flat + steps, jitter, 39)
    assert not has_levelled(flat - steps, jitter, 39)
    assert not has_levelled(flat, jitter + 0.005 * steps, 39)


def test_a_chain_is_restored_in_its_own_axes():
    features, _ = blobs(5, 4, 3000)
    model = dpgmm(features)
    before = settle(model)
    nudged = dpgmm(features_of(features.frames * np.float32([1, 1.001, 1, 0.999])))
    nudged.restore(model.state())
    nudged.step()
    assert np.array_equal(nudged.training.whitening.matrix, model.training.whitening.matrix)
    assert np.mean(nudged.snapshot().all_labels(features) == before.all_labels(features)) > 0.99
