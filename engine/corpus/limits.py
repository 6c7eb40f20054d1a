"""The sizes beyond which a corpus is refused or a file is skipped."""

from pathlib import Path

from engine.errors import InputError

MOST_ENTRIES = 500_000
"""Files and folders of any kind beneath a corpus's folder."""
MOST_UTTERANCES = 200_000
MOST_HOURS = 200
MOST_HOURS_IN_A_FILE = 12
MOST_TEXT_BYTES = 500_000_000
MOST_DIMENSIONS = 4096
MOST_FEATURE_BYTES = 30_000_000_000
LEAST_SECONDS = 0.1
SAMPLE_RATES = (4_000, 768_000)
FRAME_RATES = (1, 1000)


def check_frame_rate(rate: float | None) -> None:
    """Raise `InputError` if a frame rate is given, and is out of bounds."""
    lowest, highest = FRAME_RATES
    if rate is not None and not lowest <= rate <= highest:
        raise InputError(
            f"the frame rate must be from {lowest} to {highest} a second, not {rate:g}"
        )


def check_utterances(folder: Path, count: int) -> None:
    """Raise `InputError` if a corpus has too many."""
    if count > MOST_UTTERANCES:
        raise InputError(
            f"{folder}: holds more than the limit of {MOST_UTTERANCES:,} utterances; "
            "open a part of it"
        )
