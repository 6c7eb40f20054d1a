"""Ready-made features."""

import numpy as np
import pytest

from engine.errors import InputError
from engine.features.front_end import FrontEnd
from engine.features.settings import FrontEndSettings
from tests.corpus.made_up import ctm, noise, opened, phones_in, write

FRAMES = np.arange(150.0).reshape(50, 3)


@pytest.mark.parametrize("kind", ["f8", "f2", ">f4", "i8"])
def test_features_are_used_as_they_are(tmp_path, kind):
    files = {"a.npy": FRAMES.astype(kind), "more/b.npy": np.asfortranarray(FRAMES[:25], kind)}
    corpus = opened(tmp_path, files, frame_rate=50)
    features = FrontEnd.fit(corpus, FrontEndSettings()).apply(corpus)
    np.testing.assert_array_equal(features.frames, np.vstack([FRAMES, FRAMES[:25]]))
    assert (features.frames.dtype, features.frame_rate, corpus.seconds) == (np.float32, 50, 1.5)
    assert features.speech.all()


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.where(FRAMES == 7, np.nan, FRAMES), "frame 2 holds NaN"),
        (FRAMES * 1e300, "must be finite"),
        (FRAMES.T, "has 50 dimensions where a.npy has 3"),
        (np.stack([FRAMES, FRAMES]), "not frames × dimensions"),
        (FRAMES.astype(complex), "not real numbers"),
        (np.array([[1], [1, 2]], object), "pickled"),
    ],
)
def test_wrong_features_are_refused(tmp_path, array, message):
    with pytest.raises(InputError, match=rf"c\.npy: .*{message}"):
        opened(tmp_path, {"a.npy": FRAMES, "b.npy": FRAMES, "c.npy": array})


def test_broken_and_empty_files_are_skipped(tmp_path):
    write(tmp_path, {"a.npy": FRAMES})
    cut = (tmp_path / "a.npy").read_bytes()[:200]
    corpus = opened(tmp_path, {"b.npy": cut, "c.npy": b"junk", "d.npy": FRAMES[:0]})
    assert [each.cause.split(":")[0] for each in corpus.skipped] == ["broken", "broken", "empty"]


def test_features_attach_to_audio_at_their_own_rate(tmp_path):
    write(tmp_path / "ready", {"a.npy": FRAMES})
    audio, ready = {"a.wav": noise(), "b.wav": noise()}, str(tmp_path / "ready")
    with pytest.raises(InputError, match="about 50 frames for each second"):
        opened(tmp_path / "sound", audio, features=ready)
    corpus = opened(tmp_path / "sound", audio, features=ready, frame_rate=50)
    assert [(each.audio.name, each.features.name) for each in corpus.utterances] == [
        ("a.wav", "a.npy")
    ]
    assert [each.file for each in corpus.skipped] == ["b.wav"]


def aligned(pauses):
    """Features at 100 a second, with phones up to a pause at the end of each."""
    tenths = range(20, 20 + 3 * len(pauses), 3)
    files = {
        f"u{n}.npy": np.ones((10 * n + pause, 2)) for n, pause in zip(tenths, pauses, strict=True)
    }
    return files | {"phones.ctm": "".join(ctm(f"u{n}", phones_in(0, n / 10)) for n in tenths)}


@pytest.mark.parametrize("rate", [62.5, 80, 95])
def test_an_alignment_shows_a_rate_that_is_too_low(tmp_path, rate):
    with pytest.raises(InputError, match=f"fits about 100 frames a second, not {rate}"):
        opened(tmp_path, aligned([0] * 20), frame_rate=rate)


@pytest.mark.parametrize("longest", [1, 20, 100])
def test_unlabelled_pauses_are_not_taken_for_another_rate(tmp_path, longest):
    files = aligned(np.random.default_rng(0).integers(longest, size=30) + 30)
    assert not any("frame-rate" in note for note in opened(tmp_path, files).notes)
    assert "would fit about" in opened(tmp_path, files, frame_rate=70).notes[-1]
