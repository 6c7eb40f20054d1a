"""Unit scores against the plain reference, and topic identification."""

import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from engine.errors import InputError
from engine.evaluation.meanings import MEANINGS
from engine.evaluation.reference import phone_reference
from engine.evaluation.tables import CountTable, diagonal_order
from engine.evaluation.topics import topic_scores
from engine.evaluation.unit_scores import NEED_ALIGNMENT, unit_scores
from tests.evaluation import plain
from tests.evaluation.made_up import corpus_of, features_of

PHONES = st.lists(
    st.tuples(st.sampled_from(["a", "b", "c", "sil"]), st.integers(1, 6)), min_size=1, max_size=8
)
UTTERANCES = st.lists(PHONES, min_size=1, max_size=4)


def inputs(units, intervals=(), frame_rate=100.0, speakers=None):
    features = features_of([np.zeros((len(each), 1)) for each in units], frame_rate)
    return np.concatenate(units).astype(int), features, corpus_of(features, speakers, intervals)


def intervals_of(phones):
    ends = np.cumsum([length for _, length in phones])
    return [((end - n) / 100, end / 100, p) for (p, n), end in zip(phones, ends, strict=True)]


def plain_scores(units, phones, utterances, convention):
    pairs = [p for each in zip(units, phones, strict=True) for p in zip(*each, strict=True)]
    counts, overall = Counter(pairs), Counter(phone for _, phone in pairs)
    read = {}
    for unit in {unit for unit, _ in pairs}:
        met = [phone for other, phone in pairs if other == unit]
        if convention == "discophon":
            met.sort(key=lambda phone: (-overall[phone], phone))
        read[unit] = max(met, key=met.count)
    mapped = [[read[unit] for unit in each] for each in units]
    true = [plain.boundaries(each) for each in phones]
    found = [plain.boundaries(each) for each in (mapped if convention == "discophon" else units)]
    hits = sum(
        map(
            plain.discophon_hits if convention == "discophon" else plain.beer_hits,
            found,
            true,
            strict=True,
        )
    )
    segments = []
    for each, intervals in zip(units, utterances, strict=True):
        ends = np.cumsum([length for _, length in intervals])
        middles = [(end - n / 2, p) for (p, n), end in zip(intervals, ends, strict=True)]
        starts = [0, *plain.boundaries(each)]
        for start, stop in zip(starts, [*starts[1:], len(each)], strict=True):
            gaps = [abs(middle - (start + stop) / 2) for middle, _ in middles]
            segments.append((each[start], middles[gaps.index(min(gaps))][1]))
    wrong = sum(map(plain.edits, map(plain.merged, mapped), map(plain.merged, phones), strict=True))
    truths, guesses, frames = sum(map(len, true)), sum(map(len, found)), len(pairs)
    return {
        "units": len(read),
        **dict(zip(("nmi", "nmi_symmetric"), plain.nmis(pairs), strict=True)),
        **dict(zip(("nmi_segments", "nmi_symmetric_segments"), plain.nmis(segments), strict=True)),
        "nmi_symmetric_speech": plain.nmis([pair for pair in pairs if pair[1] != "sil"])[1],
        "phone_purity": sum(counts[pair] for pair in read.items()) / frames,
        "cluster_purity": sum(max(counts[unit, p] for unit in read) for p in overall) / frames,
        "boundary_recall": hits / truths if truths else None,
        "boundary_precision": hits / guesses if truths and guesses else None,
        "phone_error_rate": wrong / sum(len(plain.merged(each)) for each in phones),
        "bitrate": 100 * plain.entropy([unit for unit, _ in pairs]),
        "bitrate_segments": plain.entropy([u for u, _ in segments]) * len(segments) * 100 / frames,
        "speaker_nmi": plain.nmis([(u, i % 2) for i, each in enumerate(units) for u in each])[0],
    }


@pytest.mark.parametrize("convention", ["default", "discophon"])
@given(utterances=UTTERANCES, seed=st.integers(0, 2**32))
def test_scores_equal_the_plain_ones(convention, utterances, seed):
    generator = np.random.default_rng(seed)
    phones = [[p for p, length in each for _ in range(length)] for each in utterances]
    units = [
        np.repeat(generator.choice([0, 7, 8, 2**40], 50), generator.integers(1, 5, 50))[: len(each)]
        for each in phones
    ]
    speakers = ["st"[i % 2] for i in range(len(units))]
    arguments = inputs(units, list(map(intervals_of, utterances)), speakers=speakers)
    found = unit_scores(*arguments, convention=convention)
    expected = plain_scores([each.tolist() for each in units], phones, utterances, convention)
    assert {name: found.scores[name] for name in expected} == approx(expected, abs=1e-9)
    assert set(found.scores) <= set(MEANINGS)
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["units"] == expected["units"]


def test_slow_units_score_as_if_repeated_each_10_ms():
    units, intervals = (
        np.array([1, 1, 2, 3, 3, 1, 2, 2]),
        [intervals_of([("a", 5), ("b", 4), ("c", 7)])],
    )
    slow = unit_scores(*inputs([units], intervals, 50.0)).scores
    fast = unit_scores(*inputs([units.repeat(2)], intervals)).scores
    assert slow == approx({**fast, "bitrate": fast["bitrate"] / 2})


