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
from engine.models.registry import DEFAULT_MODEL, IMPORTED, model_named
from engine.models.settings import ModelSettings
from engine.progress import Progress, quiet
from engine.runs import library, store
from engine.runs.applied import AppliedRun
from engine.runs.folders import claimed, is_run
from engine.runs.scoring import AbxTest, make_items
from engine.runs.speech import Speech
from engine.runs.store import StoredRun
from engine.runs.training import Training

Chosen = Mapping[str, Any]
"""The settings that the user gave, by name, of the front end and of one other group."""


def begin(
    source: Source, kind: str | None, chosen: Chosen, *, progress: Progress = quiet
) -> Training:
    """Start a new chain on a corpus."""
    kind = kind or DEFAULT_MODEL
    front_end, own = _divide(chosen)
    settings = model_named(kind).settings().changed(**own)
    speech = Speech.load(source, FrontEndSettings(**front_end), progress=progress)
    return Training(speech, kind, settings, progress=progress)


def resume(
    folder: Path, source: Source, kind: str | None, chosen: Chosen, *, progress: Progress = quiet
) -> Training:
    """Take up a stored chain. Of its settings, only the live ones may differ."""
    stored = StoredRun.open(folder)
    fixed = {
        "model": stored.kind,
        **stored.front_end.settings.to_dict(),
        **stored.settings.to_dict(),
    }
    for name, value in ({"model": kind or stored.kind} | dict(chosen)).items():
        if name not in stored.settings.live and value != fixed.get(name, value):
            raise InputError(f"{folder}: its {name} is {fixed[name]}, which --resume cannot change")
    settings = stored.settings.changed(**_divide(chosen)[1])
    training = stored.training(source, progress=progress)
    training.configure(settings)
    return training


def begin_or_resume(source: Source, chosen: Chosen, *, progress: Progress = quiet) -> Training:
    """Start the default model on a corpus or, if the path is a run's, take that up."""
    if is_run(folder := absolute(source.path)) and source.path != DEMO:
        return reopen(folder, replace(source, path=""), progress=progress)
    return begin(source, None, chosen, progress=progress)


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

    audio = replace(source, frame_rate=None)
    speech = import_units(units, audio, frame_rate=source.frame_rate, progress=progress)
    return Training(speech, IMPORTED, ModelSettings())


def hold_out(training: Training, source: Source, *, progress: Progress = quiet) -> None:
    """Score another corpus at each iteration, through the training corpus's front end."""
    source = replace(source, frame_rate=training.speech.corpus.source.frame_rate)
    features = Speech.load(source, training.speech.front_end, progress=progress).features
    try:
        training.snapshot.mean_log_density(features)
    except InputError as error:
        raise InputError(f"{source.path}: {error}") from error
    training.heldout = features


def abx_test(
    target: str, other: Source, item_file: str | None, chosen: Chosen, *, progress: Progress = quiet
) -> AbxTest:
    """Set up the test of a run, on `other` if that has a path, or of a corpus's frames."""
    front_end, own = _divide(chosen)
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
        speech = Speech.load(source, FrontEndSettings(**front_end), progress=progress)
    return AbxTest(speech, snapshot, make_items(speech, settings, item_file), settings)


def _divide(chosen: Chosen) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the front end's settings, and the others."""
    names = FrontEndSettings().to_dict()
    return (
        {name: value for name, value in chosen.items() if name in names},
        {name: value for name, value in chosen.items() if name not in names},
    )
