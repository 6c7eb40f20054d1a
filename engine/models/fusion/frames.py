"""The front end of a fusion: those of its members, on the frames of the fastest."""

import json
from dataclasses import dataclass, replace
from itertools import starmap
from typing import NamedTuple, Self

import numpy as np

from engine.arrays import Flags, Ints, State
from engine.corpus.corpus import Corpus
from engine.evaluation.labels import bounds_of
from engine.features.features import Features
from engine.features.front_end import FrontEnd
from engine.features.rates import rows_under
from engine.features.settings import FrontEndSettings
from engine.features.states import nested, part
from engine.models.imported.frames import ImportedFrames, UnitFeatures
from engine.models.registry import KINDS
from engine.models.transforms.context import of_utterances, utterances_at
from engine.progress import Progress, quiet


class MemberFeatures(NamedTuple):
    """A member's frames as it has them alone, which may be of more utterances than the fusion's."""

    features: Features
    offsets: Ints
    """Those that the fusion's utterances would have without the others."""
    shifts: Ints
    """For each of these utterances, the rows that the others put before it."""

    @classmethod
    def of(cls, features: Features, kept: Flags) -> Self:
        """Take the utterances that are flagged."""
        offsets = bounds_of(np.diff(features.offsets)[kept])
        return cls(features, offsets, features.offsets[:-1][kept] - offsets[:-1])


@dataclass(frozen=True)
class FusedFeatures(Features):
    """The frames of one member, and beside them every member's own."""

    members: tuple[MemberFeatures, ...]

    def under(self, member: MemberFeatures, rows: Ints) -> Ints:
        """Return a member's row under the centre of each of these."""
        ratio = member.features.frame_rate / self.frame_rate
        shifts = member.shifts[utterances_at(self, rows)]
        return rows_under(rows, self.offsets, member.offsets, ratio) + shifts


@dataclass(frozen=True, eq=False, kw_only=True)
class FusedFrames(FrontEnd):
    """It is `ready_made` if any member was trained on `.npy` features."""

    kinds: tuple[str, ...]
    members: tuple[FrontEnd, ...]

    @classmethod
    def of(cls, kinds: tuple[str, ...], members: tuple[FrontEnd, ...]) -> Self:
        """Join the front ends of runs of these kinds."""
        ready_made = any(map(needs_features, members))
        return cls(members[0].settings, ready_made=ready_made, kinds=kinds, members=members)

    @classmethod
    def restore(cls, settings: FrontEndSettings, state: State) -> Self:
        kinds, chosen = tuple(state["kinds"].tolist()), json.loads(state["settings"].item())
        members = (
            KINDS[kind].front_end.restore(FrontEndSettings().changed(**own), part(number, state))
            for number, (kind, own) in enumerate(zip(kinds, chosen, strict=True))
        )
        return cls.of(kinds, tuple(members))

    def state(self) -> State:
        chosen = json.dumps([member.settings.to_dict() for member in self.members])
        state = {"kinds": np.array(self.kinds, str), "settings": np.array(chosen)}
        for number, member in enumerate(self.members):
            state |= nested(number, member.state())
        return state

    def warps(self, corpus: Corpus, *, progress: Progress = quiet) -> dict[str, float]:
        return self.members[0].warps(_as_heard(corpus, self.members[0]), progress=progress)

    def restrict(self, corpus: Corpus) -> Corpus:
        """Return the part of a corpus that every member has frames for."""
        for member in self.members:
            corpus = member.restrict(corpus)
        return corpus

    def apply(self, corpus: Corpus, *, progress: Progress = quiet) -> FusedFeatures:
        """Return the frames of that part. Members normalise speakers on all that they cover."""
        shared, members = {each.id for each in self.restrict(corpus).utterances}, []
        for member in self.members:
            own, features = covered(member, _as_heard(corpus, member), progress)
            members.append((features, np.array([each.id in shared for each in own.utterances])))
        lead = of_utterances(
            *max(members, key=lambda m: (m[0].frame_rate, not isinstance(m[0], UnitFeatures)))
        )
        return FusedFeatures(**vars(lead), members=tuple(starmap(MemberFeatures.of, members)))


def covered(front_end: FrontEnd, corpus: Corpus, progress: Progress) -> tuple[Corpus, Features]:
    """Return the part of a corpus that any front end has frames for, and those frames."""
    kept = front_end.restrict(corpus)
    given = corpus if isinstance(front_end, FusedFrames) else kept
    return kept, front_end.apply(given, progress=progress)


def needs_features(front_end: FrontEnd) -> bool:
    """Return whether it reads `.npy` files, and not audio or units of its own."""
    return front_end.ready_made and not isinstance(front_end, ImportedFrames)


def _as_heard(corpus: Corpus, member: FrontEnd) -> Corpus:
    """Hide ready-made features from a member that computes its own."""
    if member.ready_made or not corpus.utterances[0].features:
        return corpus
    return replace(
        corpus,
        source=replace(corpus.source, features=None, frame_rate=None),
        utterances=tuple(replace(each, features=None) for each in corpus.utterances),
    )
