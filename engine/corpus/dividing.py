"""Dividing recordings into utterances: by channel, by turn, and at pauses."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from engine.arrays import Floats
from engine.corpus import limits
from engine.corpus.audio import read_audio
from engine.corpus.channels import mix_of
from engine.corpus.corpus import Tier, Utterance
from engine.corpus.layers import Layer, between, merge, spoken, spoken_spans, tier_of
from engine.corpus.pauses import LONG_SECONDS, Pauses, measure_loudness
from engine.corpus.probe import Probe
from engine.corpus.turns import Turn, find_turns, has_turns
from engine.progress import Progress

_SPANS_HEARD = 8
_STREAMS_IN_A_STEP = 100


@dataclass(frozen=True)
class Stream:
    """A recording, a Kaldi segment or a channel of one, with its layers."""

    sound: Utterance
    layers: Sequence[Layer]
    origin: str
    """The id by which text files know it."""
    is_whole: bool = False
    """Whether it has ready-made features, and so is never cut."""


@dataclass(frozen=True)
class Piece:
    """An utterance of the corpus, with its tiers by name."""

    utterance: Utterance
    tiers: dict[str, Tier]
    phones: Tier | None
    origin: str


def channel_name(id_: str, channel: int) -> str:
    """Return the id of one channel of a recording, which is also its speaker's name."""
    return f"{id_}-ch{channel + 1}"


def by_channel(stream: Stream, probe: Probe, out: Collection[int], *, apart: bool) -> list[Stream]:
    """Return a stream without the channels in `out`: for each one if `apart`, or else mixed."""
    sound, kept = stream.sound, [channel for channel in probe.live if channel not in out]
    if not kept:
        return []
    if not apart:
        if min(out, default=probe.width) >= probe.width:
            return [stream]
        layers = [layer for layer in stream.layers if layer.channel not in out]
        mix = mix_of(kept, probe.width, sound.mix)
        return [replace(stream, sound=replace(sound, mix=mix), layers=layers)]
    sides = {
        channel: replace(
            sound,
            id=channel_name(sound.id, channel),
            speaker=channel_name(sound.recording, channel),
            mix=mix_of([channel], probe.width),
        )
        for channel in probe.live
    }
    layers = [_placed(layer, sides) for layer in stream.layers]
    return [
        replace(stream, sound=sides[c], layers=[x for x in layers if x.channel in (None, c)])
        for c in kept
    ]


def _placed(layer: Layer, sides: dict[int, Utterance]) -> Layer:
    """Give phones, and any speaker's tier, to the channel on which they are loudest."""
    spans = spoken_spans([layer], bridge=0.2)
    if layer.channel is not None or not spans or not (layer.speaker or layer.kind == "phone"):
        return layer
    heard = spans[:: -(-len(spans) // _SPANS_HEARD)]

    def energy(channel: int) -> float:
        parts = (read_audio(sides[channel], start, min(end, start + 2)) for start, end in heard)
        return sum(float(np.square(np.diff(part)).sum()) for part in parts)

    return replace(layer, channel=max(sides, key=energy))


def divide(
    streams: Sequence[Stream],
    left_out: Collection[str],
    progress: Progress,
    *,
    by_turns: bool,
    avoid_phones: bool,
) -> list[Piece]:
    """Return the utterances of the streams, but for those of the speakers who are `left_out`."""
    long = [s.sound for s in streams if s.sound.seconds > LONG_SECONDS and not s.is_whole]
    loudness = measure_loudness(long, progress)
    pieces: list[Piece] = []
    for done, stream in enumerate(streams):
        if done % _STREAMS_IN_A_STEP == 0 or stream.sound.id in loudness:
            progress("Making utterances", done / len(streams))
        turns = [Turn(0.0, stream.sound.seconds, stream.sound.speaker)]
        if by_turns and not stream.is_whole and has_turns(stream.layers, stream.sound.seconds):
            turns = find_turns(stream.layers, stream.sound.seconds, left_out)
        wanted = [turn for turn in turns if _speaker(turn, stream) not in left_out]
        layers = {
            speaker: _tiers(stream.layers, speaker, left_out, by_turns=by_turns)
            for speaker in {turn.speaker for turn in wanted}
        }
        pieces += _pieces(stream, wanted, layers, loudness.get(stream.sound.id), avoid_phones)
    return pieces


def _speaker(turn: Turn, stream: Stream) -> str:
    """Time that nobody annotated is the recording's own."""
    return turn.speaker or stream.sound.recording


def _tiers(
    layers: Sequence[Layer], speaker: str | None, left_out: Collection[str], *, by_turns: bool
) -> tuple[dict[str, Tier], Tier | None]:
    """Return the tiers of a speaker's turns, by name, and their phones."""
    by_name: dict[str, list[Layer]] = {}
    for layer in layers:
        is_foreign = by_turns and layer.speaker not in (None, speaker)
        if not (is_foreign and (layer.kind == "phone" or layer.speaker in left_out)):
            by_name.setdefault(layer.name, []).append(layer)
    tiers = {name: merge(own, layers) for name, own in by_name.items()}
    phones = [layer for own in by_name.values() for layer in own if layer.kind == "phone"]
    if not phones:
        return tiers, None
    first = {layer.speaker: layer.name for layer in reversed(phones) if layer.speaker}
    if phones[0].speaker and len(set(first.values())) > 1:  # as Ana_phones and Ben_phones
        return tiers, merge([x for x in phones if first.get(x.speaker or "") == x.name], layers)
    return tiers, tiers[phones[0].name]


def _pieces(
    stream: Stream,
    turns: Sequence[Turn],
    layers: dict[str | None, tuple[dict[str, Tier], Tier | None]],
    loudness: Floats | None,
    avoid_phones: bool,
) -> Iterator[Piece]:
    sound = stream.sound
    pauses = {
        speaker: Pauses(loudness, spoken(phones if phones and avoid_phones else tier_of([])))
        for speaker, (_, phones) in layers.items()
        if loudness is not None
    }
    for turn in turns:
        tiers, phones = layers[turn.speaker]
        cuts = pauses[turn.speaker].cuts(turn.start, turn.end) if pauses else [turn.start, turn.end]
        speaker = _speaker(turn, stream)
        if cuts == [0, sound.seconds]:
            yield Piece(replace(sound, speaker=speaker), tiers, phones, stream.origin)
            continue
        for start, end in pairwise(cuts):
            if end - start < limits.LEAST_SECONDS:
                continue
            utterance = replace(
                sound,
                id=f"{sound.id}-{round(100 * start):07d}",
                speaker=speaker,
                start=round(sound.start + start, 9),
                seconds=round(end - start, 9),
            )
            parts = {name: between(tier, start, end) for name, tier in tiers.items()}
            own = {name: part for name, part in parts.items() if part.labels}
            yield Piece(utterance, own, phones and between(phones, start, end), stream.origin)
