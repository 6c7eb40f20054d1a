"""The folder of an export, and the formats that programs read."""

import csv
import json
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile

from engine.corpus.corpus import Utterance
from engine.corpus.opening import open_corpus
from engine.errors import InputError
from engine.export import files
from engine.export.decimals import timed_rows
from engine.export.formats import FORMATS
from engine.export.writing import export
from engine.progress import Cancelled
from engine.runs.examples import find_examples, sound_of
from engine.runs.starting import imported
from tests.export.made_up import given


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def table(file):
    return list(csv.reader(file.read_text("utf-8").splitlines(keepends=True)))


def test_units_are_numbered_by_column_at_any_frame_rate(exported):
    run = given([Utterance("día/one", "Ana", 1.5)])
    folder = exported(run, "jsonl")
    assert names(folder) == ["units.csv", "units.jsonl"]
    assert table(folder / "units.csv") == [
        ["unit", "id", "share", "silence", "name", "note", "label"],
        ["0", "0", "0.5", "1", "sil", "", "sil"],
        ["1", "9", "0.25", "0", "9", "", "9"],
        ["2", "4", "0.25", "0", "4", "", "4"],
    ]
    line = json.loads((folder / "units.jsonl").read_bytes())
    assert line == {"file": "día/one", "units": [0] * 25 + [1] * 25 + [2] * 25}
    rows = (exported(run, "zerospeech") / "día" / "one.txt").read_text("ascii").splitlines()
    assert (rows[0], rows[-1]) == ("0.01 1 0 0", "1.49 0 0 1")


def test_posteriorgrams_and_sequences_agree(outcome, exported):
    npy, text, jsonl = (exported(outcome, each) for each in ("npy", "zerospeech", "jsonl"))
    lines = list(map(json.loads, (jsonl / "units.jsonl").read_bytes().splitlines()))
    assert len(lines) == len(outcome.speech.corpus.utterances)
    for line in lines:
        posteriors = np.load(npy / f"{line['file']}.npy")
        assert posteriors.argmax(axis=1).tolist() == line["units"]
        assert np.abs(np.loadtxt(text / f"{line['file']}.txt")[:, 1:] - posteriors).max() < 1e-8


def test_a_long_utterance_is_written_in_order(exported):
    folder = exported(given([Utterance("long", "Ana", 200)]), "zerospeech")
    assert np.allclose(np.loadtxt(folder / "long.txt")[:, 0], (np.arange(10_000) + 0.5) / 50)


def test_decimals():
    values = np.array([[0, 1, 0.5, 1e-8, 4e-9], [0.25, 1e-30, 0.0625, 1 - 1e-9, 0]], np.float32)
    assert timed_rows(np.array([0.005, 36000.0]), values) == (
        b"0.005 0 1 0.5 0.00000001 0\n36000 0.25 0 0.0625 1 0\n"
    )


def test_a_ctm_is_on_the_recordings_timeline_with_a_channel_for_each_voice(exported):
    run = given(
        [
            Utterance("a", "Ana", 1, start=10, recording="by the river", mix=(0, 1)),
            Utterance("b", "Bo", 0.5, start=10.25, recording="by the river", mix=(1, 0)),
            Utterance("c", "Bo", 0.495),
        ]
    )
    assert (exported(run, "ctm") / "units.ctm").read_text("utf-8").splitlines() == [
        "by_the_river 1 10.250000 0.500000 0",
        "by_the_river 2 10.000000 0.500000 0",
        "by_the_river 2 10.500000 0.500000 1",
        "c 1 0.000000 0.495000 0",
    ]


def test_each_unit_has_the_examples_that_the_dashboard_plays(outcome, exported):
    folder, speech = exported(outcome, "wav"), outcome.speech
    assert len(list(folder.glob("unit-*.wav"))) == len(outcome.snapshot.unit_ids)
    examples = find_examples(outcome.snapshot, speech, outcome.snapshot.unit_ids[3])
    sound, _ = soundfile.read(folder / "unit-03.wav")
    assert np.allclose(sound, sound_of(speech.corpus, examples), atol=1e-3)
    assert sum(row[0] == "3" for row in table(folder / "examples.csv")) == len(examples)


