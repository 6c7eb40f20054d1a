"""What is written in any format is read back, and damage gives only `InputError`."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.corpus.corpus import Tier
from engine.corpus.formats.reading import SUFFIXES, read_annotations
from engine.corpus.formats.text import read_text
from tests.formats.habits import MANY, PIECES, damaged, emptied, read_or_refused, saved
from tests.formats.writers import WRITERS, rows

LABELS = [
    "a",
    "A",
    "é",
    "ŋ",
    "tʃ",
    "AA1",
    "sil",
    "a:",
    "@",
    "?",
    "2",
    "{",
    "r\\",
    '"a',
    "NA",
    "<b>",
]


@st.composite
def phones(draw):
    steps = st.tuples(st.sampled_from([0, 0, 0, 3]), st.integers(2, 20), st.sampled_from(LABELS))
    gaps, lengths, labels = zip(*draw(st.lists(steps, min_size=1, max_size=8)), strict=True)
    ends = np.cumsum(np.add(gaps, lengths))
    return Tier((ends - lengths) / 100, ends / 100, labels)


def written(factory, name, tier):
    folder = emptied(factory, "written")
    WRITERS[name](folder / "story 1.2", tier, float(tier.ends[-1]))
    return next(folder.iterdir())


def check(file):
    with read_or_refused(file):
        for annotation in read_annotations(file):
            for own in annotation.tiers:
                assert np.isfinite(own.tier.ends).all()
                assert (own.tier.starts <= own.tier.ends).all()
                assert (np.diff(own.tier.starts) >= 0).all()


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=settings.default.max_examples // 2)
@given(tier=phones(), data=st.data())
def test_round_trip(tmp_path_factory, name, tier, data):
    file = written(tmp_path_factory, name, tier)
    if file.suffix != ".eaf" and data.draw(st.booleans()):  # XML declares its own encoding
        file.write_bytes(data.draw(saved(read_text(file).splitlines())))
    [annotation] = read_annotations(file)
    [found] = annotation.tiers
    ignored = ("", "sil") if name == "textgrid-blank-pauses" else ("",)
    assert [(round(a, 6), round(b, 6), c) for a, b, c in rows(found.tier) if c not in ignored] == [
        row for row in rows(tier) if row[2] not in ignored
    ]


@pytest.mark.parametrize("name", WRITERS)
@MANY
@given(data=st.data())
def test_damage_gives_only_input_errors(tmp_path_factory, name, data):
    tier = Tier(np.array([0, 0.1, 0.25]), np.array([0.1, 0.25, 0.3]), ("a", "ŋ", "sil"))
    file = written(tmp_path_factory, name, tier)
    file.write_bytes(data.draw(damaged(file.read_bytes())))
    check(file)


@given(content=st.binary() | st.lists(st.sampled_from([*PIECES, "1"])).map("".join).map(str.encode))
def test_garbage_gives_only_input_errors(tmp_path_factory, content):
    folder = emptied(tmp_path_factory, "garbage")
    for suffix in SUFFIXES:
        (folder / f"a{suffix}").write_bytes(content)
        check(folder / f"a{suffix}")
