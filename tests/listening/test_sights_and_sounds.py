"""Spectrograms, portraits, the map, and rebuilt speech."""

import numpy as np
import pytest
from scipy.spatial import KDTree

from engine.corpus.audio import read_audio
from engine.errors import InputError
from engine.features.spectrogram import MARGIN, spectrogram
from engine.listening import portraits as drawing
from engine.listening import splicing
from engine.listening.index import Index
from engine.listening.mapping import segment_map
from engine.listening.portraits import portraits, row_frequencies
from engine.listening.rebuilding import rebuild
from engine.runs.examples import Stretch
from tests.listening.made_up import HERTZ, IDS, imported, labels_in, snapshot_of, tones


def test_a_narrow_band_shows_harmonics_and_a_wide_one_pulses():
    pulses = (np.arange(1600 + 2 * MARGIN) % 128 == 0).astype("f4")
    wide, narrow = (
        spectrogram(pulses, columns=400, band=band, margins=(MARGIN, MARGIN)).astype(int)
        for band in ("wide", "narrow")
    )
    assert (wide.shape, narrow.shape) == ((129, 400), (513, 400))
    assert np.ptp(wide[64]) > 100 > 10 > np.ptp(narrow[256])
    assert (narrow[256] - narrow[260]).min() > 100
    assert np.ptp(wide[60:68, wide[64].argmax()]) < 10


@pytest.mark.parametrize("band", ["wide", "narrow"])
@pytest.mark.parametrize("length", [0, 1, 700])
def test_silence_of_any_length_is_blank(band, length):
    assert not spectrogram(np.zeros(length, "f4"), columns=50, band=band).any()


@pytest.mark.parametrize(("rate", "hertz"), [(100, 16_000), (50, 8000)])
def test_a_portrait_shows_its_units_tone_in_the_middle(tmp_path, monkeypatch, rate, hertz):
    monkeypatch.setattr(drawing, "_BLOCK", 70)
    monkeypatch.setattr(drawing, "_FIRST_BLOCKS", 1)
    images = portraits(Index.of(tones(tmp_path, count=8, rate=rate, hertz=hertz), snapshot_of()))
    assert list(images) == IDS.tolist()
    for unit, tone in zip(IDS[1:-1].tolist(), HERTZ[1:-1], strict=True):
        image = images[unit].astype(int)
        row = image[:, 24].argmax()
        assert image.shape == (48, 48)
        assert row_frequencies()[row] == pytest.approx(tone, rel=0.08)
        assert image[row, 16:32].min() > image[row, [8, 39]].max() + 50
    assert not images[99].any()
    assert not images[0][:, 20:28].any()


def test_the_next_index_of_a_corpus_reads_no_audio(index, monkeypatch):
    first = portraits(index)
    monkeypatch.setattr(drawing, "read_samples", None)
    assert np.array_equal(portraits(Index.of(index.speech, index.snapshot))[7], first[7])


def test_without_audio_there_is_nothing_to_draw_or_rebuild():
    index = Index.of(tones(count=2), snapshot_of())
    assert portraits(index) == {}
    with pytest.raises(InputError, match="no audio"):
        rebuild(index, Stretch(0, 0, 1))


@pytest.mark.parametrize("is_imported", [False, True])
def test_neighbours_on_the_map_are_of_one_unit(index, is_imported):
    index = imported(index.speech) if is_imported else index
    points = segment_map(index, count=80)
    assert points.xy.shape == (80, 2)
    assert (points.xy.min(), points.xy.max()) == pytest.approx((0, 1), abs=1e-5)
    nearest = KDTree(points.xy).query(points.xy, 2)[1][:, 1]
    assert (points.units[nearest] == points.units).mean() > 0.9
    for place, (stretch, unit) in enumerate(zip(points.stretches, points.units, strict=True)):
        assert set(labels_in(index, stretch)) == {unit} != {int(is_imported)}
        assert points.phones[place] == ("" if is_imported else f"p{unit}")
        assert points.speakers[place] == index.speech.corpus.utterances[stretch.utterance].speaker


@pytest.mark.parametrize("count", [0, 1, 2, 9, 10])
def test_a_tiny_map_is_whole_and_the_same_each_time(index, count):
    xy = segment_map(index, count=count).xy
    assert len(np.unique(xy, axis=0)) == count
    assert ((xy >= 0) & (xy <= 1)).all()
    assert np.array_equal(xy, segment_map(index, count=count).xy)


def loudest_rows(samples):
    return spectrogram(samples, columns=100).argmax(axis=0).astype(int)


@pytest.mark.parametrize("kind", ["whole", "sample", "imported"])
def test_rebuilt_speech_has_the_same_tones_from_other_utterances(index, monkeypatch, kind):
    speech, read = index.speech, []
    if kind != "whole":
        index = Index.of(speech, index.snapshot, most_frames=1500)
    number = next(
        each for each in range(23, 0, -1) if index.is_whole or each not in index.utterances
    )
    index = imported(speech) if kind == "imported" else index
    real = splicing.read_samples
    monkeypatch.setattr(splicing, "read_samples", lambda *a: read.append(a[0]) or real(*a))
    own = speech.corpus.utterances[number]
    rebuilt, original = rebuild(index, Stretch(number, 0.213, 1.5)), read_audio(own, 0.213, 1.5)
    assert (rebuilt.shape, rebuilt.dtype) == (original.shape, np.float32)
    assert own not in read
    assert np.mean([each.speaker == own.speaker for each in read]) > 0.8
    assert (np.abs(loudest_rows(rebuilt) - loudest_rows(original)) <= 1).mean() > 0.85
    assert rebuilt.std() == pytest.approx(original.std(), rel=0.01)


def test_pieces_of_one_tone_join_without_a_dip_or_a_click(speech):
    pieces = [splicing.Piece(Stretch(number, 0.215, 0.265), 1931) for number in (0, 3, 6)]
    sound = splicing.splice(speech.corpus, pieces, like=pieces[0].stretch)[100:-100]
    assert np.abs(np.diff(sound)).max() < 1.2 * 0.2 * 2 * np.pi * 300 / 16_000
    assert np.abs(sound[:5400]).reshape(-1, 54).max(axis=1).min() > 0.19


def test_a_lone_utterance_is_rebuilt_from_itself_at_any_length(tmp_path):
    index = Index.of(tones(tmp_path, count=1), snapshot_of())
    for start, end in (0, 4), (0.3, 0.3), (0.3, 0.301), (9, 10):
        assert len(rebuild(index, Stretch(0, start, end))) == round((end - start) * 16_000)
    assert rebuild(index, Stretch(0, 0, 4)).std() > 0.05
    with pytest.raises(InputError, match="at most 120 s"):
        rebuild(index, Stretch(0, 0, 121))
