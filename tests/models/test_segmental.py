"""What the phone loop, the bigram loop and the DP-HMM must do, whatever they are given."""

import tracemalloc
from dataclasses import replace
from functools import cache
from unittest import mock

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score

from engine import workers
from engine.errors import InputError
from engine.models.protocol import SILENCE_UNIT
from engine.models.registry import MODELS
from engine.models.segmental import decoding
from engine.models.segmental.posterior import Posterior, Prior
from engine.models.segmental.statistics import Statistics
from engine.runs import scoring
from tests.models.toys import features_of, planted, same_state, settle

NAMES = ["phoneloop", "bigram", "dphmm"]
KINDS = pytest.mark.parametrize("kind", NAMES)
FEATURES, TRUTH = planted()


def start(kind, features=FEATURES, steps=0, source=None, **values):
    model = MODELS[kind].model(features, MODELS[kind].settings().changed(**values))
    if source:
        model.inherit(source)
    for _ in range(steps):
        model.step()
    return model


@cache
def trained(kind):
    return settle(start(kind))


def agreement(snapshot, features=FEATURES, truth=TRUTH):
    return adjusted_rand_score(truth, snapshot.all_labels(features))


@KINDS
def test_planted_units_are_recovered_and_no_others_are_listed(kind):
    snapshot = trained(kind)
    assert agreement(snapshot) > 0.95
    assert np.array_equal(np.unique(snapshot.all_labels(FEATURES)), np.sort(snapshot.unit_ids))
    assert len(snapshot.unit_ids) == 5
    assert all(np.isfinite(value) for value in snapshot.learned().values())


@pytest.mark.parametrize("values", [{"batch": 5}, {"gaussians": 4}])
def test_each_option_recovers_them_too(values):
    assert agreement(settle(start("phoneloop", **values))) > 0.95


def test_small_batches_keep_the_units_of_real_speech(demo):
    whole, small = (start("phoneloop", demo.features, 4, **each) for each in ({}, {"batch": 5}))
    assert len(small.snapshot().unit_ids) > 0.7 * len(whole.snapshot().unit_ids)


def test_abx_can_have_the_frames_too_even_after_saving():
    model = start("phoneloop", steps=2, abx_on_frames=True)
    own, rows = model.snapshot(), FEATURES.rows(1)
    again = model.restore_snapshot(own.status, own.unit_ids, own.unit_shares, own.state())
    frames, roots = np.hsplit(again.representation(FEATURES, rows), [FEATURES.dimensions])
    lengths = np.linalg.norm(FEATURES.frames[rows], axis=1, keepdims=True)
    assert again.distance == "angular"
    np.testing.assert_allclose(frames * lengths, FEATURES.frames[rows], atol=1e-4)
    np.testing.assert_allclose((roots / 0.3) ** 2, own.posteriorgram(FEATURES, rows), atol=1e-5)


def test_learned_transitions_give_the_planted_durations():
    snapshot = settle(start("phoneloop", learn_transitions=True, duration=1, units=5, cues=0))
    stays = snapshot.posterior.mean().arcs[..., 0]
    assert (1 / (1 - stays)).sum(axis=1) == pytest.approx(np.full(5, 3 * 3.5), rel=0.15)
    assert agreement(snapshot) > 0.95


@KINDS
def test_they_are_recovered_from_wide_features_at_50_frames_a_second(kind):
    features, truth = planted(dimensions=120, rate=50.0, utterances=60)
    assert agreement(settle(start(kind, features, units=20)), features, truth) > 0.9


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"gaussians": 4, "acoustic_scale": 1, "cues": 0, "learn_transitions": True},
        {"gamma": 0.1},
    ],
)
@pytest.mark.parametrize("inherits", [False, True])
def test_the_batch_bound_never_falls(demo, values, inherits):
    speech = replace(demo.features, offsets=demo.features.offsets[:21])
    speech = replace(
        speech,
        frames=speech.frames[: speech.offsets[-1]],
        speech=speech.speech[: speech.offsets[-1]],
    )
    source = inherits and start("phoneloop", demo.features, 1, units=30, **values).snapshot()
    for features in [speech] if inherits else [speech, FEATURES]:
        model, bounds = start("phoneloop", features, source=source, units=30, **values), []
        for _ in range(25):
            model.step()
            bounds.append(model.snapshot().status.loglik)
        assert np.diff(bounds).min() > -1e-5
        assert bounds[-1] > bounds[0]


def test_the_evidence_is_the_product_of_student_predictives():
    statistics, total = Statistics.zeros(1, 1, 1, 1), 0
    prior, (mean, kappa, shape, rate) = Prior(0.5, 1, 0.75, False), (0, 0.5, 1, 1)
    for x in (0.3, -1.2, 2.5):
        total += stats.t.logpdf(x, 2 * shape, mean, (rate * (kappa + 1) / shape / kappa) ** 0.5)
        rate += kappa * (x - mean) ** 2 / (2 * (kappa + 1))
        mean, kappa, shape = (kappa * mean + x) / (kappa + 1), kappa + 1, shape + 0.5
        statistics.moments[:] += x, x * x, 1
    posterior, rng = Posterior(prior, statistics), np.random.default_rng(0)
    assert posterior.evidence() == pytest.approx([total])
    draws = np.mean([posterior.draw(rng).weights for _ in range(4000)], axis=0)
    np.testing.assert_allclose(draws, posterior.expected.weights, atol=0.03)


