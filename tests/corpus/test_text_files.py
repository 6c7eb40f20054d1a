"""CTM, utt2spk and utt2topic, as people save them."""

import unicodedata

import pytest

from engine.corpus.corpus import Source
from engine.corpus.opening import open_corpus
from engine.errors import InputError
from tests.corpus.made_up import noise, opened, write

AUDIO = {"audio/é.wav": noise(), "audio/b.wav": noise()}
CTM = "é 1 0.00 0.10 sil\né 1 0.10 0.10 ŋ\nb 1 0.00 0.10 a\n"
TEXTS = {"phones.ctm": CTM, "utt2spk": "é ana\nb ben\n", "utt2topic": "é sea\nb farm\n"}
HABITS = {
    "clean": lambda text: text,
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old Mac": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: text.replace(" ", "\t").replace("\n", "\t\n"),
    "padded": lambda text: text.replace(" ", " \u00a0 ").replace("\n", " \n\n "),
    "comments": lambda text: f";; made on Monday\n# by a script\n{text.strip()}",
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "decimal commas": lambda text: text.replace(".", ","),
    "backwards": lambda text: "\n".join(text.splitlines()[::-1]),
    "twice": lambda text: 2 * text,
    "file names": lambda text: text.replace("é ", "é.wav ").replace("b ", "audio\\b.wav "),
}


def phones(corpus):
    return {
        id_: list(zip(*vars(tier).values(), strict=True)) for id_, tier in corpus.phones.items()
    }


@pytest.mark.parametrize("habit", HABITS)
def test_habits_of_saving_change_nothing(tmp_path, habit):
    corpus = opened(tmp_path, AUDIO | {name: HABITS[habit](text) for name, text in TEXTS.items()})
    assert phones(corpus) == {"é": [(0, 0.1, "sil"), (0.1, 0.2, "ŋ")], "b": [(0, 0.1, "a")]}
    assert {each.id: each.speaker for each in corpus.utterances} == {"é": "ana", "b": "ben"}
    assert corpus.topics == {"é": "sea", "b": "farm"}
    assert not corpus.notes


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("utt2spk", "b ben\né ana\n".encode("cp1252"), "line 2: not UTF-8"),
        ("utt2spk", "b ben\n".encode("utf-16-le"), "line 1: not UTF-8"),
        ("utt2spk", "b ben\né:ana\n", "line 2: expected 'utterance speaker'"),
        ("utt2spk", "b ana\nb ben\n", "line 2: 'b' has two speakers"),
        ("utt2spk", "ana é\n", "line 1: 'ana' matches no utterance"),
        ("utt2topic", "b the sea\n", "line 1: expected 'utterance topic'"),
        ("phones.ctm", "", "has no rows"),
        ("phones.ctm", "b 0.0 0.1 a\n", "line 1: expected 'utterance channel"),
        ("phones.ctm", CTM + "b 1 nan 0.1 a\n", "line 4: start and duration"),
        ("phones.ctm", CTM + "b 1 0.2 -0.1 a\n", "line 4: start and duration"),
        ("phones.ctm", CTM + "b 1 0.05 0.1 e\n", "line 4: .* must not overlap"),
        ("phones.ctm", "b 1 0 100 a\n", "line 1: ends at 100 s"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        opened(tmp_path, AUDIO | {name: content})


def test_ids_and_labels_may_hold_spaces(tmp_path):
    audio = {"day 1.wav": noise(), "day 2.wav": noise()}
    corpus = opened(tmp_path, audio | {"UTT2SPK.txt": "day 1 ben\nday 2\tAna María\n"})
    assert [each.speaker for each in corpus.utterances] == ["ben", "Ana María"]


def test_missing_and_stray_rows_are_noted(tmp_path):
    corpus = opened(tmp_path, AUDIO | {"utt2spk": "file speaker\nb ben\n"})
    assert corpus.speakers == ["ben", "é"]
    assert "'file' matches no utterance" in corpus.notes[0]
    assert "lacks 1 of the utterances" in corpus.notes[1]


def test_speakers_that_differ_only_in_case_are_noted(tmp_path):
    corpus = opened(tmp_path, AUDIO | {"utt2spk": "é ana\nb Ana\n"})
    assert "'ana' and 'Ana' differ only in case" in corpus.notes[0]


def test_a_table_may_name_a_recording_by_its_path_on_windows(tmp_path):
    table = "file,start,end,phone\nC:\\work\\b.wav,0,0.1,a\n"
    assert phones(opened(tmp_path, AUDIO | {"all.csv": table})) == {"b": [(0, 0.1, "a")]}


def test_kaldis_spellings_are_undone(tmp_path):
    ctm = "b 1 0 0.1 SIL 1.0\nb 1 0.1 0.1 a_B 0.9\nb 1 0.2 0.1 a_E 0.9\nb 1 0.3 0.1 <eps> 1.0\n"
    assert opened(tmp_path, AUDIO | {"ali.ctm": ctm}).phones["b"].labels == ("sil", "a", "a", "sil")


def test_words_are_never_taken_for_phones(tmp_path):
    corpus = opened(tmp_path, AUDIO | {"ali.ctm": "b 1 0 0.4 hello\nb 1 0.4 0.4 there\n"})
    assert not corpus.phones
    assert any("holds words" in note for note in corpus.notes)
    with pytest.raises(InputError, match="holds words"):
        open_corpus(Source(str(tmp_path), alignment=str(tmp_path / "ali.ctm")))


def test_rival_alignments_are_left_to_the_user(tmp_path):
    corpus = opened(tmp_path, AUDIO | {"one.ctm": CTM, "two.ctm": CTM})
    assert not corpus.phones
    assert "choose with --alignment" in corpus.notes[0]


def test_the_audio_folder_finds_the_files_beside_it(tmp_path):
    write(tmp_path, AUDIO | TEXTS)
    corpus = open_corpus(Source(str(tmp_path / "audio")))
    assert (corpus.speakers, len(corpus.phones)) == (["ana", "ben"], 2)
