"""What stands for a corpus in the cache."""

from engine.corpus.corpus import Corpus
from engine.corpus.recall import frames_key


def corpus_key(corpus: Corpus) -> object:
    """Return all that a corpus's frames depend on."""
    return frames_key(corpus.utterances)