def test_plots_have_labelled_axes_and_mark_changes(outcome, exported):
    folder = exported(outcome, "svg")
    words = {
        file.stem: {text.strip() for text in ElementTree.parse(file).getroot().itertext()}
        for file in folder.glob("*.svg")
    }
    assert {"iteration", "units", "κ₀ = 2.5"} <= words["unit-count"]
    assert {"log-likelihood (nats per frame)", "κ₀ = 2.5"} <= words["log-likelihood"]
    assert "share of frames" in words["unit-sizes"]
    assert {"unit", "phone", "sil"} <= words["units-by-phone"]


@pytest.mark.parametrize("format", FORMATS)
def test_a_run_with_no_trace_alignment_or_audio(format, tmp_path):
    run = given([Utterance("one", "Ana", 2)])
    if format == "wav":
        with pytest.raises(InputError, match="no audio"):
            export(run, format, tmp_path)
        assert not names(tmp_path)
    else:
        export(run, format, tmp_path)
        assert "units.csv" in names(tmp_path)
        assert len(names(tmp_path)) == 2


@pytest.mark.parametrize("format", ["npy", "zerospeech", "ctm", "textgrid", "wav"])
def test_a_cancelled_export_leaves_nothing(outcome, format, tmp_path):
    def cancel(task, fraction):
        assert not (tmp_path / "out" / "units.csv").exists()
        if task == "Writing files" and fraction > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        export(outcome, format, tmp_path / "out", progress=cancel)
    assert not names(tmp_path)


def test_refusals(outcome, tmp_path):
    with pytest.raises(InputError, match="format must be one of npy"):
        export(outcome, "pdf", tmp_path)
    for format in ("npy", "textgrid"):
        with pytest.raises(InputError, match="cannot be a file's name"):
            export(given([Utterance("../up", "Ana", 1)]), format, tmp_path / "out")
    (tmp_path / "units.csv").write_bytes(b"mine")
    with pytest.raises(InputError, match="already holds something"):
        export(outcome, "ctm", tmp_path)
    assert names(tmp_path) == ["units.csv"]
    assert (tmp_path / "units.csv").read_bytes() == b"mine"


def test_imported_units_keep_their_names_which_are_never_formulas(outcome, exported, tmp_path):
    corpus = outcome.speech.corpus
    rows = [
        f"{each.id} 1 {start} {seconds} {name}\n"
        for each in open_corpus(corpus.source).utterances
        for start, seconds, name in ((0, 0.5, "=1+1"), (0.5, round(each.seconds - 0.5, 2), "b"))
    ]
    (tmp_path / "theirs.ctm").write_text("".join(rows), "utf-8")
    run = imported(tmp_path / "theirs.ctm", corpus.source).outcome("theirs")
    folder = exported(run, "html")
    assert {"name", "'=1+1", "b"} <= {row[4] for row in table(folder / "units.csv")}
    page = (folder / "report.html").read_text("utf-8")
    assert "Units, kl distance" in page
    assert "Features, angular" not in page


@pytest.mark.parametrize("id_", ["take:1", "why?", "ana/AUX", "nul.1"])
def test_names_that_windows_reserves_are_refused_there(tmp_path, monkeypatch, id_):
    monkeypatch.setattr(files, "ON_WINDOWS", True)
    with pytest.raises(InputError, match="cannot be a file's name"):
        files.create(tmp_path, f"{id_}.npy")
    files.create(tmp_path, "auxiliary.npy").close()


def test_ids_that_the_disk_takes_for_one_never_overwrite_each_other(tmp_path):
    twins = given([Utterance("a/b", "Ana", 1), Utterance("a//b", "Ana", 1)])
    with pytest.raises(InputError, match="another utterance's file"):
        export(twins, "npy", tmp_path / "out")
    assert not names(tmp_path)
