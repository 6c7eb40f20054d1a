"""TextGrids as Praat itself reads them."""

import pytest


def praat():
    return pytest.importorskip("parselmouth", reason="Praat has no wheel for this Python")


def praat_tiers(file):
    """Return each tier's labelled intervals, or its points."""
    call = praat().praat.call
    grid, tiers = praat().read(str(file)), {}
    for tier in range(1, call(grid, "Get number of tiers") + 1):
        if call(grid, "Is interval tier", tier):
            item, fields = "interval", ("start time", "end time", "label")
        else:
            item, fields = "point", ("time", "label")
        rows = [
            tuple(call(grid, f"Get {field} of {item}", tier, place) for field in fields)
            for place in range(1, call(grid, f"Get number of {item}s", tier) + 1)
        ]
        tiers[call(grid, "Get tier name", tier)] = item, [row for row in rows if row[-1]]
    return tiers
