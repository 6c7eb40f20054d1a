"""Gathering the tiers of each recording or segment, from CTM and annotation files together."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import get_args

from engine.corpus.annotations import read_files
from engine.corpus.corpus import Source, Utterance
from engine.corpus.ctm import read_ctms
from engine.corpus.files import Listing, list_files
from engine.corpus.formats.annotation import TierKind
from engine.corpus.layers import Layers
from engine.corpus.reading import Reading
from engine.corpus.rivals import settle
from engine.errors import InputError


def gather_layers(
    source: Source,
    listing: Listing,
    files: Mapping[str, Path],
    streams: Sequence[Utterance],
    reading: Reading,
) -> Layers:
    """Return the layers of each stream, in its own time, the preferred ones first.

    An alignment that the user names takes the place of the phones and the CTM files found.
    """
    for name, kind in source.tiers:
        if kind not in get_args(TierKind):
            known = ", ".join(get_args(TierKind))
            raise InputError(f"the kind of tier {name!r} must be one of {known}, not {kind!r}")
    rates = {id_: s.sample_rate for s in streams for id_ in (s.recording, s.id)}

    def read(annotations: Sequence[Path], *, named: bool) -> Layers:
        return read_files(annotations, files, rates, reading, named=named) if annotations else {}

    chosen = _chosen(Path(source.alignment), reading) if source.alignment else listing
    before = len(reading.skipped)
    tables = read_ctms(chosen.alignments, reading)
    annotated = read(chosen.annotations, named=chosen is not listing)
    if source.alignment:
        if not tables and not annotated:
            faults = [f"{each.file}: {each.cause}" for each in reading.skipped[before:]]
            raise InputError([*faults, f"{source.alignment}: holds no alignment of this corpus"][0])
        kinds = {each.kind for own in tables.values() for each in own}
        if (
            Path(source.alignment).is_file()
            and tables
            and "phone" not in kinds
            and not source.tiers
        ):
            raise InputError(
                f"{source.alignment}: holds words or larger units, which cannot be scored as phones"
            )
        taken = set(chosen.annotations)
        for id_, own in read(
            [f for f in listing.annotations if f not in taken], named=False
        ).items():
            annotated.setdefault(id_, []).extend(each for each in own if each.kind != "phone")
    _check_corrections(source, [tables, annotated])
    layers = {}
    unused: dict[Path, str] = {}
    for stream in streams:
        own = list(tables.get(stream.id, ()))
        of_file = annotated.get(stream.recording, [])
        if stream.id != stream.recording:
            own += annotated.get(stream.id, ())
            of_file = [*tables.get(stream.recording, ()), *of_file]
        if stream.id != stream.recording or stream.start:
            of_file = [
                each.between(stream.start, stream.start + stream.seconds) for each in of_file
            ]
        own = settle([*own, *of_file], unused)
        layers[stream.id] = sorted(own, key=lambda each: each.name not in reading.corrections)
    for file, cause in unused.items():
        reading.skip(file, InputError(cause))
    _note_rivals(layers, reading.notes)
    return layers


def _note_rivals(layers: Layers, notes: list[str]) -> None:
    for id_, own in layers.items():
        phones = [layer for layer in own if layer.kind == "phone"]
        for first, other in pairwise(phones):
            if first.name != other.name and first.speaker == other.speaker:
                notes.append(
                    f"{id_!r} has several tiers of phones, and {first.name!r} is scored; "
                    f"to score {other.name!r}, set its kind to phone"
                )
                return


def _chosen(path: Path, reading: Reading) -> Listing:
    if path.is_dir():
        return list_files(path, reading.progress)
    if not path.is_file():
        raise InputError(f"{path}: cannot be read: no such file or folder")
    listing = Listing()
    listing.add(path)
    return listing if listing.annotations else Listing(alignments=[path])


def _check_corrections(source: Source, found: Sequence[Layers]) -> None:
    names = {layer.name for layers in found for own in layers.values() for layer in own}
    for name, _ in source.tiers:
        if name not in names:
            known = ", ".join(map(repr, sorted(names)[:20])) or "none"
            raise InputError(f"no usable tier is named {name!r}; the tiers here are {known}")
