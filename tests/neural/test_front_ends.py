"""Encoders and bottlenecks as front ends, from the audio to scores, sound and export."""

import shutil
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import soundfile

from engine import workers
from engine.corpus import cache
from engine.corpus.corpus import Source
from engine.errors import InputError
from engine.export.writing import export
from engine.features.encoder import reduction
from engine.features.settings import FrontEndSettings
from engine.runs import starting, store
from engine.runs.examples import Stretch, sound_of
from engine.runs.scoring import score_units
from engine.runs.speech import Speech
from engine.runs.store import StoredRun

OWN = Source("")


def trained(source, **chosen):
    training = starting.begin(source, "kmeans", {"units": 30, **chosen})
    training.step()
    return training


def test_whisper_gives_better_units_than_mfccs(whisper, corpora):
    ours, mfccs = trained(corpora["few"], encoder=whisper), trained(corpora["few"])
    features = ours.speech.features
    assert (features.frame_rate, features.dimensions) == (50, 40)
    assert features.speech.mean() == pytest.approx(mfccs.speech.features.speech.mean(), abs=0.01)
    speakers = np.repeat(features.speakers, np.diff(features.offsets))
    own = features.frames[features.speech & (speakers == 1)]
    np.testing.assert_allclose([own.mean(axis=0) + 1, own.std(axis=0)], 1, atol=1e-3)
    nmi, beaten = (score_units(t.speech, t.snapshot).scores["nmi"] for t in (ours, mfccs))
    assert nmi > beaten + 0.05


@pytest.fixture(scope="module")
def bursts(tmp_path_factory):
    """A recording longer than a window, one that is not, and a blip: noise, loud and faint."""
    folder, rng, lines = tmp_path_factory.mktemp("bursts"), np.random.default_rng(0), []
    for name, parts in ("a", 7), ("b", 71):
        lengths = rng.integers(8, 16, parts) * 320
        loud, edges = np.repeat(np.arange(parts) % 2, lengths), np.cumsum([0, *lengths]) / 16000
        samples = 0.2 * loud * rng.standard_normal(len(loud))
        samples = np.append(samples, np.zeros(111))
        soundfile.write(folder / f"{name}.wav", samples + rng.normal(0, 2e-3, len(samples)), 16000)
        lines += [f"{name} 1 {edges[i]} {lengths[i] / 16000} {'no'[i % 2]}" for i in range(parts)]
    soundfile.write(folder / "blip.wav", rng.normal(0, 2e-3, 1700), 16000)
    (folder / "phones.ctm").write_text("\n".join(lines), encoding="utf-8")
    return Source(str(folder))


@pytest.mark.parametrize("family", ["whisper", "wav2vec2"])
def test_frames_are_centred_for_scores_sound_and_export(request, bursts, family, tmp_path):
    is_real = family == "whisper"
    name = request.getfixturevalue("whisper" if is_real else "random_models")
    chosen = {"encoder": name if is_real else name[family], "encoder_layer": 1}
    chosen["encoder_dimensions"] = 2
    training = trained(bursts, units=2, speech_detection=False, normalise=False, **chosen)
    speech, snapshot = training.speech, training.snapshot
    scores = score_units(speech, snapshot).scores
    assert scores["phone_purity"] > 0.9 and scores["boundary_recall"] > 0.9

    export(training.outcome("bursts"), "ctm", tmp_path / "out")
    rows = map(str.split, next(tmp_path.glob("out/*.ctm")).read_text("utf-8").splitlines())
    starts = np.array([float(row[2]) for row in rows if row[0] == "b"])
    errors = [min(starts - time, key=abs) for time in speech.corpus.phones["b"].starts[1:]]
    assert abs(np.mean(errors)) < 0.004  # half a frame out would give 0.01

    segments = snapshot.segments(speech.features, 1)
    edges = segments.starts[40:43] / speech.features.frame_rate
    levels = [sound_of(speech.corpus, [Stretch(1, *span)]).std() for span in pairwise(edges)]
    assert max(levels) > 2 * min(levels)


def test_frames_do_not_depend_on_threads(whisper, corpora, tmp_path, monkeypatch):
    import torch

    monkeypatch.setattr(reduction, "SAMPLE_WINDOWS", 2)
    frames, before = [], torch.get_num_threads()
    for threads in (1, 3):
        monkeypatch.setenv("AUDDASH_CACHE", str(tmp_path / str(threads)))
        workers.set_threads(threads)
        settings = FrontEndSettings(encoder=whisper, encoder_layer=1)
        frames.append(Speech.load(corpora["few"], settings).features.frames)
    assert np.array_equal(*frames) and torch.get_num_threads() == before


