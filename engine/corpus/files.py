"""Finding a corpus's files."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from engine.corpus import limits
from engine.corpus.formats.reading import SUFFIXES
from engine.errors import InputError
from engine.progress import Progress, quiet

DEMO = "demo"

READABLE_AUDIO = {
    *(".wav", ".wave", ".bwf", ".rf64", ".w64", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".mp2"),
    *(".aif", ".aiff", ".aifc", ".caf", ".au", ".snd", ".sph", ".nist"),
}
UNREADABLE_AUDIO = {
    *(".m4a", ".aac", ".wma", ".amr", ".3gp", ".wv", ".shn", ".dss", ".ds2"),
    *(".mp4", ".mov", ".webm", ".mkv", ".avi", ".mpg", ".mts"),
}

_LITTER = {
    *("__macosx", "__pycache__", "@eadir"),
    *("$recycle.bin", "system volume information", "lost+found"),  # at the top of a drive
}
_EXPORTED_TABLE, _EXPORTED_HEADER = "units.csv", b"unit,id,share,"
_EXPORTED_CTMS = "units.ctm", "unit-names.ctm"
_PARTS_OF_A_CORPUS = {"audio", "wav", "wavs", "flac", "clips", "recordings", "features", "feats"}
_OF_ANNOTATIONS = re.compile(
    r"annot|align|transcri|text.?grid|praat|elan|label|^(eafs?|labs?|tgs?|phn|txt|[ct]sv)$",
    re.IGNORECASE,
)


@dataclass
class Listing:
    """The files beneath a folder, by kind, in an order that is the same on every system."""

    audio: list[Path] = field(default_factory=list)
    features: list[Path] = field(default_factory=list)
    alignments: list[Path] = field(default_factory=list)
    """CTM files."""
    annotations: list[Path] = field(default_factory=list)
    recording_tables: list[Path] = field(default_factory=list)
    segment_tables: list[Path] = field(default_factory=list)
    speaker_maps: list[Path] = field(default_factory=list)
    topic_maps: list[Path] = field(default_factory=list)

    def add(self, file: Path) -> None:
        """Put a file with its kind, if it has one."""
        name, suffix = file.name.lower(), file.suffix.lower()
        if suffix in READABLE_AUDIO or suffix in UNREADABLE_AUDIO:
            self.audio.append(file)
        elif suffix == ".npy":
            self.features.append(file)
        elif is_ctm(file) and name not in _EXPORTED_CTMS:
            self.alignments.append(file)
        elif name in ("utt2spk", "utt2spk.txt"):
            self.speaker_maps.append(file)
        elif name in ("utt2topic", "utt2topic.txt"):
            self.topic_maps.append(file)
        elif name == "wav.scp":
            self.recording_tables.append(file)
        elif name == "segments":
            self.segment_tables.append(file)
        elif suffix in SUFFIXES:
            self.annotations.append(file)


def is_ctm(file: Path) -> bool:
    """Whether a file is named as a CTM."""
    return file.name.lower().endswith((".ctm", ".ctm.txt"))


def absolute(path: str) -> Path:
    """Return the place that a path typed by the user names."""
    return Path(os.path.expanduser(path)).resolve()  # noqa: PTH111  # Path's raises on "~name"


def demo_folder() -> Path:
    """Return the built-in corpus's folder, in a wheel or in a checkout."""
    top = Path(__file__).resolve().parents[2]
    installed = top / "auddash" / "assets" / DEMO
    return installed if installed.is_dir() else top / "assets" / DEMO


def corpus_folder(path: str) -> Path:
    """Return the folder that a source's path stands for."""
    return demo_folder() if path == DEMO else Path(path)


def list_files(folder: Path, progress: Progress = quiet) -> Listing:
    """List a folder and those beneath it, following links, without litter or exports."""
    listing, pending, count = Listing(), [folder], 0
    seen: set[Path] = set()
    while pending:
        parent = pending.pop()
        if (real := parent.resolve()) in seen:
            continue
        progress("Finding files", len(seen) / (len(seen) + len(pending) + 1))
        seen.add(real)
        if parent != folder and _is_export(parent):
            continue
        entries = _entries(parent)
        if (count := count + len(entries)) > limits.MOST_ENTRIES:
            raise InputError(
                f"{folder}: holds more than the limit of {limits.MOST_ENTRIES:,} files; "
                "choose the corpus's own folder"
            )
        for entry in entries:
            if not _is_folder(entry):
                listing.add(parent / entry.name)
        pending += [parent / entry.name for entry in reversed(entries) if _is_folder(entry)]
    limits.check_utterances(folder, max(len(listing.audio), len(listing.features)))
    return listing


def list_corpus(folder: Path, progress: Progress = quiet) -> Listing:
    """List a corpus's folder. A part such as `audio/` also gets the text files beside it.

    Those may lie in a sibling folder whose name says that it holds annotations.
    """
    listing = list_files(folder, progress)
    if folder.name.lower() in _PARTS_OF_A_CORPUS and os.access(folder.parent, os.R_OK):
        beside = Listing()
        for entry in _entries(folder.parent):
            if not _is_folder(entry):
                beside.add(folder.parent / entry.name)
            elif _OF_ANNOTATIONS.search(entry.name) and not _is_export(folder.parent / entry.name):
                beside.annotations += list_files(folder.parent / entry.name, progress).annotations
        listing.alignments = listing.alignments or beside.alignments
        listing.annotations += beside.annotations
        listing.speaker_maps = listing.speaker_maps or beside.speaker_maps
        listing.topic_maps = listing.topic_maps or beside.topic_maps
    return listing


def _is_export(folder: Path) -> bool:
    """Whether auddash wrote a folder, by the table that every export holds."""
    table = folder / _EXPORTED_TABLE
    with suppress(OSError):
        if table.is_file():
            with table.open("rb") as stream:
                return _EXPORTED_HEADER in stream.readline(100)
    return False


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link that leads to itself
        return False


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            kept = [e for e in entries if e.name[0] != "." and e.name.lower() not in _LITTER]
    except FileNotFoundError as error:
        raise InputError(f"{folder}: no such folder") from error
    except NotADirectoryError as error:
        raise InputError(f"{folder}: not a folder; give the folder that holds it") from error
    except OSError as error:
        raise InputError(f"{folder}: cannot be read: {error.strerror}") from error
    return sorted(kept, key=lambda entry: entry.name)
