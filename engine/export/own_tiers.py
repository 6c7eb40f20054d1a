"""The user's own tiers of a recording, whole."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PureWindowsPath

import numpy as np

from engine.corpus.corpus import Corpus
from engine.corpus.formats.annotation import Annotation, Link
from engine.corpus.formats.intervals import Draft, tidy
from engine.corpus.formats.kinds import bare_name, named_speaker
from engine.corpus.formats.reading import SUFFIXES, read_annotations
from engine.corpus.formats.text import read_text
from engine.corpus.formats.textgrid import as_written
from engine.corpus.layers import Interval
from engine.corpus.names import fold
from engine.export.recordings import Recording, on_timeline


class OwnTiers:
    """Reads tiers from the user's files, since a corpus holds them cut up and respelt."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._read = lru_cache(maxsize=16)(read_annotations)  # one table may serve every recording

    def files(self, recording: Recording) -> list[Path]:
        """Return the annotation files of a recording."""
        files = self._corpus.annotation_files.get(recording.id, ())
        return [file for file in files if file.suffix.lower() in SUFFIXES]

    def drafts(self, recording: Recording, *, besides: Path | None = None) -> list[Draft]:
        """Return the tiers of its files, and those that the corpus alone has, as from a CTM."""
        by_file = {file: self._of_file(file, recording) for file in self.files(recording)}
        found = {bare_name(tidy(draft.name)) for own in by_file.values() for draft in own}
        kept = [draft for file, own in by_file.items() if file != besides for draft in own]
        return kept + self._of_corpus(recording, found)

    def _of_file(self, file: Path, recording: Recording) -> list[Draft]:
        if file.suffix.lower() == ".textgrid":
            drafts = as_written(file, read_text(file))
            return [replace(draft, speaker=named_speaker(draft.name)) for draft in drafts]
        annotations = self._read(file, sample_rate=recording.utterances[0].sample_rate)
        drafts = []
        for annotation in _about(recording, annotations, joined=bool(self._corpus.source.parts)):
            links = annotation.links  # its tiers are on the timeline of the first
            shift = (origin_of(links, recording.audio) - origin_of(links, None)) / 1000
            for own in annotation.tiers:
                starts, ends = (
                    np.round(t + shift, 6) if shift else t for t in (own.tier.starts, own.tier.ends)
                )
                drafts.append(Draft(own.name, _rows(starts, ends, own.tier.labels), own.speaker))
        return drafts

    def _of_corpus(self, recording: Recording, without: set[str]) -> list[Draft]:
        corpus = self._corpus
        rows: dict[tuple[str, str | None], set[Interval]] = defaultdict(set)
        for utterance in recording.utterances:
            tiers = dict(corpus.tiers.get(utterance.id, {}))
            has_phones = any(corpus.tier_kinds.get(name) == "phone" for name in tiers)
            if utterance.id in corpus.phones and not has_phones:
                tiers.setdefault("phones", corpus.phones[utterance.id])
            speaker = utterance.speaker if len(recording.voices) > 1 else None
            for name, tier in tiers.items():
                if name not in without:
                    starts, ends = (on_timeline(utterance, t) for t in (tier.starts, tier.ends))
                    rows[name, speaker].update(_rows(starts, ends, tier.labels))
        return [
            Draft(f"{speaker} - {name}" if speaker else name, sorted(own), speaker)
            for (name, speaker), own in rows.items()
        ]


def origin_of(links: Sequence[Link], audio: Path | None) -> int:
    """Return the TIME_ORIGIN of an ELAN file's link to this audio, or else of its first link."""
    stem = fold(audio.stem) if audio else None
    named = [link for link in links if stem in {fold(Path(path).stem) for path in link.paths}]
    return next((link.origin for link in (*named, *links)), 0)


def _rows(starts: Iterable[float], ends: Iterable[float], labels: Sequence[str]) -> list[Interval]:
    return list(zip(map(float, starts), map(float, ends), labels, strict=True))


def _about(
    recording: Recording, annotations: list[Annotation], *, joined: bool
) -> list[Annotation]:
    """Choose a recording's part of a table that describes several."""
    if len(annotations) == 1:
        return annotations
    stem = fold((recording.audio or Path(recording.id)).stem)
    id_ = recording.id.partition("/")[2] if joined else recording.id
    return [each for each in annotations if each.recording in (None, id_)] or [
        each for each in annotations if fold(PureWindowsPath(each.recording or "").stem) == stem
    ]
