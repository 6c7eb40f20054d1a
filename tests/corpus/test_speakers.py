"""Speakers from tiers and channels, and what can be left out."""

import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.corpus.audio import read_audio
from engine.corpus.corpus import Source
from engine.corpus.layers import union, without
from engine.errors import InputError
from tests.corpus.made_up import bursts, ctm, noise, opened, phones_in, said, textgrid

ANA = phones_in(1, 4) + phones_in(8, 10)
TIERS = {"Ana - phones": ANA, "Ben - text": [(5, 7, "what did you say"), (9, 9.5, "oh I see")]}
INTERVIEW = {"talk.wav": noise(30), "talk.TextGrid": textgrid(30, TIERS)}
LEFT, RIGHT = bursts(8, [(0.5, 3.5)]), bursts(8, [(4.5, 7.5)], 1)
CALL = {"call.wav": np.column_stack([LEFT + RIGHT / 30, RIGHT + LEFT / 30])}


def stretches(corpus):
    return [(u.speaker, u.start, round(u.start + u.seconds, 6)) for u in corpus.utterances]


def test_utterances_follow_turns_and_unannotated_time_is_kept(tmp_path):
    corpus = opened(tmp_path, INTERVIEW)
    assert (corpus.speaker_rule, corpus.speaker_rules) == ("tiers", ("tiers", "recording"))
    assert stretches(corpus) == [
        ("Ana", 0, 4.5),
        ("Ben", 4.5, 7.5),
        ("Ana", 7.5, 10.5),
        ("talk", 10.5, 30),
    ]
    assert said(corpus, "Ana") == ANA and len(corpus.phones) == 2
    assert corpus.tiers[corpus.utterances[1].id]["text"].labels == ("what did you say",)


def test_a_speaker_who_is_left_out_is_not_heard_even_over_another(tmp_path):
    corpus = opened(tmp_path, INTERVIEW, leave_out=("speaker:Ben", "speaker:talk"))
    assert stretches(corpus) == [("Ana", 0, 4.5), ("Ana", 7.5, 9), ("Ana", 9.5, 10.5)]
    assert said(corpus) == [row for row in ANA if not 9 <= row[0] < 9.5]


def test_one_speakers_pause_is_no_silence_while_another_speaks(tmp_path):
    tier = opened(tmp_path, INTERVIEW, speakers="recording").phones["talk"]
    assert not ((tier.starts < 6) & (tier.ends > 6)).any()


def test_phones_that_are_spoken_at_once_are_unknown(tmp_path):
    grid = textgrid(3, {"Ana - phones": phones_in(0, 2), "Ben - phones": phones_in(1, 3, "mno")})
    corpus = opened(tmp_path, {"a.wav": noise(3), "a.TextGrid": grid}, speakers="recording")
    assert said(corpus) == phones_in(0, 1) + phones_in(2, 3, "mno")


@pytest.mark.parametrize(("start", "speakers"), [(3, ["ana", "ben"]), (0, ["a"])])
def test_sentence_tiers_that_take_turns_are_speakers(tmp_path, start, speakers):
    tiers = {"ana": [(0, 2, "how are you")], "ben": [(start, start + 2, "I am well")]}
    corpus = opened(tmp_path, {"a.wav": noise(5), "a.TextGrid": textgrid(5, tiers)})
    assert corpus.speakers == speakers


def test_channels_are_speakers_only_if_they_plainly_differ_or_when_asked(tmp_path):
    assert opened(tmp_path / "a", CALL).speakers == ["call-ch1", "call-ch2"]
    pair = {"call.wav": np.column_stack([LEFT + RIGHT, LEFT / 2 + RIGHT])}
    assert opened(tmp_path / "b", pair).speakers == ["call"]
    assert opened(tmp_path / "b", {}, speakers="channels").speakers == ["call-ch1", "call-ch2"]


def test_phones_go_to_their_channel(tmp_path):
    one, two = phones_in(1, 3), phones_in(5, 7)
    corpus = opened(tmp_path / "a", CALL | {"a.ctm": ctm("call", two, "B") + ctm("call", one, "A")})
    assert (said(corpus, "call-ch1"), said(corpus, "call-ch2")) == (one, two)
    files = CALL | {"call.TextGrid": textgrid(8, {"phones": two})}
    assert list(opened(tmp_path / "b", files, speakers="channels").phones) == ["call-ch2"]


@pytest.mark.parametrize("rule", ["channels", "recording"])
def test_a_channel_can_be_left_out(tmp_path, rule):
    (utterance,) = opened(tmp_path, CALL, speakers=rule, leave_out=("channel:1",)).utterances
    np.testing.assert_allclose(abs(read_audio(utterance)), abs(CALL["call.wav"][:, 1]), atol=1e-4)


@pytest.mark.parametrize("entry", ["file:ben", "file:ben\\", "file:BEN/*", "speaker:ben"])
def test_files_are_left_out_without_changing_the_others(tmp_path, entry):
    files = dict.fromkeys(["ana/1.wav", "ben/1.wav", "ben/2.wav"], noise())
    corpus = opened(tmp_path, files, leave_out=(entry,))
    assert [(u.id, u.speaker) for u in corpus.utterances] == [("ana/1", "ana")]
    assert corpus.left_out == (entry,)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"leave_out": ("Ben",)}, "write file:PATH"),
        ({"leave_out": ("file:b.wav",)}, "matches no file"),
        ({"leave_out": ("speaker:Ben",)}, "matches no speaker"),
        ({"leave_out": ("channel:2",)}, "matches no channel"),
        ({"leave_out": ("file:*",)}, "every utterance is left out"),
        ({"speakers": "tiers"}, "no speakers from the tiers.*choose recording"),
        ({"speakers": "voices"}, "must be one of"),
        ({"tiers": (("words", "word"),)}, "no usable tier is named 'words'"),
        ({"tiers": (("words", "lemma"),)}, "must be one of phone"),
    ],
)
def test_a_choice_that_does_not_fit_is_refused(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        opened(tmp_path, {"a.wav": noise()}, **options)


def test_a_source_survives_json():
    source = Source("a", leave_out=("channel:1",), tiers=(("x", "word"),), speakers="tiers")
    assert {Source.from_dict(json.loads(json.dumps(asdict(source))))} == {source}
    assert Source.from_dict({"path": "a"}) == Source("a", cuts_avoid_phones=True)  # as in format 1


SPANS = st.lists(st.tuples(st.integers(0, 30), st.integers(1, 6)).map(lambda p: (p[0], sum(p))))


@given(SPANS, SPANS)
def test_spans_subtract_as_sets_do(spans, holes):
    def points(own):
        return {point for start, end in own for point in range(start, end)}

    assert points(without(union(spans), union(holes))) == points(spans) - points(holes)
