"""Reading a corpus's annotation files, and giving their tiers to its recordings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from engine.corpus import cache
from engine.corpus.corpus import SAMPLE_RATE, Tier
from engine.corpus.formats.annotation import Link
from engine.corpus.formats.kinds import bare_name, guess_kind, is_translation
from engine.corpus.formats.reading import read_annotations
from engine.corpus.layers import (
    Interval,
    Layer,
    Layers,
    length,
    rows_of,
    spoken_spans,
    take_turns,
    tier_of,
)
from engine.corpus.matching import Matcher
from engine.corpus.reading import Reading
from engine.corpus.tiers import clean_tier, spellings
from engine.errors import InputError

_GENERAL = (".txt", ".csv", ".tsv")  # most files of these kinds are no alignments
_FILES_IN_A_STEP = 50


class _Written(NamedTuple):
    """A tier as its file gives it, with the id of its recording."""

    id: str
    file: Path
    name: str
    speaker: str | None
    tier: Tier
    is_linked: bool


def read_files(
    files: Sequence[Path],
    recordings: Mapping[str, Path],
    rates: Mapping[str, int],
    reading: Reading,
    *,
    named: bool,
) -> Layers:
    """Return the layers of annotation files, best first, listing the faulty files as skipped.

    `recordings` are the corpus's files, usable or not. `named` is whether the user chose `files`.
    """
    matcher = Matcher(recordings)
    alone = len(recordings) == 1 and len(files) == 1
    written: list[_Written] = []
    parsed = _parse_all(files, matcher, rates, reading)
    for file, annotations in zip(files, parsed, strict=True):
        if isinstance(annotations, str):
            if named or file.suffix.lower() not in _GENERAL or _by_name(file, matcher, reading):
                reading.skip(file, InputError(annotations))
            continue
        strays = []
        for stored, recording, notes, tiers in annotations:
            links = [Link(*link) for link in stored]
            matches = linked = _follow(file, links, matcher)
            if recording:
                column = file.parent / f"{recording}.any".replace("\\", "/")
                matches = {tuple(_by_name(column, matcher, reading, recording)): 0.0}
            elif not linked:
                by_name = _by_name(file, matcher, reading)
                matches = {tuple(by_name or (recordings if alone and named else ())): 0.0}
            for ids, shift in matches.items():
                if len(ids) != 1:
                    paths = [path for link in links for path in link.paths]
                    strays.append(_unmatched(ids, recording or (paths or [file.stem])[0]))
                elif ids[0] in reading.seconds:
                    reading.notes.extend(note for note in notes if note not in reading.notes[-20:])
                    is_linked = bool(linked or recording)
                    written += [
                        _Written(ids[0], file, name, speaker, _shifted(rows, shift), is_linked)
                        for name, speaker, rows in tiers
                    ]
        if strays:
            reading.skip(file, InputError(strays[0]))
    linked_files = {each.file for each in written if each.is_linked}
    return {
        id_: _named_after_speakers(_ranked(id_, own, linked_files, matcher))
        for id_, own in _layers(written, reading).items()
    }


def _follow(file: Path, links: Sequence[Link], matcher: Matcher) -> dict[tuple[str, ...], float]:
    """Return the ids that each link fits, with the seconds by which the tiers come later there."""
    shifts: dict[tuple[str, ...], float] = {}
    for link in links:
        if ids := matcher.follow(file, link):
            shifts.setdefault(tuple(ids), (link.origin - links[0].origin) / 1000)
    return shifts


def _shifted(rows: Sequence[Interval], seconds: float) -> Tier:
    return tier_of([(start + seconds, end + seconds, label) for start, end, label in rows])


def _ranked(id_: str, layers: list[Layer], linked: set[Path], matcher: Matcher) -> list[Layer]:
    """Sort by how well each file fits the recording, and then by how much it annotates."""
    files = {layer.file for layer in layers}
    if len(files) < 2:
        return layers

    def rank(file: Path) -> tuple[bool, tuple[bool, bool, int], float]:
        own = [layer for layer in layers if layer.file == file]
        seconds = sum(length(spoken_spans([layer])) for layer in own)
        return file not in linked, matcher.distance(file, id_), -round(seconds, 2)

    ranks = {file: rank(file) for file in files}
    return sorted(layers, key=lambda layer: ranks[layer.file])


def _by_name(file: Path, matcher: Matcher, reading: Reading, name: str = "") -> list[str]:
    """Match by a file's name, or else by the id that Kaldi's tables or a column give."""
    if name and (id_ := reading.names.find(name)):
        return [id_]
    if ids := matcher.find(file):
        return ids
    return [file.stem] if file.stem in reading.names.given else []


def _unmatched(ids: Sequence[str], name: str) -> str:
    if ids:
        return f"fits both {ids[0]!r} and {ids[1]!r}; put it beside its recording"
    return f"no recording is named {name[:100]!r}; give the two files the same name"


def _parse_all(
    files: Sequence[Path], matcher: Matcher, rates: Mapping[str, int], reading: Reading
) -> list[Any]:
    """Return what `_parse` gives for each file. Those that failed before are tried again."""
    own_rates = [SAMPLE_RATE] * len(files)
    if set(rates.values()) != {SAMPLE_RATE}:
        found = (next(iter(_by_name(file, matcher, reading)), "") for file in files)
        own_rates = [rates.get(id_, SAMPLE_RATE) for id_ in found]

    def parse(index: int) -> object:
        if index % _FILES_IN_A_STEP == 0:
            reading.progress("Reading annotations", index / len(files))
        return _parse(files[index], own_rates[index])

    key = ["annotations", cache.stamps(files), own_rates]
    stored = cache.cached_json(key, lambda: [parse(index) for index in range(len(files))])
    return [parse(index) if isinstance(own, str) else own for index, own in enumerate(stored)]


def _parse(file: Path, sample_rate: int) -> object:
    """Return a file's annotations in a form that JSON can hold, or its error's message."""
    try:
        annotations = read_annotations(file, sample_rate=sample_rate)
    except InputError as error:
        return str(error)
    except OSError as error:
        return f"cannot be read: {error.strerror}"
    return [
        (
            each.links,
            each.recording,
            each.notes,
            [(bare_name(own.name), own.speaker, rows_of(own.tier)) for own in each.tiers],
        )
        for each in annotations
    ]


def _layers(written: Sequence[_Written], reading: Reading) -> Layers:
    """Class the tiers of each name together, and clean them."""
    by_name: dict[str, list[Tier]] = {}
    for each in written:
        by_name.setdefault(each.name, []).append(each.tier)
    kinds = {
        name: reading.corrections.get(name) or guess_kind(name, own)
        for name, own in by_name.items()
    }
    spelling = {
        name: spellings({label for tier in own for label in tier.labels}, kinds[name])
        for name, own in by_name.items()
    }
    layers: Layers = {}
    for done, (id_, file, name, speaker, tier, _) in enumerate(written):
        if done % _FILES_IN_A_STEP == 0:
            reading.progress("Checking annotations", done / len(written))
        if not any(tier.labels):
            continue
        try:
            cleaned = clean_tier(file, tier, kinds[name], spelling[name], reading.seconds[id_])
        except InputError as error:
            cause = str(error).removeprefix(f"{file}: ")
            reading.skip(file, InputError(f"tier {name!r}: {cause}"))
            continue
        if cleaned.labels:
            layers.setdefault(id_, []).append(Layer(name, kinds[name], cleaned, file, speaker))
    return layers


def _named_after_speakers(layers: list[Layer]) -> list[Layer]:
    """Take sentence tiers that take turns for speakers' own, as the Montreal aligner does."""
    talk = {x.name for x in layers if x.kind == "sentence" and not is_translation(x.name)}
    if len(talk) < 2 or any(layer.speaker for layer in layers):
        return layers
    if not take_turns([spoken_spans(x for x in layers if x.name == name) for name in talk]):
        return layers
    return [replace(each, speaker=each.name) if each.name in talk else each for each in layers]
