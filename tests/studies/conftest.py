"""Corpora so small that a whole study takes a second."""

import pytest

from engine.studies import bench
from tests.studies.made_up import made_up, part_of_demo


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    return made_up(tmp_path_factory.mktemp("corpora") / "toy")


@pytest.fixture(scope="session")
def spoken(tmp_path_factory):
    """Three "languages" of audio, which have no sentence in common."""
    root = tmp_path_factory.mktemp("spoken")
    patterns = {"ours": "[cj]*_0[1-4]", "=theirs$x$": "[cj]*_1[0-2]", "third": "l*_2[0-3]"}
    return [part_of_demo(root / name, pattern) for name, pattern in patterns.items()]


@pytest.fixture
def iterations(monkeypatch):
    """Stop runs early, where it does not matter that they have not settled."""
    monkeypatch.setattr(bench, "MOST_ITERATIONS", 8)
    return 8
