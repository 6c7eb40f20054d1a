"""An ELAN file for each recording: a copy of the user's own, if there is one, with more tiers."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from itertools import count
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Comment, Element, SubElement, tostring
from xml.sax.saxutils import escape, quoteattr

from engine.corpus.formats.elan import is_absolute, is_video, links_of, parse, path_of
from engine.corpus.formats.intervals import Draft
from engine.corpus.names import fold
from engine.export.accepted import Accepted
from engine.export.job import Job
from engine.export.lanes import lanes, named_apart
from engine.export.own_tiers import OwnTiers, origin_of
from engine.export.recordings import each_recording

_TYPE = "auddash"
_SCHEMA = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_eafs(job: Job) -> None:
    """Write `RECORDING.eaf`."""
    own, accepted = OwnTiers(job.outcome.speech.corpus), Accepted(job)
    for recording in each_recording(job):
        name = f"{recording.id}.eaf"
        source = next((f for f in own.files(recording) if f.suffix.lower() == ".eaf"), None)
        root = parse(source) if source else _blank()
        origin = origin_of(links_of(source, root), recording.audio) if source else 0
        _link(root, source, recording.audio, (job.destination / name).parent)
        ours = recording.drafts(job.names) + accepted.drafts(recording)
        drafts = [
            part
            for draft in (*own.drafts(recording, besides=source), *ours)
            for part in _parts(draft, origin, job)
        ]
        taken = [tier.get("TIER_ID", "") for tier in root.iterfind("TIER")]
        job.write(name, _with_tiers(root, named_apart(drafts, taken)))


def _blank() -> Element:
    root = Element(
        "ANNOTATION_DOCUMENT",
        {_SCHEMA: "http://www.mpi.nl/tools/elan/EAFv2.8.xsd"},
        AUTHOR="",
        DATE=datetime.now(UTC).isoformat(timespec="seconds"),
        FORMAT="2.8",
        VERSION="2.8",
    )
    SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    return root


def _child(root: Element, tag: str, place: int) -> Element:
    if (child := root.find(tag)) is None:
        root.insert(place, child := Element(tag))
    return child


def _link(root: Element, source: Path | None, audio: Path | None, folder: Path) -> None:
    """Make the file's relative links hold from `folder`, and link the audio."""
    header = _child(root, "HEADER", 0)
    for link in header:
        for key in ("RELATIVE_MEDIA_URL", "RELATIVE_LINK_URL"):
            if source and (path := path_of(link.get(key, ""))) and not is_absolute(path):
                link.set(key, _relative_url(source.parent / path, folder))
    if audio is None:
        return
    media = header.findall("MEDIA_DESCRIPTOR")
    sounds = [medium for medium in media if not is_video(medium)]
    stem = fold(audio.stem)
    named = [m for m in sounds if fold(Path(path_of(m.get("MEDIA_URL", ""))).stem) == stem]
    if named:
        medium = named[0]
    else:
        medium = Element("MEDIA_DESCRIPTOR")
        if media and (origin := (sounds or media)[0].get("TIME_ORIGIN")):
            medium.set("TIME_ORIGIN", origin)
        header.insert(len(media), medium)
    medium.set("MEDIA_URL", audio.resolve().as_uri())
    medium.set("MIME_TYPE", "audio/x-wav" if audio.suffix.lower() == ".wav" else "audio/*")
    medium.set("RELATIVE_MEDIA_URL", _relative_url(audio, folder))


def _relative_url(file: Path, folder: Path) -> str:
    with suppress(ValueError):  # Windows has no relative path to another drive
        return quote(os.fsencode(Path(os.path.relpath(file.resolve(), folder)).as_posix()))
    return file.resolve().as_uri()


