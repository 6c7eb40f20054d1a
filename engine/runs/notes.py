"""What the user adds to a run: names and notes of units, and accepted matches."""

import math
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from engine.errors import InputError
from engine.models.protocol import Snapshot

LONGEST_NAME = 64
"""Characters in the name of a unit or of a tier."""
LONGEST_LABEL = 200
LONGEST_NOTE = 2000

_UNFIT = ("Cc", "Cs")


@dataclass(frozen=True)
class UnitNote:
    """What the user says of one unit."""

    name: str = ""
    note: str = ""


@dataclass(frozen=True)
class Found:
    """An accepted match, in seconds from the start of the utterance with this id."""

    utterance: str
    start: float
    end: float
    label: str = ""

    @property
    def place(self) -> tuple[str, float, float]:
        """Where it is, to the microsecond. A tier has one match in each place."""
        return self.utterance, round(float(self.start), 6), round(float(self.end), 6)


@dataclass(frozen=True)
class Notes:
    """A value: each method gives another. No entry of either mapping is empty."""

    units: Mapping[int, UnitNote] = field(default_factory=dict)
    """By id. They hold for one snapshot only. Units with the same name are a group."""
    tiers: Mapping[str, tuple[Found, ...]] = field(default_factory=dict)
    """By name. They are only times, and hold for one corpus under any snapshot."""

    def of(self, unit: int) -> UnitNote:
        """Return a unit's name and note, which may be empty."""
        return self.units.get(unit, UnitNote())

    def name(self, snapshot: Snapshot, unit: int) -> str:
        """Return the user's name for a unit, or else the snapshot's."""
        return self.of(unit).name or snapshot.name(unit)

    @property
    def groups(self) -> dict[str, list[int]]:
        """The units under each name."""
        groups: dict[str, list[int]] = {}
        for unit, own in sorted(self.units.items()):
            if own.name:
                groups.setdefault(own.name, []).append(unit)
        return groups

    def named(self, units: Sequence[int], name: str) -> Notes:
        """Give some units one name or, with "", take theirs away."""
        name = _line(name, "a unit's name", LONGEST_NAME)
        return self._with_units({int(unit): replace(self.of(unit), name=name) for unit in units})

    def noted(self, unit: int, note: str) -> Notes:
        """Give a unit a note, which may have several lines."""
        note = _within("\n".join(map(_tidy, note.splitlines())).strip(), "a note", LONGEST_NOTE)
        return self._with_units({int(unit): replace(self.of(unit), note=note)})

    def with_found(self, tier: str, found: Found | Iterable[Found]) -> Notes:
        """Accept a match, or several, in a tier that may be new."""
        if not (tier := _line(tier, "a tier's name", LONGEST_NAME)):
            raise InputError("give the tier a name")
        held = {each.place: each for each in self.tiers.get(tier, ())}
        for each in _several(found):
            if not 0 <= each.start < each.end < math.inf:
                raise InputError(f"{each.utterance}: {each.start} to {each.end} s is no stretch")
            label = _line(each.label, "a label", LONGEST_LABEL)
            held[each.place] = Found(each.utterance, float(each.start), float(each.end), label)
        return self._with_tier(tier, held.values())

    def without_found(self, tier: str, found: Found | Iterable[Found]) -> Notes:
        """Take back a match, or several, whatever their labels. A tier goes with its last."""
        tier, gone = _tidy(tier), {each.place for each in _several(found)}
        return self._with_tier(tier, (f for f in self.tiers.get(tier, ()) if f.place not in gone))

    def check_units(self, ids: Iterable[int]) -> None:
        """Raise `InputError` unless every unit with a name or a note is one of these."""
        if strays := self.units.keys() - set(ids):
            raise InputError(f"there is no unit {min(strays)} at this iteration")

    def unnamed(self) -> Notes:
        """Return what holds for another snapshot too."""
        return Notes(tiers=self.tiers)

    def merged(self, before: Notes, after: Notes) -> Notes:
        """Make here the changes that led from `before` to `after`, and keep all else."""
        if self == before:
            return after
        units = {}
        for unit in before.units.keys() | after.units.keys():
            old, new = vars(before.of(unit)), vars(after.of(unit))
            units[unit] = replace(self.of(unit), **dict(new.items() - old.items()))
        notes = self._with_units(units)
        for tier in {**before.tiers, **after.tiers}:
            was, now = set(before.tiers.get(tier, ())), after.tiers.get(tier, ())
            notes = notes.without_found(tier, was - set(now))
            notes = notes.with_found(tier, (each for each in now if each not in was))
        return notes

    def _with_units(self, changed: Mapping[int, UnitNote]) -> Notes:
        units = {**self.units, **changed}
        return replace(self, units={u: own for u, own in units.items() if own != UnitNote()})

    def _with_tier(self, tier: str, found: Iterable[Found]) -> Notes:
        tiers = {**self.tiers, tier: tuple(found)}
        return replace(self, tiers={name: own for name, own in tiers.items() if own})


def _several(found: Found | Iterable[Found]) -> Iterable[Found]:
    return [found] if isinstance(found, Found) else found


def _tidy(text: str) -> str:
    """Return one line of composed Unicode, without control codes or halves of a character."""
    kept = (each for each in text if each.isspace() or unicodedata.category(each) not in _UNFIT)
    return unicodedata.normalize("NFC", " ".join("".join(kept).split()))


def _line(text: str, what: str, longest: int) -> str:
    return _within(_tidy(text), what, longest)


def _within(text: str, what: str, longest: int) -> str:
    if len(text) > longest:
        raise InputError(f"{what} can have at most {longest:,} characters, not {len(text):,}")
    return text
