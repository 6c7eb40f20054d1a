"""From utterances back to the recordings that they were cut from."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.arrays import Doubles
from engine.corpus.corpus import Utterance
from engine.corpus.formats.intervals import Draft
from engine.corpus.layers import Interval
from engine.export.job import Job
from engine.export.lanes import lanes
from engine.models.protocol import Segments

_SHORTEST = 0.001  # seconds; only a last frame that the end of its audio cuts is so short


@dataclass(frozen=True)
class Voice:
    """The segments of some utterances, with the speaker and channel that they share, if they do."""

    segments: list[Interval]
    speaker: str | None
    channel: int | None

    def named(self, names: Mapping[int, str]) -> list[Interval]:
        """Return the segments of the units that have names, with neighbours of one name joined."""
        rows: list[Interval] = []
        for start, end, number in self.segments:
            if name := names.get(int(number)):
                if rows and rows[-1][2] == name and start - rows[-1][1] < _SHORTEST:
                    start = rows.pop()[0]
                rows.append((start, end, name))
        return rows


@dataclass(frozen=True)
class Recording:
    """One of the user's files, and the units in it."""

    id: str
    utterances: Sequence[Utterance]
    voices: Sequence[Voice]
    """One, unless utterances overlap: then one for each speaker. None overlaps itself."""

    @property
    def audio(self) -> Path | None:
        """Its audio file."""
        return self.utterances[0].audio

    def drafts(self, names: Mapping[int, str]) -> list[Draft]:
        """Return a tier of units for each voice and, if any have names, a tier of those."""
        drafts = []
        for voice in self.voices:
            prefix = "" if len(self.voices) == 1 else f"{voice.speaker} - "
            drafts.append(Draft(f"{prefix}units", voice.segments, voice.speaker))
            if names:
                drafts.append(Draft(f"{prefix}unit names", voice.named(names), voice.speaker))
        return drafts


def each_recording(job: Job) -> Iterator[Recording]:
    """Yield the corpus's recordings, reporting progress."""
    utterances = job.outcome.speech.corpus.utterances
    members = defaultdict(list)
    for index, utterance in enumerate(utterances):
        members[utterance.recording or utterance.id].append(index)
    for done, (name, indices) in enumerate(members.items(), 1):
        own = [(utterances[index], _segments(job, index)) for index in indices]
        yield Recording(name, [utterance for utterance, _ in own], _voices(own))
        job.progress("Writing files", done / len(members))


def on_timeline(utterance: Utterance, times: Doubles) -> list[float]:
    """Return times of an utterance as times of its recording, to the microsecond."""
    return list(np.round(times + utterance.start, 6).tolist())


def _segments(job: Job, index: int) -> list[Interval]:
    speech = job.outcome.speech
    utterance = speech.corpus.utterances[index]
    found = Segments.of(job.numbers[speech.features.rows(index)])
    seconds = np.append(found.starts, found.stops[-1:]) / speech.features.frame_rate
    bounds = on_timeline(utterance, np.minimum(seconds, utterance.seconds))
    rows = zip(bounds, bounds[1:], map(str, found.units.tolist()), strict=False)
    return [row for row in rows if row[1] - row[0] > _SHORTEST]


def _voices(own: Sequence[tuple[Utterance, list[Interval]]]) -> list[Voice]:
    whole = _voices_of(own)
    if len(whole) <= 1:
        return whole
    speakers = sorted({utterance.speaker for utterance, _ in own})
    groups = [[each for each in own if each[0].speaker == speaker] for speaker in speakers]
    return [voice for group in groups for voice in _voices_of(group)]


def _voices_of(own: Sequence[tuple[Utterance, list[Interval]]]) -> list[Voice]:
    """Put whole utterances into as few voices as will keep them from overlapping."""
    spans = [(rows[0][0], rows[-1][1], str(place)) for place, (_, rows) in enumerate(own) if rows]
    voices = []
    for lane in lanes(spans):
        members = [own[int(place)] for _, _, place in lane]
        for (_, end, _), (_, rows) in zip(lane, members, strict=True):
            rows[-1] = rows[-1][0], end, rows[-1][2]  # `lanes` takes off what rounding added
        speakers = {utterance.speaker for utterance, _ in members}
        channels = {_channel(utterance) for utterance, _ in members}
        voices.append(
            Voice(
                [row for _, rows in members for row in rows],
                speakers.pop() if len(speakers) == 1 else None,
                channels.pop() if len(channels) == 1 else None,
            )
        )
    return voices


def _channel(utterance: Utterance) -> int | None:
    heard = [number for number, weight in enumerate(utterance.mix, 1) if weight]
    return heard[0] if len(heard) == 1 else None
