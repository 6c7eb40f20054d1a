"""Telling phones from words and sentences, by a tier's name and by what it holds."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.corpus.corpus import Tier
from engine.corpus.formats.annotation import TierKind
from engine.corpus.formats.silence import is_silence

UNTIMED = "untimed "
"""What starts the name of a tier of phones whose boundaries nobody placed."""

_TRANSLATION = re.compile(r"translations?|tradu[a-z]+|ubersetzung|ft|перевод")
_EXPORTED_UNITS = re.compile(r"(units|unit names)(_\d+)*")
_NAMES: dict[TierKind, str] = {
    "other": r"untimed|gest(ures?|es?|os?|en)?|gaze|notes?|nt|comments?|commentaires?|notas?|misc"
    r"|tones?|tons?|tonos?|tobi|breaks?|pitch|f0|stress|pos|ps|gloss(es)?|gls|ge|gl|msa|errors?"
    r"|noises?|style|syll?|syllab[a-z]+|silben?|silabas?|mas|morph[a-z]*|mb|ref|segnum|vot|events?"
    r"|声调|音节|音節",
    "phone": r"phones?|phon|phn|phs?|phon[eo]m[a-z]*|phonetics?|phonetique|phonetisch|phono|mau"
    r"|segments?|segmentos?|segs?|ipa|api|x?sampa|arpabet|fon(o|e|em[a-z]*)?s?|laute?"
    r"|фонем\w*|звуки?|音素|音位|음소",
    "word": r"words?|wrd|wd|ort|kan|mots?|palabras?|palavras?|parol[ae]|wort|worter|woord(en)?"
    r"|tokens?|kata|слов[оа]|词|詞|单词|単語|단어",
    "sentence": r"sentences?|utterances?|utts?|phrases?|frases?|satze?|oracion(es)?|enonces?|ipus?"
    r"|transcri[a-z]+|transkript[a-z]*|trn|trs|tx|turns?"
    rf"|text[eo]?|ortho[a-z]*|текст|句子|文|{_TRANSLATION.pattern}",
}
_PATTERNS = {kind: re.compile(names) for kind, names in _NAMES.items()}
_MOST_TIERS = 500


class _Content(NamedTuple):
    """Figures on a tier's intervals, silence and points aside."""

    intervals: int
    seconds: float
    """The median duration."""
    letters: float
    """The mean length of a label, without diacritics, digits or marks of place."""
    phrases: float
    """The share of labels with several words."""
    inventory: int


def guess_kind(name: str, tiers: Sequence[Tier]) -> TierKind:
    """Class a tier, given all of a corpus's tiers of its name. Content overrules the name."""
    named = named_kind(bare_name(name))
    content = _measure(tiers[:: len(tiers) // _MOST_TIERS + 1]) or _measure(tiers)
    if content is None or named == "other":
        return "other"
    if named != "word" and _fits_phones(content, named == "phone"):
        return "phone"
    if content.seconds > 1.5 or (content.phrases > 0.4 and _is_long(content)):
        return "word" if named == "word" and content.phrases <= 0.4 else "sentence"
    if named == "sentence" and content.seconds > 0.8:
        return "sentence"
    is_closed_set = content.intervals > 50 and content.inventory < 6
    return "other" if named is None and is_closed_set else "word"


def _is_long(content: _Content) -> bool:
    return content.seconds > 0.6 or content.letters > 20


def _fits_phones(content: _Content, named_so: bool) -> bool:
    if content.phrases > 0.2 or content.inventory > 1000:
        return False
    if named_so:
        longest = 0.3 if content.letters <= 1.6 else 0.22 if content.letters <= 2.3 else 0.15
        return content.seconds <= longest and content.letters <= 3.2
    varied = content.inventory >= min(3, content.intervals)
    return content.seconds <= 0.16 and content.letters <= 2.3 and varied


def _measure(tiers: Sequence[Tier]) -> _Content | None:
    silent = {
        label for label in {own for tier in tiers for own in tier.labels} if is_silence(label)
    }
    spoken = [
        (seconds, label)
        for tier in tiers
        for seconds, label in zip((tier.ends - tier.starts).tolist(), tier.labels, strict=True)
        if label and label not in silent
    ]
    lasting = [row for row in spoken if row[0] > 0]
    if 2 * len(lasting) <= len(spoken):
        return None
    counts = Counter(label for _, label in lasting)
    return _Content(
        intervals=len(lasting),
        seconds=float(np.median([seconds for seconds, _ in lasting])),
        letters=sum(_letters(label) * n for label, n in counts.items()) / len(lasting),
        phrases=sum(n for label, n in counts.items() if len(label.split()) > 1) / len(lasting),
        inventory=len(counts),
    )


def _letters(label: str) -> int:
    """Count letters, and three for a character that writes a whole syllable."""
    bare = re.sub(r"_[BEIS]$", "", label)
    wide = sum(unicodedata.east_asian_width(character) == "W" for character in bare)
    return 2 * wide + sum(unicodedata.category(own) in ("Ll", "Lu", "Lo") for own in bare)


@lru_cache(maxsize=4096)
def named_kind(name: str) -> TierKind | None:
    """Return the kind that a name suggests, if any."""
    if _EXPORTED_UNITS.fullmatch(name):
        return "other"
    words = words_of(name)
    kinds = [kind for kind, names in _PATTERNS.items() if any(map(names.fullmatch, words))]
    if kinds[:2] == ["phone", "word"]:  # as in ORT-MAU
        return "word"
    return kinds[0] if kinds else None


@lru_cache(maxsize=4096)
def is_translation(name: str) -> bool:
    """Whether a name is that of a tier which repeats another in a second language."""
    return any(map(_TRANSLATION.fullmatch, words_of(name)))


def words_of(name: str) -> list[str]:
    """Split a name into words, in lower case and without accents."""
    parted = unicodedata.normalize("NFD", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name))
    plain = "".join(character for character in parted if not unicodedata.combining(character))
    return re.findall(r"[ft]0|[^\W\d_]+", unicodedata.normalize("NFC", plain).casefold())


def bare_name(name: str) -> str:
    """Return a tier's name without its speaker."""
    return _split(name)[0]


def named_speaker(name: str) -> str | None:
    """Return the speaker in a tier's name, if there is one."""
    return _split(name)[1]


def _split(name: str) -> tuple[str, str | None]:
    if name.startswith(UNTIMED):
        bare, speaker = _split(name.replace(UNTIMED, ""))
        return UNTIMED + bare, speaker
    bare, _, speaker = (part.strip() for part in name.partition("@"))
    if not (bare and speaker):
        speaker, _, bare = (part.strip() for part in name.rpartition(" - "))
        if named_kind(speaker) and not named_kind(bare):
            bare, speaker = speaker, bare
    return (bare, speaker) if bare and speaker else (name, None)
