"""The one error class for users' mistakes, and how any failure is put into words."""

import logging
from pathlib import Path


class InputError(ValueError):
    """Something that the user can mend. The message is one line that names the file and cause."""


def mistake(file: Path, line: int, cause: str) -> InputError:
    """Return the error for a fault on a line, or for line 0 anywhere in the file."""
    return InputError(f"{file}, line {line}: {cause}" if line else f"{file}: {cause}")


def installing(extra: str) -> str:
    """Return how to install an extra. auddash is in no package index, so this is by its path."""
    return f'In auddash\'s folder, run: pip install -e ".[{extra}]"'


def describe(error: Exception) -> str:
    """Return one line for the user. A failure that is not theirs is logged with its traceback."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return "there is not enough memory for this"
    logging.getLogger("auddash").error("unexpected failure", exc_info=error)
    return f"unexpected failure: {error!r}"
