"""A workbench for acoustic unit discovery.

    run = auddash.train("demo")
    run.segments("allison_01"), run.nmi(), run.abx()

Each name is imported when it is first used, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "DPGMM",
    "Corpus",
    "InputError",
    "Run",
    "__version__",
    "dashboard",
    "fuse",
    "import_units",
    "load",
    "open_corpus",
    "set_scheduler",
    "set_threads",
    "study",
    "train",
    "train_network",
]

if TYPE_CHECKING:
    from auddash.api import fuse, import_units, load, open_corpus, study, train, train_network
    from auddash.facades.corpus import Corpus
    from auddash.facades.run import Run
    from auddash.notebook import dashboard
    from engine.cluster.shards import set_scheduler
    from engine.errors import InputError
    from engine.models.dpgmm.estimator import DPGMM
    from engine.workers import set_threads

    __version__: str
else:
    _OUTSIDE_API = {
        "Corpus": "auddash.facades.corpus",
        "Run": "auddash.facades.run",
        "DPGMM": "engine.models.dpgmm.estimator",
        "InputError": "engine.errors",
        "dashboard": "auddash.notebook",
        "set_scheduler": "engine.cluster.shards",
        "set_threads": "engine.workers",
    }

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'auddash' has no attribute {name!r}")
        if name == "__version__":
            return _version()
        return getattr(import_module(_OUTSIDE_API.get(name, "auddash.api")), name)

    def __dir__() -> list[str]:
        return sorted(__all__)

    def _version() -> str:
        from importlib.metadata import PackageNotFoundError, version

        try:
            return version("auddash")
        except PackageNotFoundError:  # a checkout that is not installed
            return "0+unknown"
