"""What stands for a corpus in the cache."""

from engine.corpus import cache
from engine.corpus.corpus import Corpus


def corpus_key(corpus: Corpus) -> object:
    """Return all that a corpus's frames depend on."""
    utterances = corpus.utterances
    files = cache.stamps(utterance.features or utterance.audio for utterance in utterances)
    return files, [(u.speaker, u.start, u.seconds, u.sample_rate, u.mix) for u in utterances]
