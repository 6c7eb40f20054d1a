"""What every model of single frames must do, whatever it is given."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from engine import workers
from engine.errors import InputError
from engine.models.mixture.whitening import Whitening
from engine.models.protocol import SILENCE_UNIT, Segments
from engine.models.registry import MODELS
from tests.models.toys import blobs, dpgmm, features_of, large_units, same_state, settle

KINDS = pytest.mark.parametrize("kind", ["dpgmm", "gmm", "kmeans"])


def start(kind, features, units=4, **values):
    settings = MODELS[kind].settings()
    values |= {"units": units} if "units" in settings.param else {}
    return MODELS[kind].model(features, settings.changed(**values))


@KINDS
def test_blobs_are_found_and_silence_is_a_unit(kind):
    features, truth = blobs(4, 13, 6000)
    speech = np.arange(6000) % 5 > 0
    features = features_of(features.frames, speech)
    snapshot = settle(start(kind, features))
    posteriors, labels = (
        snapshot.posteriorgram(features, slice(None)),
        snapshot.all_labels(features),
    )
    assert posteriors.shape == (6000, len(snapshot.unit_ids))
    np.testing.assert_allclose(posteriors.sum(axis=1), 1, atol=1e-5)
    assert np.array_equal(labels == SILENCE_UNIT, ~speech)
    assert snapshot.segments(features, 0).stops[0] == 1
    assert snapshot.unit_shares[0] == pytest.approx(0.2)
    assert adjusted_rand_score(truth[speech], labels[speech]) > 0.98
    assert snapshot.mean_log_density(features) == pytest.approx(snapshot.status.loglik, abs=0.1)


@KINDS
def test_labels_are_the_same_bits_on_any_number_of_threads(kind, demo):
    states = []
    for threads, seed in ((1, 0), (2, 0), (5, 0), (2, 1)):
        workers.set_threads(threads)
        model = start(kind, demo.features, units=40, seed=seed)
        for iteration in range(4 if kind == "kmeans" else 55):
            if iteration == 50:
                model.schedule.sampled = 0
            model.step()
        states.append(model.state() | {"found": model.snapshot().all_labels(demo.features)})
    assert same_state(states[0], states[1])
    assert same_state(states[0], states[2])
    assert not same_state(states[0], states[3])


@KINDS
@pytest.mark.parametrize("stop", [0, 3, 14, 60])
def test_a_restored_model_carries_on_to_the_same_bits(kind, stop):
    features, _ = blobs(7, 5, 9000, spread=2)
    model, other = start(kind, features), start(kind, features)
    for _ in range(stop):
        model.step()
    other.restore(model.state())
    for _ in range(20):
        model.step()
        other.step()
    assert same_state(model.state(), other.state())
    assert model.snapshot().status == other.snapshot().status


@KINDS
def test_a_snapshot_never_changes(kind):
    features, _ = blobs(4, 3, 500, spread=1)
    model = start(kind, features)
    model.step()
    snapshot = model.snapshot()
    saved = {name: array.copy() for name, array in snapshot.state().items()}
    before = snapshot.all_labels(features)
    settle(model)
    assert same_state(saved, snapshot.state())
    assert np.array_equal(before, snapshot.all_labels(features))


def _with_column(frames, column):
    return np.column_stack([frames, column])


ODD_FEATURES = {
    "a constant column": lambda x: _with_column(x, np.full(len(x), 0.1)),
    "two equal columns": lambda x: _with_column(x, x[:, 0]),
    "scaled by 1e5": lambda x: x * 1e5,
    "scaled by 1e-5": lambda x: x * 1e-5,
    "columns of both scales": lambda x: x * np.logspace(-5, 5, x.shape[1]),
    "offset by 1e4": lambda x: x + 1e4,
    "30% identical frames": lambda x: np.vstack([x, np.tile(x[0] + 9, (len(x) * 3 // 7, 1))]),
}


@pytest.mark.parametrize("oddity", ODD_FEATURES)
@KINDS
def test_odd_features_train_to_a_sensible_model(kind, oddity):
    clean, truth = blobs(4, 10, 5000)
    features = features_of(ODD_FEATURES[oddity](clean.frames))
    snapshot = settle(start(kind, features, units=4 + oddity.startswith("30%")))
    assert np.isfinite(snapshot.status.loglik)
    assert np.isfinite(snapshot.posteriorgram(features, slice(None))).all()
    if kind == "dpgmm":
        assert adjusted_rand_score(truth, snapshot.labels(features, slice(0, 5000))) > 0.98
    else:  # they may stop at a local optimum
        assert large_units(snapshot) >= 4


@pytest.mark.parametrize(
    ("frames", "cause"),
    [
        (np.ones((1, 39)), "too little speech"),
        (np.eye(39)[:20], "more frames than dimensions"),
        (np.ones((300, 3)), "frames are the same"),
        (np.vstack([np.eye(3)] * 50 + [[[0, np.nan, 0]]]), "NaN"),
        (np.vstack([np.eye(3)] * 50 + [[[0, np.inf, 0]]]), "infinite"),
    ],
)
@pytest.mark.parametrize("kind", ["dpgmm", "gmm"])
def test_hopeless_features_are_refused_with_the_cause(kind, frames, cause):
    with pytest.raises(InputError, match=cause):
        start(kind, features_of(frames))


@pytest.mark.parametrize("kind", ["gmm", "kmeans"])
def test_more_units_than_frames_are_refused(kind):
    with pytest.raises(InputError, match="50 units cannot be found in 30 "):
        start(kind, blobs(2, 2, 30)[0], units=50)


def test_kmeans_refuses_frames_that_are_all_the_same():
    with pytest.raises(InputError, match="in 1 distinct frames"):
        start("kmeans", features_of(np.ones((300, 3))))


@pytest.mark.parametrize("frames", [200, 3000])
@pytest.mark.parametrize("name", ["alpha", "kappa0", "nu0", "scale"])
def test_each_slider_works_at_either_end(demo, name, frames):
    model = dpgmm(demo.features, frames=frames)
    dial = model.dials()[name]
    for end in (dial.low, dial.high):
        model.configure(model.settings.changed(**{name: dial.origin + end}))
        for _ in range(12):
            model.step()
        snapshot = model.snapshot()
        assert np.isfinite(snapshot.status.loglik)
        posteriors = snapshot.posteriorgram(demo.features, demo.features.rows(0))
        np.testing.assert_allclose(posteriors.sum(axis=1), 1, atol=1e-5)


def test_a_nu0_that_is_too_small_is_refused_and_the_chain_goes_on():
    model = dpgmm(blobs(2, 13, 1500)[0])
    with pytest.raises(InputError, match="nu0 must be over 14"):
        model.configure(model.settings.changed(nu0=14))
    assert large_units(settle(model)) == 2


@pytest.mark.parametrize("kind", ["dpgmm", "gmm"])
def test_wide_features_are_reduced_by_pca_and_the_model_says_so(kind):
    features, truth = blobs(2, 120, 6000)
    model = start(kind, features, units=2)
    assert model.notes == ("The features were reduced by PCA from 120 to 80 dimensions.",)
    assert adjusted_rand_score(truth, settle(model).all_labels(features)) > 0.98


@pytest.mark.parametrize(("dimensions", "constant"), [(39, 0), (39, 5), (120, 0), (200, 3)])
def test_points_go_back_to_the_frames_that_give_them(dimensions, constant):
    frames = np.pad(blobs(2, dimensions, 2000)[0].frames, ((0, 0), (constant, 0)))
    whitening = Whitening.fit(frames, np.arange(len(frames)))
    points = whitening.points(frames)
    back = (points @ whitening.inverse + whitening.mean).astype(np.float32)
    assert np.abs(back - frames).max() < 5
    assert np.allclose(whitening.points(back), points, atol=1e-3)


def test_segments_are_runs_of_one_unit():
    segments = Segments.of(np.array([0, 0, 7, 7, 7, 0, 2]))
    assert segments.starts.tolist() == [0, 2, 5, 6]
    assert segments.stops.tolist() == [2, 5, 6, 7]
    assert segments.units.tolist() == [0, 7, 0, 2]
