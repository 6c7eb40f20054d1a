"""The papers' experiments, for Python users."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from auddash.facades.corpus import AnyPath, Corpora, Corpus, path_of, source_of, text_of
from engine.progress import Cancelled
from engine.studies.settings import Options
from engine.studies.study import Study


def run_study(
    name: str,
    corpus: Corpora,
    folder: AnyPath,
    others: Corpora,
    items: AnyPath | None,
    callback: Callable[[dict[str, Any]], object] | None,
    settings: dict[str, Any],
) -> dict[str, Any]:
    """Do as `auddash.study` says."""
    several = [others] if isinstance(others, Corpus | str | os.PathLike) else others
    options = Options(
        source_of(corpus), others=tuple(map(source_of, several)), items=text_of(items)
    )
    study, told = Study(name, options.changed(**settings), path_of(folder)), None

    def progress(task: str, fraction: float) -> None:
        nonlocal told
        if callback and study.results is not told:
            told = study.results
            if callback(study.summary() | {"time_left": study.time_left}):
                raise Cancelled

    with suppress(Cancelled):
        study.run(progress)
    return study.summary()