def test_a_run_keeps_its_reduction_and_knows_its_weights(
    random_models, corpora, tmp_path, monkeypatch
):
    from safetensors.numpy import load_file, save_file

    from engine.features.encoder import layers

    model = shutil.copytree(random_models["wav2vec2"], tmp_path / "model")
    monkeypatch.chdir(tmp_path)
    training = trained(corpora["few"], encoder="model", encoder_dimensions=8)
    store.save_new(training, tmp_path / "run")
    monkeypatch.chdir(model)
    stored = StoredRun.open(tmp_path / "run")
    assert stored.speech(corpora["spelt"]).features.dimensions == 8
    with monkeypatch.context() as patch:  # an upgrade, or other dimensions, encode nothing again
        patch.setattr(cache, "_code_digest", lambda: "newer")
        patch.setattr(layers, "load", None)
        frames = stored.training(OWN).speech.features.frames
        fewer = Speech.load(corpora["few"], FrontEndSettings(encoder=".", encoder_dimensions=3))
    assert np.array_equal(frames, training.speech.features.frames)
    np.testing.assert_allclose(fewer.features.frames, frames[:, :3], atol=1e-5)

    monkeypatch.chdir(tmp_path)
    (tmp_path / "moved").mkdir()
    model.rename(tmp_path / "moved" / "model")
    with monkeypatch.context() as patch:  # a folder that has moved is found by its weights
        patch.chdir(tmp_path / "moved")
        patch.setenv("AUDDASH_CACHE", str(tmp_path / "cache"))
        assert np.array_equal(stored.speech(OWN).features.frames, frames)
    (tmp_path / "moved" / "model").rename(model)

    tensors = load_file(random_models["wav2vec2"] / "model.safetensors")
    save_file({name: 2 * each for name, each in tensors.items()}, model / "model.safetensors")
    with pytest.raises(InputError, match="its weights have changed"):
        stored.speech(OWN)
    monkeypatch.chdir(tmp_path)
    shutil.rmtree(model)
    with pytest.raises(InputError, match="encoder is gone"):
        stored.speech(corpora["plain"])


@pytest.mark.parametrize("sounding", [20, 1000])
def test_a_corpus_of_one_short_clip_gives_finite_frames(whisper, random_models, tmp_path, sounding):
    noise = np.random.default_rng(0).normal(0, 0.1, sounding)
    soundfile.write(tmp_path / "a.wav", np.pad(noise, (0, 1000 - sounding)), 8000)
    for name in (whisper, str(random_models["hubert"])):
        features = Speech.load(Source(str(tmp_path)), FrontEndSettings(encoder=name)).features
        assert len(features.frames) == 6 and np.isfinite(features.frames).all()


def test_bottleneck_features_beat_mfccs_and_outlive_the_network(network, corpora, tmp_path):
    copy = shutil.copytree(network, tmp_path / "net")
    ours, mfccs = trained(corpora["few"], bottleneck=copy), trained(corpora["few"])
    assert ours.speech.features.dimensions == 12
    nmi, beaten = (score_units(t.speech, t.snapshot).scores["nmi"] for t in (ours, mfccs))
    assert nmi > beaten + 0.05
    store.save_new(ours, tmp_path / "run")
    shutil.rmtree(copy)
    stored = StoredRun.open(tmp_path / "run")
    assert score_units(stored.speech(corpora["spelt"]), stored.snapshot).scores["nmi"] > beaten
    stored.training(OWN).step()
    with pytest.raises(InputError, match="has no bottleneck"):
        trained(corpora["few"], bottleneck=tmp_path / "run")


def test_settings_that_cannot_hold_are_refused(corpora, tmp_path):
    with pytest.raises(InputError, match="name only one"):
        trained(corpora["few"], encoder="a/b", bottleneck="c")
    with pytest.raises(InputError, match="none is named"):
        trained(corpora["few"], encoder_layer=3)
    np.save(tmp_path / "a.npy", np.ones((300, 4), np.float32))
    with pytest.raises(InputError, match=r"cannot use \.npy files"):
        trained(replace(OWN, path=str(tmp_path)), encoder="a/b")
