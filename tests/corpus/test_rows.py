"""Separators and spellings that could be misread in silence."""

from pathlib import Path

import pytest

from engine.corpus.formats.reading import read_annotations
from engine.corpus.names import Names
from engine.corpus.rows import read_map


def speakers(folder, ids, text):
    (file := folder / "utt2spk").write_text(text, encoding="utf-8")
    names, notes = Names([Path(f"{id_}.wav") for id_ in ids], Path(), ids), []
    return read_map([file], "speaker", names, notes), notes


@pytest.mark.parametrize("gap", [" ", "\t"])
def test_a_comma_in_an_id_is_no_separator(tmp_path, gap):
    stated = {"story": "ana", "story, part 2": "ben"}
    text = "\n".join(map(gap.join, stated.items()))
    assert speakers(tmp_path, list(stated), text) == (stated, [])


def test_speakers_that_look_alike_are_noted(tmp_path):
    _, [note] = speakers(tmp_path, ["a", "b"], "a,Ana Li\nb,Ana\xa0Li")
    assert "differ only in spacing" in note
    table = tmp_path / "a.csv"
    table.write_text("start,end,phone,speaker\n0,0.1,a,Ana\n0.1,0.2,b,ANA\n", encoding="utf-8")
    [annotation] = read_annotations(table)
    assert "'Ana' and 'ANA' differ only in case" in annotation.notes[-1]
