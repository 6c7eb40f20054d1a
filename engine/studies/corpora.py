"""The corpora of a study: the part that is trained on, and the other languages that are of use."""

from dataclasses import replace

import numpy as np

from engine.corpus.corpus import Source
from engine.corpus.files import DEMO
from engine.errors import InputError
from engine.models.transforms.context import of_utterances
from engine.progress import Progress
from engine.runs.speech import Speech

MOST_OTHERS = 10

_NAME_ONE = "Name a corpus of another language"


def part_of(speech: Speech, minutes: float | None) -> Speech:
    """Return evenly spaced utterances that last that long. No seed or label has a say in it."""
    corpus = speech.corpus
    if minutes is None or 60 * minutes >= corpus.seconds:
        return speech
    share, owed = 60 * minutes / corpus.seconds, 0.0
    kept = np.zeros(len(corpus.utterances), bool)
    for index, utterance in enumerate(corpus.utterances):
        kept[index] = owed >= 0
        owed += (share - kept[index]) * utterance.seconds
    part = of_utterances(speech.features, kept)
    utterances = tuple(corpus.utterances[index] for index in np.flatnonzero(kept))
    return Speech(replace(corpus, utterances=utterances), speech.front_end, part)


def other_languages(
    target: Speech, named: tuple[Source, ...], progress: Progress
) -> tuple[list[Speech], list[str]]:
    """Return the corpora that were named or else, if it will do, the demo; and notes."""
    if len(named) > MOST_OTHERS:
        raise InputError(f"a study takes at most {MOST_OTHERS} other corpora, not {len(named)}")
    if not named and target.front_end.ready_made:
        return [], [f"The demo lacks this corpus's ready-made features. {_NAME_ONE} that has them."]
    others: list[Speech] = []
    for source in named or (Source(DEMO),):
        if target.front_end.ready_made:
            source = replace(source, frame_rate=source.frame_rate or target.features.frame_rate)
        other = Speech.load(source, target.front_end.settings, progress=progress)
        if _overlap(other, target):
            if not named:
                return [], [f"The demo cannot be its own other language. {_NAME_ONE} for the rest."]
            raise InputError(f"{source.path}: holds the speech that is studied; name another")
        if any(_overlap(other, earlier) for earlier in others):
            raise InputError(f"{source.path}: its speech is among the other corpora twice")
        if _kind_of_frames(other) != _kind_of_frames(target):
            raise InputError(f"{source.path}: its frames are not like those of the corpus studied")
        others.append(other)
    stand_in = (
        "The other language is the demo: a few minutes of English, most of it synthetic. "
        f"{_NAME_ONE} for more, or if this one is English too."
    )
    return others, [] if named else [stand_in]


def _overlap(one: Speech, other: Speech) -> bool:
    """Whether they share an utterance, or one is a copy of the other."""
    ours, theirs = (
        {(each.audio or each.features, each.start, each.mix) for each in speech.corpus.utterances}
        for speech in (one, other)
    )
    return not ours.isdisjoint(theirs) or not one.imprint.change(other)


def _kind_of_frames(speech: Speech) -> tuple[bool, int, float]:
    return speech.front_end.ready_made, speech.features.dimensions, speech.features.frame_rate
