"""Measure find by example, the map and rebuilding, on a run whose corpus has a tier of words.

    python benchmarks/search.py RUN

docs/reference/search.md gives the rules. Times are CPU times, on one thread.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.neighbors import NearestNeighbors

from engine import workers
from engine.corpus.audio import read_audio
from engine.corpus.corpus import SILENCE, Corpus, Source
from engine.features.mfcc import mel_filters
from engine.features.spectrum import Bank, band_energies
from engine.listening.index import Index, standard_frames
from engine.listening.likeness import directions
from engine.listening.mapping import segment_map
from engine.listening.portraits import portraits
from engine.listening.rebuilding import rebuild
from engine.listening.search import find_similar
from engine.listening.warping import best_fits, padded
from engine.runs.examples import Stretch
from engine.runs.store import StoredRun

TOP = 10
LEAST_LETTERS, LEAST_SECONDS = 4, 0.25
MFCC_TOLL = 0.2
REBUILT = 20


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """Return a call's result and its CPU time."""
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def queries(corpus: Corpus, count: int, seed: int) -> list[tuple[Stretch, list[Stretch]]]:
    """Return occurrences of repeated words, the words in turn, each with all of its word's."""
    name = next(name for name, kind in corpus.tier_kinds.items() if kind == "word")
    words = defaultdict(list)
    for number, utterance in enumerate(corpus.utterances):
        if tier := corpus.tiers.get(utterance.id, {}).get(name):
            for start, end, word in zip(tier.starts, tier.ends, tier.labels, strict=True):
                words[word].append(Stretch(number, float(start), float(end)))
    rng, turns = np.random.default_rng(seed), []
    for word, own in words.items():
        if len(word) >= LEAST_LETTERS and word[0] not in "<[" and len(own) - 1 > TOP:
            long = [each for each in own if each.seconds >= LEAST_SECONDS - 1e-6]
            order = enumerate(rng.permutation(len(long)))
            turns += [(turn + rng.random(), long[place], own) for turn, place in order]
    return [each[1:] for each in sorted(turns, key=lambda each: each[0])[:count]]


def is_hit(found: Stretch, word: Stretch) -> bool:
    """Whether each covers more than half of the other."""
    overlap = min(found.end, word.end) - max(found.start, word.start)
    return found.utterance == word.utterance and 2 * overlap > max(found.seconds, word.seconds)


def by_features(index: Index) -> Callable[[Stretch], list[Stretch]]:
    """Return the same search on the cosine distance of the features alone."""
    frames = directions(standard_frames(index, np.arange(index.offsets[-1])))
    breaks = np.isin(np.arange(len(frames)), index.offsets)

    def find(query: Stretch) -> list[Stretch]:
        first, rate = index.offsets[query.utterance], index.frame_rate
        own = slice(first + round(query.start * rate), first + round(query.end * rate))
        barred, across = np.zeros(len(frames), bool), -padded(frames[own])
        barred[own] = True
        fits = best_fits(
            lambda span: frames[span] @ across,
            len(frames[own]),
            breaks=breaks,
            barred=barred,
            toll=MFCC_TOLL,
            count=TOP,
        )
        return index.stretches(fits.starts, fits.stops)

    return find


def measure_search(index: Index, count: int, seed: int) -> None:
    """Print precision at 10 for each method, and the time of a search."""
    asked = queries(index.speech.corpus, count, seed)
    print(f"{len(asked)} queries of {len({id(own) for _, own in asked})} words")
    methods = {
        "MFCCs": by_features(index),
        "Posteriorgrams": lambda q: [each.stretch for each in find_similar(index, q, refine=False)],
        "Both, as shipped": lambda q: [each.stretch for each in find_similar(index, q)],
    }
    scores = {}
    for name, find in methods.items():
        hits = [[any(is_hit(f, w) for w in own) for f in find(q)[:TOP]] for q, own in asked]
        scores[name] = np.array([sum(each) / TOP for each in hits])
        gains = scores[name] - scores["MFCCs"]
        error = 1.96 * gains.std() / np.sqrt(len(gains))
        print(f"{name:18} P@10 {scores[name].mean():.3f}  {gains.mean():+.3f} ± {error:.3f}")
    longest = int(np.diff(index.offsets).argmax())
    for seconds in (1, 5):
        query = Stretch(longest, 1, 1 + seconds)
        print(f"A query of {seconds} s: {timed(find_similar, index, query)[1]:.2f} s")


def measure_map(index: Index) -> None:
    """Print how often a point's nearest neighbours on the map have its phone."""
    points, seconds = timed(segment_map, index)
    phones = np.array(points.phones)
    near = NearestNeighbors(n_neighbors=TOP).fit(points.xy).kneighbors()[1]
    same, chance = (phones[near] == phones[:, None]).mean(), (phones == phones[:, None]).mean()
    print(f"Map: {seconds:.1f} s; neighbours share a phone {same:.2f}, by chance {chance:.2f}")


def measure_rebuilding(index: Index) -> None:
    """Print the spectral distance of rebuilt speech, and of that rebuilt from shuffled units."""
    corpus, bank, rng = index.speech.corpus, Bank.of(mel_filters()), np.random.default_rng(0)
    reference, table = index.speech.reference, index.table
    assert reference
    distances, seconds, heard = [], 0.0, 0.0
    for number in rng.choice(len(corpus.utterances), REBUILT, replace=False).tolist():
        stretch = Stretch(number, 0, min(corpus.utterances[number].seconds, 5))
        rebuilt, taken = timed(rebuild, index, stretch)
        seconds, heard = seconds + taken, heard + stretch.seconds
        own = np.flatnonzero((table.places == number) & (table.columns > 0))
        columns = table.columns.copy()
        columns[own] = rng.permutation(columns[own])
        control = rebuild(replace(index, table=replace(table, columns=columns)), stretch)
        sounds = read_audio(corpus.utterances[number], 0, stretch.end), rebuilt, control
        true, *others = (10 * np.log10(band_energies(32768 * x, bank) + 1e3) for x in sounds)
        phones = reference.row_phone[index.offsets[number] + 1 :][: true.shape[1]]
        spoken = phones != reference.phones.index(SILENCE)
        distances.append([np.sqrt(np.square(x - true).mean(axis=0))[spoken].mean() for x in others])
    rebuilt, control = np.mean(distances, axis=0)
    print(
        f"Rebuilt: {rebuilt:.1f} dB, shuffled {control:.1f} dB; {5 * seconds / heard:.2f} s for 5 s"
    )


def main() -> None:
    """Run every measurement."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--queries", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    workers.set_threads(1)
    run = StoredRun.open(options.run)
    speech = run.speech(Source(""))
    Index.of(speech, run.snapshot, most_frames=1)  # loads the kernels
    index, seconds = timed(Index.of, speech, run.snapshot)
    print(f"Index of {len(index.order)} units and {index.offsets[-1]:,} frames: {seconds:.1f} s")
    print("Portraits: {:.2f} s, then {:.2f} s".format(*(timed(portraits, index)[1] for _ in "12")))
    measure_search(index, options.queries, options.seed)
    measure_map(index)
    measure_rebuilding(index)


if __name__ == "__main__":
    main()
