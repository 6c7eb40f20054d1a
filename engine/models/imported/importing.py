"""From another system's files of units to the speech of a read-only run."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from engine.arrays import Floats
from engine.corpus import limits
from engine.corpus.corpus import SAMPLE_RATE, Source, Utterance
from engine.corpus.files import is_ctm
from engine.corpus.opening import open_corpus
from engine.errors import InputError
from engine.evaluation.labels import bounds_of
from engine.features.settings import FrontEndSettings
from engine.models.imported.arrays import read_arrays
from engine.models.imported.frames import DECODER_SECONDS, ImportedFrames, joined
from engine.models.imported.intervals import read_intervals
from engine.models.imported.rates import fitting_rate
from engine.models.imported.sequences import MOST_UNITS, UnitSequence, check_size
from engine.models.imported.targets import Target, Targets
from engine.models.imported.text import read_jsonl, read_km
from engine.progress import Progress, quiet
from engine.runs.speech import Speech

Matched = list[tuple[UnitSequence, Target]]


def import_units(
    units: Path, source: Source, *, frame_rate: float | None = None, progress: Progress = quiet
) -> Speech:
    """Read a `.jsonl`, `.km` or `.ctm` file, or a folder of `.npy` files, for a corpus.

    The result has the utterances that there are units for. Without a `frame_rate`, the one usual
    rate that fits the audio is taken.
    """
    limits.check_frame_rate(frame_rate)
    if not units.exists():
        raise InputError(f"{units}: no such file or folder")
    corpus = open_corpus(source, progress=progress)
    targets = Targets(corpus, progress)
    progress("Reading units", 0)
    notes: list[str] = []
    names: dict[int, str] = {}
    if is_ctm(units):
        sequences, rate, names = read_intervals(units, targets, frame_rate, notes, progress)
        matched = _match(units, sequences, targets)
    else:
        matched = _match(units, _read(units, progress), targets)
        seconds = np.array([target.seconds for _, target in matched])
        rate = fitting_rate([sequence for sequence, _ in matched], seconds, frame_rate)
        if frame_rate is None:
            notes.append(f"The units' lengths fit {rate:g} frames a second, so that rate is used.")
    parts = _cut(matched, rate)
    ordered = {each: parts[each] for each in corpus.utterances if each in parts}
    front_end = _front_end(units, ordered, rate, names, notes)
    corpus = front_end.restrict(corpus)
    progress("Reading units", 1)
    return Speech(corpus, front_end, front_end.apply(corpus))


def _read(units: Path, progress: Progress) -> Iterable[UnitSequence]:
    suffix = units.suffix.lower()
    if units.is_dir() or suffix == ".npy":
        return read_arrays(units, progress)
    if suffix in (".jsonl", ".ndjson", ".json"):
        return read_jsonl(units)
    if suffix in (".km", ".tsv"):
        return read_km(units)
    raise InputError(
        f"{units}: units are read from a .jsonl file, a .km file with its .tsv, a .ctm file, "
        "or a folder of .npy files"
    )


def _match(units: Path, sequences: Iterable[UnitSequence], targets: Targets) -> Matched:
    """Pair each sequence with its speech. Those of files that the corpus skips are passed over."""
    matched: Matched = []
    for sequence in sequences:
        id_ = targets.find(sequence.name)
        if id_ is None:
            raise InputError(
                f"{sequence.place}: {sequence.name[:80]!r} matches no utterance; "
                f"ids here are like {targets.names.ids[0]!r}"
            )
        if target := targets.by_id.get(id_):
            _check_samples(sequence, target)
            matched.append((sequence, target))
    if not matched:
        raise InputError(f"{units}: holds no units for any utterance of the corpus")
    return matched


def _check_samples(sequence: UnitSequence, target: Target) -> None:
    samples = sequence.samples
    if samples is not None and all(
        abs(samples / rate - target.seconds) > DECODER_SECONDS
        for rate in (SAMPLE_RATE, target.sample_rate)
    ):
        raise InputError(
            f"{sequence.place}: the .tsv gives {sequence.name!r} {samples:,} samples, but the "
            f"corpus has {target.seconds * SAMPLE_RATE:,.0f} at 16 kHz; is it other audio?"
        )


def _cut(matched: Matched, rate: float) -> dict[Utterance, Floats]:
    """Return each utterance's frames. One that starts within a frame takes the nearer edge."""
    parts: dict[Utterance, Floats] = {}
    places: dict[Utterance, str] = {}
    for sequence, target in matched:
        if len(sides := {each.mix: each.id for each in target.starts}) > 1:
            raise InputError(
                f"{sequence.place}: {sequence.name!r} has a speaker on each channel; give each "
                f"channel's units under its own name, as in {min(sides.values())!r}, or mix them "
                "with --speakers recording"
            )
        for utterance, start in target.starts.items():
            if utterance in parts:
                raise InputError(
                    f"{sequence.place}: {utterance.id!r} already has units ({places[utterance]})"
                )
            frames = sequence.frames
            if utterance.seconds < target.seconds:
                first = min(round(start * rate), len(frames) - 1)
                frames = frames[first : first + max(1, round(utterance.seconds * rate))]
            parts[utterance], places[utterance] = frames, sequence.place
    return parts


def _front_end(
    units: Path,
    parts: dict[Utterance, Floats],
    rate: float,
    names: dict[int, str],
    notes: list[str],
) -> ImportedFrames:
    check_size(units, sum(part.size for part in parts.values()))
    frames = joined(list(parts.values()))
    width = frames.shape[1]
    ids = np.unique(frames).astype(np.int64) if width == 1 else np.arange(1, width + 1)
    if len(ids) > MOST_UNITS:
        raise InputError(f"{units}: has {len(ids):,} units, over the limit of {MOST_UNITS:,}")
    return ImportedFrames(
        FrontEndSettings(),
        utterance_ids=tuple(each.id for each in parts),
        seconds=np.array([each.seconds for each in parts]),
        offsets=bounds_of(np.array([len(part) for part in parts.values()])),
        frames=frames,
        frame_rate=float(rate),
        unit_ids=ids,
        names=tuple(names.get(id_, str(id_ - 1)) for id_ in ids.tolist()),
        notes=tuple(notes),
    )
