"""What the lessons' texts claim, held to their scenes, and what a link may ask for."""

import json
import threading
import time
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import InputError
from engine.lessons import process
from engine.lessons.registry import LESSONS
from engine.lessons.shared import Pending, Shared
from engine.lessons.vowels import tokens_of
from engine.progress import quiet


def scene(name, lesson=None, **values):
    lesson = lesson or LESSONS[name]()
    while True:
        try:
            made = lesson.scene(lesson.defaults.changed(**values))
            return json.loads(json.dumps(made, allow_nan=False))
        except Pending:
            time.sleep(0.01)


@pytest.mark.parametrize(("alpha", "discount"), [(3, 0), (1, 0.5)])
def test_the_stick_gives_the_restaurants_law(alpha, discount):
    draws = np.array([process.draw(alpha, discount, seed)[2] for seed in range(400)])
    counts = draws.max(axis=1) + 1
    mean = process.expected_units(alpha, discount)[-1]
    assert abs(counts.mean() - mean) < 3 * counts.std() / 20
    assert np.mean(draws[:, 1] == 0) == pytest.approx((1 - discount) / (1 + alpha), abs=0.06)


def test_alpha_and_the_discount():
    usual, eager = scene("process"), scene("process", alpha=30)
    assert len(eager["sizes"]) > 2 * len(usual["sizes"])
    assert max(eager["pieces"]) < max(usual["pieces"]) / 2
    tailed = scene("process", discount=0.6)["sizes"]
    assert max(tailed) > 10 and tailed.count(1) > 3 * usual["sizes"].count(1)


def test_a_firm_prior_gives_the_datas_own_shape():
    firm = np.array(scene("prior", nu0=1000, kappa0=100)["ellipses"])
    assert np.allclose(firm[:, :2].mT @ firm[:, :2], np.eye(2), atol=0.2)
    assert np.abs(firm[:, 2]).max() < 0.3
    for kappa0 in 0.1, 10:  # the length of a standard normal pair has the median √(2 ln 2)
        median = scene("prior", nu0=1000, kappa0=kappa0)["distances"]["median"]
        assert median == pytest.approx(np.sqrt(2 * np.log(2) / kappa0), rel=0.05)


@pytest.mark.parametrize("points", ["", "abcd" * 5, "abcd" * 9, "aaaabbbbccccddddeeeeffffgggg"])
def test_points_that_span_no_plane_get_no_chain(points):
    assert scene("sampler", data="drawn", points=points)["film"] is None


@given(st.lists(st.sampled_from(["aaaa", "zzzz", "aazz", "mmmm", "mnmo"]), max_size=30))
def test_any_drawing_can_be_sampled(points):
    lesson, values = LESSONS["sampler"](), {"data": "drawn", "points": "".join(points)}
    scene("sampler", lesson, **values)
    lesson.advance(fast=False)
    assert len(scene("sampler", lesson, **values)["points"]) == len(points)


def test_each_step_of_the_front_end_brings_the_speakers_closer():
    steps = [scene("frames", normalise=step > 0, vtln=step > 1) for step in range(3)]
    gaps = [step["vowels"]["IY"]["gap"] for step in steps]
    errors = {(each["normalise"], each["vtln"]): each["error"] for each in steps[0]["errors"]}
    assert gaps[0] > gaps[1] > gaps[2]
    assert errors[False, False] > errors[True, False] > errors[True, True]
    woman, man = (
        np.subtract(steps[2]["speakers"][i]["bands"], steps[0]["speakers"][i]["bands"])
        for i in (0, 1)
    )
    assert len(woman) == 23 and (woman > 0).all() and (man < 0).all()


def test_three_vowels_come_apart_and_six_do_not():
    lesson, nmis = LESSONS["vowels"](), {}
    for vowels in "six", "three":
        scene("vowels", lesson, vowels=vowels)
        lesson.advance(fast=True)
        shown = scene("vowels", lesson, vowels=vowels, named=True)
        nmis[vowels] = shown["pictures"][-1]["nmi"]
    assert nmis["three"] > 0.7 and nmis["six"] < 0.5
    tokens = tokens_of("three")
    played = [tokens.stretches.index(clip) for [clip] in lesson.clips(lesson.defaults)]
    assert np.allclose(tokens.points[played], shown["points"], atol=1e-3)
    assert [tokens.phones[each] for each in played] == shown["phones"]


def test_the_quiz_is_fair_and_marks_as_the_scorer_does():
    assert scene("abx", trial=5)["trial"] == 0 and scene("abx")["marks"] == []
    rights = Counter()
    for seed in range(8):
        shown = scene("abx", seed=seed, answers="A" * 8)
        a, b, x = (token["speaker"] for token in shown["tokens"])
        assert a == b != x
        for mark in shown["marks"]:
            right = "AB".index(mark["right"])
            rights[right] += 1
            assert mark["phones"][2] == mark["phones"][right] != mark["phones"][1 - right]
            machines = [own[right] > own[1 - right] for own in mark["distances"]]
            assert mark["errors"] == [right, *machines]
    assert min(rights.values()) > 20


def test_splits_flatter_one_nmi_and_cost_the_other():
    splits, merges = (scene("nmi", edits=edits)["history"] for edits in ("SSS", "MMMMMMM"))
    for before, after in pairwise(splits):
        assert after["nmi"] > before["nmi"] and after["symmetric"] < before["symmetric"] - 0.01
    assert merges[0]["nmi"] - merges[1]["nmi"] > merges[0]["symmetric"] - merges[1]["symmetric"]
    assert (merges[-1]["units"], merges[-1]["nmi"]) == (1, 0)
    counts = [each["units"] for each in scene("nmi", edits="s3m0m999")["history"]]
    assert np.diff(counts).tolist() == [1, -1, 0]
    assert scene("nmi", edits="S" * 24)["history"][-1]["units"] <= 512


@pytest.mark.parametrize(
    "text",
    ["nan", "inf", "-1e9", "1e400", "9" * 5000, "a" * 1604, "S" * 25, "abcd\n", "<b>", "None"],
    ids=lambda text: text[:6],
)
def test_a_link_cannot_pass_the_bounds(text):
    for lesson in LESSONS.values():
        usual = lesson.defaults.to_dict()
        assert lesson.defaults.read(dict.fromkeys([*usual, "name"], text)).to_dict() == usual


def test_settings_are_read_as_they_were_written():
    for name, values in {
        "sampler": {"alpha": 0.03, "seed": 7, "data": "drawn", "points": "abcd", "moves": "gibbs"},
        "frames": {"vtln": True, "vowel": "UW"},
        "alpha": {"power": "-6"},
    }.items():
        defaults = LESSONS[name].defaults
        settings = defaults.changed(**values)
        assert defaults.read(settings.written()).to_dict() == settings.to_dict()


def test_shared_work_is_done_once_and_tried_again_after_a_failure():
    calls, gate = [], threading.Event()

    @Shared
    def answer(progress):
        calls.append(gate.wait())
        if len(calls) == 1:
            raise InputError("not yet")
        return 42

    for _ in range(30):
        with pytest.raises(Pending):
            answer.now()
    gate.set()
    with pytest.raises(InputError, match="not yet"):
        answer.wait(quiet)
    assert (answer.wait(quiet), answer.now(), len(calls)) == (42, 42, 2)
