"""A language of tones, whose units and words are known."""

from dataclasses import dataclass, replace

import numpy as np
import soundfile

from engine.corpus.corpus import Corpus, Source, Tier, Utterance
from engine.features.features import Features
from engine.listening.index import Index
from engine.models.imported.frames import UnitFeatures
from engine.models.imported.model import Imported
from engine.models.protocol import Segments, Snapshot, Status
from engine.runs.speech import Speech

IDS = np.array([0, 40, 7, 12, 3, 9, 21, 5, 33, 99])
"""Unit 0 is silence, 33 is bo's alone, and 99 is never spoken."""
HERTZ = np.array([0, 300, 500, 800, 1200, 1700, 2300, 3000, 3500, 0])
WORD = [1, 5, 2, 7, 3, 6]
WORD_SECONDS = 0.2, 0.68
"""Every third utterance has the word here."""


@dataclass(frozen=True)
class Soft(Snapshot):
    """The frames are the logs of the posteriors."""

    def posteriorgram(self, features, rows):
        odds = np.exp(features.frames[rows])
        return odds / odds.sum(axis=1, keepdims=True)

    def mean_log_density(self, features):
        return 0.0

    def state(self):
        return {}


@dataclass(frozen=True)
class Decoded(Soft):
    """Like an HMM, it needs whole utterances, and has segments of its own: one unit may repeat."""

    def posteriorgram(self, features, rows):
        assert {rows.start, rows.stop} <= set(features.offsets.tolist())
        return super().posteriorgram(features, rows)

    def segments(self, features, utterance):
        labels = self.labels(features, features.rows(utterance))
        starts = np.arange(0, len(labels), 3)
        return Segments(starts, np.append(starts[1:], len(labels)), labels[starts])


def snapshot_of(kind=Soft, ids=IDS):
    return kind(Status(0, "", True, 0, 0), ids, np.full(len(ids), 1 / len(ids), np.float32))


def columns_of(number, speaker, rng):
    """Return the unit's column for each 20 ms."""
    columns, lengths = [0, *WORD], [10] + [4] * len(WORD)
    if number % 3:
        columns, lengths = [0], [10]
    while len(columns) < 24:
        columns.append(rng.choice(np.setdiff1d(range(1, 8 + (speaker == "bo")), columns[-1])))
        lengths.append(rng.integers(1, 7))
    return np.repeat([*columns, 0], [*lengths, 10])


def tones(folder=None, *, speakers=("al", "al", "al", "bo"), count=24, rate=100, hertz=16_000):
    """Return aligned speech, with audio if there is a folder to put it in."""
    rng, utterances, frames, phones = np.random.default_rng(0), [], [], {}
    for number in range(count):
        speaker = speakers[number % len(speakers)]
        columns = columns_of(number, speaker, rng)
        utterance = Utterance(f"u{number}", speaker, len(columns) / 50, sample_rate=hertz)
        if folder:
            pitch = np.repeat(HERTZ[columns], hertz // 50)
            sound = 0.2 * np.sin(2 * np.pi * np.cumsum(pitch) / hertz) * (pitch > 0)
            utterance = replace(utterance, audio=folder / f"{number}.wav")
            soundfile.write(utterance.audio, sound + rng.normal(0, 3e-4, len(sound)), hertz)
        runs = Segments.of(columns)
        labels = tuple(f"p{IDS[each]}" if each else "sil" for each in runs.units)
        phones[utterance.id] = Tier(runs.starts / 50, runs.stops / 50, labels)
        own = columns[np.arange(len(columns) * rate // 50) * 50 // rate]
        frames.append(5 * np.eye(len(IDS))[own] + rng.uniform(0, 3, (len(own), len(IDS))))
        utterances.append(utterance)
    rows = np.concatenate(frames).astype(np.float32)
    features = Features(rows, np.cumsum([0, *map(len, frames)]), rows.argmax(axis=1) > 0, rate)
    return Speech(Corpus("tones", Source("tones"), tuple(utterances), phones), None, features)


def imported(speech):
    """Index the same units as another system's, with no alignment: silence is just unit 1."""
    ids = IDS[speech.features.frames.argmax(axis=1)] + 1
    features = UnitFeatures(
        ids[:, None].astype(np.float32),
        speech.features.offsets,
        ids > 0,
        speech.features.frame_rate,
        np.sort(IDS) + 1,
        tuple(map(str, np.sort(IDS))),
    )
    bare = Speech(replace(speech.corpus, phones={}), None, features)
    return Index.of(bare, Imported(features, None).snapshot())


def labels_in(index, stretch):
    features, rate = index.speech.features, index.frame_rate
    labels = index.snapshot.labels(features, features.rows(stretch.utterance))
    return labels[round(stretch.start * rate) : round(stretch.end * rate)]
