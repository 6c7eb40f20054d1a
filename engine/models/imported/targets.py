"""What a name in a file of units may mean: a recording, channel, Kaldi segment or utterance."""

import re
from dataclasses import dataclass, field

from engine.corpus.corpus import Corpus, Utterance
from engine.corpus.files import READABLE_AUDIO, UNREADABLE_AUDIO, corpus_folder, list_corpus
from engine.corpus.names import tidy
from engine.corpus.recordings import find_recordings
from engine.progress import Progress

_CHANNEL = re.compile(r"-ch\d+")
_SUFFIXES = (".npy", *READABLE_AUDIO, *UNREADABLE_AUDIO)


@dataclass
class Target:
    """The speech that one sequence of units covers."""

    seconds: float
    sample_rate: int
    starts: dict[Utterance, float] = field(default_factory=dict)
    """Its utterances, each with the time in the sequence at which it begins."""


class Targets:
    """A corpus's speech by name. What it skipped or left out has a name, but no target."""

    def __init__(self, corpus: Corpus, progress: Progress) -> None:
        source = corpus.source
        folder = corpus_folder(source.path)
        found = find_recordings(folder, list_corpus(folder), source.frame_rate, [], progress)
        self.by_id: dict[str, Target] = {}
        streams = {stream.id: stream for stream in found.streams}
        for each in corpus.utterances:
            recording = each.recording or each.id
            spans = {recording: (0.0, found.seconds[recording])}
            if stream := _stream_of(each, streams):
                spans[stream.id] = stream.start, stream.seconds
                if channel := _CHANNEL.match(each.id, len(stream.id)):
                    spans[stream.id + channel[0]] = spans[stream.id]
            spans.setdefault(each.id, (each.start, each.seconds))
            for id_, (start, seconds) in spans.items():
                target = self.by_id.setdefault(id_, Target(seconds, each.sample_rate))
                target.starts[each] = each.start - start
        self.names = found.names
        self.names.add([*(each.id for each in corpus.utterances), *self.by_id])
        self.names.allow_underscores()

    def find(self, path: str) -> str | None:
        """Return the id that a name means, though it have another folder or extension."""
        parts = tidy(path).replace("\\", "/").split("/")
        for first in range(len(parts)):
            tail = "/".join(parts[first:])
            bare = tail.rpartition(".")[0] if tail.lower().endswith(_SUFFIXES) else tail
            if id_ := self.names.find(tail) or self.names.find(bare):
                return id_
        return None


def _stream_of(utterance: Utterance, streams: dict[str, Utterance]) -> Utterance | None:
    """Return what an utterance was cut from. Each cut adds a hyphen and a suffix to the id."""
    id_ = utterance.id
    while id_ and not (id_ in streams and streams[id_].recording == utterance.recording):
        id_ = id_.rpartition("-")[0]
    return streams.get(id_)
