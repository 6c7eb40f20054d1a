"""Train the contrast model, and give its time and its ABX errors beside those of its features.

    python benchmarks/contrast.py CORPUS [--items FILE] [--part odd] [--apply-to OTHER]

`--part` trains and scores on every other utterance, counted from 0, or on the first two minutes.
The front end is that of the whole corpus. `--apply-to` also scores the model on a corpus that it
has never heard.
"""

import argparse
import time
from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
from memory import peak_gigabytes

from engine import workers
from engine.corpus.corpus import Source
from engine.evaluation.settings import AbxSettings
from engine.features.features import Features
from engine.features.settings import FrontEndSettings
from engine.models.contrast.model import Contrast
from engine.models.contrast.settings import ContrastSettings
from engine.models.protocol import Snapshot
from engine.models.transforms.context import speakers_of
from engine.runs.scoring import AbxTest, make_items, score_units
from engine.runs.speech import Speech


def part_of(speech: Speech, part: str) -> Speech:
    """Return some of the utterances, with the frames that they have in the whole."""
    features = speech.features
    two_minutes = int(np.searchsorted(features.offsets, 120 * features.frame_rate))
    kept = {"even": slice(0, None, 2), "odd": slice(1, None, 2), "start": slice(two_minutes)}[part]
    lengths = np.diff(features.offsets)
    chosen = np.zeros(len(lengths), bool)
    chosen[kept] = True
    rows = np.repeat(chosen, lengths)
    fewer = Features(
        features.frames[rows],
        np.cumsum([0, *lengths[kept]]),
        features.speech[rows],
        features.frame_rate,
        speakers=speakers_of(features)[kept],
    )
    corpus = replace(speech.corpus, utterances=speech.corpus.utterances[kept])
    return Speech(corpus, speech.front_end, fewer)


def train(features: Features, seed: int) -> Snapshot:
    """Train until settled, and print the seconds of each phase."""
    seconds: Counter[str] = Counter()
    began, processor, longest = time.perf_counter(), time.process_time(), 0.0
    model = Contrast(features, ContrastSettings(seed=seed))
    snapshot = model.snapshot()
    while not snapshot.status.settled:
        model.step()
        snapshot, now = model.snapshot(), time.perf_counter()
        seconds[snapshot.status.phase] += now - began
        began, longest = now, max(longest, now - began)
    print(
        f"{snapshot.status.iteration} iterations in {sum(seconds.values()):.1f} s "
        f"({time.process_time() - processor:.1f} s of processor time), the longest {longest:.1f} s;"
        f" {peak_gigabytes():.2f} GB"
    )
    print(", ".join(f"{phase} {each:.1f} s" for phase, each in seconds.items()))
    return snapshot


def score(speech: Speech, snapshot: Snapshot, item_file: str | None) -> None:
    """Print the ABX errors of the features and of the model, and the units' NMIs."""
    items = make_items(speech, AbxSettings(), item_file)
    test = partial(AbxTest, speech, items=items, settings=AbxSettings())
    for name, each in ("features", None), ("contrast", snapshot):
        scores = test(each).score().to_dict()
        errors = [f"{scores[key]:.2%} {key}" for key in ("within", "across") if scores[key]]
        print(f"{speech.corpus.name}, {name}: {', '.join(errors)}, in {scores['seconds']:.1f} s")
    units = score_units(speech, snapshot).scores
    print(", ".join(f"{key} {value:.1%}" for key, value in units.items() if "nmi" in key and value))


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--items")
    parser.add_argument("--part", choices=["even", "odd", "start"])
    parser.add_argument("--apply-to")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    workers.set_threads(options.threads)
    speech = Speech.load(Source(options.corpus), FrontEndSettings())
    if options.part:
        speech = part_of(speech, options.part)
    snapshot = train(speech.features, options.seed)
    score(speech, snapshot, options.items)
    if options.apply_to:
        score(Speech.load(Source(options.apply_to), speech.front_end), snapshot, None)


if __name__ == "__main__":
    main()
