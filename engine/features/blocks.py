"""Analysing an utterance a block at a time, so that a long recording needs little memory."""

from collections.abc import Iterable
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.corpus.audio import read_samples, sample_count
from engine.corpus.corpus import Utterance
from engine.features import mfcc
from engine.features.bandwidth import bandwidth_at
from engine.features.spectrum import Bank, band_energies
from engine.features.speech import level_filters


class Block(NamedTuple):
    """Consecutive frames of an utterance."""

    utterance: Utterance
    frames: slice


def frames_in(utterance: Utterance) -> int:
    """Return the number of frames that the front end makes of an utterance."""
    return mfcc.frame_count(sample_count(utterance))


def audio_files(utterances: Iterable[Utterance]) -> list[Path]:
    """Return the files that analysing these utterances reads."""
    return list({utterance.audio for utterance in utterances if utterance.audio})


def analyse(block: Block, warps: tuple[float, ...], top: float) -> tuple[Floats, Floats]:
    """Return a block's MFCCs, warps × dimensions × frames, and its levels for speech detection."""
    utterance, frames = block
    wide = slice(
        max(frames.start - mfcc.CONTEXT, 0), min(frames.stop + mfcc.CONTEXT, frames_in(utterance))
    )
    own = slice(frames.start - wide.start, frames.stop - wide.start)
    samples = mfcc.frame_samples(partial(read_samples, utterance), sample_count(utterance), wide)
    energies = band_energies(samples, _bank(warps, top, bandwidth_at(utterance.sample_rate)))
    mel, levels = np.split(energies, [len(warps) * mfcc.MEL_BANDS])
    return mfcc.mfcc(mel.reshape(len(warps), mfcc.MEL_BANDS, -1))[..., own], levels[:, own]


@lru_cache(maxsize=256)
def _bank(warps: tuple[float, ...], top: float, bandwidth: float) -> Bank:
    filters = [mfcc.mel_filters(warp, top, bandwidth) for warp in warps]
    return Bank.of(np.vstack([*filters, level_filters()]))
