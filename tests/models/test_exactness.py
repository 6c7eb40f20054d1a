"""The sampling phase visits partitions as often as the enumerated posterior says."""

import dataclasses

import numpy as np
import pytest

from engine import workers
from engine.models.dpgmm import sequential
from engine.models.dpgmm.sampler import Dpgmm
from engine.models.mixture.neighbours import Lists
from engine.models.mixture.sweep import Layout, Sweep
from tests.models import plain
from tests.models.toys import dpgmm, features_of, settle

POINTS = np.array(
    [[-2.1, 0.3], [-1.6, -0.4], [-0.7, 0.9], [0.1, -0.2], [0.6, 0.5], [1.9, -1.0], [2.4, -0.6]]
)
# Without the collapsed sweep, which mixes so well on seven points that it would hide other faults.
FAST_CODE = Layout(list_length=2, shards=3, block=2, collapsed_frames=0)
BATCHES = 40
NOISE = 4.5
"""In standard errors. An exact chain passes it, on one of some 30 statistics, once in 500 runs."""


def visits(frames, iterations, units=None, **settings):
    """Return the chain's labels at each iteration after it settles, in the frames' order.

    Given `units`, it starts with so many, and does not search.
    """
    workers.set_threads(1)  # handing out jobs would take longer than doing them
    model = dpgmm(features_of(frames), **settings)
    if units:
        labels = np.arange(len(frames), dtype=np.int32) % units
        model.partition.update(
            labels, model._sweep(len(frames)).moments(slice(None), labels, units)
        )
        model.schedule.sampled = 0
    settle(model)
    own = model.training.whitening.points(frames.astype(np.float32))
    places = np.abs(own[:, None] - model.training.points).sum(axis=2).argmin(axis=1)
    labels = np.empty((iterations, len(frames)), int)
    for row in labels:
        model.step()
        row[:] = model.partition.labels[places]
    assert model.snapshot().status.phase == "sampling"
    return labels


def together(labels):
    """Return whether each pair of frames shares a unit, which names a partition."""
    first, second = np.triu_indices(labels.shape[1], 1)
    return labels[:, first] == labels[:, second]


def compare(frames, labels, alpha, units=None, **prior):
    """Return the worst error in standard errors, and the total variation over that of noise alone.

    The errors are those of the chance of each unit count and of each pair sharing a unit, with
    standard errors from batch means. Noise is the total variation between two halves of the chain.
    """
    every, truth = plain.partition_posterior(frames, alpha, **prior)
    if units:
        truth *= every.max(axis=1) == units - 1
        truth /= truth.sum()
    index_of = {row.tobytes(): index for index, row in enumerate(together(every))}
    seen = np.array([index_of[row.tobytes()] for row in together(labels)])
    statistics = np.hstack([together(every), every.max(axis=1)[:, None] == np.arange(len(frames))])
    statistics = statistics[:, np.abs(truth @ statistics - 0.5) < 0.49]  # rare ones are not normal
    expected = truth @ statistics
    batches = statistics[seen].reshape(BATCHES, -1, len(expected)).mean(axis=1)
    independent = np.sqrt(expected * (1 - expected) / len(seen))
    errors = np.maximum(batches.std(axis=0, ddof=1) / np.sqrt(BATCHES), independent)
    worst = np.max(np.abs(batches.mean(axis=0) - expected) / errors)
    halves = [np.bincount(half, minlength=len(every)) / len(half) for half in np.split(seen, 2)]
    variation = np.abs((halves[0] + halves[1]) / 2 - truth).sum()
    return worst, variation / (np.abs(halves[0] - halves[1]).sum() / 2)


@pytest.mark.parametrize("alpha", [0.5, 3.0])
@pytest.mark.parametrize("dimensions", [1, 2])
@pytest.mark.parametrize("layout", [Layout(), FAST_CODE], ids=["default", "fast-code"])
def test_visits_match_the_enumerated_posterior(monkeypatch, layout, dimensions, alpha):
    monkeypatch.setattr(Dpgmm, "layout", layout)
    frames = POINTS[:, :dimensions]
    worst, variation = compare(frames, visits(frames, 8000, alpha=alpha), alpha)
    assert worst < NOISE
    assert variation < 1.25


def test_visits_match_under_another_prior_and_a_limit_on_splits(monkeypatch):
    monkeypatch.setattr(Dpgmm, "layout", dataclasses.replace(FAST_CODE, sequential_frames=5))
    prior = {"kappa0": 0.4, "nu0": 6.0, "scale": 0.6}
    labels = visits(POINTS, 8000, units=3, alpha=2.0, **prior)
    assert compare(POINTS, labels, 2.0, **prior)[0] < NOISE


def wrong_ratio(monkeypatch):
    right = sequential.log_split_odds
    monkeypatch.setattr(sequential, "log_split_odds", lambda *given: right(*given) + np.log(1.5))


def no_q_term(monkeypatch):
    right = Lists.exact

    def without(nearest):
        lists = right(nearest)
        return dataclasses.replace(lists, log_q=np.zeros_like(lists.log_q))

    monkeypatch.setattr(Lists, "exact", without)


def no_pins(monkeypatch):
    monkeypatch.setattr(Sweep, "_pins", lambda _, partition: np.zeros(len(partition)))


@pytest.mark.parametrize("fault", [wrong_ratio, no_pins])
def test_the_same_check_catches_a_faulty_chain(monkeypatch, fault):
    monkeypatch.setattr(Dpgmm, "layout", FAST_CODE)
    fault(monkeypatch)
    frames = POINTS[:, :1]
    assert compare(frames, visits(frames, 8000, alpha=3.0), 3.0)[0] > NOISE


@pytest.mark.parametrize("fault", [None, no_q_term])
def test_the_label_step_alone_is_exact_and_is_not_without_the_q_term(monkeypatch, fault):
    """Splits and merges undo most of this fault's bias, so here there are none."""
    monkeypatch.setattr(Dpgmm, "layout", dataclasses.replace(FAST_CODE, sequential_frames=0))
    if fault:
        fault(monkeypatch)
    frames, prior = POINTS[:, :1], {"kappa0": 0.3, "nu0": 30.0, "scale": 0.4}
    worst, _ = compare(frames, visits(frames, 8000, units=3, **prior), 1.0, units=3, **prior)
    assert (worst > NOISE) == bool(fault)
