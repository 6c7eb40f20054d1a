"""Reading what is typed or pasted into a field."""

from engine.errors import InputError


def path(typed: str | None) -> str:
    """Return a path without the pair of quotes that Explorer or Finder copies with it."""
    bare = (typed or "").strip()
    is_quoted = len(bare) > 1 and bare[0] == bare[-1] and bare[0] in "\"'"
    return bare[1:-1] if is_quoted else bare


def number(name: str, typed: str | None) -> float | None:
    """Return a number, which may have a decimal comma, or None for an empty field."""
    if not (typed and typed.strip()):
        return None
    try:
        return float(typed.replace(",", "."))
    except ValueError:
        raise InputError(f"{name} must be a number, not {typed!r}") from None