def test_frames_outside_the_alignment_are_left_out_and_counted():
    intervals = [[(0, 0.05, "a"), (0.05, 0.1, "b"), (0.15, 0.2, "a")]]
    scores = unit_scores(*inputs([np.repeat([4, 9, 5, 4], 5), [4, 9] * 5], intervals))
    perfect = "nmi", "nmi_segments", "boundary_f", "boundary_r_value", "phone_purity"
    assert [scores.scores[name] for name in perfect] == approx([1] * 5)
    assert scores.scores["phone_error_rate"] == 0
    assert any("15 of 30 frames" in note and "1 of 2 utterances" in note for note in scores.notes)
    assert (scores.by_phone.rows, scores.by_phone.columns) == ((4, 5, 9), ("a", "b"))
    assert scores.by_phone.counts.tolist() == [[10, 0], [0, 0], [0, 5]]


@pytest.mark.parametrize(("asked", "expected"), [("auto", None), ("recording", 1)])
def test_recordings_count_as_speakers_only_if_the_user_says_so(asked, expected):
    labels, features, corpus = inputs([[1, 1], [2, 2]], speakers=["u0", "u1"])
    source = replace(corpus.source, speakers=asked)
    scores = unit_scores(labels, features, replace(corpus, source=source, speaker_rule="recording"))
    assert scores.scores["speaker_nmi"] == expected
    assert any("utt2spk" in note for note in scores.notes) == (expected is None)


def test_without_an_alignment_the_other_scores_remain():
    scores = unit_scores(*inputs([[1, 1], [2, 2]], speakers=["s", "t"]))
    assert scores.by_phone is None and scores.by_speaker.counts.tolist() == [[2, 0], [0, 2]]
    expected = {"units": 2, "bitrate": 100, "bitrate_segments": 50, "speaker_nmi": 1}
    assert scores.scores == dict.fromkeys(NEED_ALIGNMENT) | expected
    assert "need a phone alignment" in scores.notes[-1]


def test_input_that_does_not_fit_is_refused():
    labels, features, corpus = inputs([[1] * 50], [[(0, 500, "a")]])
    for arguments, cause in (
        ((labels, features), "times must be in seconds"),
        ((labels, replace(features, frame_rate=50.0)), "check the frame rate"),
        ((labels[1:], features), "each of 50 frames"),
        ((labels / 2, features), "whole number"),
        ((-labels, features), "negative"),
    ):
        with pytest.raises(InputError, match=cause):
            unit_scores(*arguments, corpus)


def test_nmis_of_a_sample_equal_the_plain_ones():
    phones = np.repeat(["a", "sil", "b"], 20)
    units = np.random.default_rng(0).integers(4, size=70) * 1000
    labels, features, corpus = inputs([units], [intervals_of([("a", 20), ("sil", 20), ("b", 20)])])
    reference, rows = phone_reference(features, corpus), np.arange(0, 70, 3)
    pairs = [(units[row], phones[row]) for row in rows if row < 60]
    expected = *plain.nmis(pairs), plain.nmis([pair for pair in pairs if pair[1] != "sil"])[1]
    assert tuple(reference.nmis(labels[rows], rows).values()) == approx(expected)


def test_ordering_shows_the_diagonal():
    counts = np.array([[0, 0, 4], [1, 9, 0], [2, 0, 0], [0, 20, 1]])
    table = diagonal_order(CountTable(counts, (5, 6, 7, 8), ("a", "b", "c")))
    assert (table.rows, table.columns) == ((8, 6, 5, 7), ("b", "c", "a"))
    assert table.counts.tolist() == [[20, 1, 0], [9, 0, 1], [0, 4, 0], [0, 0, 2]]


def test_meanings_write_values():
    written = [MEANINGS[name].format(value) for name, value in (("nmi", 0.4), ("units", 1200))]
    assert [*written, MEANINGS["across"].format(None)] == ["40.0%", "1,200", "–"]


def test_topics_are_told_from_the_order_of_units():
    generator = np.random.default_rng(0)
    words = {"up": [1, 2, 3], "down": [3, 2, 1]}
    topics = {f"u{i}": "up" if i % 3 else "down" for i in range(30)}
    units = [np.r_[generator.integers(9, size=9), words[topic] * 4] for topic in topics.values()]
    scores = topic_scores(*inputs([*units, [1]]), topics | {"u30": "lone", "other": "up"})
    assert (scores.accuracy, scores.chance) == (1, approx(2 / 3)) and "30 of 31" in scores.notes[2]
    assert "1 id that the corpus lacks" in scores.notes[0] and "only one" in scores.notes[1]
    assert not any("Warning" in note for note in scores.notes)


def test_random_units_tell_no_topic_and_a_topic_for_each_speaker_raises_a_warning():
    units = list(np.random.default_rng(0).integers(30, size=(120, 40)))
    topics = {f"u{i}": "abc"[i % 3] for i in range(120)}
    scores = topic_scores(*inputs(units, speakers=list(topics.values())), topics)
    assert scores.accuracy == approx(scores.chance, abs=0.12)
    assert "the speaker alone" in scores.notes[-1]


@pytest.mark.parametrize("topics", [{"x": "a"}, {"u0": "a", "u1": "a", "u2": "b"}])
def test_too_few_topics_are_refused(topics):
    with pytest.raises(InputError, match="topic"):
        topic_scores(*inputs([[1, 2]] * 3), topics)
