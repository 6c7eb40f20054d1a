"""Small corpora, and a library of each test's own."""

import numpy as np
import pytest


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("AUDDASH_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def blobs(tmp_path):
    """Makes a corpus of ready-made features, with the utterances a, b and c of about 7 s."""

    def make(name="blobs", seed=0, dimensions=2):
        folder, rng = tmp_path / name, np.random.default_rng(seed)
        folder.mkdir(parents=True)
        for utterance in "abc":
            centres = 9 * rng.integers(3, size=(700 + seed, dimensions))
            np.save(folder / f"{utterance}.npy", rng.normal(size=centres.shape) + centres)
        return folder

    return make
