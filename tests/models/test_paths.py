"""The segmental models' kernels, against the enumeration of every path."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp, softmax

from engine.models.keys import Key
from engine.models.mixture.whitening import Whitening
from engine.models.segmental.cues import Change, Cues
from engine.models.segmental.pieces import LONGEST_PASSAGE, Shard, passages_of
from engine.models.segmental.space import Space
from engine.models.segmental.sweep import Parameters, Wanted, shard_step, sweep
from engine.models.segmental.trellis import Graph

SEEDS = st.integers(0, 2**31)
DIMENSIONS = 2


class Case:
    """A random loop and one utterance, with every path through it."""

    def __init__(self, seed, units, states, gaussians, frames, bigram, elsewhere=0.7):
        rng = np.random.default_rng(seed)
        self.x = rng.normal(size=(frames, DIMENSIONS)).astype("f4")
        self.points = np.column_stack([self.x, self.x**2, np.ones(frames)])
        weights = rng.normal(size=(units, states, gaussians, 2 * DIMENSIONS + 1))
        self.arcs = rng.uniform(0.1, 1, (units, states, 2))
        self.language = rng.uniform(0.1, 1, (units + 1 if bigram else 1, units))
        whitening = Whitening(np.zeros(DIMENSIONS, "f4"), np.eye(DIMENSIONS, dtype="f4"))
        space = Space(whitening, np.full(2, np.inf), Change(np.ones(2, "f4") / 4, 1), 100.0)
        graph, cues = Graph.of(self.arcs, self.language), Cues(1.5, 2.0, elsewhere)
        self.parameters = Parameters(space, weights, graph, rng.uniform(0.2, 1), cues)
        terms = np.einsum("tk,usgk->tusg", self.points, weights)
        self.shares = softmax(terms, axis=-1)
        self.densities = np.exp(self.parameters.scale * logsumexp(terms, axis=-1))
        change = np.linalg.norm(np.diff(self.x, axis=0, prepend=self.x[:1]), axis=1) / 2
        peaks = np.zeros(frames, bool)
        peaks[1:-1] = (change[1:-1] > change[:-2]) & (change[1:-1] >= change[2:])
        self.gates = change.clip(0.1, 2) ** 1.5 * np.where(peaks, 2, elsewhere)
        self.paths = self._enumerate()
        self.total = sum(self.paths.values())

    def _enumerate(self):
        """Map each sequence of (unit, state, whether a segment starts) to its weight."""
        units, states, _ = self.arcs.shape
        paths = {
            ((u, 0, True),): self.language[-1, u] * self.densities[0, u, 0] for u in range(units)
        }
        for t in range(1, len(self.x)):
            longer = {}
            for path, weight in paths.items():
                u, s, _ = path[-1]
                stay, move = self.arcs[u, s]
                steps = {(u, s, False): stay}
                if s + 1 < states:
                    steps[u, s + 1, False] = move
                else:
                    row = self.language[min(u, len(self.language) - 1)]
                    steps |= {(v, 0, True): move * row[v] * self.gates[t] for v in range(units)}
                for step, arc in steps.items():
                    longer[*path, step] = weight * arc * self.densities[t, step[0], step[1]]
            paths = longer
        return paths

    def shard(self, copies=1):
        offsets = np.arange(copies + 1) * len(self.x)
        return Shard(np.tile(self.x, (copies, 1)), offsets, np.ones(offsets[-1], bool))

    def statistics(self):
        moments, moves = np.zeros_like(self.parameters.weights), np.zeros((*self.arcs.shape[:2], 3))
        posteriors = np.zeros((len(self.x), len(self.arcs)))
        for path, weight in self.paths.items():
            for t, (u, s, _) in enumerate(path):
                moments[u, s] += weight * np.outer(self.shares[t, u, s], self.points[t])
                move = 2 if t + 1 == len(path) else int(path[t + 1] != (u, s, False))
                moves[u, s, move] += weight
                posteriors[t, u] += weight
        return moments / self.total, moves / self.total, posteriors / self.total

    def steps(self, found):
        units, states = np.divmod(found.path, self.arcs.shape[1])
        return list(zip(units.tolist(), states.tolist(), found.starts.tolist(), strict=True))


def cases(bigram):
    sizes = st.integers(1, 3)
    gaussians, elsewhere = st.sampled_from([1, 2, 3, 16]), st.sampled_from([0.0, 0.7])
    return st.builds(Case, SEEDS, sizes, sizes, gaussians, st.integers(1, 5), bigram, elsewhere)


@given(cases(st.booleans()))
def test_forward_backward_agrees_with_enumeration(case):
    moments, moves, posteriors = case.statistics()
    found, log_weight = shard_step(*case.shard(), case.parameters, (Key(0, 0), 0))
    assert log_weight == pytest.approx(np.log(case.total), abs=1e-4)
    np.testing.assert_allclose(found.moves, moves, atol=1e-5)
    np.testing.assert_allclose(found.moments, moments, atol=1e-3)  # the tiniest shares are skipped
    decoded = sweep(case.shard(), case.parameters, Wanted.POSTERIORS)[0]
    np.testing.assert_allclose(decoded.posteriors, posteriors, atol=1e-5)


@given(cases(st.just(True)))
def test_viterbi_finds_the_heaviest_path_and_counts_its_bigrams(case):
    best = max(case.paths, key=case.paths.get)
    assert tuple(case.steps(sweep(case.shard(), case.parameters, Wanted.BEST)[0])) == best
    wanted = Wanted.BEST | Wanted.EXPECTED
    found, log_weight = shard_step(*case.shard(2), case.parameters, (Key(0, 0), 0), wanted)
    sequence, pairs = [-1] + [unit for unit, _, starts in best if starts], 0 * found.pairs
    np.add.at(pairs, (sequence[:-1], sequence[1:]), 2)
    assert np.array_equal(found.pairs, pairs)
    assert log_weight == pytest.approx(2 * np.log(case.total), abs=1e-4)


@pytest.mark.parametrize(
    ("states", "bigram", "elsewhere"), [(1, False, 0.7), (2, True, 0.7), (2, False, 0.0)]
)
def test_sampled_paths_follow_the_posterior(states, bigram, elsewhere):
    case, copies = Case(3, 2, states, 2, 5, bigram, elsewhere), 60_000
    found = sweep(case.shard(copies), case.parameters, Wanted.SAMPLED, np.random.default_rng(0))[0]
    drawn = Counter(zip(*[iter(case.steps(found))] * 5, strict=True))
    assert all(case.paths[path] > 0 for path in drawn)
    gaps = [drawn[path] / copies - weight / case.total for path, weight in case.paths.items()]
    assert np.abs(gaps).sum() / 2 < 0.015
    counted = shard_step(*case.shard(copies), case.parameters, (Key(0, 0), 0), Wanted.SAMPLED)[0]
    moments, moves, _ = case.statistics()
    np.testing.assert_allclose(counted.moves / copies, moves, atol=0.02)
    np.testing.assert_allclose(counted.moments / copies, moments, atol=0.05)


@pytest.mark.parametrize("bigram", [False, True])
def test_a_wide_loop_agrees_with_a_dense_forward_backward(bigram):
    case = Case(0, 37, 3, 3, 1, bigram)
    x = np.random.default_rng(1).normal(size=(200, DIMENSIONS)).astype("f4")
    parameters, first = replace(case.parameters, cues=Cues()), np.arange(37) * 3
    terms = np.einsum("tk,usgk->tusg", np.c_[x, x**2, np.ones(200)], parameters.weights)
    densities = np.exp(parameters.scale * logsumexp(terms, axis=-1)).reshape(200, -1)
    moving = case.arcs[..., 1] * [1, 1, 0]
    matrix = np.diag(case.arcs[..., 0].ravel()) + np.diag(moving.ravel()[:-1], 1)
    matrix[np.ix_(first + 2, first)] += case.arcs[:, 2, 1:] * case.language[:37]
    alpha, beta = np.zeros((200, 111)), np.ones((200, 111))
    alpha[0, first] = case.language[-1] * densities[0, first]
    for t in range(1, 200):
        alpha[t] = alpha[t - 1] @ matrix * densities[t]
        beta[-1 - t] = matrix @ (beta[-t] * densities[-t])
    shard = Shard(x, np.array([0, 200]), np.ones(200, bool))
    found, log_weight = sweep(shard, parameters, Wanted.POSTERIORS)
    assert log_weight == pytest.approx(np.log(alpha[-1].sum()), abs=1e-3)
    expected = (alpha * beta).reshape(200, 37, 3).sum(axis=2) / alpha[-1].sum()
    np.testing.assert_allclose(found.posteriors, expected, atol=1e-5)


@given(st.lists(st.integers(0, 10_000), min_size=1, max_size=5), SEEDS)
def test_pieces_end_at_pauses_and_at_the_ends_of_passages(lengths, seed):
    offsets = np.cumsum([0, *lengths])
    speech = np.random.default_rng(seed).random(offsets[-1]) < 0.7
    passages = passages_of(offsets)
    assert np.array_equal(np.append(passages[:, 0], offsets[-1]), np.append(0, passages[:, 1]))
    assert np.all(np.diff(passages) <= LONGEST_PASSAGE)
    starts = speech & ~np.roll(speech, 1)
    starts[passages[:, 0]] = speech[passages[:, 0]]
    pieces = Shard(speech, offsets, speech).bounds()[1]
    assert np.array_equal(pieces, np.append(np.flatnonzero(starts[speech]), speech.sum()))