def _parts(draft: Draft, origin: int, job: Job) -> list[Draft]:
    """Return a tier in the file's own milliseconds, split if it overlaps itself."""
    rows = []
    for start, end, label in draft.intervals:
        if not label:
            continue
        first, last = max(_milliseconds(start) - origin, 0), _milliseconds(end) - origin
        if last < 0:
            job.note("What comes before an ELAN file's media offset is left out of it.")
            continue
        if last == first:
            job.note("ELAN has no points, nor anything shorter than 1 ms, so those last 1 ms.")
        rows.append((first, max(last, first + 1), label))
    parts = [replace(draft, intervals=lane) for lane in lanes(rows) or [[]]]
    if len(parts) > 1:
        job.note(f"Tier {draft.name!r} is split, as ELAN allows no overlaps within one.")
    return parts


def _milliseconds(seconds: float) -> int:
    """Round in two steps, so that 0.0225 and 0.0225001 stay one boundary."""
    return round(round(seconds * 100_000) / 100)


def _with_tiers(root: Element, drafts: Sequence[Draft]) -> str:
    """Return the document with more tiers, spliced in as text: elements are too slow to make."""
    order = _child(root, "TIME_ORDER", list(root).index(_child(root, "HEADER", 0)) + 1)
    slot_ids = _unused(root, "TIME_SLOT_ID", "ts")
    annotation_ids = _unused(root, "ANNOTATION_ID", "a")
    kinds = {kind.get("LINGUISTIC_TYPE_ID") for kind in root.iterfind("LINGUISTIC_TYPE")}
    kind = next(name for n in count() if (name := f"{_TYPE}{n or ''}") not in kinds)
    slots, tiers = [], []
    for draft in drafts:
        who = f" PARTICIPANT={quoteattr(draft.speaker)}" if draft.speaker else ""
        tiers.append(f'<TIER LINGUISTIC_TYPE_REF="{kind}"{who} TIER_ID={quoteattr(draft.name)}>\n')
        for start, end, label in draft.intervals:
            first, last = next(slot_ids), next(slot_ids)
            slots.append(
                f'<TIME_SLOT TIME_SLOT_ID="ts{first}" TIME_VALUE="{start}"/>\n'
                f'<TIME_SLOT TIME_SLOT_ID="ts{last}" TIME_VALUE="{end}"/>\n'
            )
            tiers.append(
                f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{next(annotation_ids)}" '
                f'TIME_SLOT_REF1="ts{first}" TIME_SLOT_REF2="ts{last}"><ANNOTATION_VALUE>'
                f"{_escaped(label)}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>\n"
            )
        tiers.append("</TIER>\n")
    tiers.append(
        f'<LINGUISTIC_TYPE GRAPHIC_REFERENCES="false" LINGUISTIC_TYPE_ID="{kind}" '
        'TIME_ALIGNABLE="true"/>\n'
    )
    _set_last_id(root, next(annotation_ids) - 1)
    order.append(Comment("slots"))
    root.insert(list(root).index([order, *root.findall("TIER")][-1]) + 1, Comment("tiers"))
    text = tostring(root, encoding="unicode")
    for mark, lines in (("<!--slots-->", slots), ("<!--tiers-->", tiers)):
        text = text.replace(mark, "\n" + "".join(lines), 1)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + _NOT_XML.sub("\ufffd", text) + "\n"


_escaped = lru_cache(maxsize=8192)(escape)


def _unused(root: Element, key: str, prefix: str) -> Iterator[int]:
    """Count on from the highest number in any id of a kind."""
    ids = (re.fullmatch(rf"{prefix}(\d{{1,18}})", each.get(key, "")) for each in root.iter())
    return count(1 + max((int(match[1]) for match in ids if match), default=0))


def _set_last_id(root: Element, number: int) -> None:
    """Record where ELAN is to go on numbering annotations from."""
    header, name = _child(root, "HEADER", 0), "lastUsedAnnotationId"
    if (last := header.find(f"PROPERTY[@NAME='{name}']")) is None:
        last = SubElement(header, "PROPERTY", NAME=name)
    last.text = str(number)
