import pytest

from engine.listening.index import Index
from tests.listening.made_up import snapshot_of, tones


@pytest.fixture(scope="session")
def speech(tmp_path_factory):
    return tones(tmp_path_factory.mktemp("tones"))


@pytest.fixture(scope="session")
def index(speech):
    return Index.of(speech, snapshot_of())
