"""What an annotation file holds, whatever its format."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from engine.corpus.corpus import Tier

TierKind = Literal["phone", "word", "sentence", "other"]
"""`other` is for point tiers, gestures, notes and empty tiers."""


@dataclass(frozen=True)
class FileTier:
    """One tier of one file."""

    name: str
    """Unique within its file."""
    tier: Tier
    """Seconds on the recording's timeline, sorted by start. A point ends where it starts.

    Labels are NFC and stripped, and keep their case. A pause may be labelled "".
    """
    speaker: str | None
    """ELAN's participant, or the "Ana" of "Ana - phones" or "phones@Ana"."""


class Link(NamedTuple):
    """A recording that an ELAN file links."""

    paths: tuple[str, ...]
    """Decoded, relative ones first."""
    origin: int
    """Its TIME_ORIGIN, in milliseconds."""


@dataclass(frozen=True)
class Annotation:
    """The tiers that one file gives for one recording."""

    file: Path
    tiers: tuple[FileTier, ...]
    links: tuple[Link, ...] = ()
    """An ELAN file's links to audio. The tiers are on the timeline of the first."""
    recording: str | None = None
    """The recording that these rows belong to, if a table has a column for that."""
    notes: tuple[str, ...] = ()
