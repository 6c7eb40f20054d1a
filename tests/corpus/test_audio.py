"""Opening folders of audio, and reading their sound."""

import numpy as np
import pytest
import soundfile
import soxr

from engine.corpus import limits, probe
from engine.corpus.audio import read_audio, read_samples
from engine.corpus.corpus import SAMPLE_RATE, Source
from engine.corpus.opening import open_corpus
from engine.corpus.speakers import guess_speakers
from engine.errors import InputError
from tests.corpus.made_up import noise, opened, write


def test_ids_are_names_or_paths_where_names_collide(tmp_path):
    names = ["ana/one.WAV", "ben/day 1/ONE.Flac", "ben/ŋa.ogg", "ben/._junk.wav", "__MACOSX/x.wav"]
    corpus = opened(tmp_path, dict.fromkeys(names, noise()))
    assert [each.id for each in corpus.utterances] == ["ana/one", "ŋa", "ben/day 1/ONE"]
    assert not corpus.skipped


def test_unusable_files_are_skipped_with_their_causes(tmp_path):
    write(tmp_path, {"whole.flac": noise(3), "unclosed.wav": noise(3)})
    wav = (tmp_path / "unclosed.wav").read_bytes()
    files = {
        "cut.flac": ((tmp_path / "whole.flac").read_bytes()[:3000], "cut short"),
        "empty.wav": (b"", "empty"),
        "header.wav": (noise(0), "no samples"),
        "junk.wav": (b"junk" * 100, "not audio"),
        "memo.m4a": (b"junk", "convert it"),
        "short.wav": (noise(0.01), "too short"),
        "unclosed.wav": (wav[:40] + bytes(4) + wav[44:], "header counts no samples"),
        "zeros.wav": (0 * noise(), "silent"),
    }
    corpus = opened(tmp_path, {name: content for name, (content, _) in files.items()})
    assert [each.id for each in corpus.utterances] == ["whole"]
    assert [each.file for each in corpus.skipped] == list(files)
    for skipped in corpus.skipped:
        assert files[skipped.file][1] in skipped.cause


@pytest.mark.parametrize(
    ("files", "path", "message"),
    [
        ({}, "absent", "no such folder"),
        ({"notes.txt": "hello"}, "", "holds no audio"),
        ({"a.wav": noise()}, "a.wav", "not a folder"),
        ({"a.wav": b""}, "", "no file can be used.*a.wav: empty"),
    ],
)
def test_a_folder_without_speech_is_refused(tmp_path, files, path, message):
    write(tmp_path, files)
    with pytest.raises(InputError, match=message):
        open_corpus(Source(str(tmp_path / path)))


@pytest.mark.parametrize("limit", ["MOST_ENTRIES", "MOST_UTTERANCES", "MOST_HOURS"])
def test_a_corpus_over_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 0)
    with pytest.raises(InputError, match="limit of 0"):
        opened(tmp_path, {"a.wav": noise()})


@pytest.mark.parametrize("right", [1, -1, 0])
def test_channels_are_mixed_without_cancelling(tmp_path, right):
    left = noise()
    corpus = opened(tmp_path, {"a.wav": np.column_stack([left, right * left])})
    np.testing.assert_allclose(abs(read_audio(corpus.utterances[0])), abs(left), atol=1e-4)


@pytest.mark.parametrize(
    ("name", "rate", "subtype"),
    [
        ("a.wav", 8000, "ULAW"),
        ("a.wav", 8000, "GSM610"),
        ("a.wav", 22_050, "FLOAT"),
        ("a.flac", 48_000, "PCM_24"),
        ("a.ogg", 16_000, "VORBIS"),
        ("a.mp3", 44_100, "MPEG_LAYER_III"),
    ],
)
def test_any_stretch_is_that_of_the_whole_file(tmp_path, demo, name, rate, subtype):
    speech = soxr.resample(read_audio(demo.utterances[0]), SAMPLE_RATE, rate)
    (utterance,) = opened(tmp_path, {name: (speech, rate, subtype)}).utterances
    whole = soxr.resample(soundfile.read(tmp_path / name, dtype="float32")[0], rate, SAMPLE_RATE)
    for first in range(0, 32_000, 3001):
        part = read_samples(utterance, first, first + 24_000)
        np.testing.assert_allclose(part, whole[first : first + 24_000], atol=1e-4)


