"""What HTK and HTS write after the two times of a line."""

import re
from collections.abc import Sequence

from engine.corpus.formats.intervals import NUMBER
from engine.corpus.layers import Interval

_STATE = re.compile(r"(.+)\[(\d{1,2})\]|s(\d{1,2})")
_TRIPHONE = re.compile(r"[^-+\s]+-[^-+\s]+\+")
_CENTRE = re.compile(r"(?:[^-+]+-)?([^-+]+)(?:\+.+)?")


def htk_phones(lines: Sequence[Interval]) -> list[Interval]:
    """Drop scores and contexts, and join the states of each phone."""
    phones: list[Interval] = []
    in_states = any(_names_model(rest.split()) for _, _, rest in lines)
    last_state = 0
    for start, end, rest in lines:
        fields = rest.split() or [""]
        label, state = re.sub(r'^"(.+)"$', r"\1", fields[0]), 0
        if in_states and (match := _STATE.fullmatch(label)):
            label, state = match[1] or _model(fields), int(match[2] or match[3])
        if phones and state and (not label or (label == phones[-1][2] and state > last_state)):
            phones[-1] = (phones[-1][0], end, phones[-1][2])
        else:
            phones.append((start, end, label))
        last_state = state
    if not any(_TRIPHONE.match(label) for _, _, label in phones):
        return phones
    return [(start, end, _centre(label)) for start, end, label in phones]


def _names_model(fields: Sequence[str]) -> bool:
    """Tell whether a line is `a[2]` or `s2 a`. A bare `s2` may well be a phone."""
    match = _STATE.fullmatch(fields[0]) if fields else None
    return bool(match and (match[1] or _model(fields)))


def _model(fields: Sequence[str]) -> str:
    return next((field for field in fields[1:] if not NUMBER.fullmatch(field)), "")


def _centre(label: str) -> str:
    match = _CENTRE.fullmatch(label)
    return match[1] if match else label
