"""The matches that the user accepted, as tiers of their recordings."""

from collections import defaultdict

import numpy as np

from engine.corpus.formats.intervals import Draft
from engine.corpus.layers import Interval
from engine.evaluation.wording import counted
from engine.export.job import Job
from engine.export.recordings import Recording, on_timeline


class Accepted:
    """Every recording gets every tier, so that a script finds the same ones in each file."""

    def __init__(self, job: Job) -> None:
        utterances = {each.id: each for each in job.outcome.speech.corpus.utterances}
        self._rows: dict[str, dict[str, list[Interval]]] = {}
        for name, matches in job.outcome.notes.tiers.items():
            rows, lost = defaultdict(list), 0
            for found in matches:
                own = utterances.get(found.utterance)
                if own is None or found.start >= own.seconds:
                    lost += 1
                    continue
                start, end = on_timeline(own, np.array([found.start, min(found.end, own.seconds)]))
                rows[own.recording or own.id].append((start, end, found.label or name))
            self._rows[name] = rows
            if lost:
                job.note(
                    f"Tier {name!r} lacks {counted(lost, 'interval')} "
                    "of speech that is no longer in the corpus."
                )

    def drafts(self, recording: Recording) -> list[Draft]:
        """Return its tiers, which may overlap themselves."""
        return [Draft(name, sorted(rows[recording.id])) for name, rows in self._rows.items()]
