"""Small encoders, a small corpus and a small network."""

import os
import shutil
from importlib.util import find_spec

import pytest

from engine.corpus.corpus import Source
from engine.corpus.files import demo_folder
from engine.errors import InputError
from engine.features.encoder.weights import find
from engine.models.network.settings import NetworkSettings
from engine.models.network.training import train_network
from engine.runs import store


def _lacking(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def extra():
    if not (find_spec("torch") and find_spec("transformers")):
        _lacking("the neural extra is not installed")


@pytest.fixture(scope="session")
def whisper(extra):
    """The name of a real model that has been downloaded."""
    try:
        return find("openai/whisper-tiny", None)[0].place
    except InputError as error:
        _lacking(str(error))


@pytest.fixture(scope="session")
def random_models(extra, tmp_path_factory):
    """Folders of tiny models, by family: one normalises before its layers, and one after."""
    import torch
    import transformers as hf

    shape = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2}
    shape |= {"intermediate_size": 32, "conv_dim": [16] * 7, "num_conv_pos_embeddings": 8}
    stable = {"do_stable_layer_norm": True, "feat_extract_norm": "layer"}
    folder = tmp_path_factory.mktemp("models")
    torch.manual_seed(0)
    hf.Wav2Vec2ForCTC(hf.Wav2Vec2Config(**shape)).save_pretrained(folder / "wav2vec2")
    hubert = hf.HubertModel(hf.HubertConfig(**shape, **stable))
    hubert.save_pretrained(folder / "hubert", max_shard_size="40KB")
    return {name: folder / name for name in ("wav2vec2", "hubert")}


def _part_of_demo(folder, pattern, spell=str):
    folder.mkdir()
    names = {shutil.copy(file, folder) and file.stem for file in demo_folder().glob(pattern)}
    for table in ("phones.ctm", "utt2spk"):
        rows = map(str.split, (demo_folder() / table).read_text(encoding="utf-8").splitlines())
        lines = [" ".join([*row[:4], *map(spell, row[4:])]) for row in rows if row[0] in names]
        (folder / table).write_text("\n".join(lines), encoding="utf-8")
    return Source(str(folder))


@pytest.fixture(scope="session")
def corpora(tmp_path_factory):
    """Parts of the demo: 12 utterances of four voices, and two "languages" of other sentences."""
    root = tmp_path_factory.mktemp("corpora")
    return {
        "few": _part_of_demo(root / "few", "audio/*_0[1-3].ogg"),
        "plain": _part_of_demo(root / "plain", "audio/*_1?.ogg"),
        "spelt": _part_of_demo(
            root / "spelt", "audio/*_2[0-5].ogg", lambda p: p if p == "sil" else f"{p[0]}_"
        ),
    }


@pytest.fixture(scope="session")
def network(extra, corpora, tmp_path_factory):
    """The folder of a network of both languages."""
    settings = NetworkSettings(width=96, dimensions=12, epochs=8)
    folder = tmp_path_factory.mktemp("runs") / "net"
    store.save_new(train_network([corpora["plain"], corpora["spelt"]], settings), folder)
    return folder
