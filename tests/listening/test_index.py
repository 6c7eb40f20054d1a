"""The index, and what is read from it about each unit."""

import gc
import weakref
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from engine.errors import InputError
from engine.listening import index as indexing
from engine.listening import likeness
from engine.listening.choosing import examples
from engine.listening.index import Index
from engine.listening.profiles import profiles, surroundings
from engine.listening.table import BEST, WHOLE, keep_best
from engine.runs.examples import Stretch
from tests.listening.made_up import IDS, Decoded, Soft, imported, labels_in, snapshot_of, tones


def plain_segments(index):
    features, rate = index.speech.features, index.frame_rate
    return [
        (Stretch(number, start / rate, stop / rate), unit)
        for number in index.utterances.tolist()
        for own in [index.snapshot.segments(features, number)]
        for start, stop, unit in zip(own.starts, own.stops, own.units, strict=True)
    ]


def held_segments(index):
    stretches = index.segment_stretches(np.arange(len(index.table.columns)))
    return list(zip(stretches, index.snapshot.unit_ids[index.table.columns], strict=True))


SHAPES = st.tuples(st.integers(1, 4), st.integers(1, 20))


@given(arrays(np.float32, SHAPES, elements=st.integers(0, 16).map(lambda n: n / 16)))
def test_the_best_posteriors_are_kept_in_order(posteriors):
    columns, weights = np.empty((2, len(posteriors), BEST), np.uint16)
    keep_best(posteriors, columns, weights)
    for row, own, held in zip(posteriors, columns, weights, strict=True):
        best = [each for each in np.argsort(-row, kind="stable")[:BEST] if row[each]]
        assert own[held > 0].tolist() == best
        assert own[0] == row.argmax()
        np.testing.assert_allclose(held[held > 0] / WHOLE, row[best], atol=1 / WHOLE)


@pytest.mark.parametrize("kind", [Soft, Decoded])
@pytest.mark.parametrize("most", [None, 1, 1500])
def test_segments_are_the_snapshots_own(speech, kind, most):
    index = Index.of(speech, snapshot_of(kind), most_frames=most)
    assert held_segments(index) == plain_segments(index)
    assert index.is_whole == (most is None)
    rows = index.rows(np.arange(index.offsets[-1]))
    assert (speech.features.frames[rows].argmax(axis=1) == index.columns[:, 0]).all()


def test_a_sample_takes_speakers_in_turn(speech):
    index = Index.of(speech, snapshot_of(), most_frames=1500)
    counts = Counter(speech.corpus.utterances[each].speaker for each in index.utterances)
    assert 1200 < index.offsets[-1] <= 1500
    assert abs(counts["al"] - counts["bo"]) <= 1


def test_a_very_long_utterance_is_indexed_in_pieces(speech, index, monkeypatch):
    monkeypatch.setattr(indexing, "_MOST_FRAMES_AT_ONCE", 50)
    assert np.array_equal(Index.of(speech, index.snapshot).weights, index.weights)


def test_the_order_has_silence_first_and_empty_units_last(speech, index, monkeypatch):
    assert sorted(index.order) == sorted(IDS)
    assert index.order[[0, -1]].tolist() == [0, 99]
    monkeypatch.setattr(likeness, "MOST_UNITS", 4)
    assert sorted(Index.of(speech, index.snapshot).order) == sorted(IDS)


def test_units_along_a_line_are_put_in_its_order():
    places = np.random.default_rng(0).permutation(200)
    order = likeness._seriate(1 - np.abs(places - places[:, None]) / 200)
    assert (np.abs(np.diff(places[order])) == 1).all()


def test_profiles_and_surroundings_agree_with_counting(index):
    segments, corpus = plain_segments(index), index.speech.corpus
    for unit in IDS[1:-1].tolist():
        own = [stretch for stretch, other in segments if other == unit]
        seconds, profile = sum(each.seconds for each in own), profiles(index)[unit]
        bo = sum(each.seconds for each in own if corpus.utterances[each.utterance].speaker == "bo")
        assert profile.segments == len(own)
        assert profile.share == pytest.approx(seconds / corpus.seconds)
        assert profile.mean_seconds == pytest.approx(seconds / len(own))
        assert dict(profile.speakers)["bo"] == pytest.approx(bo / seconds)
        assert profile.phones == ((f"p{unit}", 1.0),)
        around = surroundings(index, unit)
        after = Counter(b for (_, a), (_, b) in pairwise(segments) if a == unit)
        before = Counter(a for (_, a), (_, b) in pairwise(segments) if b == unit)
        for found, counts in (around.after, after), (around.before, before):
            assert found[0][1] == max(counts.values()) / len(own)
            assert all(share == counts[other] / len(own) for other, share in found)
        edges, counts = around.durations
        assert np.array_equal(counts, np.histogram([each.seconds for each in own], edges)[0])
        assert not {unit, 99} & set(dict(around.nearest))


