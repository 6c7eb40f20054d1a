"""The Python functions: facades over `engine.runs`, as the command line is."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from auddash.facades.corpus import AnyPath, Corpora, Corpus, path_of, source_of, text_of
from auddash.facades.run import Callback, Run
from engine.cluster.errors import ClusterError
from engine.corpus.corpus import Source, SpeakerRule
from engine.errors import InputError
from engine.features.settings import FrontEndSettings
from engine.models.fusion import fusing
from engine.models.network import training as networks
from engine.models.network.settings import divided
from engine.progress import Cancelled
from engine.runs import starting
from engine.runs.speech import Speech
from engine.runs.store import StoredRun
from engine.studies.settings import Options


def open_corpus(
    path: AnyPath,
    *,
    alignment: AnyPath | None = None,
    features: AnyPath | None = None,
    frame_rate: float | None = None,
    speakers: SpeakerRule = "auto",
    leave_out: str | Iterable[str] = (),
    tiers: Mapping[str, str] | None = None,
    **front_end: Any,
) -> Corpus:
    """Read a folder of audio or of `.npy` features, or `demo`, and compute its frames.

    Args:
        alignment: A file or folder of annotations, in place of the corpus's own.
        features: A folder of frames × dimensions `.npy` files, to use in place of MFCCs.
        frame_rate: Frames a second of `.npy` features; 100 by default.
        speakers: What tells the speakers apart.
        leave_out: Any of `speaker:NAME`, `channel:N` and `file:PATH`, which may hold `*`.
        tiers: The kind of some tiers, by name: `phone`, `word`, `sentence` or `other`.
        front_end: `speech_detection`, `normalise` or `vtln` as False turns that step off.
            `encoder` or `bottleneck` names a network whose frames replace the MFCCs.
    """
    source = Source(
        os.fspath(path),
        alignment=text_of(alignment),
        features=text_of(features),
        frame_rate=frame_rate,
        speakers=speakers,
        leave_out=(leave_out,) if isinstance(leave_out, str) else tuple(leave_out),
        tiers=tuple((tiers or {}).items()),
    )
    return Corpus(Speech.load(source, FrontEndSettings().changed(**front_end)))


def train(
    corpus: Corpora,
    *,
    model: str | None = None,
    recipe: str | None = None,
    prior_from: Run | AnyPath | None = None,
    iterations: int | None = None,
    callback: Callback | None = None,
    heldout: Corpora | None = None,
    **settings: Any,
) -> Run:
    """Find the units of a corpus. The run is in memory until it is saved.

    Args:
        corpus: One from `open_corpus`, a path to open with the defaults, or a list of either.
        model: One that `auddash train --model` takes; by default `dpgmm`.
        recipe: In place of a model, one with its settings and front end, such as `paper`.
        prior_from: A run whose posterior is the prior. It gives the front end, and the default
            model and settings.
        iterations: How many to take. By default, until the model has settled.
        callback: Called with the run after each iteration. A true result stops training.
        heldout: A corpus whose mean log density, in nats, is the trace's `heldout_loglik`.
        settings: The model's, such as `seed`, `alpha` or `units`, and the front end's.
    """
    prior = prior_from if isinstance(prior_from, Run | None) else load(prior_from)
    training = starting.begin(
        corpus._speech if isinstance(corpus, Corpus) else source_of(corpus),
        model,
        _front_end_of(corpus) | settings,
        recipe=recipe,
        prior_from=prior._stored() if prior else None,
    )
    run = Run(training)
    try:
        return run.train(iterations=iterations, callback=callback, heldout=heldout)
    except (ClusterError, KeyboardInterrupt) as error:
        if run.iteration:  # the caller has no other hold of it
            error.add_note(
                f"Iteration {run.iteration} is saved. To go on: "
                f"auddash.load({str(run._on_disk())!r}).train()"
            )
        raise


def load(folder: AnyPath, corpus: Corpora | None = None) -> Run:
    """Read a saved run. `corpus` is its own if that has moved, or another to apply it to."""
    run = Run(StoredRun.open(path_of(folder)))
    return run if corpus is None else run.apply(corpus)


def import_units(
    units: AnyPath, corpus: Corpus | AnyPath, *, frame_rate: float | None = None
) -> Run:
    """Make a run, which cannot be trained, of another system's units for a corpus.

    Args:
        units: JSON Lines, a fairseq `.km`, a CTM, or a folder of `.npy` ids or posteriorgrams.
        frame_rate: The units' frames a second. By default it is found from the audio's length.
    """
    return Run(starting.imported(path_of(units), replace(source_of(corpus), frame_rate=frame_rate)))


def train_network(corpora: Corpora, **settings: Any) -> Run:
    """Train a phone recogniser with a bottleneck. The run is in memory until it is saved.

    Args:
        corpora: An aligned corpus, or a list with one for each language.
        settings: `seed`, `dimensions`, `width` and `epochs`, and the front end's.
    """
    several = _listed(corpora)
    chosen = divided(_front_end_of(several) | settings)
    return Run(networks.train_network([source_of(each) for each in several], *chosen))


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
    members = [run if isinstance(run, Run) else load(run) for run in _listed(runs)]
    applied = next((run._source for run in members if run._source.path), None)
    source = applied if corpus is None else source_of(corpus)
    return Run(fusing.fuse([run._stored() for run in members], weights, source))


def study(
    name: str,
    corpus: Corpora,
    folder: AnyPath,
    *,
    others: Corpora = (),
    items: AnyPath | None = None,
    callback: Callable[[dict[str, Any]], object] | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Repeat one of the papers' experiments, and return what `auddash study --json` prints.

    Args:
        name: `features`, `components`, `priors` or `transfer`.
        folder: For its tables, figure and runs. Points that are finished there are not done again.
        others: Aligned corpora of other languages, for `features` and `transfer`; else the demo.
        items: An ABX item file, in place of the alignment.
        callback: Called before each point with the result so far, and `time_left`. A true result
            stops the study.
        settings: `seeds`, `minutes`, `convention`, and the front end's.
    """
    from engine.studies.study import Study  # which loads Matplotlib

    sources = tuple(map(source_of, _listed(others)))
    options = Options(source_of(corpus), others=sources, items=text_of(items))
    queue = Study(name, options.changed(**_front_end_of(corpus) | settings), path_of(folder))
    told = None

    def progress(task: str, fraction: float) -> None:
        nonlocal told
        if callback and queue.results is not told:
            told = queue.results
            if callback(queue.summary() | {"time_left": queue.time_left}):
                raise Cancelled

    with suppress(Cancelled):
        queue.run(progress)
    return queue.summary()


def _listed(given: Any) -> list[Any]:
    """Return one corpus or run, or several, as a list."""
    return [given] if isinstance(given, Corpus | Run | str | os.PathLike) else list(given)


def _front_end_of(corpora: Corpora) -> dict[str, Any]:
    """Return the settings, other than defaults, that open corpora were given. They must agree."""
    opened = [each for each in _listed(corpora) if isinstance(each, Corpus)]
    own = [each._speech.front_end.settings.to_dict() for each in opened]
    if any(each != own[0] for each in own):
        raise InputError("corpora that are used together must be opened with the same front end")
    return dict(own[0].items() - FrontEndSettings().to_dict().items()) if own else {}
