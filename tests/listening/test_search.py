"""Find by example."""

from functools import cache
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import InputError
from engine.listening import warping
from engine.listening.index import Index
from engine.listening.search import find_similar
from engine.progress import Cancelled
from engine.runs.examples import Stretch
from tests.listening.made_up import WORD_SECONDS, Decoded, imported, snapshot_of, tones

WORD = Stretch(0, *WORD_SECONDS)


def plain_fits(costs, breaks, barred, toll, count):
    """Try every step at every cell of frames × query frames, and then pick greedily."""

    @cache
    def best(t, i, floor):
        if i == -1:
            return 0.0, t + 1
        steps = [(t - 1, i - 1, costs[t, i])] if t >= floor else []
        if t > floor:
            steps.append((t - 2, i - 1, (costs[t - 1, i] + costs[t, i]) / 2 + toll))
        if t >= floor and i > 0:
            steps.append((t - 1, i - 2, costs[t, i - 1] + costs[t, i] + toll))
        paths = [(best(a, b, floor)[0] + cost, best(a, b, floor)[1]) for a, b, cost in steps]
        return min(paths, default=(np.inf, 0))

    length, taken, fits = costs.shape[1], barred.copy(), []
    floors = np.maximum.accumulate(breaks * np.arange(len(breaks)))
    ends = [(*best(t, length - 1, floors[t]), t + 1) for t in range(len(costs))]
    for total, start, stop in sorted(ends):
        if total < np.inf and not taken[start:stop].any():
            taken[start:stop] = True
            fits.append((start, stop, total / length))
    return fits[:count]


@given(st.integers(1, 90), st.integers(1, 35), st.integers(1, 8), st.integers(0, 10**6))
def test_warping_agrees_with_the_plain_recursion(frames, length, count, seed):
    rng = np.random.default_rng(seed)
    costs, toll = rng.random((frames, length), np.float32), rng.uniform(0.01, 0.3)
    breaks, barred = rng.random((2, frames)) < 0.03
    wide = warping.padded(costs.T)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(warping, "_FRAMES_AT_ONCE", 7)
        fits = warping.best_fits(
            wide.__getitem__, length, breaks=breaks, barred=barred, toll=toll, count=count
        )
    expected = np.reshape(plain_fits(costs.astype(float), breaks, barred, toll, count), (-1, 3))
    np.testing.assert_allclose(np.transpose(fits), expected, atol=1e-5)


def overlap(a, b):
    return a.utterance == b.utterance and min(a.end, b.end) - max(a.start, b.start) > 1e-9


@pytest.mark.parametrize(
    "make",
    [
        lambda: Index.of(tones(), snapshot_of()),
        lambda: Index.of(tones(rate=50), snapshot_of(Decoded)),
        lambda: imported(tones(rate=25)),
    ],
)
@pytest.mark.parametrize("refine", [True, False])
def test_the_other_occurrences_of_a_word_come_first(make, refine):
    found = find_similar(make(), WORD, count=30, refine=refine)
    stretches, scores = [each.stretch for each in found], [each.score for each in found]
    assert sorted(each.utterance for each in stretches[:7]) == list(range(3, 24, 3))
    for each in stretches[:7]:
        assert (each.start, each.end) == pytest.approx(WORD_SECONDS, abs=0.05)
    assert len(found) == 30
    assert scores == sorted(scores, reverse=True)
    assert 0 <= scores[-1] < scores[0] <= 1
    assert not any(overlap(a, b) for a, b in combinations([WORD, *stretches], 2))


def test_silence_around_a_query_is_left_out(index):
    assert find_similar(index, Stretch(0, 0, WORD.end), count=7) == find_similar(
        index, WORD, count=7
    )


def test_a_sample_is_searched_for_a_query_from_outside_it(speech):
    index = Index.of(speech, snapshot_of(), most_frames=1500)
    outside = next(each for each in range(0, 24, 3) if each not in index.utterances)
    inside = [each for each in index.utterances.tolist() if each % 3 == 0]
    found = find_similar(index, Stretch(outside, *WORD_SECONDS), count=len(inside))
    assert sorted(each.stretch.utterance for each in found) == inside != []


def test_the_shortest_query_and_one_with_no_room_for_a_match(index):
    assert len(find_similar(index, Stretch(0, 0.3, 0.33))) == 50
    assert find_similar(Index.of(tones(count=1), snapshot_of()), Stretch(0, 0, 5)) == []


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        (Stretch(0, 0, 0.15), "all silence"),
        (Stretch(0, 0, 5.1), "to 5 s"),
        (Stretch(0, 0.3, 0.31), "from 0.03"),
        (Stretch(0, 0.3, np.nan), "must last"),
        (Stretch(0, 50, 51), "outside"),
        (Stretch(24, 0.2, 0.5), "no utterance"),
    ],
)
def test_a_query_that_cannot_be_found_is_refused(index, query, cause):
    with pytest.raises(InputError, match=cause):
        find_similar(index, query)


def test_a_search_can_be_cancelled(index):
    def cancel(task, fraction):
        raise Cancelled

    with pytest.raises(Cancelled):
        find_similar(index, WORD, progress=cancel)
