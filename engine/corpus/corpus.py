"""What a corpus is, whatever files it was read from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any, Literal, get_args

from engine.arrays import Doubles
from engine.corpus.names import tidy
from engine.damage import typed

SAMPLE_RATE = 16_000
"""The rate at which all audio is analysed and played."""

FRAME_RATE = 100.0
"""Frames a second of the front end's output, and of ready-made features unless told."""

SILENCE = "sil"
"""The one label that stands for every spelling of silence in an alignment."""

SpeakerRule = Literal["auto", "utt2spk", "tiers", "channels", "folders", "prefix", "recording"]
"""Where speakers come from. `auto` takes the first of the others that there is evidence for."""

SPEAKER_RULES: tuple[SpeakerRule, ...] = get_args(SpeakerRule)

SPEAKER_ORIGINS = {
    "utt2spk": "from utt2spk",
    "tiers": "from the tiers' names and participants",
    "channels": "from the channels",
    "folders": "from the folders",
    "prefix": "from the start of each file's name",
    "recording": "unknown: each recording counts as one",
    "corpora": "found in each corpus by a rule of its own",
}
"""Words that say, for each rule, where speakers come from."""


@dataclass(frozen=True)
class Utterance:
    """A stretch of one speaker's speech, with its audio, its ready-made features, or both."""

    id: str
    speaker: str
    seconds: float
    audio: Path | None = None
    features: Path | None = None
    sample_rate: int = SAMPLE_RATE
    """The audio file's own rate."""
    mix: tuple[float, ...] = ()
    """The weight of each of the file's channels. Empty stands for their mean."""
    start: float = 0.0
    """Where it begins in its audio file: a time t in the utterance is `start + t` in the file."""
    recording: str = ""
    """The id of its file."""


@dataclass(frozen=True)
class Tier:
    """Labelled intervals of an utterance, in seconds from its start, in order, not overlapping.

    Time that no interval covers is unknown, which is not the same as silence.
    """

    starts: Doubles
    ends: Doubles
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Skipped:
    """A file that was left out, and why."""

    file: str
    cause: str


@dataclass(frozen=True)
class Source:
    """Where a corpus is: all that is needed to open it again."""

    path: str
    """A folder, or `demo`. With `parts`, it is only what to call them."""
    alignment: str | None = None
    """An alignment file of any format, or a folder of them."""
    features: str | None = None
    frame_rate: float | None = None
    speakers: SpeakerRule = "auto"
    leave_out: tuple[str, ...] = ()
    """Entries `file:RELATIVE-PATH-OR-GLOB`, `speaker:NAME` and `channel:N`, counted from 1."""
    tiers: tuple[tuple[str, str], ...] = ()
    """The user's corrections: the bare name of a tier, and its kind."""
    cuts_avoid_phones: bool = False
    """How runs of format 1 had their long recordings cut, and must still. It lets an alignment
    move a cut, and so reach training."""
    parts: tuple[tuple[str, Source], ...] = ()
    """Corpora to use together, each after the name that starts its ids. The rest apply to all."""

    @classmethod
    def joined(cls, *sources: Source) -> Source:
        """Return several corpora as one. One alone is itself."""
        from engine.corpus.files import absolute  # which builds on this module

        if len(sources) == 1:
            return sources[0]
        parts: dict[str, tuple[str, Source]] = {}
        for source in sources:
            stem = tidy(corpus_name(absolute(source.path))) or "corpus"
            names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
            name = next(each for each in names if each.casefold() not in parts)
            parts[name.casefold()] = name, source
        return cls(" + ".join(name for name, _ in parts.values()), parts=tuple(parts.values()))

    def to_dict(self) -> dict[str, Any]:
        """Return it ready for JSON."""
        fields = {name: value for name, value in vars(self).items() if name != "parts"}
        parts = [(name, part.to_dict()) for name, part in self.parts]
        return fields | ({"parts": parts} if parts else {})

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Source:
        """Undo `to_dict`, and JSON's turning of tuples into lists."""
        leave_out = tuple(map(str, fields.get("leave_out", ())))
        tiers = tuple((str(name), str(kind)) for name, kind in fields.get("tiers", ()))
        parts = tuple((str(name), cls.from_dict(part)) for name, part in fields.get("parts", ()))
        fields = {"cuts_avoid_phones": True, **fields}
        return typed(cls(**{**fields, "leave_out": leave_out, "tiers": tiers, "parts": parts}))


def corpus_name(folder: Path) -> str:
    """Return what the corpus in a folder is called."""
    return (folder.parent.name if folder.name.lower() == "audio" else "") or folder.name


@dataclass(frozen=True)
class Corpus:
    """Utterances in a fixed order, and the phone alignment of those that have one."""

    name: str
    source: Source
    utterances: tuple[Utterance, ...]
    phones: Mapping[str, Tier]
    """By utterance id. For evaluation and display only: training never sees it."""
    skipped: tuple[Skipped, ...] = ()
    notes: tuple[str, ...] = ()
    """What the user should know of how the files were read, such as a guess of speakers."""
    topics: Mapping[str, str] = field(default_factory=dict)
    """A label for some utterances, by id, from `utt2topic`. For evaluation only."""
    tiers: Mapping[str, Mapping[str, Tier]] = field(default_factory=dict)
    """All of the user's tiers, by utterance id and then by bare name."""
    tier_kinds: Mapping[str, str] = field(default_factory=dict)
    """Whether each tier is of kind phone, word, sentence or other, after the user's corrections."""
    annotation_files: Mapping[str, tuple[Path, ...]] = field(default_factory=dict)
    """The files, other than CTMs, that a recording's tiers came from, by its id."""
    speaker_rule: str = "recording"
    """The rule in force, which is never `auto`."""
    speaker_rules: tuple[str, ...] = ("recording",)
    """The rules that this corpus has evidence for."""
    channels: int = 1
    """The most that any file has."""
    left_out: tuple[str, ...] = ()
    """The entries of `Source.leave_out` that were applied."""

    @property
    def speakers(self) -> list[str]:
        """The speakers' names, sorted."""
        return sorted({utterance.speaker for utterance in self.utterances})

    @property
    def seconds(self) -> float:
        """The duration of all utterances together."""
        return sum(utterance.seconds for utterance in self.utterances)

    @cached_property
    def has_audio(self) -> bool:
        """Whether the utterances can be played."""
        return all(utterance.audio for utterance in self.utterances)
