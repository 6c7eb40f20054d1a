"""Sequences must fit their audio, and land on the right utterances."""

import numpy as np
import pytest
import soundfile

from engine.corpus import scratch
from engine.corpus.corpus import Source
from engine.errors import InputError
from engine.models.imported.importing import import_units
from tests.imported.writers import ctm, jsonl, posteriors, text


def test_an_unusual_rate_must_be_given(source, units_at, tmp_path):
    file = jsonl(tmp_path, units_at(33))
    with pytest.raises(InputError, match=r"about 32\.\d+ frames a second; give the exact"):
        import_units(file, source)
    assert import_units(file, source, frame_rate=33).features.frame_rate == 33


@pytest.mark.parametrize(
    ("rate", "message"), [(100, "fits 50 frames a second, not 100"), (0, "from 1 to 1000")]
)
def test_a_wrong_rate_is_refused(source, units_at, tmp_path, rate, message):
    with pytest.raises(InputError, match=message):
        import_units(jsonl(tmp_path, units_at()), source, frame_rate=rate)


def test_an_ambiguous_rate_is_not_guessed(source, units_at, tmp_path):
    with pytest.raises(InputError, match=r"could be 10 or 12\.5 frames"):
        import_units(jsonl(tmp_path, {"bé_3": units_at(12.5)["bé_3"]}), source)


@pytest.mark.parametrize("rate", [None, 50])
def test_merged_repeats_are_refused(source, units_at, tmp_path, rate):
    merged = {name: own[np.diff(own, prepend=-1) != 0] for name, own in units_at().items()}
    with pytest.raises(InputError, match="so repeats were merged"):
        import_units(jsonl(tmp_path, merged), source, frame_rate=rate)


def test_merged_repeats_that_fit_a_rate_by_chance_are_refused(source, tmp_path):
    with pytest.raises(InputError, match="so repeats were merged"):
        import_units(jsonl(tmp_path, {"ann_1": np.arange(50)}), source)


def test_one_misfit_is_named(source, units_at, tmp_path):
    with pytest.raises(InputError, match=r"line 2: 200 frames .* would need about 155"):
        import_units(jsonl(tmp_path, units_at() | {"ann_2": [1] * 200}), source)


def test_two_sequences_for_one_utterance_are_refused(source, units_at, tmp_path):
    units = units_at()
    with pytest.raises(InputError, match=r"line 7: 'ann_1' already has units .*line 1"):
        import_units(jsonl(tmp_path, units | {"ann_1.wav": units["ann_1"]}), source)


@pytest.fixture
def long_recording(tmp_path):
    folder = tmp_path / "corpus"
    folder.mkdir()
    gains = np.repeat(np.tile([0.1] * 9 + [1e-4], 15), 8000)
    soundfile.write(folder / "story.wav", np.random.default_rng(0).normal(0, gains), 8000)
    return folder


def counting(seconds):
    """Units at 50 a second that rise with time, with some repeats."""
    return np.arange(50 * seconds - 1) * 2 // 3


def assert_sliced(speech, origin):
    assert len(speech.corpus.utterances) > 1
    for index, each in enumerate(speech.corpus.utterances):
        found = speech.features.frames[speech.features.rows(index), 0] - 1
        first = round((each.start - origin) * 50)
        assert abs(len(found) - each.seconds * 50) <= 2
        assert np.array_equal(found, np.arange(first, first + len(found)) * 2 // 3)


@pytest.mark.parametrize("write", [jsonl, ctm])
def test_a_recordings_units_are_sliced_onto_its_utterances(long_recording, tmp_path, write):
    source = Source(str(long_recording))
    speech = import_units(write(tmp_path, {"story": counting(150)}), source)
    assert_sliced(speech, 0)
    last = speech.corpus.utterances[-1]
    own = np.arange(round(last.seconds * 50)) * 2 // 3
    assert import_units(write(tmp_path, {last.id: own}), source).corpus.utterances == (last,)


def test_units_may_be_named_by_kaldi_segment_or_recording(long_recording, tmp_path):
    text(long_recording / "wav.scp", ["tape story.wav"])
    text(long_recording / "segments", ["short tape 1 3", "long tape 10 140"])
    source = Source(str(long_recording))
    assert_sliced(import_units(jsonl(tmp_path, {"tape": counting(150)}), source), 0)
    assert_sliced(import_units(jsonl(tmp_path, {"long": counting(130)}), source), 10)


def test_each_channel_needs_units_of_its_own(tmp_path):
    soundfile.write(
        tmp_path / "call.wav", np.random.default_rng(0).normal(0, 0.1, (560_000, 2)), 8000
    )
    source = Source(str(tmp_path), speakers="channels")
    with pytest.raises(InputError, match="'call' has a speaker on each channel"):
        import_units(jsonl(tmp_path, {"call": counting(70)}), source)
    speech = import_units(jsonl(tmp_path, {"call-ch2": counting(70)}), source)
    assert speech.corpus.speakers == ["call-ch2"]
    assert_sliced(speech, 0)


def test_many_frames_lie_on_disk(source, units_at, tmp_path, monkeypatch):
    held = import_units(posteriors(tmp_path, units_at()), source).features.frames
    monkeypatch.setattr(scratch, "MOST_BYTES_IN_MEMORY", 1000)
    front_end = import_units(tmp_path, source).front_end
    for each in (front_end, front_end.restore(front_end.settings, front_end.state())):
        assert isinstance(each.frames.base, np.memmap) and np.array_equal(each.frames, held)
