"""The front end of an imported run: it holds the units themselves, as frames."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Doubles, Floats, Ints, State
from engine.corpus.corpus import Corpus, Utterance
from engine.corpus.scratch import scratch
from engine.errors import InputError
from engine.evaluation.labels import bounds_of
from engine.evaluation.wording import counted
from engine.features.features import Features
from engine.features.front_end import FrontEnd
from engine.features.settings import FrontEndSettings
from engine.models.protocol import SILENCE_UNIT
from engine.progress import Progress, quiet

DECODER_SECONDS = 0.06
"""How far two decoders may disagree on the length of one file."""


@dataclass(frozen=True)
class UnitFeatures(Features):
    """Frames that are one column of unit ids, or the rows of a posteriorgram."""

    unit_ids: Ints
    names: tuple[str, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class ImportedFrames(FrontEnd):
    """Another system's units for some utterances. It can give no others."""

    ready_made: bool = True
    utterance_ids: tuple[str, ...]
    seconds: Doubles
    """The length of each utterance, by which other speech of the same name is told apart."""
    offsets: Ints
    frames: Floats
    """One column of unit ids, or a posteriorgram with a column for each of `unit_ids`."""
    frame_rate: float
    unit_ids: Ints
    """In rising order."""
    names: tuple[str, ...]
    """The other system's own label for each of `unit_ids`."""
    notes: tuple[str, ...] = ()
    """What the user should know of how the units were read."""

    @classmethod
    def restore(cls, settings: FrontEndSettings, state: State) -> ImportedFrames:
        return cls(
            settings,
            utterance_ids=tuple(state["utterance_ids"].tolist()),
            seconds=state["seconds"],
            offsets=state["offsets"],
            frames=joined([state["frames"]]),
            frame_rate=state["frame_rate"].item(),
            unit_ids=state["unit_ids"],
            names=tuple(state["names"].tolist()),
            notes=tuple(state["notes"].tolist()),
        )

    def state(self) -> State:
        return super().state() | {
            "utterance_ids": np.array(self.utterance_ids, str),
            "seconds": self.seconds,
            "offsets": self.offsets,
            "frames": self.frames,
            "frame_rate": np.array(self.frame_rate),
            "unit_ids": self.unit_ids,
            "names": np.array(self.names, str),
            "notes": np.array(self.notes, str),
        }

    def restrict(self, corpus: Corpus) -> Corpus:
        """Return the part of a corpus that has units, with the import's notes."""
        known = set(self.utterance_ids)
        kept = tuple(each for each in corpus.utterances if each.id in known)
        if not kept:
            raise _other_speech(corpus, corpus.utterances[0])
        notes = [*corpus.notes, *self.notes]
        if len(kept) < len(corpus.utterances):
            example = next(each.id for each in corpus.utterances if each.id not in known)
            notes.append(
                f"There are units for {len(kept):,} of "
                f"{counted(len(corpus.utterances), 'utterance')}; "
                f"the rest, such as {example!r}, are left out."
            )
        return replace(
            corpus,
            utterances=kept,
            phones={id_: tier for id_, tier in corpus.phones.items() if id_ in known},
            topics={id_: topic for id_, topic in corpus.topics.items() if id_ in known},
            tiers={id_: tiers for id_, tiers in corpus.tiers.items() if id_ in known},
            notes=tuple(dict.fromkeys(notes)),
        )

    def apply(self, corpus: Corpus, *, progress: Progress = quiet) -> UnitFeatures:
        """Return the units of a corpus's utterances, all of which must have been imported."""
        places = {id_: place for place, id_ in enumerate(self.utterance_ids)}
        for each in corpus.utterances:
            if each.id not in places:
                raise _other_speech(corpus, each)
            if abs(each.seconds - (then := self.seconds[places[each.id]])) > DECODER_SECONDS:
                raise InputError(
                    f"{corpus.source.path}: {each.id!r} lasts {each.seconds:.2f} s, but its units "
                    f"were imported for {then:.2f} s; they cannot be applied to other recordings"
                )
        order = [places[each.id] for each in corpus.utterances]
        lengths = np.diff(self.offsets)[order]
        if order == list(range(len(places))):
            frames = self.frames.view()
        else:
            frames = joined([self.frames[self.offsets[i] : self.offsets[i + 1]] for i in order])
        frames.flags.writeable = False
        speech = (frames[:, 0] != SILENCE_UNIT) | (frames.shape[1] > 1)
        offsets = bounds_of(lengths)
        return UnitFeatures(frames, offsets, speech, self.frame_rate, self.unit_ids, self.names)


def joined(parts: Sequence[Floats]) -> Floats:
    """Return frames end to end: on disk, if they are many."""
    shape = sum(map(len, parts)), parts[0].shape[1]
    return np.concatenate(parts, out=scratch(shape, np.float32))


def _other_speech(corpus: Corpus, utterance: Utterance) -> InputError:
    return InputError(
        f"{corpus.source.path}: no units were imported for {utterance.id!r}, and imported units "
        "cannot be applied to new recordings; import that system's units for them"
    )
