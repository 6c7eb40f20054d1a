"""From stored runs to the run of their fusion."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine import workers
from engine.arrays import Floats, Ints
from engine.corpus.corpus import Source
from engine.corpus.opening import open_corpus
from engine.errors import InputError
from engine.features.features import Features
from engine.models.finished import distinct
from engine.models.fusion.frames import FusedFrames, needs_features
from engine.models.fusion.model import FusedSnapshot, Fusion, Member
from engine.models.protocol import ROWS_PER_JOB, SILENCE_UNIT, Snapshot, Status
from engine.models.settings import ModelSettings
from engine.progress import Progress, quiet
from engine.runs.speech import Speech
from engine.runs.store import StoredRun
from engine.runs.training import Training

_MOST_COUNTED_JOBS = 50


def fuse(
    runs: Sequence[StoredRun],
    weights: Sequence[float] | None = None,
    source: Source | None = None,
    *,
    progress: Progress = quiet,
) -> Training:
    """Fuse runs on a corpus: by default, that of the first which is not a recogniser.

    The weights, which are equal by default, are scaled to a sum of one.
    """
    shares = _scaled(weights, len(runs))
    read = _owner(runs).speech(source or Source(""), progress=progress).corpus
    corpus = replace(open_corpus(read.source), notes=read.notes)  # all, though an import has less
    for run in runs:
        if not (run.front_end.ready_made or corpus.has_audio):
            raise InputError(f"{run.folder}: needs audio; give --corpus AUDIO --features DIR")
    front_end = FusedFrames.of(tuple(run.kind for run in runs), tuple(r.front_end for r in runs))
    speech = Speech.of(corpus, front_end, progress=progress)
    names = distinct([run.name for run in runs])
    members = tuple(
        Member(name, run.kind, share, run.snapshot)
        for name, run, share in zip(names, runs, shares, strict=True)
    )
    ids, status = _ids(members), Status(0, "fused", True, 0.0, len(speech.features.frames))
    snapshot = FusedSnapshot(status, ids, np.zeros(len(ids), np.float32), members)
    snapshot = replace(snapshot, unit_shares=_unit_shares(snapshot, speech.features, progress))
    listed = ", ".join(f"{member.name} ({member.weight:.3g})" for member in members)
    model = Fusion(snapshot, (f"The runs and their weights are {listed}.",))
    return Training(speech, "fusion", ModelSettings(), model=model)


def _scaled(weights: Sequence[float] | None, count: int) -> list[float]:
    if count < 2:
        raise InputError("a fusion needs at least two runs")
    weights = [1.0] * count if weights is None else weights
    if len(weights) != count:
        raise InputError(f"{count} runs need {count} weights, not {len(weights)}")
    if not all(weight > 0 for weight in weights) or not math.isfinite(sum(weights)):
        raise InputError(f"weights must be numbers above 0, not {', '.join(map(str, weights))}")
    return [weight / sum(weights) for weight in weights]


def _owner(runs: Sequence[StoredRun]) -> StoredRun:
    """Return the run that says how the corpus is read."""
    ready = [run for run in runs if needs_features(run.front_end)]
    for run in ready:
        if _folders(run.source) != _folders(ready[0].source):
            raise InputError(
                f"{run.folder}: was trained on other .npy features than {ready[0].folder}; "
                "export its posteriorgrams and import them first"
            )
    return next(iter([*ready, *(run for run in runs if run.kind != "network"), *runs]))


def _folders(source: Source) -> list[str]:
    """Return where its ready-made features lie."""
    return [own.features or own.path for own in [part for _, part in source.parts] or [source]]


def _ids(members: tuple[Member, ...]) -> Ints:
    """Number the columns. The silence that wins in a pause is the fusion's silence unit."""
    weights = np.concatenate([m.weight * (m.snapshot.unit_ids == SILENCE_UNIT) for m in members])
    is_silence = (np.arange(len(weights)) == weights.argmax()) & (weights > 0)
    return np.where(is_silence, SILENCE_UNIT, np.cumsum(~is_silence))


def _unit_shares(snapshot: Snapshot, features: Features, progress: Progress) -> Floats:
    """Return each unit's share of stretches that are spread over the corpus."""
    spans = workers.spans(len(features.frames), ROWS_PER_JOB)
    winners = workers.run(
        lambda rows: snapshot.posteriorgram(features, rows).argmax(axis=1),
        spans[:: math.ceil(len(spans) / _MOST_COUNTED_JOBS)],
        progress=progress,
        task="Fusing",
    )
    counts = np.bincount(np.concatenate(winners), minlength=len(snapshot.unit_ids))
    return (counts / counts.sum()).astype(np.float32)
