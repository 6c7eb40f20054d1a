"""The encoders' layers against transformers' own, and the refusal of unfit models."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from engine.corpus.audio import read_audio
from engine.corpus.opening import open_corpus
from engine.errors import InputError
from engine.features import extra as neural_extra
from engine.features.encoder.weights import HOP, find


@pytest.fixture(scope="module")
def sound(corpora):
    samples = np.concatenate([read_audio(u) for u in open_corpus(corpora["few"]).utterances])
    return np.resize(samples, 1500 * HOP) * np.float32(0.05 / samples.std())


@pytest.fixture
def exact(extra, monkeypatch):
    """Loads a model in float32, whatever the processor."""
    from engine.features.encoder import layers

    monkeypatch.setattr(layers, "has_fast_bfloat16", lambda: False)
    with neural_extra.torch_on_one_thread():
        yield lambda name, layer=None: layers.load(*find(str(name), layer))


def test_whisper_gives_the_hidden_state_of_transformers(whisper, exact, sound, monkeypatch):
    import torch
    import transformers as hf

    from engine.features.encoder import layers

    folder = find(whisper, None)[0].files[0].parent
    model = hf.WhisperModel.from_pretrained(folder, encoder_layers=3).encoder
    mel = hf.WhisperFeatureExtractor()(sound[160:], sampling_rate=16000, return_tensors="pt")
    with torch.inference_mode():
        expected = model(mel.input_features, output_hidden_states=True).hidden_states[2][0].numpy()
    np.testing.assert_allclose(exact(whisper)(sound), expected, atol=2e-3)
    monkeypatch.setattr(layers, "has_fast_bfloat16", neural_extra.has_fast_bfloat16)
    assert np.linalg.norm(exact(whisper)(sound) - expected) < 0.03 * np.linalg.norm(expected)


@pytest.mark.parametrize("family", ["wav2vec2", "hubert"])
def test_waveform_models_give_the_hidden_state_of_transformers(random_models, exact, sound, family):
    import torch
    import transformers as hf

    model, sound = hf.AutoModel.from_pretrained(random_models[family]), sound[: 100 * HOP]
    heard = torch.tensor(np.pad((sound - sound.mean()) / sound.std(), 40))[None]
    with torch.inference_mode():
        expected = model(heard, output_hidden_states=True).hidden_states[2][0].numpy()
    np.testing.assert_allclose(exact(random_models[family], 2)(sound), expected, atol=1e-4)


def test_older_names_of_weights_are_read(random_models, exact, sound, tmp_path):
    from safetensors.numpy import load_file, save_file

    folder, sound = shutil.copytree(random_models["wav2vec2"], tmp_path / "old"), sound[: 50 * HOP]
    tensors = load_file(random_models["wav2vec2"] / "model.safetensors")
    for new, old in ("original0", "weight_g"), ("original1", "weight_v"):
        tensors = {k.replace(f"parametrizations.weight.{new}", old): v for k, v in tensors.items()}
    save_file(tensors, folder / "model.safetensors")
    assert np.array_equal(exact(folder)(sound), exact(random_models["wav2vec2"])(sound))


def test_a_very_quiet_recording_is_heard_as_a_usual_one(whisper, exact, sound):
    encode, sound = exact(whisper, 1), sound[: 100 * HOP]
    np.testing.assert_allclose(encode(sound / 500), encode(sound / 10), atol=0.01)


@pytest.fixture
def copied(random_models, tmp_path):
    return shutil.copytree(random_models["wav2vec2"], tmp_path / "model")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model_type": "bert"}, "is a 'bert' model, not Whisper"),
        ({"conv_stride": [5, 2]}, "does not make 50 frames"),
        ({"conv_stride": None}, "does not make 50 frames"),
        ({"num_hidden_layers": None}, "how many layers"),
        ({"hidden_size": 64}, "do not fit its config.json"),
        ({"hidden_size": "wide"}, "do not fit its config.json"),
        ({"num_hidden_layers": 12}, "do not fit its config.json"),
    ],
)
def test_an_unfit_model_is_refused(copied, exact, change, message):
    config = json.loads((copied / "config.json").read_bytes())
    (copied / "config.json").write_text(json.dumps(config | change), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        exact(copied)


def test_only_whole_safetensors_are_read(copied, exact):
    with pytest.raises(InputError, match="has layers 1 to 3, so encoder_layer cannot be 4"):
        exact(copied, 4)
    weights = copied / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:5000])
    with pytest.raises(InputError, match="damaged"):
        exact(copied)
    weights.rename(copied / "pytorch_model.bin")
    with pytest.raises(InputError, match="other formats can run code"):
        exact(copied)
    with pytest.raises(InputError, match=r"has no config\.json"):
        exact(copied.parent)


def test_code_that_a_model_names_is_not_run(copied, exact, sound):
    expected = exact(copied)(sound[: 50 * HOP])
    config = json.loads((copied / "config.json").read_bytes())
    config |= {"auto_map": {"AutoModel": "own.Model"}, "attn_implementation": "own"}
    (copied / "config.json").write_text(json.dumps(config), encoding="utf-8")
    (copied / "own.py").write_text("raise SystemExit", encoding="utf-8")
    assert np.array_equal(exact(copied)(sound[: 50 * HOP]), expected)


def test_the_hub_is_asked_only_for_what_is_not_here(whisper, monkeypatch):
    import huggingface_hub
    from huggingface_hub import errors

    with pytest.raises(InputError, match="neither a folder nor a model"):
        find("./no/such/folder", None)

    def download(name, file):
        if name == "nobody/nothing":
            raise errors.RepositoryNotFoundError.__new__(errors.RepositoryNotFoundError)
        raise errors.LocalEntryNotFoundError("no route")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    assert find(whisper, None)[1] == 2
    with pytest.raises(InputError, match="neither a folder nor a model"):
        find("nobody/nothing", None)
    with pytest.raises(InputError, match="cannot be reached; connect once"):
        find("somebody/something", None)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(neural_extra, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'pip install -e "\.\[neural\]"$'):
        find("somebody/something", None)


def test_a_network_is_applied_without_torch(network, corpora):
    program = (
        "import sys; sys.modules.update(torch=None, transformers=None, huggingface_hub=None)\n"
        "from auddash.cli import main; main()"
    )
    arguments = ["nmi", str(network), corpora["few"].path, "--json"]
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True)
    assert json.loads(done.stdout)["nmi"] > 0.4, done.stderr
