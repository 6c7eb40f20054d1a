"""The phone that an alignment gives to each frame of a corpus."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Doubles, Ints
from engine.corpus.corpus import SILENCE, Corpus
from engine.corpus.packed import packed
from engine.evaluation.labels import bounds_of, ranges, run_bounds
from engine.evaluation.tables import cross_counts, nmis
from engine.evaluation.timing import check_times, frames_before, slack
from engine.evaluation.wording import counted
from engine.features.features import Features

_LEAST_RATE = 100.0


@dataclass(frozen=True)
class PhoneReference:
    """An alignment on a grid of *ticks*: one each 10 ms, or each frame if frames come faster.

    Only ticks that have both a frame and a phone are held.
    """

    phones: tuple[str, ...]
    tick_rate: float
    tick_row: Ints
    """The row of `Features.frames` under each tick."""
    tick_phone: Ints
    stretches: Ints
    """The tick at which each unbroken stretch of an utterance starts, and then their number."""
    row_phone: Ints
    """The phone at the centre of each row of `Features.frames`, or -1 where it is unknown."""
    interval_utterance: Ints
    interval_middle: Doubles
    interval_phone: Ints
    notes: tuple[str, ...]

    def nmis(self, labels: Ints, rows: Ints | slice = slice(None)) -> dict[str, float | None]:
        """Return the three NMIs of a sample: `labels[i]` is the unit id of frame `rows[i]`.

        A sample overstates them, by about units × phones / (2 × frames) nats of information.
        """
        phones = self.row_phone[rows]
        ids, units = np.unique(labels[phones >= 0], return_inverse=True)
        return self.table_nmis(
            cross_counts(units, phones[phones >= 0], (len(ids), len(self.phones)))
        )

    def table_nmis(self, counts: Ints) -> dict[str, float | None]:
        """Return `nmi`, `nmi_symmetric` and `nmi_symmetric_speech` of a units × phones table."""
        nmi, symmetric = nmis(counts)
        speech = nmis(counts[:, [phone != SILENCE for phone in self.phones]])[1]
        return {"nmi": nmi, "nmi_symmetric": symmetric, "nmi_symmetric_speech": speech}


def phone_reference(features: Features, corpus: Corpus) -> PhoneReference | None:
    """Lay the corpus's alignment on its frames. Returns None if no frame has a phone.

    The result holds for any features with the same offsets and frame rate.
    """
    ids = {i: each.id for i, each in enumerate(corpus.utterances) if each.id in corpus.phones}
    tiers = packed(corpus.phones, ids.values())
    if not tiers.labels:
        return None
    utterance = np.repeat(list(ids), counts := np.diff(tiers.bounds))
    starts, ends, phone, phones = tiers.starts, tiers.ends, tiers.codes, tiers.labels
    source = f"the alignment of {corpus.name}"
    notes = check_times(source, corpus.utterances, features, utterance, ends)
    lengths, rate = np.diff(features.offsets), features.frame_rate

    def lay(grid_rate: float) -> tuple[Ints, Ints]:
        """Return the first point of a grid that each interval covers, and how many it does."""
        available = frames_before(lengths / rate, grid_rate)[utterance]
        first, stop = (np.clip(frames_before(t, grid_rate), 0, available) for t in (starts, ends))
        return first, stop - first

    first, sizes = lay(rate)
    row = ranges(features.offsets[utterance] + first, sizes, np.int32)
    row_phone = np.full(features.offsets[-1], -1, np.int32)
    row_phone[row] = tick_phone = np.repeat(phone.astype(np.int32), sizes)
    covered, tick_rate = len(row), max(rate, _LEAST_RATE)
    if tick_rate != rate:
        first, sizes = lay(tick_rate)
        owner, tick_phone = np.repeat(utterance, sizes), np.repeat(phone.astype(np.int32), sizes)
        frame = np.floor(np.round((ranges(first, sizes) + 0.5) * rate / tick_rate, 6))
        row = features.offsets[owner] + np.minimum(frame.astype(np.int64), lengths[owner] - 1)
    if not len(row):
        return None
    held = np.flatnonzero(sizes)
    ticks = bounds_of(sizes[held])
    notes.append(
        f"Scores against phones use {covered:,} of {counted(len(row_phone), 'frame')}: those that "
        f"the alignment covers, in {np.count_nonzero(counts):,} of "
        f"{counted(len(lengths), 'utterance')}."
    )
    if late := np.count_nonzero(ends > lengths[utterance] / rate + slack(rate)):
        notes.append(f"Left out the part of {counted(late, 'phone')} past the end of the frames.")
    return PhoneReference(
        phones=phones,
        tick_rate=tick_rate,
        tick_row=row,
        tick_phone=tick_phone,
        stretches=ticks[run_bounds(utterance[held], first[held] - ticks[:-1])],
        row_phone=row_phone,
        interval_utterance=utterance,
        interval_middle=(starts + ends) / 2,
        interval_phone=phone,
        notes=tuple(notes),
    )
