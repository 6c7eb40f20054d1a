"""Training a recogniser, and its posteriorgrams on other speech."""

from dataclasses import replace

import numpy as np
import pytest

from engine import workers
from engine.corpus.corpus import Source
from engine.errors import InputError
from engine.evaluation.settings import AbxSettings
from engine.features.bottleneck import with_context
from engine.models.network.settings import NetworkSettings
from engine.models.network.training import train_network
from engine.runs import starting, store
from engine.runs.scoring import AbxTest, make_items
from engine.runs.store import StoredRun


def test_it_recognises_the_phones_of_both_languages(network, corpora):
    stored = StoredRun.open(network)
    speech, snapshot = stored.speech(corpora["few"]), stored.snapshot
    names = np.array([snapshot.name(unit) for unit in snapshot.unit_ids])
    posteriors = snapshot.posteriorgram(speech.features, slice(None))
    np.testing.assert_allclose(posteriors.sum(axis=1), 1, atol=1e-5)
    assert names[0] == "sil" and (posteriors[~speech.features.speech, 0] == 1).all()
    truth = np.array([*speech.reference.phones, "sil"])[speech.reference.row_phone]
    spoken = truth != "sil"
    for language, spell in ("plain", str), ("spelt", lambda phone: f"{phone[0]}_"):
        own = np.char.startswith(names, f"{language}:")
        found = names[own][posteriors[spoken][:, own].argmax(axis=1)]
        assert np.mean(found == [f"{language}:{spell(phone)}" for phone in truth[spoken]]) > 0.4


def test_its_posteriorgrams_beat_mfccs_across_speakers(network):
    stored = StoredRun.open(network)
    speech, settings = stored.speech(Source("demo")), AbxSettings()
    items = make_items(speech, settings)
    ours, mfccs = (AbxTest(speech, s, items, settings).score() for s in (stored.snapshot, None))
    assert ours.across.error < mfccs.across.error


def test_numpy_computes_what_torch_trained(network, corpora):
    import torch

    from engine.models.network.descent import _forward

    stored = StoredRun.open(network)
    features, snapshot = stored.speech(corpora["few"]).features, stored.snapshot
    matrices = map(torch.tensor, (*snapshot.bottleneck.layers.matrices, *snapshot.outputs.matrices))
    inputs = torch.tensor(with_context(features, slice(0, 300), snapshot.bottleneck.context))
    expected = _forward([[matrix[:-1].T, matrix[-1]] for matrix in matrices], inputs)
    found = snapshot.outputs(snapshot.bottleneck(features, slice(0, 300)))
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_the_seed_alone_decides_the_weights(extra, corpora):
    def weights(seed, threads):
        workers.set_threads(threads)
        settings = NetworkSettings(width=32, epochs=1, seed=seed)
        return train_network([corpora["few"]], settings).snapshot.state()["outputs.1"]

    assert np.array_equal(weights(0, 1), weights(0, 3))
    assert not np.allclose(weights(0, 1), weights(1, 1))


def test_it_reopens_whole_and_read_only(network, tmp_path):
    training = starting.reopen(network, Source(""))
    assert training.model.read_only and "held out" in training.model.notes[0]
    with pytest.raises(InputError, match="read-only"):
        training.step()
    store.save_new(training, tmp_path / "copy")
    again = StoredRun.open(tmp_path / "copy").training(Source(""))
    for name, array in training.snapshot.state().items():
        assert np.array_equal(again.model.snapshot().state()[name], array)


def test_a_corpus_needs_enough_of_an_alignment(extra, corpora, tmp_path):
    (tmp_path / "short.ctm").write_text(
        "cori_01 1 0.3 0.2 a\ncori_01 1 0.5 0.2 b\n", encoding="utf-8"
    )
    with pytest.raises(InputError, match="needs 200 frames of aligned speech"):
        train_network([replace(corpora["few"], alignment=str(tmp_path / "short.ctm"))])
    with pytest.raises(InputError, match="has no phone alignment"):
        train_network([corpora["few"], replace(corpora["plain"], tiers=(("phones", "other"),))])
