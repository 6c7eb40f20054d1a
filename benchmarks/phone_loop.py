"""Time and score the phone loop, the bigram loop and the DP-HMM.

    python benchmarks/phone_loop.py speed FEATURES
    python benchmarks/phone_loop.py quality CORPUS [--alignment OTHER] [--models M ...] [--seeds N]
        [--set NAME=VALUE ...]
    python benchmarks/phone_loop.py transfer CORPUS CORPUS

FEATURES is a folder of .npy files. Each CORPUS needs a phone alignment, which only scoring sees.
"""

import argparse
import json
import time
from collections.abc import Sequence
from dataclasses import replace
from statistics import median
from typing import Any

import numpy as np
from memory import peak_gigabytes
from sampler import both

from engine import workers
from engine.corpus.corpus import Source
from engine.evaluation.labels import bounds_of, ranges
from engine.evaluation.unit_scores import unit_scores
from engine.features.features import Features
from engine.features.settings import FrontEndSettings
from engine.models.protocol import Model, Snapshot
from engine.models.registry import MODELS
from engine.runs.speech import Speech
from engine.runs.training import compile_kernels

KINDS = ("phoneloop", "bigram", "dphmm")
SCORES = ("units", "nmi", "nmi_symmetric", "nmi_symmetric_speech", "boundary_f")
LITTLE_SECONDS = 300


def load(path: str, alignment: str | None = None) -> Speech:
    return Speech.load(Source(path, alignment=alignment), FrontEndSettings())


def start(kind: str, features: Features, **values: Any) -> Model:
    compile_kernels(kind)
    return MODELS[kind].model(features, MODELS[kind].settings().changed(**values))


def settle(model: Model) -> Snapshot:
    while not model.snapshot().status.settled:
        model.step()
    return model.snapshot()


def scores(speech: Speech, labels: Any, first: int = 0, step: int = 1) -> list[float]:
    """Score the labels of every `step`th utterance."""
    corpus = speech.corpus
    phones = {
        u.id: corpus.phones[u.id] for u in corpus.utterances[first::step] if u.id in corpus.phones
    }
    found = unit_scores(labels, speech.features, replace(corpus, phones=phones)).scores
    return [(found[name] or 0) * (1 if name == "units" else 100) for name in SCORES]


def show(title: str, rows: Sequence[Sequence[float]]) -> None:
    print(f"| {title} |", *(f"{value:.1f} |" for value in np.mean(rows, axis=0)), flush=True)


def speed(arguments: argparse.Namespace) -> None:
    """Passes at 100 units × 3 states × 4 Gaussians, after the first few."""
    features = load(arguments.corpora[0]).features
    hours = features.speech.sum() / features.frame_rate / 3600
    for kind in arguments.models:
        model: Any = start(kind, features, gaussians=4)
        for _ in range(3):
            model.step()
        model.history *= 10  # as if it had levelled off, so that the bigram takes over
        model.step()
        state = model.state()
        for threads in range(1, arguments.threads + 1):
            workers.set_threads(threads)
            clock, times = time.process_time if threads == 1 else time.perf_counter, []
            for _ in range(3):
                model.restore(state)
                began = clock()
                model.step()
                units = len(model.snapshot().unit_ids)
                times.append((clock() - began) / hours)
            print(
                f"{kind}, {units} units, {threads} threads: {both(median(times))} a pass and hour"
            )
    print(f"Peak memory: {peak_gigabytes():.2f} GB")


def quality(arguments: argparse.Namespace) -> None:
    speech = load(arguments.corpora[0])
    other = arguments.alignment and load(arguments.corpora[0], arguments.alignment)
    values = {name: json.loads(value) for name, value in (s.split("=") for s in arguments.set)}
    print("Means of", *SCORES, "; then of iterations, seconds and processor seconds")
    for kind in arguments.models:
        rows: dict[str, list[list[float]]] = {}
        for seed in range(arguments.seeds):
            compile_kernels(kind)
            began = np.array([time.perf_counter(), time.process_time()])
            snapshot = settle(start(kind, speech.features, seed=seed, **values))
            seconds = np.array([time.perf_counter(), time.process_time()]) - began
            labels = snapshot.all_labels(speech.features)
            found = {"all": scores(speech, labels), "odd half": scores(speech, labels, 1, 2)}
            found |= {"other alignment": scores(other, labels)} if other else {}
            for name, row in (found | {"cost": [snapshot.status.iteration, *seconds]}).items():
                rows.setdefault(name, []).append(row)
        for name, table in rows.items():
            show(f"{kind}, {name}", table)


def little(features: Features) -> Features:
    """Return random utterances that last `LITTLE_SECONDS` in all."""
    order = np.random.default_rng(0).permutation(len(features.offsets) - 1)
    lengths = np.diff(features.offsets)[order]
    count = np.searchsorted(np.cumsum(lengths), LITTLE_SECONDS * features.frame_rate) + 1
    rows, offsets = (
        ranges(features.offsets[order[:count]], lengths[:count]),
        bounds_of(lengths[:count]),
    )
    return Features(features.frames[rows], offsets, features.speech[rows], features.frame_rate)


def transfer(arguments: argparse.Namespace) -> None:
    """Each corpus has its own front end, and every model is scored on all of the target."""
    pair = [load(path) for path in arguments.corpora]
    own = [settle(start("phoneloop", speech.features)) for speech in pair]
    print(*SCORES)
    for target, alone, source in zip(pair, own, own[::-1], strict=True):
        few = little(target.features)
        found = {"direct use": source, "all, alone": alone}
        found["5 minutes, alone"] = settle(start("phoneloop", few))
        for name, features in (("all", target.features), ("5 minutes", few)):
            model = start("phoneloop", features)
            model.inherit(source)
            found[f"{name}, with the prior"] = settle(model)
        for name, snapshot in found.items():
            labels = snapshot.all_labels(target.features)
            show(f"to {target.corpus.name}: {name}", [scores(target, labels)])


if __name__ == "__main__":
    sections = {section.__name__: section for section in (speed, quality, transfer)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("section", choices=sections)
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--alignment")
    parser.add_argument("--models", nargs="+", default=KINDS)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--set", nargs="+", default=[])
    parser.add_argument("--threads", type=int, default=2)
    parsed = parser.parse_args()
    workers.set_threads(parsed.threads)
    sections[parsed.section](parsed)
