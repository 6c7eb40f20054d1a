"""From aligned corpora to the run of a recogniser."""

from collections.abc import Sequence

import numpy as np

from engine import workers
from engine.arrays import Floats
from engine.corpus.corpus import SILENCE, Source
from engine.errors import InputError
from engine.features.bottleneck import Bottleneck, Layers
from engine.features.extra import require_extra
from engine.features.settings import FrontEndSettings
from engine.late import LATE_IMPORT
from engine.models.finished import distinct
from engine.models.network.language import HELD_OUT_EVERY, Language
from engine.models.network.model import Recogniser, RecogniserSnapshot
from engine.models.network.settings import NetworkSettings
from engine.models.protocol import ROWS_PER_JOB, Status, sample_rows
from engine.models.settings import ModelSettings
from engine.progress import Progress, quiet
from engine.runs.speech import Speech
from engine.runs.training import Training

_CONTEXT_SECONDS = np.array([-0.1, -0.07, -0.04, -0.02, 0, 0.02, 0.04, 0.07, 0.1])


def train_network(
    sources: Sequence[Source],
    settings: NetworkSettings | None = None,
    front_end: FrontEndSettings | None = None,
    *,
    progress: Progress = quiet,
) -> Training:
    """Train a network with an output layer for each corpus. The first is the run's own corpus."""
    require_extra("training a network")
    if not sources:
        raise InputError("a network needs at least one aligned corpus")
    settings = settings or NetworkSettings()
    first = Speech.load(sources[0], front_end or FrontEndSettings(), progress=progress)
    corpora, languages = [first.corpus], [Language.of(first)]
    for source in sources[1:]:
        speech = Speech.load(source, first.front_end, progress=progress)
        mine, theirs = ((s.features.dimensions, s.features.frame_rate) for s in (first, speech))
        if mine != theirs:
            raise InputError(f"{source.path}: its frames are not like those of {sources[0].path}")
        corpora.append(speech.corpus)
        languages.append(Language.of(speech))

    with LATE_IMPORT:
        from engine.models.network.descent import BOTTLENECK_LAYERS, descend

    context = np.unique(np.round(_CONTEXT_SECONDS * first.features.frame_rate).astype(np.int64))
    matrices = descend(languages, context, settings, progress)
    below, above = matrices[:BOTTLENECK_LAYERS], matrices[BOTTLENECK_LAYERS:]
    raw = Bottleneck(context, first.features.frame_rate, Layers(tuple(below)))
    sample = [raw(own.features, own.training[sample_rows(len(own.training))]) for own in languages]
    below[-1], above[0] = _decorrelated(below[-1], above[0], np.vstack(sample))

    names = distinct([corpus.name for corpus in corpora])
    units = [
        f"{name}:{phone}" if len(names) > 1 else phone
        for name, language in zip(names, languages, strict=True)
        for phone in language.phones[1:]
    ]
    snapshot = RecogniserSnapshot(
        Status(0, "trained", True, 0.0, sum(len(own.training) for own in languages)),
        np.arange(1 + len(units)),
        _shares(languages),
        Bottleneck(context, first.features.frame_rate, Layers(tuple(below))),
        Layers(tuple(above)),
        np.array([len(language.phones) for language in languages]),
        (SILENCE, *units),
    )
    notes = tuple(
        f"In every {HELD_OUT_EVERY}th aligned utterance of {names[number]}, which was held out, "
        f"{_accuracy(snapshot, number, language):.1%} of the speech frames get the right phone."
        for number, language in enumerate(languages)
        if len(language.held_out)
    )
    model = Recogniser(snapshot, notes)
    return Training(first, "network", ModelSettings(seed=settings.seed), model=model)


def _decorrelated(into: Floats, out_of: Floats, sample: Floats) -> tuple[Floats, Floats]:
    """Turn the bottleneck to its principal axes, for diagonal Gaussians. The outputs stay."""
    axes = np.linalg.eigh(np.cov(sample.T))[1][:, ::-1].astype(np.float32)
    return into @ axes, np.vstack([axes.T @ out_of[:-1], out_of[-1]])


def _shares(languages: Sequence[Language]) -> Floats:
    counts = [np.bincount(o.targets[o.targets >= 0], minlength=len(o.phones)) for o in languages]
    each = [own / own.sum() / len(languages) for own in counts]
    return np.hstack([sum(own[0] for own in each), *(own[1:] for own in each)]).astype(np.float32)


def _accuracy(snapshot: RecogniserSnapshot, number: int, language: Language) -> float:
    start, rows = snapshot.sizes[:number].sum(), language.held_out

    def right(span: slice) -> int:
        scores = snapshot.outputs(snapshot.bottleneck(language.features, rows[span]))
        found = scores[:, start:][:, : len(language.phones)].argmax(axis=1)
        return int(np.count_nonzero(found == language.targets[rows[span]]))

    return sum(workers.run(right, workers.spans(len(rows), ROWS_PER_JOB))) / len(rows)
