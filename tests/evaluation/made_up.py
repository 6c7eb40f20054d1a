"""Corpora, features and items made from plain lists."""

import numpy as np

from engine.corpus.corpus import Corpus, Source, Tier, Utterance
from engine.evaluation.items import Items
from engine.evaluation.labels import encode
from engine.features.features import Features


def features_of(arrays, frame_rate=100.0):
    frames = np.concatenate(arrays).astype(np.float32)
    frames.flags.writeable = False
    offsets = np.cumsum([0, *map(len, arrays)])
    return Features(frames, offsets, np.ones(len(frames), bool), frame_rate)


def corpus_of(features, speakers=None, intervals=(), ids=None):
    """`intervals` has, for the first utterances, a list of (start, end, label)."""
    seconds = (np.diff(features.offsets) / features.frame_rate).tolist()
    ids = ids or [f"u{i}" for i in range(len(seconds))]
    tiers = {}
    for name, rows in zip(ids, intervals, strict=False):
        if rows:
            starts, ends, labels = zip(*rows, strict=True)
            tiers[name] = Tier(np.array(starts, float), np.array(ends, float), labels)
    utterances = tuple(map(Utterance, ids, speakers or ["s"] * len(ids), seconds, strict=False))
    return Corpus("made-up", Source("made-up"), utterances, tiers, speaker_rule="utt2spk")


def task_of(tokens):
    """Make each (frames, phone, context, speaker) an utterance, and the one item in it."""
    arrays, *labels = zip(*tokens, strict=True)
    features = features_of(arrays)
    codes, names = zip(*map(encode, labels), strict=True)
    times = np.zeros(len(tokens)), np.diff(features.offsets) / 100
    utterances = corpus_of(features).utterances
    return Items(
        "made-up", np.arange(len(tokens)), *times, *codes, utterances, *names, ()
    ), features
