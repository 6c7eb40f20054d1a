"""Examples of a unit, their sound, and excerpts."""

import math
from itertools import pairwise

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from engine.corpus.audio import read_audio
from engine.corpus.corpus import Source
from engine.models.protocol import SILENCE_UNIT
from engine.runs.catalogue import Catalogue, said
from engine.runs.examples import EXAMPLES, Stretch, find_examples, frames_of, sound_of
from engine.runs.excerpt import LONGEST_SECONDS, Excerpt, Track
from engine.runs.export import csv_text
from engine.runs.speech import Speech
from tests.models.toys import dpgmm, settle


@pytest.fixture(scope="module")
def snapshot(demo):
    return settle(dpgmm(demo.features, frames=8000))


def rows_of(demo, stretch):
    start = demo.features.offsets[stretch.utterance]
    return slice(
        start + math.ceil(stretch.start * 100 - 1e-6), start + int(stretch.end * 100 + 1e-6)
    )


def test_examples_are_the_units_own_frames_from_several_speakers(demo, snapshot):
    speakers = []
    for unit in snapshot.unit_ids[snapshot.unit_shares > 0.02].tolist():
        examples = find_examples(snapshot, demo, unit)
        assert len(examples) == EXAMPLES
        for example in examples:
            assert set(snapshot.labels(demo.features, rows_of(demo, example))) == {unit}
        speakers.append(len({demo.corpus.utterances[each.utterance].speaker for each in examples}))
    assert np.median(speakers) == len(demo.corpus.speakers)
    assert find_examples(snapshot, demo, 10**6) == []


@pytest.mark.parametrize(("kind", "name"), [("speaker", "john"), ("phone", "sil")])
def test_examples_can_be_held_to_a_speaker_or_a_phone(demo, snapshot, kind, name):
    among = frames_of(demo, kind, name)
    examples = find_examples(snapshot, demo, SILENCE_UNIT, among=among)
    assert examples
    assert 0 < among.mean() < 0.5
    assert all(among[rows_of(demo, each)].all() for each in examples)


def test_sound_is_the_stretches_samples_with_fades_and_gaps(demo):
    sound = sound_of(demo.corpus, [Stretch(0, 1.2, 1.3), Stretch(40, 1.0, 1.05)])
    first = read_audio(demo.corpus.utterances[0], 1.2, 1.3)
    assert len(sound) == 1600 + 800 + 2 * 2240
    assert np.array_equal(sound[80:1520], first[80:1520])
    assert np.abs(sound[[0, 1599]]).max() == 0 < np.abs(first[[0, 1599]]).min()
    assert not sound[1600:3840].any()
    assert sound[3840:4640].any()


@pytest.fixture(scope="module")
def interview(tmp_path_factory, demo):
    """One recording of 30 utterances, with a sentence tier."""
    folder = tmp_path_factory.mktemp("interview")
    parts = [read_audio(each) for each in demo.corpus.utterances[:30]]
    soundfile.write(folder / "long.wav", np.concatenate(parts), 16000, "FLOAT")
    ends = np.cumsum([len(part) / 16000 for part in parts])
    rows = [
        f"{a + 0.1}\t{b - 0.1}\tsentence numéro {i} of the interview\n"
        for i, (a, b) in enumerate(pairwise([0, *ends]))
    ]
    (folder / "long.txt").write_text("".join(rows), encoding="utf-8")
    return Speech.load(Source(str(folder)), demo.front_end), np.concatenate(parts)


def test_an_excerpt_runs_across_the_cuts_of_a_recording(interview, snapshot):
    speech, samples = interview
    track = Track.of(speech, 1)
    assert track.members == tuple(range(len(speech.corpus.utterances)))
    cut = speech.corpus.utterances[1].start
    excerpt = Excerpt(track, cut - 2, cut + 2)
    first = round(excerpt.start * 16000)
    assert np.array_equal(track.samples((excerpt.start, excerpt.end)), samples[first:][:64000])
    starts, ends, units = excerpt.segments(snapshot, speech.features)
    assert starts[0] <= excerpt.start < starts[0] + 0.01 and excerpt.end <= ends[-1] + 1e-9
    for start, end, unit in list(zip(starts, ends, units, strict=True))[:: len(units) // 9]:
        stretch = track.stretch((start, end), 0)
        assert stretch.utterance == (start > cut - 1e-6)
        assert set(snapshot.labels(speech.features, rows_of(speech, stretch))) == {unit}
    times, _, values = excerpt.posteriors(snapshot, speech.features)
    assert np.bincount(np.unique(times, return_inverse=True)[1], values).mean() > 0.97
    (tier,) = excerpt.tiers().values()
    assert 0 < len(tier.labels) < 5 and tier.starts[0] < cut < tier.ends[-1]


def test_the_sound_between_utterances_can_be_withheld(interview):
    speech, samples = interview
    track = Track(speech, (0, 2))
    (_, first), (second, _) = np.rint(track.spans * 16000).astype(int)
    heard = track.samples((1.0, track.seconds), gaps=False)
    assert samples[first:second].any() and not heard[first - 16000 : second - 16000].any()
    assert np.array_equal(heard[: first - 16000], samples[16000:first])
    assert np.array_equal(heard[second - 16000 :][:8000], samples[second:][:8000])


def test_text_is_found_place_after_place_with_or_without_accents(interview):
    catalogue, places = Catalogue.of(interview[0]), [Stretch(0, 0, 0)]
    for _ in range(12):
        places.append(catalogue.next_place("NUMERO 2", places[-1]))
    texts = [said(interview[0].corpus, each, "sentence") for each in places if each.seconds]
    numbers = [int(text.split()[2]) for text in texts]
    assert numbers == sorted(numbers) and numbers[:3] == [2, 12, 20]
    assert catalogue.next_place("nume\u0301ro 2", places[0]) == places[1]
    assert catalogue.next_place("numèro", places[0]) is None


@given(st.floats(), st.floats())
def test_any_span_can_be_viewed(interview, start, end):
    track = Track.of(interview[0], 0)
    view = track.clipped(start, end)
    assert 0 <= view[0] < view[1] <= min(track.seconds, view[0] + LONGEST_SECONDS + 1e-9)
    assert Excerpt.around(track, view).holds(view)


def test_text_in_a_csv_never_becomes_a_formula():
    assert csv_text([["=1+1", "@", "a,b", -1.5, None]]) == "'=1+1,'@,\"a,b\",-1.5,\n"
