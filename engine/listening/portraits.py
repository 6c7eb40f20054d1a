"""Each unit's mean spectrogram, in context."""

from functools import cache, partial
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from engine import workers
from engine.arrays import Doubles, Flags, Floats, Ints
from engine.corpus.audio import read_samples, sample_count
from engine.corpus.corpus import FRAME_RATE, Utterance
from engine.features.mfcc import FREQUENCIES, NYQUIST, frame_count, frame_samples
from engine.features.spectrum import Bank, band_energies
from engine.jit import kernel
from engine.listening.index import Index, utterances_in_turn
from engine.listening.table import evenly
from engine.progress import Progress, quiet
from engine.runs.speech import Speech

Image = NDArray[np.uint8]

ROWS = 48
PART = 16
"""Columns before the segment, within it, and after it."""
CONTEXT_SECONDS = 0.08

_KNEE = 1000  # Hz; the scale is even below it and logarithmic above
_LEAST_WIDTH = 130  # Hz on each side of a band's centre, so that harmonics blend
_BLOCK, _MARGIN = 400, 40  # in ticks of 10 ms, at which audio is analysed
_FIRST_BLOCKS, _MORE_BLOCKS, _KEPT_BLOCKS = 200, 200, 1200  # a block takes 23 kB at most
_FEW, _ENOUGH = 10, 150  # segments in a portrait
_STEPS_A_DECIBEL = 1.5
_RANGE_DECIBELS = 46
_BLOCKS: WeakKeyDictionary[Speech, dict[tuple[int, int], Image]] = WeakKeyDictionary()


def row_frequencies() -> Doubles:
    """Return the frequency at the centre of each row, in Hz."""
    return _KNEE * np.expm1((np.arange(ROWS) + 0.5) / ROWS * np.log1p(NYQUIST / _KNEE))


