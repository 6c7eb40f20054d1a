"""From what a user names (paths, and settings by name) to a training or a test."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from engine.corpus.corpus import Source
from engine.corpus.files import DEMO, absolute
from engine.errors import InputError
from engine.evaluation.settings import AbxSettings
from engine.features.settings import FrontEndSettings
from engine.models.registry import DEFAULT_MODEL, IMPORTED, MODELS, model_named
from engine.models.settings import ModelSettings
from engine.progress import Progress, quiet
from engine.runs import library, store, whereabouts
from engine.runs.applied import AppliedRun
from engine.runs.folders import claimed, is_run
from engine.runs.provenance import PriorRun, Provenance, TracedTraining, provenance_of, takes_prior
from engine.runs.recipes import recipe_named
from engine.runs.scoring import AbxTest, make_items
from engine.runs.speech import Speech
from engine.runs.store import StoredRun
from engine.runs.training import Training

Chosen = Mapping[str, Any]
"""The settings that the user gave, by name, of the front end and of one other group."""


def begin(
    corpus: Source | Speech,
    kind: str | None,
    chosen: Chosen,
    *,
    recipe: str | None = None,
    prior_from: Path | StoredRun | None = None,
    progress: Progress = quiet,
) -> Training:
    """Start a new chain on a corpus, which keeps the frames that it has if they are those wanted.

    `chosen` overrides a recipe, and a recipe the settings of the run that the prior is from.
    """
    if recipe:
        if kind:
            raise InputError("a recipe has its own model; name one or the other")
        made = recipe_named(recipe)
        kind, chosen = made.kind, {**made.front_end, **made.settings, **chosen}
    source = corpus.corpus.source if isinstance(corpus, Speech) else corpus
    front_end, own = FrontEndSettings.divide(chosen)
    prior = None
    if prior_from:
        stored = StoredRun.open(prior_from) if isinstance(prior_from, Path) else prior_from
        kind, prior = kind or stored.kind, _prior(stored)
        settings = _heirs_settings(stored, kind, front_end, own)
        speech = stored.load(stored.at_its_rate(source), progress)
    else:
        kind = kind or DEFAULT_MODEL
        settings = model_named(kind).settings().changed(**own)
        wanted = FrontEndSettings().changed(**front_end)
        if isinstance(corpus, Speech) and corpus.front_end.settings.to_dict() == wanted.to_dict():
            speech = corpus
        else:
            speech = Speech.load(source, wanted, progress=progress)
    return TracedTraining(speech, kind, settings, Provenance(recipe, prior), progress=progress)


def _prior(stored: StoredRun) -> PriorRun:
    if not takes_prior(stored.kind):
        able = ", ".join(filter(takes_prior, MODELS))
        raise InputError(f"{stored.folder}: its model is {stored.kind}; a prior comes from {able}")
    folder = str(stored.folder.resolve()) if stored.checkpoint else None
    return PriorRun(folder, stored.name, stored.kind, stored.snapshot)


def _heirs_settings(stored: StoredRun, kind: str, front_end: Chosen, own: Chosen) -> ModelSettings:
    """Return the settings of a run that inherits: by default, those of its source."""
    settings = model_named(kind).settings()
    if not takes_prior(kind):
        raise InputError(f"{kind} takes no prior; {', '.join(filter(takes_prior, MODELS))} can")
    theirs = stored.settings.to_dict()
    fixed = stored.front_end.settings.to_dict() | {n: theirs[n] for n in stored.settings.of_prior}
    _check_same(stored.folder, fixed, {**front_end, **own}, "comes with its prior")
    shared = (theirs.keys() & settings.to_dict().keys()) - set(settings.not_inherited)
    return settings.changed(**{name: theirs[name] for name in shared} | dict(own))


def resume(
    folder: Path,
    source: Source,
    kind: str | None,
    chosen: Chosen,
    *,
    recipe: str | None = None,
    prior_from: Path | None = None,
    progress: Progress = quiet,
) -> Training:
    """Take up a stored chain. Of all that it began with, only the live settings may differ."""
    stored = StoredRun.open(folder)
    began = stored.provenance
    fixed = {"model": stored.kind, "recipe": began.recipe, "prior": began.prior and began.prior.run}
    said = {"model": kind, "recipe": recipe, "prior": prior_from and str(prior_from.resolve())}
    _check_same(folder, fixed, {name: value for name, value in said.items() if value})
    settings = later_settings(stored, chosen)
    training = stored.training(source, progress=progress)
    training.configure(settings)
    return training


def later_settings(run: StoredRun | Training, chosen: Chosen) -> ModelSettings:
    """Return the settings that a run goes on with, or raise `InputError` if a fixed one differs."""
    settings = run.settings
    where = run.folder if isinstance(run, StoredRun) else "the run"
    front_end = run.front_end if isinstance(run, StoredRun) else run.speech.front_end
    fixed = {name: value for name, value in settings.to_dict().items() if name not in settings.live}
    _check_same(where, front_end.settings.to_dict() | fixed, chosen)
    return settings.changed(**FrontEndSettings.divide(chosen)[1])


def _check_same(
    run: Path | str, fixed: Chosen, chosen: Chosen, why: str = "only a new run can change"
) -> None:
    for name, value in chosen.items():
        if name in fixed and value != fixed[name]:
            held = "not set" if fixed[name] in (None, "") else fixed[name]
            raise InputError(f"{run}: its {name} is {held}, which {why}")


def begin_or_resume(
    source: Source, kind: str | None, chosen: Chosen, *, progress: Progress = quiet
) -> Training:
    """Start a model on a corpus or, if the path is a run's, take that up."""
    if is_run(folder := absolute(source.path)) and source.path != DEMO:
        return reopen(folder, replace(source, path=""), progress=progress)
    return begin(source, kind, chosen, progress=progress)


