import pytest

from engine.cluster import shards
from tests.app.conftest import auddash, browser, dashboard  # noqa: F401
from tests.cluster.loopback import Loopback
from tests.neural.conftest import corpora, extra, random_models  # noqa: F401


@pytest.fixture(scope="package")
def cluster(tmp_path_factory):
    """Two unequal workers. A test leaves as many."""
    with Loopback(tmp_path_factory.mktemp("cluster")) as own:
        own.add(1, 2)
        yield own


@pytest.fixture(autouse=True)
def back_to_threads():
    yield
    shards.set_scheduler(None)
