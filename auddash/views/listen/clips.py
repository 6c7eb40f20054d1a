"""Stretches as examples.js shows them: each with its sound and its spectrogram, in context."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from auddash.views.pieces.piece import packed, pictured
from engine.corpus.corpus import SAMPLE_RATE, Corpus
from engine.features.spectrogram import spectrogram
from engine.runs.examples import Stretch, clips_of

_CONTEXT_SECONDS = 0.22
_COLUMNS = 130


def shown_clips(
    corpus: Corpus, segments: Sequence[Stretch], cores: Sequence[Stretch] | None = None
) -> dict[str, Any]:
    """Return the clips, one sheet of their pictures, and where in each clip its segment lies."""
    contexts = [each.widened(_CONTEXT_SECONDS) for each in segments]
    if corpus.has_audio:
        clips = clips_of(corpus, contexts)
    else:
        clips = [np.zeros(0, np.float32)] * len(contexts)
    pictures = [spectrogram(clip, columns=_COLUMNS) for clip in clips]
    stretched = [each[:, np.arange(_COLUMNS) * each.shape[1] // _COLUMNS] for each in pictures]

    def within(part: Stretch, context: Stretch) -> list[int]:
        origin = round(context.start * SAMPLE_RATE)
        return [round(time * SAMPLE_RATE) - origin for time in (part.start, part.end)]

    places = [
        {
            "stretch": [segment.utterance, segment.start, segment.end],
            "segment": within(segment, context),
            "core": within(core, context),
            "speaker": corpus.utterances[segment.utterance].speaker,
        }
        for segment, core, context in zip(segments, cores or segments, contexts, strict=True)
    ]
    sheet = np.hstack(stretched or [np.zeros((1, 1), np.uint8)])
    return {"clips": packed(clips), "sheet": pictured(sheet), "places": places}
