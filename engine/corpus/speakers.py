"""Who speaks in each recording: the rules that a corpus has evidence for, and the one in force."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.corpus.corpus import SPEAKER_ORIGINS, SPEAKER_RULES
from engine.corpus.layers import Layer, Layers
from engine.corpus.names import relative_names
from engine.corpus.probe import Probe
from engine.corpus.recordings import Recordings
from engine.corpus.rows import read_map
from engine.corpus.turns import has_turns, speakers_of
from engine.errors import InputError

_NOBODY = re.compile(
    r"(audio|wavs?|flac|mp3|clips?|data|feat(ure)?s|train(ing)?|dev|test|eval|valid(ation)?|heldout"
    r"|all|utt(erance)?|rec(ording)?s?|file|track|take|sample|segment|sound|new"
    r"|zoom|tascam|olympus|sony|roland|marantz|dr(?=-?\d{3})|folder|stereo|mono|multi|mtr|4ch|music"
    r"|voice|memo)[-_ ]?\d*",
    re.IGNORECASE,
)
"""Names of folders, and prefixes, that say nothing of the speaker."""
_DATE = re.compile(
    r"((19|20)?\d\d(?P<mark>[-_.]?)(0[1-9]|1[0-2])(?P=mark)(0[1-9]|[12]\d|3[01])"
    r"|[0-3]?\d[-_.][0-3]?\d[-_.](19|20)\d\d)(?!\d)"
)


@dataclass(frozen=True)
class Speakers:
    """The rule in force, and what it gives before recordings are parted by turns or channels."""

    rule: str
    rules: tuple[str, ...]
    of_stream: Mapping[str, str]
    apart: Collection[str]
    """The streams that have a speaker on each channel."""


def find_speakers(
    asked: str,
    recordings: Recordings,
    layers: Layers,
    maps: Sequence[Path],
    whole: Collection[str],
    notes: list[str],
) -> Speakers:
    """Choose a rule, and add to `notes` what was guessed. Streams in `whole` cannot be parted."""
    if asked not in SPEAKER_RULES:
        raise InputError(f"speakers must be one of {', '.join(SPEAKER_RULES)}, not {asked!r}")
    streams, probes = recordings.streams, recordings.probes
    ids = list(dict.fromkeys(stream.recording for stream in streams))
    guesses = guess_speakers(ids, relative_names([recordings.files[id_] for id_ in ids]))
    several = [s for s in streams if s.id not in whole and len(probes[s.recording].live) > 1]
    apart = {
        s.id for s in several if asked == "channels" or _is_call(probes[s.recording], layers[s.id])
    }
    named = {stream.id: speakers_of(layers[stream.id]) for stream in streams}
    evidence = {
        "utt2spk": bool(maps),
        "tiers": any(named.values()) and all(len(named.get(id_, ())) < 2 for id_ in whole),
        "channels": bool(several),
    } | dict.fromkeys(guesses, True)
    rules = tuple(rule for rule in SPEAKER_ORIGINS if evidence.get(rule))
    if asked not in ("auto", *rules):
        raise InputError(
            f"this corpus has no speakers {SPEAKER_ORIGINS[asked]}; choose {' or '.join(rules)}"
        )
    rule = next(r for r in rules if r != "channels" or apart) if asked == "auto" else asked
    guess = rule if rule in guesses else next(iter(guesses))
    by_path = dict(zip(ids, guesses[guess], strict=True))
    stated = read_map(maps, "speaker", recordings.names, notes) if rule == "utt2spk" else {}
    if rule == "tiers":
        mixed = {s.id for s in streams if s.id in whole and has_turns(layers[s.id], s.seconds)}
        stated = {id_: own[0] for id_, own in named.items() if own and id_ not in mixed}
    own = {s.id: stated.get(s.id) or stated.get(s.recording) for s in streams}
    missing = [id_ for id_, speaker in own.items() if not speaker]
    if rule in ("utt2spk", "tiers") and missing:
        lacking = f"{maps[0]}: lacks" if rule == "utt2spk" else "No tier names the speaker of"
        notes.append(
            f"{lacking} {len(missing)} of the utterances, such as {missing[0]!r}; "
            f"their speakers are {_guessed(guess)}"
        )
    elif asked == "auto" and rule != "utt2spk":
        notes.append(f"There is no utt2spk, so speakers are {_guessed(rule)}")
    of_stream = {s.id: own[s.id] or by_path[s.recording] for s in streams}
    return Speakers(rule, rules, of_stream, apart if rule == "channels" else ())


def _guessed(rule: str) -> str:
    return SPEAKER_ORIGINS[rule] if rule == "recording" else f"guessed {SPEAKER_ORIGINS[rule]}"


def _is_call(probe: Probe, layers: Sequence[Layer]) -> bool:
    """Whether the channels plainly differ, and no tier of phones is for all of them together."""
    if any(layer.channel is not None for layer in layers):
        return True
    return probe.apart and not any(layer.kind == "phone" for layer in layers)


def _starts_with_date(name: str) -> bool:
    """`19-11-03` is more often a speaker, a chapter and a number, so a short date has no marks."""
    date = _DATE.match(name)
    return bool(date and not (date["mark"] and len(date[0]) == 8))


def guess_speakers(ids: Sequence[str], paths: Sequence[str]) -> dict[str, list[str]]:
    """Return, for each rule that the relative paths support, a speaker for each. Best first."""
    parts = [path.rpartition(".")[0].split("/") for path in paths]
    prefixes = [re.split(r"[-_ .]", part[-1])[0] for part in parts]
    folders = [
        [name for name in part[:-1] if not (_NOBODY.fullmatch(name) or _DATE.fullmatch(name))]
        for part in parts
    ]
    guesses = {}
    if all(prefix in folder for prefix, folder in zip(prefixes, folders, strict=True)):
        guesses["folders"] = prefixes
    elif any(folders):
        own = [folder or [id_] for folder, id_ in zip(folders, ids, strict=True)]
        innermost = [folder[-1] for folder in own]
        is_unique = len(set(innermost)) >= len(set(map(tuple, folders)))  # not ana/a and ben/a
        guesses["folders"] = innermost if is_unique else list(map("/".join, own))
    named = all(
        prefix
        and prefix != part[-1]
        and not (_NOBODY.fullmatch(prefix) or _starts_with_date(part[-1]))
        for prefix, part in zip(prefixes, parts, strict=True)
    )
    if named and len(set(prefixes)) < len(ids):
        guesses["prefix"] = prefixes
    return guesses | {"recording": list(ids)}
