"""The Python functions for recognisers and fusions."""

import os
from collections.abc import Sequence
from typing import Any

from auddash.api import _front_end_of, load
from auddash.facades.corpus import AnyPath, Corpora, Corpus, source_of
from auddash.facades.run import Run
from engine.models.fusion import fusing
from engine.models.network import training
from engine.models.network.settings import divided


def train_network(corpora: Corpora, **settings: Any) -> Run:
    """Train a phone recogniser with a bottleneck. The run is in memory until it is saved.

    Args:
        corpora: An aligned corpus, or a list with one for each language.
        settings: `seed`, `dimensions`, `width` and `epochs`, and the front end's.
    """
    several = [corpora] if isinstance(corpora, Corpus | str | os.PathLike) else list(corpora)
    chosen = divided(_front_end_of(several) | settings)
    return Run(training.train_network([source_of(each) for each in several], *chosen))


def fuse(
    runs: Sequence[Run | AnyPath],
    weights: Sequence[float] | None = None,
    corpus: Corpora | None = None,
) -> Run:
    """Join the posteriorgrams of runs or of their folders, as a run that cannot be trained.

    Args:
        weights: One for each run; they are scaled to a sum of one. By default they are equal.
        corpus: By default, the one that a run is applied to, or else that of the first run which
            is not a recogniser.
    """
    several = [runs] if isinstance(runs, Run | str | os.PathLike) else runs
    members = [run if isinstance(run, Run) else load(run) for run in several]
    applied = next((run._source for run in members if run._source.path), None)
    source = applied if corpus is None else source_of(corpus)
    return Run(fusing.fuse([run._stored() for run in members], weights, source))
