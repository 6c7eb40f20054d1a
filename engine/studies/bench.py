"""What the points of a study share: frames, items and trained models, each made once."""

from collections.abc import Callable
from itertools import islice
from pathlib import Path

from engine.cluster.errors import ClusterError
from engine.corpus.corpus import Source
from engine.errors import InputError, describe
from engine.evaluation.items import Items
from engine.evaluation.settings import AbxSettings
from engine.features.settings import FrontEndSettings
from engine.models.registry import MODELS
from engine.progress import Cancelled, Progress, quiet
from engine.runs import folders, store, train
from engine.runs.provenance import PriorRun, Provenance, TracedTraining
from engine.runs.recipes import RECIPES
from engine.runs.scoring import make_items
from engine.runs.speech import Speech
from engine.runs.store import StoredRun
from engine.runs.training import Training
from engine.studies.corpora import other_languages, part_of
from engine.studies.points import Fit
from engine.studies.settings import About, Options

MOST_ITERATIONS = 1500
"""Where Chen et al. stopped. A run that settles stops sooner."""


def cause_of(error: Exception) -> str:
    """Return why a point failed, or raise `Cancelled` if it was only stopped."""
    is_exiting = isinstance(error, RuntimeError) and "new futures after" in str(error)
    if is_exiting or isinstance(error, Cancelled):  # the pool of threads closes before `atexit`
        raise Cancelled from None
    if isinstance(error, ClusterError):  # no fault of the point's, and the rest would fail too
        raise error
    return describe(error)


class Corpora:
    """The options, opened. Nothing is written but to the cache of features."""

    def __init__(self, about: About, options: Options, progress: Progress = quiet) -> None:
        self.about, self.options = about, options
        self.speech = Speech.load(options.source, options.front_end, progress=progress)
        self.part = part_of(self.speech, options.settings.minutes)
        self.abx = AbxSettings().changed(convention=options.settings.convention)
        self.items: Items | None = None
        if about.uses_abx and (options.items or self.speech.corpus.phones):
            self.items = make_items(self.speech, self.abx, options.items)
        wanted = about.uses_others and (self.items is not None or not about.uses_abx)
        self.others, self.notes_on_others = (
            other_languages(self.speech, options.others, progress) if wanted else ([], [])
        )


class Bench:
    """Only a cache: a point's row is the same on a new bench as on one that has been used."""

    def __init__(self, corpora: Corpora, folder: Path) -> None:
        self.corpora, self._runs = corpora, folder / "runs"
        self._failures: dict[Fit, str] = {}
        self._heard: dict[object, Speech] = {}

    def has(self, fit: Fit) -> bool:
        """Return whether a model is trained already."""
        return folders.is_run(self._runs / fit.key)

    def run(self, fit: Fit, progress: Progress) -> StoredRun:
        """Return a model from its folder, after training it if it is not there."""
        folder, receipt = self._runs / fit.key, self._runs / f"{fit.key}.txt"
        if fit in self._failures:
            raise InputError(self._failures[fit])
        if not self.has(fit):
            try:
                training = self._train(fit, progress)
            except Exception as error:
                self._failures[fit] = cause_of(error)
                raise InputError(self._failures[fit]) from error
            receipt.unlink(missing_ok=True)
            folders.write_whole(receipt, store.save_new(training, folder))
        stored = StoredRun.open(folder)
        if receipt.is_file() and receipt.read_text(encoding="utf-8") != stored.checkpoint:
            raise InputError(f"{folder}: has changed since the study trained it; move it elsewhere")
        return stored

    def heard_by(self, fit: Fit, progress: Progress) -> Speech:
        """Return the study's corpus through the front end of a model."""
        corpus = self.corpora.speech.corpus
        if fit.prior:
            return self.heard_by(fit.prior, progress)
        if fit.on:
            front_end = self.run(fit, progress).front_end
            return self._once(fit.on, lambda: Speech.of(corpus, front_end, progress=progress))
        if fit.bottleneck:
            network = str(self.run(fit.bottleneck, progress).folder)
            settings = FrontEndSettings().changed(bottleneck=network)
            return self._once(network, lambda: Speech.of(corpus, settings, progress=progress))
        return self.corpora.speech

    def _once(self, key: object, make: Callable[[], Speech]) -> Speech:
        if key not in self._heard:
            self._heard = {key: make()}  # points that share frames come one after another
        return self._heard[key]

    def _train(self, fit: Fit, progress: Progress) -> Training:
        options = self.corpora.options
        sources = [self.corpora.others[place].corpus.source for place in fit.on]
        if fit.kind == "network":
            from engine.models.network.settings import NetworkSettings
            from engine.models.network.training import train_network

            own = NetworkSettings().changed(seed=fit.seed)
            return train_network(sources, own, options.front_end, progress=progress)

        if len(sources) > 1:
            speech = Speech.load(Source.joined(*sources), options.front_end, progress=progress)
        else:
            speech = self.corpora.others[fit.on[0]] if fit.on else self.heard_by(fit, progress)
        prior = None
        if fit.prior:
            source = self.run(fit.prior, progress)
            prior = PriorRun(str(source.folder), source.name, source.kind, source.snapshot)
        paper = RECIPES["paper"].settings if fit.kind == "dpgmm" else {}
        settings = MODELS[fit.kind].settings().changed(**paper | dict(fit.settings), seed=fit.seed)
        is_own = speech is self.corpora.speech
        part = self.corpora.part if is_own else part_of(speech, options.settings.minutes)
        training = TracedTraining(
            part, fit.kind, settings, Provenance(prior=prior), progress=progress
        )
        for row in islice(train.steps(training, None), MOST_ITERATIONS):
            progress(f"iteration {row.iteration}, {row.units} units", 0)
        return training
