"""The hierarchical Pitman-Yor model, against cases that are worked out exactly."""

from itertools import product
from math import prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from engine.models.bigram.pitman_yor import Seating

HYPERPARAMETERS = np.array([[0.5, 1.0], [0.25, 2.0]])


def seated(counts, rng):
    seating = Seating.empty(counts)
    seating.sweep(counts, HYPERPARAMETERS, rng)
    return seating


@given(arrays(np.int64, (4, 3), elements=st.integers(0, 40)))
def test_every_customer_is_seated_and_chances_sum_to_one(counts):
    rng = np.random.default_rng(0)
    seating = seated(counts, rng)
    hyperparameters = seating.draw_hyperparameters(HYPERPARAMETERS, rng)
    seating.sweep(counts, hyperparameters, rng)
    assert np.array_equal(seating.customers, np.vstack([counts, seating.tables[:-1].sum(axis=0)]))
    assert seating.sizes.sum() == seating.customers.sum()
    assert np.count_nonzero(seating.sizes) == seating.tables.sum()
    chances = seating.predictive(hyperparameters)
    assert chances.min() > 0
    np.testing.assert_allclose(chances.sum(axis=1), 1)


def test_one_customer_gives_the_chances_worked_out_on_paper():
    seating = seated(np.array([[1, 0], [0, 0]]), np.random.default_rng(0))
    root = np.array([0.75 + 2.25 / 2, 2.25 / 2]) / 3
    expected = [([0.5, 0] + 1.5 * root) / 2, root]
    np.testing.assert_allclose(seating.predictive(HYPERPARAMETERS), expected)


def _stirling(n, t, d):
    """The summed weight of all ways to seat n customers at t tables."""
    if n == 0 or t == 0:
        return float(n == t)
    return _stirling(n - 1, t - 1, d) + (n - 1 - t * d) * _stirling(n - 1, t, d) if t <= n else 0


def _restaurant(customers, tables, d, strength):
    opening = prod(strength + d * i for i in range(sum(tables)))
    ways = prod(_stirling(n, t, d) for n, t in zip(customers, tables, strict=True))
    return opening * ways / prod(strength + i for i in range(sum(customers)))


def test_gibbs_steps_average_to_the_exact_predictive_chances():
    def evidence(counts):
        total = 0
        for tables in product(*(range(n + 1) for n in counts.ravel())):
            tables = np.reshape(tables, counts.shape)
            rows = zip(counts, tables, strict=True)
            weight = prod(_restaurant(*row, *HYPERPARAMETERS[0]) for row in rows)
            for root in product(*(range(n + 1) for n in tables.sum(axis=0))) if weight else ():
                above = _restaurant(tables.sum(axis=0), root, *HYPERPARAMETERS[1])
                total += weight * above / 2 ** sum(root)
        return total

    counts, rng = np.array([[4, 1], [2, 0]]), np.random.default_rng(0)
    exact = [
        evidence(counts + more.reshape(2, 2)) / evidence(counts) for more in np.eye(4, dtype=int)
    ]
    seating, mean = seated(counts, rng), 0
    for _ in range(5000):
        seating.sweep(counts, HYPERPARAMETERS, rng)
        mean += seating.predictive(HYPERPARAMETERS) / 5000
    np.testing.assert_allclose(mean.ravel(), exact, atol=0.002)


def test_the_hyperparameters_that_made_the_counts_are_recovered():
    rng, counts = np.random.default_rng(0), np.zeros((150, 60), np.int64)
    for row in counts:
        sticks = rng.beta(1 - 0.4, 3 + 0.4 * np.arange(1, 3000))
        weights = sticks * np.cumprod(np.append(1, 1 - sticks[:-1]))
        np.add.at(row, rng.integers(60, size=len(weights)), rng.multinomial(80, weights))
    seating, hyperparameters, draws = Seating.empty(counts), HYPERPARAMETERS, []
    for _ in range(200):
        seating.sweep(counts, hyperparameters, rng)
        hyperparameters = seating.draw_hyperparameters(hyperparameters, rng)
        draws.append(hyperparameters[0])
    assert np.mean(draws[100:], axis=0) == pytest.approx([0.4, 3], rel=0.2)
