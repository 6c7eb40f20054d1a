"""Items from alignments and from item files."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import InputError
from engine.evaluation.items import items_from_alignment, read_items
from tests.evaluation.made_up import corpus_of, features_of
from tests.formats.habits import MANY, damaged, read_or_refused, typed

FEATURES = features_of([np.ones((100, 2))] * 3)
CORPUS = corpus_of(FEATURES, ids=["one", "é two", "more/three"])
HEADER = "#file onset offset #phone prev-phone next-phone speaker\n"
TEXT = HEADER + "one 0.1 0.3 é b d ann\nmore/three 0.25 0.5 a d b bob\n"


def table(items):
    return [
        (
            *(items.utterance[i], items.onset[i], items.offset[i], items.phones[items.phone[i]]),
            *(items.contexts[items.context[i]], items.speakers[items.speaker[i]]),
        )
        for i in range(len(items))
    ]


def read(folder, text):
    (folder / "test.item").write_bytes(text if isinstance(text, bytes) else text.encode("utf-8"))
    return read_items(folder / "test.item", CORPUS)


def test_silence_noise_gaps_and_edges_make_no_items():
    labels = ["a", "b", "c", "sil", "a", "b", "spn", "a", "b"]
    first = [(i / 10, (i + 1) / 10, label) for i, label in enumerate(labels)]
    gapped = [(0, 0.1, "a"), (0.1, 0.2, "b"), (0.3, 0.4, "c")]
    corpus = corpus_of(FEATURES, intervals=[first, gapped])
    assert table(items_from_alignment(corpus)) == [(0, 0, 0.3, "b", "a _ c", "s")]
    phones = items_from_alignment(corpus, kind="phone")
    assert table(phones) == [(0, 0.1, 0.2, "b", "a _ c", "s")]
    assert "covers 2 of 3 utterances" in phones.notes[0]


def test_a_large_alignment_gives_the_items_of_a_fixed_sample_of_whole_utterances(demo):
    every = items_from_alignment(demo.corpus)
    assert table(items_from_alignment(demo.corpus, most=len(every))) == table(every)
    some, again = (items_from_alignment(demo.corpus, most=1000) for _ in range(2))
    assert table(some) == table(again) == [e for e in table(every) if e[0] in some.utterance]
    assert 1000 < len(some) < 1200
    assert some.speakers == every.speakers
    assert "sample" in some.notes[1]
    assert len(every.notes) == 1


def test_a_corpus_without_an_alignment_says_what_it_needs():
    with pytest.raises(InputError, match="needs a phone alignment or an item file"):
        items_from_alignment(CORPUS)


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n\r\n"),
        TEXT.replace(" ", "\t"),
        TEXT.replace("é", "e\u0301"),
        TEXT.replace("more/three", "three").replace("one 0", "one.npy 0"),
        TEXT.replace("\nmore", "\n# joined from two files\n" + HEADER + "more"),
        TEXT.replace("#", ""),
        HEADER.upper() + TEXT.removeprefix(HEADER),
        "#file onset offset #phone context talker\none .1 .3 é b-d ann\nthree .25 .5 a d-b bob",
        "#file onset offset speaker next-phone prev-phone #phone more\n"
        "one .1 .3 ann d b é ?\nthree .25 .5 bob b d a ?",
    ],
)
def test_spellings_of_one_item_file(tmp_path, text):
    expected = [(0, 0.1, 0.3, "é", "b _ d", "ann"), (2, 0.25, 0.5, "a", "d _ b", "bob")]
    assert table(read(tmp_path, text)) == expected


ITEMS = st.tuples(
    st.integers(0, 2),
    st.sampled_from([0.0, 0.125]),
    st.sampled_from([0.25, 1.0]),
    *[st.sampled_from(["a", "é", '"a', "@", "2"])] * 3,
    st.sampled_from(["ann", "19"]),
)


@MANY
@given(rows=st.lists(ITEMS, min_size=1, max_size=4), data=st.data())
def test_items_read_back_however_they_are_saved(tmp_path_factory, rows, data):
    spell = data.draw(st.sampled_from([str, str.upper]))
    header = spell(HEADER).replace("-", data.draw(st.sampled_from("-_"))).split()
    body = [(spell(CORPUS.utterances[index].id), *rest) for index, *rest in rows]
    items = read(tmp_path_factory.getbasetemp(), data.draw(typed([header, *body])))
    assert table(items) == [(*row[:4], f"{row[4]} _ {row[5]}", row[6]) for row in rows]


@MANY
@given(damaged(TEXT.encode()))
def test_damaged_items(tmp_path_factory, content):
    with read_or_refused("test.item"):
        items = read(tmp_path_factory.getbasetemp(), content)
        assert (items.onset <= items.offset).all() and np.isfinite(items.offset).all()


def test_ids_may_hold_spaces(tmp_path):
    assert read(tmp_path, HEADER + "é two 0 1 a b c ann").utterance.tolist() == [1]


def test_unknown_ids_and_repeats_are_reported(tmp_path):
    items = read(tmp_path, TEXT + "four 0 1 a b c ann\n" * 2 + "one 0.1 0.3 é b d ann")
    assert len(items) == 3
    assert "Left out 2 items" in items.notes[1] and "'four'" in items.notes[1]
    assert "repeats 1 item" in items.notes[2]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "expected the header"),
        (HEADER, "holds no items"),
        (TEXT.removeprefix(HEADER), "line 1: expected the header"),
        (TEXT.replace(" ", ":"), "expected the header"),
        (TEXT.encode("utf-16-le"), "not UTF-8"),
        (HEADER + "four 0 1 a b c ann", "'four' matches no utterance"),
        (TEXT + "one 0 1 a b ann", "line 4: 6 fields"),
        *(
            (f"{HEADER}one {times} a b c ann", "line 2: onset and offset")
            for times in ("0:1 0:3", "0.3 0.1", "-1 1", "nan 1", "0 inf")
        ),
    ],
)
def test_broken_item_files_are_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"test\.item.*{cause}"):
        read(tmp_path, text)


def test_a_missing_item_file_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"none\.item"):
        read_items(tmp_path / "none.item", CORPUS)


def test_libri_lights_own_item_file(shared):
    ids = ["2107", "42", "23", "407"]
    corpus = corpus_of(features_of([np.ones((130, 2))] * 4), ids=ids)
    items = read_items(shared / "formats/item/dummy_item_file.item", corpus)
    assert len(items) == 9 and table(items)[0] == (0, 0.3225, 0.5225, "n", "ae _ d", "8193")
