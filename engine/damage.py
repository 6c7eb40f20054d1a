"""Reading a file that should have a known form, and may be damaged."""

from dataclasses import fields
from tokenize import TokenError
from types import NoneType
from typing import Any, get_args

DAMAGE = (
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError),
    *(EOFError, SyntaxError, TokenError),
)
"""What JSON's and NumPy's parsers raise, and the code that takes their results apart."""


_PLAIN = {str, int, float, bool, NoneType}


def typed[Record: Any](record: Record) -> Record:
    """Return a dataclass that was filled from JSON, or raise if a plain field has another type."""
    for field in fields(record):
        kinds, value = get_args(field.type) or (field.type,), getattr(record, field.name)
        accepted: Any = (*kinds, int) if float in kinds else kinds
        if _PLAIN.issuperset(kinds) and not isinstance(value, accepted):
            raise TypeError(f"{field.name} cannot be {str(value)[:40]!r}")
    return record


def one_line(error: Exception) -> str:
    """Return the start of an error's message, which may quote anything that the file holds."""
    return " ".join(str(error).split())[:300]
