"""A corpus's files read back the same however they are saved, and damage is told in one line."""

import io

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from engine.corpus import cache, recall
from engine.corpus.audio import read_audio
from engine.corpus.layers import rows_of
from engine.corpus.npy import read_frames
from tests.corpus.made_up import noise, opened, write
from tests.formats.habits import MANY, damaged, damaged_json, emptied, read_or_refused, saved, typed

IDS = ["é", "day 2", "#3"]
NAMES = st.sampled_from(["ana", "Ana María", "Smith, Jo", "7", "ŋ", 'Jo "B"'])
PHONES = st.sampled_from(["a", "é", "tʃ", '"a', "r\\", "{", "2", "sil"])
KALDI = {
    "wav.scp": ["r1 audio/é.wav", "r2 audio/two sides.wav"],
    "segments": ["u1 r1 0.1 0.5", "u2 r1 0.5 -1", "u3 r2"],
    "reco2file_and_channel": ["r2 two B"],
    "utt2spk": ["u1 ana", "u2 bé", "u3 ana"],
    "utt2topic": ["r1 sea", "r2 farm"],
    "phones.ctm": ["u1 1 0.00 0.10 sil 1.0", "u1 1 0.10 0.10 ŋ_B 0.5", "r2 B 0.2 0.1 a_E 1.0"],
    "words.ctm": ["r1 1 0.2 0.4 hello"],
}
CLEAN = {name: "\n".join(lines).encode() for name, lines in KALDI.items()}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    write(folder := tmp_path_factory.mktemp("plain"), {f"{id_}.wav": noise() for id_ in IDS})
    return folder


@pytest.fixture(scope="module")
def kaldi(tmp_path_factory):
    sides = np.transpose([noise(), noise(seed=1)])
    folder = tmp_path_factory.mktemp("kaldi")
    write(folder, {"audio/é.wav": noise(), "audio/two sides.wav": sides})
    return folder


def contents(corpus):
    tiers = {id_: {n: rows_of(t) for n, t in own.items()} for id_, own in corpus.tiers.items()}
    phones = {id_: rows_of(tier) for id_, tier in corpus.phones.items()}
    return tuple(corpus.utterances), phones, tiers, corpus.topics, corpus.skipped, corpus.notes


@MANY
@given(st.data())
def test_ctm_speakers_and_topics_read_back(plain, data):
    spell = data.draw(st.sampled_from([str, str.upper, "{}.wav".format]))
    speakers, topics = ({id_: data.draw(NAMES) for id_ in IDS} for _ in range(2))
    phones = {id_: data.draw(st.lists(PHONES, min_size=1, max_size=3)) for id_ in IDS}
    rows = {
        "utt2spk": [(spell(id_), name) for id_, name in speakers.items()],
        "utt2topic": [(spell(id_), name) for id_, name in topics.items()],
        "phones.ctm": [
            (spell(id_), "1", place / 8, 0.125, phone)
            for id_, own in phones.items()
            for place, phone in enumerate(own)
        ],
    }
    files = {name: data.draw(st.permutations(own).flatmap(typed)) for name, own in rows.items()}
    corpus = opened(plain, files)
    assert {each.id: each.speaker for each in corpus.utterances} == speakers
    assert corpus.topics == topics
    assert contents(corpus)[1] == {
        id_: [(place / 8, (place + 1) / 8, phone) for place, phone in enumerate(own)]
        for id_, own in phones.items()
    }


@given(st.data())
def test_a_kaldi_folder_reads_back_and_is_recalled(kaldi, tmp_path_factory, data):
    expected = contents(opened(kaldi, CLEAN))
    assert [(u.id, u.start, u.mix) for u in expected[0]][1:] == [("u2", 0.5, ()), ("u3", 0, (0, 1))]
    gap = data.draw(st.sampled_from([" ", "\t", "  "]))
    lines = {name: [line.replace(" ", gap, 1) for line in own] for name, own in KALDI.items()}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recall, "LEAST_BYTES", 0)
        patch.setenv("AUDDASH_CACHE", str(emptied(tmp_path_factory, "cache")))
        assert contents(opened(kaldi, {n: data.draw(saved(lines[n])) for n in KALDI})) == expected
        assert contents(opened(kaldi, {})) == expected


@pytest.mark.parametrize("name", KALDI)
@given(data=st.data())
def test_damaged_text(kaldi, name, data):
    with read_or_refused(kaldi):
        corpus = opened(kaldi, CLEAN | {name: data.draw(damaged(CLEAN[name]))})
        assert all(0 < each.seconds <= 1 for each in corpus.utterances)
        assert all((t.starts >= 0).all() and (t.ends < 2).all() for t in corpus.phones.values())


def alone(factory, name, content):
    """The utterances of a corpus of one file, opened with an empty cache."""
    folder = emptied(factory, "alone")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUDDASH_CACHE", str(folder / ".cache"))
        return opened(folder, {name: content}).utterances


def npy_bytes(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@given(
    frames=arrays(np.int8, st.tuples(st.integers(1, 5), st.integers(1, 5))),
    kind=st.sampled_from(["<f2", "<f4", ">f4", "<f8", "<i2", ">i8"]),
    layout=st.sampled_from([np.asarray, np.asfortranarray, lambda frames: frames[None]]),
)
def test_features_read_back(tmp_path_factory, frames, kind, layout):
    write(folder := emptied(tmp_path_factory, "npy"), {"a.npy": layout(frames.astype(kind))})
    assert np.array_equal(read_frames(folder / "a.npy"), frames)


@pytest.mark.filterwarnings("ignore")  # NumPy's, on odd headers
@MANY
@given(damaged(npy_bytes(np.ones((4, 2), np.float32))))
def test_damaged_features(tmp_path_factory, content):
    with read_or_refused("a.npy"):
        [utterance] = alone(tmp_path_factory, "a.npy", content)
        assert np.isfinite(read_frames(utterance.features)).all()


@pytest.mark.parametrize("kind", ["wav", "flac", "aiff"])
@given(data=st.data())
def test_audio_with_a_damaged_header(tmp_path_factory, kind, data):
    soundfile.write(file := io.BytesIO(), noise(0.5, 8000).reshape(-1, 2), 8000, format=kind)
    content = data.draw(damaged(file.getvalue()[:60])) + file.getvalue()[60:]
    with read_or_refused(f"a.{kind}"):
        [utterance] = alone(tmp_path_factory, f"a.{kind}", content)
        assert len(read_audio(utterance)) == round(16_000 * utterance.seconds)


@MANY
@given(st.data())
def test_a_damaged_cache_entry_is_made_again(tmp_path_factory, data):
    def make(allocate):
        (frames := allocate(2, 3))[:] = 7
        return {"frames": frames, "offsets": np.arange(3)}

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUDDASH_CACHE", str(emptied(tmp_path_factory, "cache")))
        cache.cached("key", make)
        file = data.draw(st.sampled_from(["checksums.json", "large.npy", "offsets.npy"]))
        [file] = cache.folder().glob(f"*/{file}")
        damage = damaged_json if file.suffix == ".json" else damaged
        file.write_bytes(data.draw(damage(file.read_bytes())))
        found = {name: array.tolist() for name, array in cache.cached("key", make).items()}
    assert found == {"frames": [[7] * 3] * 2, "offsets": [0, 1, 2]}