def test_the_bigram_learns_a_planted_order():
    features, truth = planted(cycle=True)
    features = replace(features, speech=~np.isin(np.arange(len(truth)), features.offsets))
    snapshot = settle(start("bigram", features, units=20))
    chances, columns = snapshot.transitions(), snapshot.posteriorgram(features, slice(None))
    np.testing.assert_allclose(chances.sum(axis=1), 1, atol=1e-5)
    order = np.array([columns[truth == unit].sum(axis=0).argmax() for unit in range(5)])
    assert chances[order, np.roll(order, -1)].min() > 0.85
    assert chances[order, 0] == pytest.approx(1 / 12, abs=0.03)
    assert trained("phoneloop").transitions() is None


@KINDS
def test_results_are_the_same_bits_on_any_number_of_threads(kind, demo):
    states = []
    for threads, seed in ((1, 0), (3, 0), (3, 1)):
        workers.set_threads(threads)
        model = start(kind, demo.features, 1, units=30, seed=seed)
        model.history *= 10  # as if it had levelled off
        model.step()
        model.step()
        states.append(model.state() | {"found": model.snapshot().all_labels(demo.features)})
    assert same_state(states[0], states[1])
    assert not same_state(states[0], states[2])


@pytest.mark.parametrize(
    ("kind", "values"), [*((kind, {}) for kind in NAMES), ("bigram", {"batch": 20})]
)
@pytest.mark.parametrize(("stop", "inherits"), [(0, True), (3, False), (25, False), (14, True)])
def test_a_restored_model_carries_on_to_the_same_bits(kind, values, stop, inherits):
    model = start(kind, FEATURES, stop, inherits and trained("bigram"), units=9, **values)
    other, early = start(kind, units=9, **values), model.snapshot()
    saved = {name: array.copy() for name, array in early.state().items()}
    other.restore(model.state())
    for _ in range(12):
        model.step()
        other.step()
    assert same_state(model.state(), other.state())
    assert model.snapshot().status == other.snapshot().status
    again = model.restore_snapshot(early.status, early.unit_ids, early.unit_shares, saved)
    rows = FEATURES.rows(1)
    assert np.array_equal(again.posteriorgram(FEATURES, rows), early.posteriorgram(FEATURES, rows))


@KINDS
def test_any_rows_give_the_values_of_whole_utterances_and_pauses_are_silence(kind, demo):
    features, rng = demo.features, np.random.default_rng(0)
    snapshot = start(kind, features, 2, units=20).snapshot()
    utterances = range(len(features.offsets) - 1)
    whole = np.vstack([snapshot.posteriorgram(features, features.rows(u)) for u in utterances])
    labels = snapshot.all_labels(features)
    assert whole.shape[1] == len(snapshot.unit_ids) <= 20
    np.testing.assert_allclose(whole.sum(axis=1), 1, atol=1e-5)
    assert np.array_equal(labels, snapshot.unit_ids[whole.argmax(axis=1)])
    assert np.array_equal(labels == SILENCE_UNIT, ~features.speech)
    for rows in (slice(333, 4444), slice(5, 5), slice(900, 10, -7)):
        assert np.array_equal(snapshot.posteriorgram(features, rows), whole[rows])
    with mock.patch.object(decoding, "sweep", wraps=decoding.sweep) as sweep:
        for rows in rng.integers(-9, len(whole), (30, 100)):
            assert np.array_equal(snapshot.posteriorgram(features, rows), whole[rows])
    assert sum(len(call.args[0].frames) for call in sweep.call_args_list) <= len(whole)


@KINDS
def test_utterances_of_two_frames_and_of_ten_minutes_work_in_little_memory(kind):
    features, truth = planted(utterances=1, segments=5800)
    features = replace(features, offsets=np.array([0, 2, 3, len(truth)]))
    assert len(truth) > 60_000
    workers.set_threads(1)
    model = start(kind, features, units=6)
    tracemalloc.start()
    for _ in range(4):
        model.step()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6
    assert agreement(model.snapshot(), features, truth) > 0.85
    assert model.snapshot().segments(features, 0).stops.tolist() == [2]
    short = replace(FEATURES, offsets=np.append(np.arange(0, len(TRUTH), 2), len(TRUTH)))
    assert np.isfinite(start(kind, short, 3, units=6).snapshot().mean_log_density(short))


