"""Vocal tract length normalisation: the warp of each speaker's frequencies.

A speaker's warp is the one under which a sample of their speech is most likely in a reference
mixture. The sample is normalised under each warp, which stands in for the warp's Jacobian.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from engine import workers
from engine.arrays import Floats
from engine.cluster import shards
from engine.corpus.corpus import Corpus, Utterance
from engine.features.blocks import Block, analyse, audio_files, frames_in
from engine.features.mixture import Mixture
from engine.features.speech import detect_speech
from engine.progress import Progress

WARPS = tuple(round(0.84 + 0.02 * step, 2) for step in range(17))
"""Kaldi's factors: under 1 for a short vocal tract, over 1 for a long one."""

_UNWARPED = WARPS.index(1.0)
_COMPONENTS = 64
_ROUNDS = 4
_ITERATIONS = 6
_BLOCK_FRAMES = 1000
_FRAMES_OF_A_SPEAKER = 9000
_STRIDE = 2  # neighbouring frames say much the same
_REFERENCE_SPEAKERS = 100
_REFERENCE_FRAMES = 30_000
_LEAST_FRAMES = 40
_FRAMES_OF_A_COMPONENT = 100
_LOG_PRIOR = -5 * ((np.array(WARPS) - 1) / 0.08) ** 2 / 2
"""Draws the warp of a speaker with a second or two of speech towards 1."""


def learn_reference(corpus: Corpus, top: float, progress: Progress) -> Mixture | None:
    """Fit the mixture and the speakers' warps in turn. None if there is too little speech."""
    speakers = list(_by_speaker(corpus).values())
    speakers = [speakers[index] for index in _spread(len(speakers), _REFERENCE_SPEAKERS)]
    share = _REFERENCE_FRAMES // len(speakers)

    drawn = shards.imap_files(
        _draw, speakers, top, share, files=audio_files, progress=progress, task="Sampling speakers"
    )
    samples = [sample for sample in drawn if sample.shape[2] >= _LEAST_FRAMES]
    components = min(sum(s.shape[2] for s in samples) // _FRAMES_OF_A_COMPONENT, _COMPONENTS)
    if components < 2:
        return None
    frames = np.hstack([sample[_UNWARPED] for sample in samples])
    reference = Mixture.start(frames, components).refined(frames, _ITERATIONS)
    for done in range(1, _ROUNDS + 1):
        best = np.array(workers.run(partial(_best_warp, reference), samples))
        # Centring keeps the warps from drifting together to one end of the grid.
        best = (best - round(best.mean() - _UNWARPED)).clip(0, len(WARPS) - 1)
        frames = np.hstack([sample[warp] for sample, warp in zip(samples, best, strict=True)])
        reference = reference.refined(frames, _ITERATIONS)
        progress("Learning vocal tract lengths", done / _ROUNDS)
    return reference


def find_warps(
    corpus: Corpus, reference: Mixture, top: float, progress: Progress
) -> dict[str, float]:
    """Return the warp of each speaker."""
    speakers = _by_speaker(corpus)
    warps = shards.imap_files(
        _warp_of,
        list(speakers.values()),
        reference,
        top,
        files=audio_files,
        progress=progress,
        task="Measuring vocal tract lengths",
    )
    return dict(zip(speakers, warps, strict=True))


def _draw(utterances: Sequence[Utterance], top: float, frames: int) -> Floats:
    sample = _sample(utterances, top)
    return sample.take(_spread(sample.shape[2], frames), axis=2)


def _warp_of(utterances: Sequence[Utterance], reference: Mixture, top: float) -> float:
    return WARPS[_best_warp(reference, _sample(utterances, top))]


def _by_speaker(corpus: Corpus) -> dict[str, list[Utterance]]:
    speakers: dict[str, list[Utterance]] = {}
    for utterance in corpus.utterances:
        speakers.setdefault(utterance.speaker, []).append(utterance)
    return speakers


def _spread(count: int, most: int) -> list[int]:
    """Pick up to `most` evenly spaced numbers under `count`."""
    picks = min(count, most)
    return [(2 * pick + 1) * count // (2 * picks) for pick in range(picks)]


def _sample(utterances: Sequence[Utterance], top: float) -> Floats:
    """Return normalised speech from all through a speaker's audio: warps × dimensions × frames."""
    blocks = [
        Block(u, span) for u in utterances for span in workers.spans(frames_in(u), _BLOCK_FRAMES)
    ]
    wanted = -(-len(blocks) * _FRAMES_OF_A_SPEAKER // sum(map(frames_in, utterances)))
    parts = []
    for index in _spread(len(blocks), wanted):
        frames, levels = analyse(blocks[index], WARPS, top)
        kept = np.flatnonzero(detect_speech(levels))[::_STRIDE]
        parts.append(frames.take(kept, axis=2))
    sample = np.concatenate(parts, axis=2)
    if sample.size:
        sample -= sample.mean(axis=2, keepdims=True)
        sample /= np.maximum(sample.std(axis=2, keepdims=True), 1e-3)
    return sample


def _best_warp(reference: Mixture, sample: Floats) -> int:
    if sample.shape[2] < _LEAST_FRAMES:
        return _UNWARPED
    return int(np.argmax(_LOG_PRIOR + [reference.log_likelihood(frames) for frames in sample]))
