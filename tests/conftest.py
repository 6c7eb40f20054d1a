"""Fixtures that all tests share."""

from pathlib import Path

import pytest
from hypothesis import settings

from engine import workers
from engine.corpus.corpus import Source
from engine.features.settings import FrontEndSettings
from engine.runs.speech import Speech

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Start the longest file first, so that no process is left to run it alone."""
    items.sort(key=lambda item: item.path.name != "test_exactness.py")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep the tests' features and runs out of the user's folders."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUDDASH_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("AUDDASH_DATA", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of reference corpora and scores that may lie beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the reference material in ../shared is absent")
    return folder


@pytest.fixture(scope="session")
def demo(private_cache):
    """The demo corpus, through the default front end."""
    return Speech.load(Source("demo"), FrontEndSettings())


@pytest.fixture(autouse=True)
def all_cores():
    """Undo a test's choice of threads."""
    threads = workers.thread_count()
    yield
    if workers.thread_count() != threads:
        workers.set_threads(threads)
