"""The watched chain is the DPGMM's own, and the ratios that it tells are those that decided."""

import json

import numpy as np
import pytest

from engine.lessons.ellipses import ellipses, roots_of
from engine.lessons.film import Film
from engine.lessons.moves import WatchedChain
from engine.lessons.sampler import made_up
from engine.models.dpgmm import merges, sequential
from engine.models.dpgmm.sampler import Dpgmm
from engine.models.dpgmm.settings import DpgmmSettings
from engine.models.keys import Key
from engine.models.mixture.gaussians import Gaussians


def chain_on(name, *, splits=True, reseats=True, **settings):
    points = made_up(name).astype(np.float32)
    return WatchedChain(points, DpgmmSettings(**settings), splits=splits, reseats=reseats)


def proposals(chain, stage, kind=None):
    told = [move.proposal for move in chain.moves if move.stage == stage]
    return [each for each in told if kind in (None, each.kind)]


@pytest.mark.parametrize(("name", "alpha"), [("four", 1), ("overlap", 10)])
def test_it_is_the_dpgmm_to_the_bit(name, alpha):
    watched = chain_on(name, alpha=alpha, seed=3)
    plain = Dpgmm(watched.features, watched.settings)
    while not plain.schedule.settled:
        watched.watching = watched.iteration % 5 > 0
        watched.step()
        plain.step()
        assert np.array_equal(watched.partition.moments, plain.partition.moments)
        assert np.array_equal(watched.moves[-1].units, plain.partition.ids[plain.partition.labels])


def test_ratios_of_pairs_are_the_samplers(monkeypatch):
    """Each is set against the number that the sampler drew to decide it."""
    thresholds, propose = [], sequential._propose

    def spy(*arguments):
        propose(*arguments)
        thresholds.append(-arguments[-1].kept["standard_exponential"])

    monkeypatch.setattr(sequential, "_propose", spy)
    chain, outcomes = chain_on("overlap"), set()
    for _ in range(40):
        thresholds.clear()
        chain.step()
        for proposal, threshold in zip(proposals(chain, "pairs"), thresholds, strict=True):
            assert proposal.accepted == (threshold < proposal.log_ratio)
            outcomes.add((proposal.kind, proposal.accepted, bool(proposal.log_ratio < 0)))
    assert len(outcomes) == 6  # of both kinds: certain, lucky and refused


def test_ratios_of_search_are_the_samplers(monkeypatch):
    seen, pair_off = [], merges._pair_off

    def spy(a, b, costs):
        chosen = pair_off(a, b, costs)
        seen.append(costs[chosen])
        return chosen

    monkeypatch.setattr(merges, "_pair_off", spy)
    chain, outcomes = chain_on("overlap"), set()
    for _ in range(25):
        seen.clear()
        ids = chain.partition.ids.tolist()
        chain.step()
        thresholds = -Key(0, chain.iteration).rng("splits").standard_exponential(len(ids))
        for merge in proposals(chain, "clusters", "merge"):
            assert np.isclose(-merge.log_ratio, seen[0]).any()  # the first call is the sampler's
            assert merge.accepted or merge.log_ratio < 0
        for split in proposals(chain, "clusters", "split"):
            unit = ids.index(chain.moves[1].units[split.rows[0]])
            assert split.accepted == (thresholds[unit] < split.log_ratio)
        outcomes |= {(each.kind, each.accepted) for each in proposals(chain, "clusters")}
        for before, move in zip(chain.moves, chain.moves[1:], strict=False):
            if proposal := move.proposal:
                change = proposal.accepted * (1 if proposal.kind == "split" else -1)
                assert len(set(move.units)) == len(set(before.units)) + change
    assert len(outcomes) == 4


def test_without_splits_it_is_stuck_and_reseating_is_slow():
    def iterations_to_find_four(**moves):
        chain = chain_on("four", **moves)
        chain.watching = False
        while (chain.partition.counts > 40).sum() < 4 and chain.iteration < 60:
            chain.step()
        return chain.iteration, len(chain.partition)

    assert iterations_to_find_four()[0] <= 3
    assert iterations_to_find_four(splits=False, reseats=False) == (60, 1)
    iterations, units = iterations_to_find_four(splits=False)
    assert iterations > 10 and units > 1


def test_the_posterior_counts_exact_iterations_alone():
    film = Film(chain_on("four"))
    film.advance(fast=False)
    assert film.scene()["pictures"][-1]["visits"] == {}
    for _ in range(10):
        film.advance(fast=True)
    film.advance(fast=False)
    pictures = json.loads(json.dumps(film.scene(), allow_nan=False))["pictures"]
    first, last = pictures[0]["visits"], pictures[-1]["visits"]
    assert sum(last.values()) == sum(first.values()) + 1 == film.chain.schedule.sampled
    assert max(last, key=last.get) == "4"


def test_an_ellipse_has_its_points_mean_and_covariance():
    chain = chain_on("overlap")
    roots = chain.prior.mean_roots(chain.partition.moments)
    assert np.array_equal(roots_of(Gaussians.of(roots, np.ones(1)))[:, 1:], roots[:, 1:])
    [ellipse] = ellipses(roots, chain.training.whitening)
    points = made_up("overlap")
    assert np.allclose(ellipse[2], points.mean(axis=0), atol=1e-5)
    assert np.allclose(ellipse[:2].T @ ellipse[:2], np.cov(points.T, ddof=0), rtol=1e-4)
