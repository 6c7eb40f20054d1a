"""Opening a corpus: from a folder to utterances, speakers and tiers."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from engine.corpus import joining, limits
from engine.corpus.attaching import attach_features, match_features
from engine.corpus.corpus import FRAME_RATE, Corpus, Skipped, Source, Utterance, corpus_name
from engine.corpus.dividing import Stream, by_channel, channel_name, divide
from engine.corpus.files import (
    DEMO,
    Listing,
    absolute,
    corpus_folder,
    is_ctm,
    list_corpus,
    list_files,
)
from engine.corpus.gathering import gather_layers
from engine.corpus.kaldi import usable_maps
from engine.corpus.layers import Layers
from engine.corpus.leave_out import LeaveOut
from engine.corpus.names import relative_names
from engine.corpus.reach import check_reach
from engine.corpus.reading import Reading
from engine.corpus.recall import recalled
from engine.corpus.recordings import Recordings, find_recordings, require_some
from engine.corpus.rows import read_map
from engine.corpus.speakers import Speakers, find_speakers
from engine.corpus.turns import has_turns, speakers_of
from engine.errors import InputError
from engine.progress import Progress, quiet


def open_corpus(source: Source, *, progress: Progress = quiet) -> Corpus:
    """Open a folder of audio or of `.npy` features, with the speakers and tiers that lie in it."""
    if source.parts:
        corpus = joining.open_joined(source, lambda part: open_corpus(part, progress=progress))
        _check_hours(Path(corpus.name), corpus.utterances)
        _check_utterances(Path(corpus.name), corpus.utterances)
        return corpus
    source = _checked(source)
    leave_out = LeaveOut(source.leave_out)
    folder = corpus_folder(source.path)
    listing = list_corpus(folder, progress)
    return recalled(source, listing, lambda: _read(source, folder, listing, leave_out, progress))


def _read(
    source: Source, folder: Path, listing: Listing, leave_out: LeaveOut, progress: Progress
) -> Corpus:
    notes: list[str] = []
    skipped: list[Skipped] = []
    recordings = find_recordings(folder, listing, source.frame_rate, skipped, progress)
    names, files = recordings.names, recordings.files
    ready, whole = _ready_made(source, folder, recordings, progress)
    paths = dict(zip(files, relative_names(list(files.values()), folder), strict=True))
    unwanted = leave_out.files(list(paths.values()))

    reading = Reading(names, recordings.seconds, dict(source.tiers), notes, skipped, progress)
    layers = gather_layers(source, listing, files, recordings.streams, reading)
    maps = usable_maps(listing.speaker_maps, listing.recording_tables, names)
    speakers = find_speakers(source.speakers, recordings, layers, maps, whole, notes)
    channels = max((probe.width for probe in recordings.probes.values()), default=1)
    wanted = [s for s in recordings.streams if paths[s.recording] not in unwanted]
    out = leave_out.channels(channels)
    if out and whole:
        raise InputError(f"{folder}: a channel cannot be left out of ready-made features")
    streams = _streams(wanted, recordings, layers, speakers, whole, out, progress)
    by_turns = speakers.rule == "tiers"
    leave_out.check_speakers(_everyone(recordings, speakers, layers, whole))
    _check_hours(folder, [stream.sound for stream in streams])

    pieces = divide(
        streams,
        leave_out.speakers,
        progress,
        by_turns=by_turns,
        avoid_phones=source.cuts_avoid_phones,
    )
    utterances = [piece.utterance for piece in pieces]
    _check_utterances(folder, utterances)
    if source.features:
        rate = source.frame_rate or FRAME_RATE
        utterances = attach_features(
            utterances, ready, Path(source.features), names, rate, skipped, progress
        )
        if not utterances:
            require_some(folder, skipped)
        kept = {utterance.id for utterance in utterances}
        pieces = [piece for piece in pieces if piece.utterance.id in kept]
    phones = {p.utterance.id: p.phones for p in pieces if p.phones and p.phones.labels}
    last = [(each, phones[each.id].ends[-1]) for each in utterances if each.id in phones]
    notes += check_reach(f"{folder}: the alignment", last, source.frame_rate)
    topics = read_map(listing.topic_maps, "topic", names, notes)
    shown = relative_names([Path(each.file) for each in skipped], folder)
    return Corpus(
        name=corpus_name(folder),
        source=source,
        utterances=tuple(utterances),
        phones=phones,
        skipped=tuple(
            Skipped(path, each.cause)
            for path, each in zip(shown, skipped, strict=True)
            if path not in unwanted
        ),
        notes=tuple(notes),
        topics={
            piece.utterance.id: topic
            for piece in pieces
            if (topic := topics.get(piece.origin) or topics.get(piece.utterance.recording))
        },
        tiers={piece.utterance.id: piece.tiers for piece in pieces if piece.tiers},
        tier_kinds={layer.name: layer.kind for own in layers.values() for layer in own},
        annotation_files=_annotation_files(recordings, layers),
        speaker_rule=speakers.rule,
        speaker_rules=speakers.rules,
        channels=channels,
        left_out=source.leave_out,
    )


def _annotation_files(recordings: Recordings, layers: Layers) -> dict[str, tuple[Path, ...]]:
    found: dict[str, dict[Path, None]] = {}
    for stream in recordings.streams:
        for layer in layers[stream.id]:
            if not is_ctm(layer.file):
                found.setdefault(stream.recording, {})[layer.file] = None
    return {recording: tuple(files) for recording, files in found.items()}


def _checked(source: Source) -> Source:
    limits.check_frame_rate(source.frame_rate)
    if not source.path:
        raise InputError(f"name a corpus: a folder, or {DEMO}")
    return replace(
        source,
        path=DEMO if source.path == DEMO else str(absolute(source.path)),
        alignment=str(absolute(source.alignment)) if source.alignment else None,
        features=str(absolute(source.features)) if source.features else None,
    )


def _ready_made(
    source: Source, folder: Path, recordings: Recordings, progress: Progress
) -> tuple[list[Path], Collection[str]]:
    """Return the `.npy` files to attach, and the ids of the streams that have features."""
    if not recordings.probes:
        if source.features:
            raise InputError(f"{folder}: holds no audio to which --features could be attached")
        return [], set(recordings.files)
    if not source.features:
        if source.frame_rate not in (None, FRAME_RATE):
            raise InputError(
                f"{folder}: holds audio, and --frame-rate is for .npy features, as is a run that "
                "was trained on them; name those with --features"
            )
        return [], ()
    files = list_files(Path(source.features), progress).features
    return files, match_features(files, Path(source.features), recordings.names.find)


def _streams(
    sounds: Sequence[Utterance],
    recordings: Recordings,
    layers: Layers,
    speakers: Speakers,
    whole: Collection[str],
    channels_out: Collection[int],
    progress: Progress,
) -> list[Stream]:
    streams = []
    for done, sound in enumerate(sounds):
        id_, probe = sound.id, recordings.probes.get(sound.recording)
        stream = Stream(
            replace(sound, speaker=speakers.of_stream[id_]), layers[id_], id_, id_ in whole
        )
        if apart := id_ in speakers.apart:
            progress("Parting channels", done / len(sounds))
        streams += by_channel(stream, probe, channels_out, apart=apart) if probe else [stream]
    return streams


def _everyone(
    recordings: Recordings, speakers: Speakers, layers: Layers, whole: Collection[str]
) -> set[str]:
    """Return the speakers who can be left out, also those whose file or channel already is."""
    everyone: set[str] = set()
    for sound in recordings.streams:
        if sound.id in speakers.apart:
            live = recordings.probes[sound.recording].live
            everyone.update(channel_name(sound.recording, channel) for channel in live)
        elif (
            speakers.rule == "tiers"
            and sound.id not in whole
            and has_turns(layers[sound.id], sound.seconds)
        ):
            everyone.update([*speakers_of(layers[sound.id]), sound.recording])
        else:
            everyone.add(speakers.of_stream[sound.id])
    return everyone


def _check_hours(folder: Path, sounds: Sequence[Utterance]) -> None:
    hours = sum(sound.seconds for sound in sounds) / 3600
    if hours > limits.MOST_HOURS:
        raise InputError(
            f"{folder}: holds {hours:.0f} hours, over the limit of {limits.MOST_HOURS}; "
            "open a part of it"
        )


def _check_utterances(folder: Path, utterances: Sequence[Utterance]) -> None:
    if not utterances:
        raise InputError(f"{folder}: every utterance is left out; leave out less")
    limits.check_utterances(folder, len(utterances))
    id_, uses = Counter(utterance.id for utterance in utterances).most_common(1)[0]
    if uses > 1:
        raise InputError(f"{folder}: {id_!r} names both a file and a part of another; rename it")