def portraits(index: Index, *, progress: Progress = quiet) -> dict[int, Image]:
    """Return a 48 × 48 image of each unit by id, or none at all if there is no audio.

    Rows rise in frequency. Columns show 80 ms before the segment, the segment, and 80 ms after it.
    All share one scale, on which 255 is loud. That of a unit with no segment is blank.
    """
    speech, table, ids = index.speech, index.table, index.snapshot.unit_ids
    if not speech.corpus.has_audio:
        return {}
    ticks = FRAME_RATE / index.frame_rate
    starts = (table.bounds[:-1] - index.offsets[table.places]) * ticks
    lengths = table.lengths * ticks
    parts = ((starts + lengths / 2) // _BLOCK).astype(np.int64)
    stride = int(parts.max()) + 1
    names, blocks = np.unique(index.utterances[table.places] * stride + parts, return_inverse=True)
    keys = [divmod(name, stride) for name in names.tolist()]
    wanted = _choose(index, keys, blocks)
    analysed = _analysed(speech, [keys[each] for each in np.flatnonzero(wanted)], progress)

    heard = np.concatenate(
        [evenly(own[wanted[blocks[own]]], _ENOUGH) for own in map(table.of_column, range(len(ids)))]
    )
    places = (np.cumsum(wanted) - 1)[blocks[heard]]
    bounds = np.cumsum([0, *map(len, analysed)])
    origins = bounds[places] - np.maximum(parts[heard] * _BLOCK - _MARGIN, 0)
    sums = np.zeros((len(ids), 3 * PART, ROWS), np.float32)
    spans = np.stack([origins + starts[heard], lengths[heard], bounds[places], bounds[places + 1]])
    levels = _levels(analysed, places, index.segment_speakers[heard])
    _add(np.concatenate(analysed), spans.T.copy(), levels, table.columns[heard], sums)

    counts = np.bincount(table.columns[heard], minlength=len(ids))
    decibels = sums[counts > 0] / counts[counts > 0, None, None] / _STEPS_A_DECIBEL
    top = max(np.percentile(decibels.max(axis=(1, 2)), 95), -_RANGE_DECIBELS / 2)
    images = np.zeros((len(ids), ROWS, 3 * PART), np.uint8)
    shades = (1 + (decibels - top) / _RANGE_DECIBELS).clip(0, 1)
    images[counts > 0] = (255 * shades).round().transpose(0, 2, 1)
    return dict(zip(ids.tolist(), images, strict=True))


def _choose(index: Index, keys: list[tuple[int, int]], blocks: Ints) -> Flags:
    """Flag the blocks to hear: a fixed sample, those at hand, and more for the units still rare."""
    table, kept = index.table, _BLOCKS.get(index.speech, {})
    turns = np.argsort(utterances_in_turn(index.speech))
    wanted = np.array([key in kept for key in keys])
    wanted[np.argsort(turns[[key[0] for key in keys]], kind="stable")[:_FIRST_BLOCKS]] = True
    units = len(index.snapshot.unit_ids)
    counts = np.bincount(table.columns[wanted[blocks]], minlength=units)
    budget = _MORE_BLOCKS
    for least in (1, _FEW // 3, _FEW):
        for column in np.flatnonzero(counts < least).tolist():
            own = blocks[table.of_column(column)]
            missing = least - np.count_nonzero(wanted[own])
            if missing > 0 and (budget > 0 or least == 1):
                more = evenly(own[~wanted[own]], int(missing))
                wanted[more], budget = True, budget - len(more)
    return wanted


def _analysed(speech: Speech, keys: list[tuple[int, int]], progress: Progress) -> list[Image]:
    """Return the blocks' levels, and keep them for the corpus's next index."""
    known = dict(_BLOCKS.get(speech, {}))
    new = [key for key in keys if key not in known]
    made = workers.run(
        lambda key: _analyse(speech.corpus.utterances[key[0]], key[1]),
        new,
        progress=progress,
        task="Drawing units",
    )
    known.update(zip(new, made, strict=True))
    _BLOCKS[speech] = dict(list(known.items())[:_KEPT_BLOCKS])
    return [known[key] for key in keys]


def _analyse(utterance: Utterance, part: int) -> Image:
    """Return ticks × `ROWS` levels of a block and its margins."""
    length = sample_count(utterance)
    stop = min((part + 1) * _BLOCK + _MARGIN, frame_count(length))
    span = slice(min(max(part * _BLOCK - _MARGIN, 0), stop - 1), stop)
    samples = frame_samples(partial(read_samples, utterance), length, span)
    decibels = 10 * np.log10(band_energies(samples, _bank()).T + 1)
    return np.ascontiguousarray((decibels * _STEPS_A_DECIBEL).round().clip(0, 255), np.uint8)


@cache
def _bank() -> Bank:
    centres = row_frequencies()
    widths = np.maximum(np.gradient(centres), _LEAST_WIDTH)
    weights = (1 - np.abs(FREQUENCIES - centres[:, None]) / widths[:, None]).clip(0)
    return Bank.of((weights / weights.sum(axis=1, keepdims=True)).astype(np.float32))


def _levels(analysed: list[Image], places: Ints, speakers: Ints) -> Floats:
    """Return how loud each segment's speaker is, so that all count alike."""
    peaks = np.array([each.max() for each in analysed], np.float32)[places]
    levels = np.empty(len(places), np.float32)
    for speaker in np.unique(speakers).tolist():
        levels[speakers == speaker] = np.median(peaks[speakers == speaker])
    return np.maximum(levels, 60 * _STEPS_A_DECIBEL)  # dither is never made to look loud


@kernel
def _add(ticks: Image, spans: Doubles, levels: Floats, columns: Ints, sums: Floats) -> None:
    """Add each segment to its unit's sum. A span is its start and length, and its block's ends."""
    step = CONTEXT_SECONDS * FRAME_RATE / PART
    for segment in range(len(spans)):
        start, length, first, stop = spans[segment]
        for column in range(3 * PART):
            at = column + 0.5 - PART
            time = start + min(at, 0) * step + max(at - PART, 0) * step
            time = min(max(time + min(max(at / PART, 0), 1) * length - 0.5, first), stop - 1)
            early, late = ticks[int(time)], ticks[min(int(time) + 1, int(stop) - 1)]
            share, total = np.float32(time - int(time)), sums[columns[segment], column]
            for row in range(ROWS):
                low = np.float32(early[row])
                total[row] += low + share * (np.float32(late[row]) - low) - levels[segment]
