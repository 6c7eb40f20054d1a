"""t-SNE against its definition, and against scikit-learn's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.special import rel_entr
from sklearn.manifold import TSNE

from engine import workers
from engine.listening import tsne


def clusters(count, seed=0):
    rng = np.random.default_rng(seed)
    means = rng.normal(0, 1.5, (12, 10))
    return (means[rng.integers(12, size=count)] + rng.normal(size=(count, 10))).astype(np.float32)


def divergence(wanted, points):
    closeness = 1 / (1 + cdist(points, points, "sqeuclidean"))
    np.fill_diagonal(closeness, 0)
    return rel_entr(wanted, closeness / closeness.sum()).sum()


@given(st.integers(10, 40), st.integers(0, 99))
def test_the_gradient_is_the_slope_of_the_divergence(count, seed):
    wanted = tsne.affinities(clusters(count, seed), 3)
    points, nudge = np.random.default_rng(seed).normal(size=(2, count, 2))
    ahead, behind = (divergence(wanted.toarray(), points + by * nudge) for by in (1e-5, -1e-5))
    slope = (tsne.gradient(wanted, points.astype(np.float32)) * nudge).sum()
    assert slope == pytest.approx((ahead - behind) / 2e-5, abs=1e-5)


def test_the_layout_is_as_good_as_scikit_learns_on_any_number_of_threads():
    vectors = clusters(700)
    start, wanted = (
        tsne.START_SPREAD * vectors[:, :2],
        tsne.affinities(vectors, tsne.PERPLEXITY).toarray(),
    )
    peer = TSNE(init=start.copy(), max_iter=500).fit(vectors)
    assert divergence(wanted, peer.embedding_) == pytest.approx(peer.kl_divergence_, rel=0.03)
    points = tsne.embed(vectors, start)
    assert divergence(wanted, points) < 1.05 * divergence(wanted, peer.embedding_)
    workers.set_threads(1)
    assert np.array_equal(points, tsne.embed(vectors, start))