ODD_FEATURES = {
    "a constant column": lambda x: np.column_stack([x, np.full(len(x), 0.1)]),
    "columns of both scales": lambda x: x * np.logspace(-5, 5, x.shape[1]),
    "offset by 1e4": lambda x: x + 1e4,
    "an offset for each utterance": lambda x: (
        x
        + np.repeat(
            np.random.default_rng(0).normal(0, 1, (40, 8)), np.diff(FEATURES.offsets), axis=0
        )
    ),
    "a unit of identical frames": lambda x: np.where(TRUTH[:, None] == 0, 9, x),
}


@pytest.mark.parametrize("oddity", ODD_FEATURES)
@KINDS
def test_odd_features_give_the_same_units(kind, oddity):
    features = replace(FEATURES, frames=ODD_FEATURES[oddity](FEATURES.frames).astype("f4"))
    assert agreement(settle(start(kind, features, units=12)), features) > 0.9


def test_centring_takes_away_offsets_and_only_those():
    features, _ = planted(segments=60)
    offsets = np.repeat(np.random.default_rng(0).normal(0, 4, 40), np.diff(features.offsets))
    features.frames[:, 0] += offsets
    inertia = start("phoneloop", features, units=5).space.inertia
    assert inertia[0] == 100
    assert inertia[1:].min() > 10_000


def test_the_density_is_that_of_the_frames_as_given():
    scaled = replace(FEATURES, frames=FEATURES.frames * 4)
    wide = settle(start("phoneloop", scaled)).mean_log_density(scaled)
    density = trained("phoneloop").mean_log_density(FEATURES)
    assert wide == pytest.approx(density - 8 * np.log(4), abs=1e-3)
    assert density == pytest.approx(-8 * stats.norm.entropy() - 0.7, abs=0.5)


@KINDS
def test_each_slider_works_at_either_end(kind):
    for source in (None, trained(kind)):
        model = start(kind, source=source, units=12)
        assert ("strength" in model.dials()) == bool(source)
        for name, dial in model.dials().items():
            for end in (dial.low, dial.high):
                model.configure(model.settings.changed(**{name: end}))
                model.step()
                snapshot = model.snapshot()
                assert np.isfinite(snapshot.status.loglik)
                assert not snapshot.status.settled
                assert np.allclose(snapshot.posteriorgram(FEATURES, slice(200)).sum(axis=1), 1)


@KINDS
def test_a_snapshot_decodes_frames_that_are_nothing_like_its_own(kind):
    far = replace(FEATURES, frames=FEATURES.frames * 1e12)
    np.testing.assert_allclose(trained(kind).posteriorgram(far, slice(500)).sum(axis=1), 1, 1e-5)


@KINDS
@pytest.mark.parametrize("source", NAMES)
def test_a_prior_gives_its_units_and_strength_says_how_far_they_move(kind, source):
    moved = replace(FEATURES, frames=FEATURES.frames + 0.7)
    weak, strong = (
        start(kind, moved, 3, trained(source), units=3, gaussians=1, strength=strength).snapshot()
        for strength in (0.01, 100)
    )
    assert np.array_equal(weak.unit_ids, trained(source).unit_ids)
    assert agreement(weak, moved) > 0.95
    densities = [each.mean_log_density(moved) for each in (trained(source), strong, weak)]
    assert np.diff(densities).min() > 0.1


def test_an_unfit_source_is_refused():
    with pytest.raises(InputError, match="only from a phone loop"):
        start("phoneloop", source=start("kmeans", units=2).snapshot())
    with pytest.raises(InputError, match="3 dimensions, but the model was trained on 8"):
        start("dphmm", planted(dimensions=3)[0], source=trained("bigram"))
    with pytest.raises(InputError, match="50 frames a second"):
        start("bigram", replace(FEATURES, frame_rate=50.0), source=trained("dphmm"))


@pytest.mark.parametrize(
    ("features", "cause"),
    [
        (features_of(np.ones((1, 39))), "too little speech"),
        (features_of(np.ones((300, 3))), "frames are the same"),
        (features_of(np.eye(3), np.zeros(3, bool)), "no speech"),
    ],
)
def test_hopeless_features_are_refused_with_the_cause(features, cause):
    with pytest.raises(InputError, match=cause):
        start("phoneloop", features)


def test_a_corpus_with_no_speech_is_all_silence():
    speech = np.arange(len(TRUTH)) >= FEATURES.offsets[30]
    snapshot = start("phoneloop", replace(FEATURES, speech=speech), 2, units=6, batch=3).snapshot()
    assert not snapshot.all_labels(replace(FEATURES, speech=speech & False)).any()


def test_the_probe_samples_whole_utterances(demo, monkeypatch):
    monkeypatch.setattr(scoring, "MOST_PROBED", 9000)
    probe, offsets = scoring.NmiProbe.of(demo), demo.features.offsets
    aligned = np.flatnonzero(demo.reference.row_phone >= 0)
    taken, whole = (np.histogram(rows, offsets)[0] for rows in (probe.rows, aligned))
    assert probe.sampled
    assert 6000 < len(probe.rows) < 10_000
    assert np.all((taken == 0) | (taken == whole))
