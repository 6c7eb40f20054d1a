"""Names, notes and accepted matches in every export."""

from dataclasses import replace

import numpy as np
import pympi
import pytest

from engine.corpus.corpus import Tier, Utterance
from engine.errors import InputError
from engine.export.writing import export
from engine.runs.notes import Found, Notes
from tests.export.made_up import given
from tests.export.praat import praat_tiers
from tests.export.test_files import table

NAME = '=ŋ "a" <b>'


@pytest.fixture
def field():
    """Late in a long recording: silence, then units 9 and 4, which are one group, twice over."""
    utterances = [
        Utterance("talk_1", "Ana", 3, start=3500.25, recording="talk"),
        Utterance("other", "Ana", 1),
    ]
    notes = Notes().named([9, 4], NAME).noted(4, "@creaky,\nor not")
    notes = notes.with_found("word", [Found("talk_1", 0.5, 1.5, "mbo"), Found("talk_1", 1, 9)])
    notes = notes.with_found("units", [Found("other", 0, 0.5, "x"), Found("gone", 0, 1)])
    tiers = {"talk_1": {"word": Tier(np.zeros(1), np.ones(1), ("mine",))}}
    return replace(given(utterances, tiers=tiers), notes=notes)


def in_praat(folder, recording):
    return {n: rows for n, (_, rows) in praat_tiers(folder / f"{recording}.TextGrid").items()}


def in_elan(folder, recording):
    file = pympi.Elan.Eaf(str(folder / f"{recording}.eaf"))
    return {
        name: sorted((a / 1000, b / 1000, c) for a, b, c in file.get_annotation_data_for_tier(name))
        for name in file.get_tier_names()
    }


@pytest.mark.parametrize(("format", "read"), [("textgrid", in_praat), ("eaf", in_elan)])
def test_groups_are_joined_beside_the_numbers_and_matches_are_tiers(field, tmp_path, format, read):
    notes = export(field, format, tmp_path)
    tiers = read(tmp_path, "talk")
    assert [label for _, _, label in tiers.pop("units")] == list("012012")
    assert tiers == {
        "word": [(3500.25, 3501.25, "mine")],
        "unit names": [(3500.75, 3501.75, NAME), (3502.25, 3503.25, NAME)],
        "word_2": [(3500.75, 3501.75, "mbo")],
        "word_3": [(3501.25, 3503.25, "word")],
        "units_2": [],
    }
    assert read(tmp_path, "other")["units_2"] == [(0, 0.5, "x")]
    assert any("'units' lacks 1 interval" in note for note in notes)


def test_a_ctm_keeps_five_fields_and_a_table_no_formula(field, exported):
    folder = exported(field, "ctm")
    rows = [line.split() for line in (folder / "unit-names.ctm").read_text("utf-8").splitlines()]
    assert rows[0] == ["talk", "1", "3500.750000", "1.000000", NAME.replace(" ", "_")]
    assert len(rows) == 3 and len((folder / "units.ctm").read_bytes().splitlines()) == 8
    assert table(folder / "units.csv")[3][4:6] == [f"'{NAME}", "'@creaky,\nor not"]


def test_names_that_a_ctm_would_confuse_are_refused(field, exported):
    with pytest.raises(InputError, match="are one name in a CTM"):
        exported(replace(field, notes=Notes().named([9], "a b").named([4], "a_b")), "ctm")
