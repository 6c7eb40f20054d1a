"""Reading a Kaldi data folder's `wav.scp`, `segments` and `reco2file_and_channel`."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from engine.corpus import limits
from engine.corpus.channels import mix_of
from engine.corpus.corpus import Skipped, Utterance
from engine.corpus.names import Names, fold
from engine.corpus.probe import Probe
from engine.corpus.rows import read_lines, to_number
from engine.errors import mistake

_ARCHIVE = re.compile(r"\.ark:\d+$")
_OVERRUN = 0.5  # seconds past its recording's end at which Kaldi still accepts a segment
_FOLDERS_UP = 4  # paths are relative to the recipe, above data/train
_CHANNELS = {name: index for names in ("ABCDEFGH", "12345678") for index, name in enumerate(names)}


def read_recordings(
    tables: Sequence[Path], audio: Sequence[Path]
) -> tuple[dict[str, Path], list[Skipped]]:
    """Return the file of each recording, and the rows that name none.

    A file that is not at its path is looked for by name among `audio`: the folder may have moved.
    """
    by_name: dict[str, list[Path]] = {}
    for file in audio:
        by_name.setdefault(fold(file.name), []).append(file)
    files: dict[str, Path] = {}
    skipped = []
    for table in tables:
        for line, text in read_lines(table):
            id_, *rest = text.split(None, 1)
            if not rest:
                raise mistake(table, line, f"expected 'recording path', not {text[:100]!r}")
            _check_id(table, line, id_)
            found = _locate(rest[0].strip('"'), table.parent, by_name)
            if isinstance(found, str):
                skipped.append(Skipped(f"{table.name}, line {line}", found))
            elif files.setdefault(id_, found) != found:
                raise mistake(table, line, f"{id_!r} is also the id of {files[id_]}")
    return files, skipped


def _check_id(table: Path, line: int, id_: str) -> None:
    """Exported files are named after ids, and must stay in their folder."""
    path = PureWindowsPath(id_)
    if path.anchor or ".." in path.parts:
        raise mistake(table, line, f"{id_[:80]!r} is a path, where an id was expected")


def _locate(entry: str, folder: Path, by_name: Mapping[str, list[Path]]) -> Path | str:
    """Return the file that an entry means, or why there is none."""
    if entry.endswith("|") or entry.startswith("|"):
        return (
            "a command, which is never run; run it yourself to save the audio, "
            "and put that file's path in its place"
        )
    if _ARCHIVE.search(entry):
        return "a place in a Kaldi archive; save the audio with wav-copy, and give that file's path"
    path = Path(entry.replace("\\", "/"))
    for base in (folder, *folder.parents[:_FOLDERS_UP]):
        try:
            if (base / path).is_file():
                return (base / path).resolve()
        except OSError as error:
            return f"{entry[:200]} cannot be read: {error.strerror}"
    namesakes = by_name.get(fold(path.name), [])
    if len(namesakes) > 1:
        namesakes = [file for file in namesakes if file.parent.name == path.parent.name]
    return namesakes[0] if len(namesakes) == 1 else f"{entry[:200]}: no such file"


def on_channels(tables: Sequence[Path], probes: Mapping[str, Probe]) -> dict[str, Probe]:
    """Keep each recording to the channel that a `reco2file_and_channel` by its `wav.scp` names."""
    own = dict(probes)
    for file in filter(Path.is_file, (t.with_name("reco2file_and_channel") for t in tables)):
        for line, text in read_lines(file):
            fields = text.split()
            if len(fields) != 3:
                raise mistake(file, line, f"expected 'recording file channel', not {text[:100]!r}")
            probe = probes.get(fields[0])
            if probe is None or probe.width == 1:
                continue
            channel = _CHANNELS.get(fields[2].upper(), probe.width)
            if channel >= probe.width:
                cause = f"{fields[2][:20]!r} is none of the {probe.width} channels of its file"
                raise mistake(file, line, f"{cause}; count them from A or from 1")
            mix = mix_of([channel], probe.width)
            own[fields[0]] = probe._replace(mix=mix, live=[channel], apart=False)
    return own


def usable_maps(maps: Sequence[Path], tables: Sequence[Path], names: Names) -> list[Path]:
    """Drop the `utt2spk` of a data folder none of whose recordings can be used."""
    folders = {table.parent for table in tables}
    return [
        file
        for file in maps
        if file.parent not in folders
        or any(names.find(text.split()[0]) for _, text in read_lines(file))
    ]


def read_segments(
    tables: Sequence[Path], recordings: Sequence[Utterance], names: Names, skipped: list[Skipped]
) -> list[Utterance]:
    """Return the segments of the recordings. A row without times stands for a whole one."""
    by_id = {recording.id: recording for recording in recordings}
    segments: dict[str, Utterance] = {}
    for table in tables:
        for line, text in read_lines(table):
            id_, name, start, end = _row(table, line, text)
            recording = by_id.get(names.find(name) or "")
            if recording is None:
                cause = f"its recording, {name[:80]!r}, is missing or cannot be used"
            elif recording.seconds + _OVERRUN < end < math.inf:
                cause = f"ends at {end:g} s, but {name!r} lasts {recording.seconds:.2f} s"
            elif (seconds := round(min(end, recording.seconds) - start, 9)) < limits.LEAST_SECONDS:
                cause = f"too short: the least is {limits.LEAST_SECONDS} s"
            else:
                segment = replace(recording, id=id_, start=start, seconds=seconds)
                if segments.setdefault(id_, segment) != segment:
                    raise mistake(table, line, f"{id_!r} is the id of two segments")
                continue
            skipped.append(Skipped(f"{table.name}, line {line}", cause))
    return list(segments.values())


def _row(table: Path, line: int, text: str) -> tuple[str, str, float, float]:
    fields = text.split()
    if len(fields) not in (2, 4):
        raise mistake(table, line, f"expected 'utterance recording start end', not {text[:100]!r}")
    _check_id(table, line, fields[0])
    start, end = map(to_number, fields[2:] or ("0", "-1"))
    end = math.inf if end == -1 else end
    if not 0 <= start <= end:
        raise mistake(table, line, f"start and end must be seconds in order, not {text[:100]!r}")
    return fields[0], fields[1], start, end
