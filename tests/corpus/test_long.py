"""Long recordings, which are cut at pauses."""

from dataclasses import replace

import numpy as np
import pytest

from engine.corpus.audio import read_audio
from engine.corpus.corpus import SAMPLE_RATE, Source
from engine.corpus.opening import open_corpus
from engine.corpus.summary import summarise, summary_rows
from engine.evaluation.items import read_items
from engine.features.front_end import FrontEnd
from engine.features.settings import FrontEndSettings
from engine.progress import Cancelled
from tests.corpus.made_up import bursts, ctm, noise, opened, phones_in, said, write

SPANS = [(start + 1, start + 7) for start in range(0, 70, 7)]
AUDIO = {"story.wav": (bursts(70, SPANS), SAMPLE_RATE, "FLOAT")}


def test_the_utterances_cover_the_recording_and_part_in_pauses(tmp_path):
    corpus = opened(tmp_path, AUDIO | {"short.wav": noise(59)})
    short, *parts = corpus.utterances
    assert (short.id, short.start, short.recording) == ("short", 0, "short")
    assert all(each.seconds <= 20 and each.start % 7 < 1 for each in parts)
    assert [each.id for each in parts] == [f"story-{round(100 * u.start):07d}" for u in parts]
    np.testing.assert_array_equal(np.hstack([read_audio(u) for u in parts]), AUDIO["story.wav"][0])
    rows = dict(summary_rows(summarise(corpus)))
    assert "from 2 recordings" in rows["Utterances"] and "2 recordings" in rows["Speakers"]


def test_an_alignment_moves_no_cut_unless_a_stored_run_had_it_so(tmp_path):
    def starts(corpus):
        return [each.start for each in corpus.utterances]

    bare = opened(tmp_path, AUDIO)
    rows = [(round(a + 0.013, 3), round(b + 0.013, 3), c) for a, b, c in phones_in(0, 69.9)]
    texts = {"phones.ctm": ctm("story", rows), "utt2spk": "story ana", "utt2topic": "story sea"}
    corpus = opened(tmp_path, texts)
    assert len(corpus.utterances) > 3 and starts(corpus) == starts(bare)
    assert sum(b - a for a, b, _ in said(corpus)) == pytest.approx(sum(b - a for a, b, _ in rows))
    assert corpus.speakers == ["ana"]
    assert corpus.topics == {each.id: "sea" for each in corpus.utterances}
    assert starts(open_corpus(Source.from_dict(corpus.source.to_dict()))) == starts(bare)
    old = open_corpus(Source.from_dict({"path": corpus.source.path}))
    assert said(old) == rows and starts(old) != starts(bare)


def test_pauses_are_found_once_and_the_search_can_be_cancelled(tmp_path, monkeypatch):
    def cancel(task, fraction):
        if task == "Finding pauses":
            raise Cancelled

    corpus = opened(tmp_path, AUDIO)
    assert open_corpus(corpus.source, progress=cancel).utterances == corpus.utterances
    write(tmp_path, {"other.wav": noise(61)})
    with pytest.raises(Cancelled):
        open_corpus(corpus.source, progress=cancel)


def test_cutting_changes_no_judgement_of_speech(tmp_path, monkeypatch):
    def speech(corpus):
        return FrontEnd(FrontEndSettings(vtln=False)).apply(corpus).speech

    corpus = opened(tmp_path, {"a.wav": bursts(70, SPANS[:3]) + bursts(70, [(50, 51)], 1) / 30})
    whole = replace(corpus.utterances[0], seconds=70)
    assert (speech(corpus) == speech(replace(corpus, utterances=(whole,)))).mean() > 0.999


def test_items_that_name_the_recording_find_their_utterances(tmp_path):
    corpus = opened(tmp_path, AUDIO)
    cut = corpus.utterances[1].start
    lines = ["#file onset offset #phone prev-phone next-phone speaker"]
    lines += [f"story {start} {start + 0.5} a p t ana" for start in (1, cut - 0.25, cut + 2)]
    write(tmp_path, {"a.item": "\n".join(lines)})
    items = read_items(tmp_path / "a.item", corpus)
    assert (items.utterance.tolist(), items.onset.tolist()) == ([0, 1], [1, 2])
    assert "1 item that no one utterance holds" in items.notes[1]


def test_features_are_of_the_whole_recording_or_of_its_utterances(tmp_path):
    cut = opened(tmp_path / "sound", AUDIO)
    write(tmp_path / "whole", {"story.npy": np.ones((7000, 2))})
    parts = {f"{u.id}.npy": np.ones((round(100 * u.seconds), 2)) for u in cut.utterances}
    write(tmp_path / "parts", parts)
    for name, count in [("whole", 1), ("parts", len(parts))]:
        corpus = open_corpus(replace(cut.source, features=str(tmp_path / name)))
        features = FrontEnd.fit(corpus, FrontEndSettings()).apply(corpus)
        assert (len(corpus.utterances), len(features.frames)) == (count, 7000)
