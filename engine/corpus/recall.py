"""A large corpus as it was last read, while none of its files has changed."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import astuple, fields
from pathlib import Path
from typing import Any

import numpy as np

from engine.arrays import State
from engine.corpus import cache, kaldi
from engine.corpus.corpus import Corpus, Skipped, Source, Tier, Utterance
from engine.corpus.files import Listing, list_files
from engine.corpus.probe import PASSING
from engine.errors import InputError

LEAST_BYTES = 50_000_000
"""Of all its files. A smaller corpus is as quickly read again."""

_PLAIN = "name", "topics", "tier_kinds", "speaker_rule", "channels"
_TUPLES = "notes", "speaker_rules", "left_out"


class _Unsettled(Exception):
    """Some file could not be read, and may be next time."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus


class _OnDemand(Mapping[str, Any]):
    """Keeps no value: so many objects would be slow to make, and slow every garbage collection."""

    def __init__(self, recipes: dict[str, Any], make: Callable[[Any], Any]) -> None:
        self._recipes, self._make = recipes, make

    def __getitem__(self, key: str) -> Any:
        return self._make(self._recipes[key])

    def __iter__(self) -> Iterator[str]:
        return iter(self._recipes)

    def __len__(self) -> int:
        return len(self._recipes)


def recalled(source: Source, listing: Listing, read: Callable[[], Corpus]) -> Corpus:
    """Return what `read` gives for a source whose own folder holds these files."""
    try:
        files, faults = _files(source, listing)
    except InputError:
        return read()  # which says what is wrong first
    stamps = cache.stamps(files)
    if sum(stamp[1] for stamp in stamps if stamp) < LEAST_BYTES:
        return read()
    fresh: list[Corpus] = []

    def make(_: cache.Allocate) -> State:
        corpus = read()
        if any(PASSING in each.cause for each in corpus.skipped):
            raise _Unsettled(corpus)
        fresh.append(corpus)
        return _to_arrays(corpus)

    try:
        state = cache.cached(["corpus", source.to_dict(), stamps, faults], make)
    except _Unsettled as unsettled:
        return unsettled.corpus
    return fresh[0] if fresh else _from_arrays(source, state)


def _files(source: Source, listing: Listing) -> tuple[list[Path], object]:
    """Return every file that opening reads, and the rows of `wav.scp` that name none."""
    tables = listing.recording_tables
    listed, faulty = kaldi.read_recordings(tables, listing.audio) if tables else ({}, [])
    files = [*listed.values(), *(table.with_name("reco2file_and_channel") for table in tables)]
    listings = [listing]
    for path in map(Path, filter(None, (source.alignment, source.features))):
        if path.is_dir():
            listings.append(list_files(path))
        else:
            files.append(path)
    files += [file for each in listings for own in vars(each).values() for file in own]
    return files, [astuple(each) for each in faulty]


def _to_arrays(corpus: Corpus) -> State:
    tiers: dict[int, tuple[int, Tier]] = {}

    def number(tier: Tier) -> int:
        return tiers.setdefault(id(tier), (len(tiers), tier))[0]

    described = {name: getattr(corpus, name) for name in (*_PLAIN, *_TUPLES)} | {
        "utterances": [[getattr(u, f.name) for u in corpus.utterances] for f in fields(Utterance)],
        "skipped": [astuple(each) for each in corpus.skipped],
        "annotation_files": corpus.annotation_files,
        "phones": {id_: number(tier) for id_, tier in corpus.phones.items()},
        "tiers": {id_: {n: number(t) for n, t in own.items()} for id_, own in corpus.tiers.items()},
    }
    every = [tier for _, tier in tiers.values()]
    labels: dict[str, int] = {}
    codes = [labels.setdefault(label, len(labels)) for tier in every for label in tier.labels]
    text = json.dumps(described | {"labels": list(labels)}, default=str)
    return {
        "json": np.frombuffer(text.encode(), np.uint8),
        "bounds": np.cumsum([0, *(len(tier.labels) for tier in every)]),
        "starts": np.concatenate([[], *(tier.starts for tier in every)]),
        "ends": np.concatenate([[], *(tier.ends for tier in every)]),
        "codes": np.array(codes, np.int32),
    }


def _from_arrays(source: Source, state: State) -> Corpus:
    described = json.loads(state["json"].tobytes())
    labels = tuple(np.array(described["labels"], object)[state["codes"]].tolist())
    starts, ends, bounds = state["starts"].copy(), state["ends"].copy(), state["bounds"].tolist()

    def tier(number: int) -> Tier:
        own = slice(bounds[number], bounds[number + 1])
        return Tier(starts[own], ends[own], labels[own])

    columns = dict(zip((f.name for f in fields(Utterance)), described["utterances"], strict=True))
    columns |= {name: _paths(columns[name]) for name in ("audio", "features")}
    columns["mix"] = map(tuple, columns["mix"])
    files = described["annotation_files"]
    return Corpus(
        source=source,
        utterances=tuple(map(Utterance, *columns.values())),
        phones=_OnDemand(described["phones"], tier),
        skipped=tuple(Skipped(*each) for each in described["skipped"]),
        tiers=_OnDemand(described["tiers"], lambda own: {name: tier(own[name]) for name in own}),
        annotation_files={id_: tuple(map(Path, own)) for id_, own in files.items()},
        **{name: described[name] for name in _PLAIN},
        **{name: tuple(described[name]) for name in _TUPLES},  # type: ignore[arg-type]
    )


def _paths(texts: Sequence[str | None]) -> list[Path | None]:
    return [Path(text) if text else None for text in texts]
