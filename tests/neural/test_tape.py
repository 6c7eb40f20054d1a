"""The windows, the reduction and the changes of rate, none of which need torch."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.corpus.audio import read_audio
from engine.corpus.opening import open_corpus
from engine.features.bottleneck import with_context
from engine.features.encoder.reduction import oriented_components
from engine.features.encoder.tape import MARGIN_FRAMES, Tape
from engine.features.encoder.weights import HOP
from engine.features.features import Features
from engine.features.rates import rows_under

LENGTHS = st.lists(st.integers(1, 9), min_size=1, max_size=5)


@pytest.mark.parametrize("chosen", [[0], [3, 0, 4, 1, 6, 2, 9, 7, 10]])
def test_windows_give_every_row_its_own_samples(corpora, chosen):
    corpus = open_corpus(corpora["few"])
    blip = replace(corpus.utterances[5], seconds=0.004)
    utterances = (*(corpus.utterances[index] for index in chosen), blip)
    tape = Tape(replace(corpus, utterances=utterances))
    rows = np.full((tape.offsets[-1], HOP), np.nan, np.float32)
    for window in tape.windows():
        assert window.heard.start <= window.kept.start - MARGIN_FRAMES
        rows[tape.rows[window.kept]] = tape.read(window.heard).reshape(-1, HOP)[window.within]
    for utterance, own in zip(utterances, np.split(rows, tape.offsets[1:-1]), strict=True):
        assert abs(len(own) - 50 * utterance.seconds) <= 0.5 or len(own) == 1
        expected = np.pad(read_audio(utterance), (0, HOP))[: own.size]
        np.testing.assert_allclose(own.ravel(), expected, atol=1e-5)


def test_the_reduction_passes_over_what_the_voice_changes():
    rng = np.random.default_rng(0)
    sound, speakers = rng.standard_normal(2000), np.arange(2000) % 2
    mixing = np.linalg.qr(rng.standard_normal((3, 3)))[0]
    plain, changed = (
        np.column_stack([sound, 3 * rng.standard_normal(2000), 9 * speakers]) @ mixing
        + 0.1 * rng.standard_normal((2000, 3))
        for _ in range(2)
    )
    best = plain @ oriented_components(plain, changed, speakers)["directions"][:, 0]
    assert abs(np.corrcoef(best[speakers == 0], sound[speakers == 0])[0, 1]) > 0.97


@given(LENGTHS, st.sampled_from([0.25, 0.5, 1, 2]))
def test_rows_under_a_centre_stay_in_their_utterance(lengths, ratio):
    others = [max(int(length * ratio), 1) for length in lengths]
    offsets, other_offsets = np.cumsum([0, *lengths]), np.cumsum([0, *others])
    expected = [
        start + max(j for j in range(count) if j <= (i + 0.5) * ratio)
        for length, start, count in zip(lengths, other_offsets, others, strict=False)
        for i in range(length)
    ]
    assert rows_under(np.arange(offsets[-1]), offsets, other_offsets, ratio).tolist() == expected


@given(LENGTHS)
def test_context_stays_in_its_utterance(lengths):
    offsets, context = np.cumsum([0, *lengths]), np.array([-3, 0, 2])
    frames = np.arange(offsets[-1], dtype=np.float32)[:, None]
    features = Features(frames, offsets, np.ones(len(frames), bool), 100)
    expected = [
        [start + min(max(i + step, 0), length - 1) for step in context]
        for start, length in zip(offsets, lengths, strict=False)
        for i in range(length)
    ]
    assert with_context(features, slice(None), context).tolist() == expected
