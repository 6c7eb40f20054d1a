"""The front end of a fusion: those of its members, on the frames of the fastest."""

import json
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.arrays import State
from engine.corpus.corpus import Corpus
from engine.features.features import Features
from engine.features.front_end import FrontEnd
from engine.features.settings import FrontEndSettings
from engine.features.states import nested, part
from engine.models.imported.frames import ImportedFrames, UnitFeatures
from engine.models.registry import KINDS
from engine.progress import Progress, quiet


@dataclass(frozen=True)
class FusedFeatures(Features):
    """The frames of one member, and beside them every member's own."""

    members: tuple[Features, ...]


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
        members = tuple(m.apply(_as_heard(corpus, m), progress=progress) for m in self.members)
        lead = max(members, key=lambda own: (own.frame_rate, not isinstance(own, UnitFeatures)))
        return FusedFeatures(
            lead.frames, lead.offsets, lead.speech, lead.frame_rate, members, speakers=lead.speakers
        )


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
