"""A Praat TextGrid for each recording."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import soundfile

from engine.corpus.audio import Sound
from engine.corpus.formats.intervals import Draft
from engine.corpus.layers import Interval
from engine.export.accepted import Accepted
from engine.export.job import Job
from engine.export.lanes import lanes, named_apart
from engine.export.own_tiers import OwnTiers
from engine.export.recordings import Recording, each_recording


def write_textgrids(job: Job) -> None:
    """Write `RECORDING.TextGrid`, in Praat's long text form."""
    own = OwnTiers(job.outcome.speech.corpus)
    accepted = Accepted(job)
    for recording in each_recording(job):
        theirs = [part for draft in own.drafts(recording) for part in _parts(draft, job)]
        found = [part for draft in accepted.drafts(recording) for part in _parts(draft, job)]
        drafts = named_apart(theirs + recording.drafts(job.names) + found)
        with job.open(f"{recording.id}.TextGrid") as file:
            file.writelines(_grid(drafts, _seconds(recording)))


def _seconds(recording: Recording) -> float:
    if recording.audio:
        with suppress(soundfile.SoundFileError), Sound(recording.audio) as sound:
            return float(sound.frames / sound.samplerate)
    return float(max(each.start + each.seconds for each in recording.utterances))


def _parts(draft: Draft, job: Job) -> list[Draft]:
    """Split a tier that Praat could not hold: one that overlaps itself, or mixes in points."""
    spans = [row for row in draft.intervals if row[1] > row[0]]
    points = [row for row in draft.intervals if row[1] <= row[0] and (row[2] or draft.of_points)]
    parts = [replace(draft, intervals=lane) for lane in lanes(spans)]
    parts += [replace(draft, intervals=lane, of_points=True) for lane in lanes(points)]
    if len(parts) > 1:
        job.note(f"Tier {draft.name!r} is split, as Praat allows no overlaps or points within one.")
    return parts or [replace(draft, intervals=[])]


def _grid(drafts: Sequence[Draft], seconds: float) -> Iterator[str]:
    filled = [draft.intervals for draft in drafts if draft.intervals]
    first = min([0.0, *(rows[0][0] for rows in filled)])
    last = max([seconds, *(rows[-1][1] for rows in filled)])
    yield (
        f'File type = "ooTextFile"\nObject class = "TextGrid"\n\nxmin = {first}\nxmax = {last}\n'
        f"tiers? <exists>\nsize = {len(drafts)}\nitem []:\n"
    )
    for number, draft in enumerate(drafts, 1):
        kind, items = ("TextTier", "points") if draft.of_points else ("IntervalTier", "intervals")
        rows = draft.intervals if draft.of_points else list(_gapless(draft.intervals, first, last))
        yield (
            f'    item [{number}]:\n        class = "{kind}"\n'
            f"        name = {_quoted(draft.name)}\n"
            f"        xmin = {first}\n        xmax = {last}\n        {items}: size = {len(rows)}\n"
        )
        for place, (start, end, label) in enumerate(rows, 1):
            yield f"        {items} [{place}]:\n" + (
                f"            number = {start}\n            mark = {_quoted(label)}\n"
                if draft.of_points
                else f"            xmin = {start}\n            xmax = {end}\n"
                f"            text = {_quoted(label)}\n"
            )


def _gapless(intervals: Sequence[Interval], first: float, last: float) -> Iterator[Interval]:
    reached = first
    for interval in intervals:
        if interval[0] > reached:
            yield reached, interval[0], ""
        yield interval
        reached = interval[1]
    if last > reached:
        yield reached, last, ""


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
