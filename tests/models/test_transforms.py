"""The learned transforms, against plain references."""

import gc
import weakref
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import log_softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from engine.errors import InputError
from engine.features.features import Features
from engine.models.transforms.centring import Centring, utterance_means
from engine.models.transforms.context import balanced_rows, speakers_at, taps
from engine.models.transforms.network import TEMPERATURE, Network, adam
from engine.models.transforms.per_features import PerFeatures
from engine.models.transforms.projection import discriminants
from tests.models.toys import blobs


def corpus(lengths, speakers, *, dimensions=3, speech_share=0.8, seed=0):
    rng = np.random.default_rng(seed)
    frames = rng.normal(5, 2, (sum(lengths), dimensions)).astype(np.float32)
    speech = rng.random(len(frames)) < speech_share
    return Features(frames, np.cumsum([0, *lengths]), speech, 100.0, speakers=np.array(speakers))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(1, 30), st.integers(0, 3)), max_size=6))
def test_stacked_frames_are_centred_scaled_and_stay_in_their_utterance(others):
    lengths, speakers = zip((40, 1), *others, strict=True)
    features = corpus(lengths, speakers)
    frames, speech = features.frames.astype(float), features.speech

    def drawn(flags, towards):
        return (frames[flags & speech].sum(axis=0) + 100 * towards) / ((flags & speech).sum() + 100)

    centred = []
    for index, speaker in enumerate(speakers):
        own = drawn(np.repeat(speakers, lengths) == speaker, frames[speech].mean(axis=0))
        flags = np.repeat(np.arange(len(lengths)), lengths) == index
        centred.append(frames[flags] - drawn(flags, own))
    spread = np.vstack(centred)[speech].std(axis=0)
    padded = [np.pad(each / spread, ((3, 3), (0, 0)), "edge") for each in centred]
    expected = np.vstack([np.hstack([each[:-6], each[3:-3], each[6:]]) for each in padded])
    centring = Centring.restore(Centring.fit(features, np.flatnonzero(speech)).state())
    rows = np.random.default_rng(0).permutation(len(frames))
    found = centring.stacked(features, rows, taps(1, 0.03, 100))
    np.testing.assert_allclose(found, expected[rows], atol=1e-4)


def test_a_corpus_with_no_speech_has_finite_means():
    assert np.isfinite(utterance_means(corpus([5, 5], [0, 1], speech_share=0))).all()


def test_features_of_another_kind_are_refused():
    features, rows = corpus([50], [0]), np.arange(50)
    centring = Centring.fit(features, rows)
    with pytest.raises(InputError, match="have 4 dimensions, but the model was trained on 3"):
        centring.stacked(corpus([50], [0], dimensions=4), rows, rows[:1])
    with pytest.raises(InputError, match="50 frames a second, but the model was trained on 100"):
        centring.stacked(replace(features, frame_rate=50.0), rows, rows[:1])


def test_taps_follow_the_frame_rate_and_never_coincide():
    assert taps(1, 0.03, 100).tolist() == [-3, 0, 3]
    assert taps(2, 0.04, 50).tolist() == [-4, -2, 0, 2, 4]
    assert taps(2, 0.01, 25).tolist() == [-2, -1, 0, 1, 2]


@pytest.mark.parametrize("stretch", [1, 20])
def test_a_balanced_sample_takes_all_of_a_small_speaker_and_equal_parts_of_the_others(stretch):
    features = corpus([4000, 200, 2000, 3000], [0, 1, 2, 0])
    rows = balanced_rows(features, 2000, stretch, np.random.default_rng(0))
    counts = np.bincount(speakers_at(features, rows))
    assert 2000 - stretch < len(rows) <= 2000
    assert features.speech[rows].all()
    assert (np.diff(rows) > 0).all()
    assert counts[1] == features.speech[4000:4200].sum()
    assert counts[0] == pytest.approx(counts[2], rel=0.05)


def test_a_result_is_made_once_for_each_corpus_and_goes_with_it():
    cache = PerFeatures(lambda features: features.frames.copy())
    features, other = corpus([5], [0]), corpus([5], [0])
    assert cache(features) is cache(features)
    assert cache(features) is not cache(other)
    result = weakref.ref(cache(features))
    del features
    gc.collect(0)
    assert result() is None


def test_discriminants_are_those_of_scikit_learn():
    features, truth = blobs(4, 6, 9000, spread=1)
    frames, posteriors = features.frames, np.eye(4, dtype=np.float32)[truth]
    found = discriminants(lambda span: (frames[span], posteriors[span]), len(frames))
    expected = LinearDiscriminantAnalysis(solver="eigen").fit(frames, truth).scalings_[:, :3]
    np.testing.assert_allclose(found * np.sign(found[0] * expected[0]), expected, atol=5e-3)


def plain_outputs(sizes, parameters, values):
    for inputs, outputs in pairwise(sizes):
        weights, biases, parameters = np.split(parameters, np.cumsum([inputs * outputs, outputs]))
        linear = values @ weights.reshape(inputs, outputs) + biases
        values = np.maximum(linear, 0)
    return linear / np.linalg.norm(linear, axis=1, keepdims=True)


def test_the_gradient_is_that_of_the_plain_loss():
    rng, sizes = np.random.default_rng(0), [4, 9, 8, 3]
    parameters = Network.random(sizes, rng).parameters
    network = Network(np.array(sizes), parameters + rng.normal(0, 0.1, 152).astype(np.float32))
    inputs, at = rng.standard_normal((12, 4), np.float32), network.parameters.astype(float)

    def loss(parameters):
        left, right = np.split(plain_outputs(sizes, parameters, inputs), 2)
        scores = left @ right.T / TEMPERATURE
        return -np.mean([log_softmax(scores, axis).diagonal() for axis in (0, 1)])

    slopes = [(loss(at + nudge) - loss(at - nudge)) / 2e-6 for nudge in 1e-6 * np.eye(len(at))]
    np.testing.assert_allclose(network.apply(inputs), plain_outputs(sizes, at, inputs), atol=1e-5)
    np.testing.assert_allclose(network.gradient(inputs), slopes, rtol=1e-3, atol=1e-4)


def test_adam_follows_its_formula():
    parameters, averages = np.zeros(20, np.float32), np.zeros((2, 20), np.float32)
    expected = mean = square = 0
    for step, gradient in enumerate(np.random.default_rng(0).normal(size=(8, 20)), 1):
        adam(parameters, averages, gradient.astype(np.float32), 0.1, step)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        expected -= 0.1 * mean / (1 - 0.9**step) / np.sqrt(square / (1 - 0.99**step))
    np.testing.assert_allclose(parameters, expected, atol=1e-4)
