"""Topic identification: can an utterance's label be told from its unit n-grams?"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine import workers
from engine.arrays import Ints
from engine.corpus.corpus import Corpus
from engine.errors import InputError
from engine.evaluation.labels import changes, dense_units, encode
from engine.evaluation.wording import counted
from engine.features.features import Features
from engine.late import LATE_IMPORT
from engine.progress import Progress, quiet

_MOST_FOLDS = 5
_LONGEST_NGRAM = 3


@dataclass(frozen=True)
class TopicScores:
    """How often the topic of a held-out utterance was named rightly."""

    accuracy: float
    chance: float
    """The accuracy of always naming the commonest topic."""
    notes: tuple[str, ...]


def topic_scores(
    labels: Ints,
    features: Features,
    corpus: Corpus,
    topics: Mapping[str, str],
    *,
    progress: Progress = quiet,
) -> TopicScores:
    """Cross-validate a linear classifier on the TF-IDF of unit 1- to 3-grams, repeats merged.

    `labels` has a unit id for each row of `features.frames`, and `topics` a label by utterance id.
    """
    with LATE_IMPORT:
        from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
        from sklearn.linear_model import RidgeClassifier
        from sklearn.model_selection import StratifiedKFold

    units, _ = dense_units(labels, features)
    chosen, notes = _choose(corpus, topics)
    truth, names = encode([topics[corpus.utterances[index].id] for index in chosen])
    sequences = (units[features.rows(index)] for index in chosen)
    counts = HashingVectorizer(
        token_pattern=r"\d+", ngram_range=(1, _LONGEST_NGRAM), alternate_sign=False, norm=None
    ).transform(" ".join(map(str, each[changes(each)].tolist())) for each in sequences)

    def right_in(fold: tuple[Ints, Ints]) -> int:
        train, test = fold
        known = counts[:, np.flatnonzero(counts[train].getnnz(axis=0))]
        weights = TfidfTransformer(sublinear_tf=True).fit(known[train])
        model = RidgeClassifier(class_weight="balanced")
        model.fit(weights.transform(known[train]), truth[train])
        return int(np.sum(model.predict(weights.transform(known[test])) == truth[test]))

    sizes = np.bincount(truth)
    splitter = StratifiedKFold(min(_MOST_FOLDS, int(sizes.min())), shuffle=True, random_state=0)
    folds = list(splitter.split(truth, truth))
    right = sum(workers.imap(right_in, folds, progress=progress, task="Identifying topics"))
    chance = float(sizes.max() / len(truth))
    notes.append(
        f"Topic identification used {len(truth):,} of {len(corpus.utterances):,} utterances, "
        f"in {counted(len(names), 'topic')} and {len(folds)} folds."
    )
    spoken = Counter(zip((corpus.utterances[i].speaker for i in chosen), truth, strict=True))
    commonest = {speaker: count for (speaker, _), count in reversed(spoken.most_common())}
    if (by_speaker := sum(commonest.values()) / len(truth)) > (1 + chance) / 2:
        notes.append(
            f"Warning: the speaker alone tells the topic of {by_speaker:.0%} of these utterances, "
            "so the accuracy may reflect voices and not words."
        )
    return TopicScores(right / len(truth), chance, tuple(notes))


def _choose(corpus: Corpus, topics: Mapping[str, str]) -> tuple[list[int], list[str]]:
    """Return the utterances that have a topic which another shares, and notes on the rest."""
    labelled = {i: topics[each.id] for i, each in enumerate(corpus.utterances) if each.id in topics}
    if not labelled:
        raise InputError(
            f"{corpus.name}: no topic is given for any utterance, such as {corpus.utterances[0].id}"
        )
    sizes = Counter(labelled.values())
    chosen = [index for index, topic in labelled.items() if sizes[topic] > 1]
    if sum(size > 1 for size in sizes.values()) < 2:
        raise InputError(f"{corpus.name}: topic identification needs two topics of two utterances")
    notes = []
    if unknown := len(topics) - len(labelled):
        notes.append(f"Left out the topics of {counted(unknown, 'id')} that the corpus lacks.")
    if lone := len(labelled) - len(chosen):
        notes.append(f"Left out {counted(lone, 'topic')} with only one utterance.")
    return chosen, notes
