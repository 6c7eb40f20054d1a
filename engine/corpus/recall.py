"""A large corpus as it was last read, while none of its files has changed."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import astuple, fields
from pathlib import Path

import numpy as np

from engine.arrays import State
from engine.corpus import cache, kaldi
from engine.corpus.corpus import Corpus, Skipped, Source, Tier, Utterance
from engine.corpus.files import Listing, list_files
from engine.corpus.packed import OnDemand, PackedTiers
from engine.corpus.probe import PASSING
from engine.errors import InputError

LEAST_BYTES = 50_000_000
"""Of all its files. A smaller corpus is as quickly read again."""

MOST_SPELT_OUT = 10_000

_PLAIN = "name", "topics", "tier_kinds", "speaker_rule", "channels"
_TUPLES = "notes", "speaker_rules", "left_out"


class _Unsettled(Exception):
    """Some file could not be read, and may be next time."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus


class _Utterances(tuple[Utterance, ...]):
    """Those of a recalled corpus, whose files have just been looked at."""

    digest: str


def frames_key(utterances: Sequence[Utterance]) -> object:
    """Return all that the frames of these utterances depend on, or of very many, a digest of it."""
    if len(utterances) > MOST_SPELT_OUT and isinstance(utterances, _Utterances):
        return utterances.digest
    files = cache.stamps(utterance.features or utterance.audio for utterance in utterances)
    key = files, [(u.speaker, u.start, u.seconds, u.sample_rate, u.mix) for u in utterances]
    if len(utterances) > MOST_SPELT_OUT:
        return hashlib.sha256(json.dumps(key).encode()).hexdigest()
    return key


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
    arrays = dict(vars(PackedTiers.of(tier for _, tier in tiers.values())))
    described["labels"] = arrays.pop("labels")
    if len(corpus.utterances) > MOST_SPELT_OUT:
        described["digest"] = frames_key(corpus.utterances)
    return arrays | {"json": np.frombuffer(json.dumps(described, default=str).encode(), np.uint8)}


def _from_arrays(source: Source, state: State) -> Corpus:
    described = json.loads(state["json"].tobytes())
    arrays = {name: array.copy() for name, array in state.items() if name != "json"}
    tiers = PackedTiers(**arrays, labels=tuple(described["labels"]))
    columns = dict(zip((f.name for f in fields(Utterance)), described["utterances"], strict=True))
    columns |= {name: _paths(columns[name]) for name in ("audio", "features")}
    columns["mix"] = map(tuple, columns["mix"])
    utterances = _Utterances(map(Utterance, *columns.values(), strict=True))
    utterances.digest, files = described.get("digest"), described["annotation_files"]
    return Corpus(
        source=source,
        utterances=utterances,
        phones=OnDemand(described["phones"], tiers),
        skipped=tuple(Skipped(*each) for each in described["skipped"]),
        tiers=OnDemand(described["tiers"], lambda own: OnDemand(own, tiers)),
        annotation_files={id_: tuple(map(Path, own)) for id_, own in files.items()},
        **{name: described[name] for name in _PLAIN},
        **{name: tuple(described[name]) for name in _TUPLES},  # type: ignore[arg-type]
    )


def _paths(texts: Sequence[str | None]) -> list[Path | None]:
    return [Path(text) if text else None for text in texts]