def test_a_unit_with_no_segment_is_empty_and_an_unknown_one_is_refused(index):
    profile, around = profiles(index)[99], surroundings(index, 99)
    assert (profile.segments, profile.share, profile.speakers, profile.mark) == (0, 0, (), "")
    assert around.before == around.after == around.nearest == ()
    assert examples(index, 99, "typical") == []
    with pytest.raises(InputError, match="no unit 1 "):
        surroundings(index, 1)


def marks(index):
    return {unit: each.mark for unit, each in profiles(index).items() if each.mark}


def test_only_a_unit_that_the_others_lack_is_one_speakers(index):
    assert marks(index) == {0: "silence", 33: "one speaker"}
    assert profiles(index)[33].spread == 0
    assert all(profiles(index)[unit].spread > 0.9 for unit in IDS[1:8].tolist())
    for speakers in ["bo"], ["al"] * 23 + ["cy"]:
        assert marks(Index.of(tones(speakers=speakers), snapshot_of())) == {0: "silence"}


def test_silence_is_found_by_ear_among_imported_units(speech):
    index = imported(speech)
    assert held_segments(index) == plain_segments(index)
    assert marks(index) == {1: "silence", 34: "one speaker"}
    assert profiles(index)[41].phones == ()


def test_a_unit_of_beeps_in_pauses_is_silence_without_an_alignment():
    speech = tones()
    for start in speech.features.offsets[:-1]:
        speech.features.frames[start + 5 : start + 9, -1] = 20
        speech.features.speech[start + 5 : start + 9] = True
    bare = replace(speech, corpus=replace(speech.corpus, phones={}))
    assert marks(Index.of(bare, snapshot_of()))[99] == "silence"


@pytest.mark.parametrize("kind", ["typical", "random", "borderline"])
def test_examples_are_whole_segments_of_speakers_in_turn(index, kind):
    found, utterances = examples(index, 7, kind, count=4), index.speech.corpus.utterances
    assert Counter(utterances[each.stretch.utterance].speaker for each in found)["bo"] == 2
    segments, features = plain_segments(index), index.speech.features
    for each in found:
        stretch = each.stretch
        assert (stretch, 7) in segments
        assert stretch.start <= each.core.start < each.core.end <= stretch.end
        assert set(labels_in(index, each.core)) == {7}
        whole = index.snapshot.posteriorgram(features, features.rows(stretch.utterance))
        means = whole[round(stretch.start * 100) : round(stretch.end * 100)].mean(axis=0)
        assert each.confidence == pytest.approx(means[2], abs=1e-4)
        assert each.rival != 7
        assert means[index.column(each.rival)] > 0.9 * np.sort(means)[-2]
    named = examples(index, 7, kind, speaker="bo")
    assert {utterances[each.stretch.utterance].speaker for each in named} == {"bo"}
    assert examples(index, 33, kind, speaker="al") == examples(index, 7, kind, speaker="?") == []


def test_typical_examples_are_audible_and_surer_than_borderline_ones(index):
    typical, borderline = (examples(index, 7, kind, count=6) for kind in ("typical", "borderline"))
    assert min(each.stretch.seconds for each in typical) > 0.049
    assert min(each.confidence for each in typical) > max(each.confidence for each in borderline)
    assert examples(index, 7, "random") == examples(index, 7, "random")
    assert examples(index, 7, "random") != examples(index, 7, "random", seed=1)


def test_what_is_cached_does_not_keep_an_index_alive(speech):
    index = Index.of(speech, snapshot_of())
    assert profiles(index) is profiles(index)
    held = weakref.ref(index)
    del index
    gc.collect(0)
    assert held() is None
