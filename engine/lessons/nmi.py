"""The two NMIs of the demo's units, as the visitor merges and splits them."""

import re
from typing import Any

import numpy as np
import param

from engine.arrays import Ints
from engine.evaluation.tables import CountTable, diagonal_order, entropy, nmis
from engine.lessons import demo
from engine.lessons.lesson import Lesson, Scene, Seeded
from engine.lessons.shared import Shared
from engine.progress import Progress
from engine.runs.scoring import score_units

MOST_EDITS, MOST_UNITS = 24, 512  # room to split all three times, on any processor's chain


class EditSettings(Seeded):
    """The seed flips the coins."""

    click: Any = param.Selector(
        objects={"Merges": "merge", "Splits": "split"}, label="A click on a unit"
    )
    edits = param.String(
        "",
        regex=rf"\A((M|S|[ms][0-9]{{1,3}})){{0,{MOST_EDITS}}}\Z",
        doc="m3 merges unit 3 with the one most like it, and s3 splits it. M and S do so to all.",
    )


@Shared
def table(progress: Progress) -> CountTable:
    """The frames that each of the DPGMM's units shares with each phone."""
    speech, snapshot = demo.speech.wait(progress), demo.dpgmm.wait(progress)
    by_phone = score_units(speech, snapshot, progress=progress).by_phone
    assert by_phone
    return diagonal_order(by_phone)


def split(counts: Ints, units: Ints, rng: np.random.Generator) -> Ints:
    """Split some rows, by the flip of a coin for each frame."""
    if len(counts) + len(units) > MOST_UNITS:
        return counts
    halves = rng.binomial(counts[units], 0.5)
    counts = counts.copy()
    counts[units] -= halves
    counts = np.insert(counts, units + 1, halves, axis=0)
    return counts[counts.any(axis=1)]


def merge(counts: Ints, units: Ints) -> Ints:
    """Pair some rows off with the rows whose phones are most like theirs, the likest first."""
    roots = np.sqrt(counts / counts.sum(axis=1, keepdims=True))
    likeness = np.full((len(counts),) * 2, -1.0)
    likeness[units] = roots[units] @ roots.T
    np.fill_diagonal(likeness, -1)
    counts = counts.copy()
    while likeness.max() >= 0:
        a, b = sorted(divmod(int(likeness.argmax()), len(counts)))
        counts[a], counts[b] = counts[a] + counts[b], 0
        likeness[[a, b]] = likeness[:, [a, b]] = -1
    return counts[counts.any(axis=1)]


class Edits(Lesson[EditSettings]):
    """Replays the edits on the table of counts, which is all that NMI depends on."""

    defaults = EditSettings()

    def scene(self, settings: EditSettings) -> Scene:
        start, rng = table.now(), np.random.default_rng(settings.seed)
        counts, history = start.counts, [_scores(start.counts)]
        for kind, number in re.findall(r"(\D)(\d*)", settings.edits):
            units = np.arange(len(counts))
            units = units[units == int(number)] if number else units
            counts = split(counts, units, rng) if kind in "sS" else merge(counts, units)
            history.append(_scores(counts))
        shares = counts / counts.sum(axis=1, keepdims=True)
        return {
            "phones": [demo.ipa(phone) for phone in start.columns],
            "table": demo.image((255 * np.sqrt(shares.T[::-1])).round().astype(np.uint8)),
            "history": history,
            "most": {"edits": MOST_EDITS, "units": MOST_UNITS},
        }


def _scores(counts: Ints) -> Scene:
    nmi, symmetric = nmis(counts)
    of_units, of_phones = entropy(counts.sum(axis=1)), entropy(counts.sum(axis=0))
    return {
        "units": len(counts),
        "nmi": nmi,
        "symmetric": symmetric,
        "bits": [of_units, of_phones, (nmi or 0) * of_phones],
    }