def test_samples_that_are_not_numbers_are_zero(tmp_path):
    samples = noise()
    samples[5:7] = np.nan, np.inf
    corpus = opened(tmp_path, {"a.wav": (samples, SAMPLE_RATE, "FLOAT")})
    assert read_audio(corpus.utterances[0])[4:7].tolist() == [samples[4], 0, 0]


def test_a_file_that_has_gone_is_named(tmp_path):
    corpus = opened(tmp_path, {"a.wav": noise()})
    (tmp_path / "a.wav").unlink()
    with pytest.raises(InputError, match=r"a\.wav: moved or changed"):
        read_audio(corpus.utterances[0])


@pytest.mark.parametrize(
    ("paths", "speakers"),
    [
        ("ana/1.wav ana/2.wav ben/3.wav", "ana ana ben"),
        ("19/198/19-198-0.flac 19/227/19-227-0.flac", "19 19"),
        ("train/ana/wav/1.wav test/ana/wav/2.wav", "ana ana"),
        ("ana/day1/1.wav ben/day1/2.wav", "ana/day1 ben/day1"),
        ("ana_1.wav ana_2.wav ben_1.wav", "ana ana ben"),
        ("2024-03-01_a.wav 2024-03-02_b.wav", "0 1"),
        ("rec_1.wav rec_2.wav", "0 1"),
    ],
)
def test_speakers_are_guessed_from_paths(paths, speakers):
    ids = [str(number) for number, _ in enumerate(paths.split())]
    assert next(iter(guess_speakers(ids, paths.split()).values())) == speakers.split()


def test_a_loud_noisy_channel_does_not_bury_the_speech(tmp_path, demo):
    speech = read_audio(demo.utterances[0]) / 4
    files = {"a.wav": np.column_stack([2 * noise(len(speech) / SAMPLE_RATE), speech])}
    (utterance,) = opened(tmp_path, files).utterances
    np.testing.assert_allclose(read_audio(utterance), speech, atol=1e-4)


@pytest.mark.parametrize("suffix", ["wav", "flac", "aiff", "mp3"])
def test_a_file_that_is_cut_short_gives_what_it_holds(tmp_path, suffix):
    file = tmp_path / f"a.{suffix}"
    write(tmp_path, {file.name: noise(6)})
    whole = soundfile.read(file)[0]
    half = file.read_bytes()[: file.stat().st_size // 2]
    (utterance,) = opened(tmp_path, {file.name: half}).utterances
    samples = read_audio(utterance)
    assert 2.5 < utterance.seconds < 3.1
    np.testing.assert_allclose(samples, whole[: len(samples)], atol=1e-4)


def test_a_locked_file_is_tried_again(tmp_path, monkeypatch):
    def locked(file):
        raise PermissionError(13, "in use")

    with monkeypatch.context() as patch, pytest.raises(InputError, match="cannot be read: in use"):
        patch.setattr(probe, "Sound", locked)
        opened(tmp_path, {"a.wav": noise()})
    assert not opened(tmp_path, {}).skipped


def test_every_real_sample_gives_its_sound(shared):
    corpus = open_corpus(Source(str(shared / "formats" / "audio"), speakers="recording"))
    assert len(corpus.utterances) == len(list((shared / "formats" / "audio").iterdir()))
    for each in corpus.utterances:
        assert each.seconds == pytest.approx(soundfile.info(each.audio).duration)
        assert read_audio(each).any()


def test_a_part_near_the_end_of_an_ogg_file_is_that_part_of_the_whole(demo):
    for utterance in demo.utterances[::10]:
        whole = read_audio(utterance)
        assert np.array_equal(read_audio(utterance, len(whole) / 16000 - 0.2), whole[-3200:])
