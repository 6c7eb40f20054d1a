"""Several runs side by side, scored on the same corpus and the same items."""

from dataclasses import replace

import numpy as np

from engine.errors import InputError
from engine.evaluation.settings import AbxSettings
from engine.models.protocol import Snapshot
from engine.progress import Progress, quiet
from engine.runs.scoring import AbxTest, make_items, score_units
from engine.runs.speech import Speech
from engine.runs.store import StoredRun


def frames_for(stored: StoredRun, common: Speech, *, progress: Progress = quiet) -> Speech:
    """Pass exactly the common corpus's utterances through a run's front end, or raise."""
    corpus, source = common.corpus, common.corpus.source
    if _has_the_frames(stored, common):
        return common
    if stored.is_own(source) or not stored.front_end.ready_made:
        source = replace(
            source, features=stored.source.features, frame_rate=stored.source.frame_rate
        )
    speech = stored.load(source, progress)
    if [each.id for each in speech.corpus.utterances] != [each.id for each in corpus.utterances]:
        raise InputError(f"it covers only part of {corpus.name}, so its scores would not compare")
    return speech


def scores_of(
    snapshot: Snapshot, speech: Speech, *, progress: Progress = quiet
) -> dict[str, float | None]:
    """Return the unit scores and, with an alignment, the ABX errors."""
    scores = dict(score_units(speech, snapshot, progress=progress).scores)
    if speech.corpus.phones:
        settings = AbxSettings()
        test = AbxTest(speech, snapshot, make_items(speech, settings), settings)
        abx = test.score(progress=progress).to_dict()
        scores |= {name: abx[name] for name in ("within", "across")}
    return scores


def _has_the_frames(stored: StoredRun, speech: Speech) -> bool:
    """Return whether this is the run's own corpus, through the very same front end."""
    own, other = stored.front_end.state(), speech.front_end.state()
    return (
        stored.source == speech.corpus.source
        and stored.front_end.settings.to_dict() == speech.front_end.settings.to_dict()
        and own.keys() == other.keys()
        and all(np.array_equal(own[name], other[name]) for name in own)
        and not stored.imprint.change(speech)
    )
