"""The job that turns a point into its row."""

from dataclasses import replace

import numpy as np

from engine.models.protocol import SILENCE_UNIT, Snapshot
from engine.progress import Progress, quiet
from engine.runs.scoring import AbxTest, baseline, score_units
from engine.runs.speech import Speech
from engine.studies.bench import Bench
from engine.studies.points import Point, Row

_OF_ABX = "within", "within_low", "within_high", "across", "across_low", "across_high"
_OF_UNITS = (
    *("units", "nmi", "nmi_symmetric", "nmi_symmetric_speech", "nmi_segments"),
    *("boundary_f", "bitrate_segments", "speaker_nmi"),
)


def measure(bench: Bench, point: Point, progress: Progress = quiet) -> Row:
    """Train what a point needs, and score it. The row depends on the corpus, options and point."""
    corpora, row = bench.corpora, Row()
    speech, snapshot = corpora.speech, None
    if len(point.fits) > 1:
        speech, snapshot = _fused(bench, point, progress)
    elif point.fits:
        run = bench.run(point.fits[0], progress)
        speech, snapshot = bench.heard_by(point.fits[0], progress), run.snapshot
        row["run"] = f"runs/{point.fits[0].key}"
        if run.trace:
            row |= {
                "units": len(snapshot.unit_ids),
                "components": int(np.count_nonzero(snapshot.unit_ids != SILENCE_UNIT)),
                "iterations": len(run.trace),
                "settled": snapshot.status.settled,
                "loglik": float(snapshot.status.loglik),
                "logliks": [float(each.loglik) for each in run.trace],
            }
    elif point.is_raw:
        speech = baseline(speech, "Raw MFCC", progress=progress)

    if point.test == "units":
        assert snapshot
        scores = score_units(speech, snapshot, progress=progress).scores
        return row | {name: scores[name] for name in _OF_UNITS}
    row["dimensions"] = len(snapshot.unit_ids) if snapshot else speech.features.dimensions
    if corpora.items is None:
        return row | dict.fromkeys(_OF_ABX)
    errors = AbxTest(speech, snapshot, corpora.items, corpora.abx).score(progress=progress)
    found = errors.to_dict()
    notes = [
        f"There is no ABX score {name} speakers. {why}" for name, why in errors.reasons.items()
    ]
    notes += [note for note in errors.notes if note.startswith("Warning")]
    return row | {name: found[name] for name in _OF_ABX} | {"notes": notes}


def _fused(bench: Bench, point: Point, progress: Progress) -> tuple[Speech, Snapshot]:
    """The recognisers weigh the same, and together as much as the corpus's own model."""
    from engine.models.fusion.fusing import fuse

    recognisers = sum(bool(fit.on) for fit in point.fits)
    weights = [1 / recognisers if fit.on else 1.0 for fit in point.fits]
    source = bench.corpora.speech.corpus.source  # whose frames are known to suit them all
    runs = [replace(bench.run(fit, progress), source=source) for fit in point.fits]
    fusion = fuse(runs, weights, progress=progress)
    return fusion.speech, fusion.snapshot