def reopen(folder: Path, source: Source, *, progress: Progress = quiet) -> Training:
    """Take up a run on its own corpus, or apply it to another or to one that has changed."""
    stored = StoredRun.open(folder)
    library.remember(folder)
    speech = stored.speech(source, progress=progress)
    is_own = stored.is_own(source)
    if (is_own or stored.has_lost_its_corpus) and not stored.imprint.change(speech):
        if is_own:
            training = stored.take_up(speech, progress=progress)
        else:  # under a new name, it was read without the run's own options
            training = stored.training(source, progress=progress)
        if stored.has_lost_its_corpus:  # keep its new place
            with suppress(InputError, OSError), claimed(folder, new=False):
                training.origin = folder, store.save(training, folder)
        return training
    return AppliedRun(stored, speech)


def imported(units: Path, source: Source, *, progress: Progress = quiet) -> Training:
    """Make a read-only run of another system's units. `source.frame_rate` is theirs."""
    from engine.models.imported.importing import import_units

    if source.parts:
        raise InputError(f"{source.path}: units are imported for one corpus at a time")
    audio = replace(source, frame_rate=None)
    speech = import_units(units, audio, frame_rate=source.frame_rate, progress=progress)
    return Training(speech, IMPORTED, ModelSettings())


def hold_out(training: Training, source: Source | None, *, progress: Progress = quiet) -> None:
    """Score another corpus at each iteration, through the training corpus's front end.

    Given None, score the one that the run had before, if it had one and that is still there.
    """
    if source is None:
        source = provenance_of(training).heldout
        if source is None or training.heldout or whereabouts.lost(source):
            return
    source = replace(
        source, frame_rate=source.frame_rate or training.speech.corpus.source.frame_rate
    )
    speech = Speech.load(source, training.speech.front_end, progress=progress)
    try:
        training.snapshot.mean_log_density(speech.features)
    except InputError as error:
        raise InputError(f"{source.path}: {error}") from error
    training.heldout = speech.features
    if isinstance(training, TracedTraining):
        training.provenance = replace(training.provenance, heldout=speech.corpus.source)


def abx_test(
    target: str, other: Source, item_file: str | None, chosen: Chosen, *, progress: Progress = quiet
) -> AbxTest:
    """Set up the test of a run, on `other` if that has a path, or of a corpus's frames."""
    front_end, own = FrontEndSettings.divide(chosen)
    settings, snapshot = AbxSettings().changed(**own), None
    if is_run(Path(target)):
        if front_end:
            raise InputError(f"{target}: is a run, whose {next(iter(front_end))} cannot change")
        stored = StoredRun.open(Path(target))
        speech, snapshot = stored.speech(other, progress=progress), stored.snapshot
    elif other.path:
        raise InputError(f"{target}: is not a run, so it cannot be applied to {other.path}")
    else:
        source = replace(other, path=target)
        speech = Speech.load(source, FrontEndSettings().changed(**front_end), progress=progress)
    return AbxTest(speech, snapshot, make_items(speech, settings, item_file), settings)
