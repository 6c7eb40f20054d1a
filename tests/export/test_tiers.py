"""TextGrids as Praat reads them, and ELAN files as pympi does."""

from urllib.parse import unquote

import numpy as np
import pympi
import pytest
import soundfile

from engine.corpus.corpus import Tier, Utterance
from engine.corpus.formats.reading import read_annotations
from tests.export.made_up import given
from tests.export.praat import praat, praat_tiers

LABEL = ' say "ŋa\u0301" <b> & so\nforth '


@pytest.fixture
def audio(tmp_path):
    soundfile.write(tmp_path / "río 1.wav", np.zeros(160_000), 16_000)
    return tmp_path / "río 1.wav"


def talk(audio, *files, second=5.0, **fields):
    utterances = [
        Utterance("talk_1", "Ana", 1, audio, start=2, recording="talk"),
        Utterance("talk_2", "Bo", 0.5, audio, start=second, recording="talk"),
    ]
    return given(utterances, files={"talk": files}, **fields)


@pytest.fixture
def textgrid(tmp_path):
    call = praat().praat.call
    grid = call("Create TextGrid", 0, 10, "words units tones none", "tones none")
    call(grid, "Insert boundary", 1, 1.23456789)
    call(grid, "Insert boundary", 1, 7)
    call(grid, "Set interval text", 1, 2, LABEL)
    call(grid, "Insert point", 3, 9.5, "H*")
    grid.save_as_short_text_file(str(tmp_path / "talk.TextGrid"))
    return tmp_path / "talk.TextGrid"


@pytest.fixture
def eaf(tmp_path):
    document = pympi.Eaf()
    document.add_linked_file("file:///D:/old/río 1.wav", "./río 1.wav", "audio/x-wav", 1000)
    document.add_linked_file("file:///D:/old/film.mp4", "./film.mp4", "video/mp4")
    document.add_linguistic_type("gloss", "Symbolic_Association", False)
    document.add_tier("units", part="Ana")
    document.add_tier("gloss", "gloss", "units", part="Ana")
    document.add_annotation("units", 500, 6000, "ŋa & <so>")
    document.add_ref_annotation("gloss", "units", 600, "1SG")
    document.to_file(str(tmp_path / "talk.eaf"))
    return tmp_path / "talk.eaf"


def test_a_textgrid_keeps_the_users_tiers_whole(audio, textgrid, exported):
    before = textgrid.read_bytes()
    cut = {"talk_1": {"words": Tier(np.zeros(1), np.ones(1), ("say",))}}
    file = exported(talk(audio, textgrid, tiers=cut), "textgrid") / "talk.TextGrid"
    units = "interval", [(2, 2.5, "0"), (2.5, 3, "1"), (5, 5.5, "0")]
    assert praat_tiers(file) == praat_tiers(textgrid) | {"units_2": units}
    assert textgrid.read_bytes() == before


def test_speakers_who_overlap_get_a_tier_each(audio, exported):
    phones = {"talk_2": Tier(np.array([0.125]), np.array([0.25]), ("a",))}
    run = talk(audio, second=2.25, phones=phones)
    file = exported(run, "textgrid") / "talk.TextGrid"
    assert praat().praat.call(praat().read(str(file)), "Get end time") == 10
    assert praat_tiers(file) == {
        "Bo - phones": ("interval", [(2.375, 2.5, "a")]),
        "Ana - units": ("interval", [(2, 2.5, "0"), (2.5, 3, "1")]),
        "Bo - units": ("interval", [(2.25, 2.75, "0")]),
    }
    document = pympi.Eaf(str(exported(run, "eaf") / "talk.eaf"))
    assert document.get_annotation_data_for_tier("Bo - units") == [(2250, 2750, "0")]
    assert document.get_parameters_for_tier("Bo - units")["PARTICIPANT"] == "Bo"


def test_an_elan_file_is_copied_with_its_dependent_tiers_and_offset(audio, eaf, exported):
    before, folder = eaf.read_bytes(), exported(talk(audio, eaf), "eaf")
    old, new = pympi.Eaf(str(eaf)), pympi.Eaf(str(folder / "talk.eaf"))
    assert all(new.tiers[name] == tier for name, tier in old.tiers.items())
    assert old.timeslots.items() <= new.timeslots.items()
    assert new.get_annotation_data_for_tier("units_2")[0] == (1000, 1500, "0")
    assert len(new.annotations) == len(old.annotations) + 3
    links = [unquote(medium["RELATIVE_MEDIA_URL"]) for medium in new.media_descriptors]
    assert links == ["../río 1.wav", "../film.mp4"]
    assert new.media_descriptors[0]["MEDIA_URL"] == audio.resolve().as_uri()
    assert read_annotations(folder / "talk.eaf")[0].tiers[-1].tier.starts.tolist() == [2, 2.5, 5]
    assert eaf.read_bytes() == before


def test_tiers_cross_between_the_formats(audio, eaf, textgrid, exported):
    tiers = praat_tiers(exported(talk(audio, eaf), "textgrid") / "talk.TextGrid")
    assert tiers["gloss"] == ("interval", [(1.5, 7, "1SG")])
    folder = exported(talk(audio, textgrid), "eaf")
    document = pympi.Eaf(str(folder / "talk.eaf"))
    assert list(document.get_tier_names()) == ["words", "units", "tones", "none", "units_2"]
    assert document.get_annotation_data_for_tier("words")[0][:2] == (1235, 7000)
    assert document.get_annotation_data_for_tier("tones") == [(9500, 9501, "H*")]
    assert (folder / unquote(document.media_descriptors[0]["RELATIVE_MEDIA_URL"])).samefile(audio)


def test_a_table_gives_its_own_recordings_rows_even_if_they_overlap(audio, tmp_path, exported):
    sheet = tmp_path / "notes.csv"
    rows = ["file,start,end,label", "talk,1.5,3.5,one", "talk,2.5,4.5,two", "other,0.5,1.5,no"]
    sheet.write_text("\n".join(rows), "utf-8")
    tiers = praat_tiers(exported(talk(audio, sheet), "textgrid") / "talk.TextGrid")
    assert [rows for _, rows in tiers.values()][:-1] == [[(1.5, 3.5, "one")], [(2.5, 4.5, "two")]]


def test_a_ctm_corpus_keeps_its_phones(outcome, exported):
    corpus = outcome.speech.corpus
    first = corpus.utterances[0].id
    tiers = praat_tiers(exported(outcome, "textgrid") / f"{first}.TextGrid")
    assert tuple(row[2] for row in tiers["phones"][1]) == corpus.phones[first].labels
    segments = outcome.snapshot.segments(outcome.speech.features, 0)
    numbers = [int(row[2]) for row in tiers["units"][1]]
    assert outcome.snapshot.unit_ids[numbers].tolist() == segments.units.tolist()
