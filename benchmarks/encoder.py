"""Time pretrained encoders from a cold cache, and score their frames by k-means and ABX.

    python benchmarks/encoder.py CORPUS [NAME[:LAYER]...] [--every N] [--threads N] [--peer]

Speeds are by CPU time, without the fit of the reduction, which is given apart. `--peer` also times
Whisper as transformers runs it: an utterance at a time, padded to 30 s, all layers, in float32.
"""

import argparse
import os
import tempfile
import time
from dataclasses import replace

from memory import peak_gigabytes

from engine import workers
from engine.corpus.audio import read_audio
from engine.corpus.corpus import SAMPLE_RATE, Corpus, Source
from engine.corpus.opening import open_corpus
from engine.evaluation.settings import AbxSettings
from engine.features.encoder.weights import find
from engine.features.extra import torch_on_one_thread
from engine.features.front_end import FrontEnd
from engine.features.settings import DEFAULT_ENCODER, FrontEndSettings
from engine.models.settings import FixedUnits
from engine.runs.scoring import AbxTest, make_items, score_units
from engine.runs.speech import Speech
from engine.runs.training import Training

PEER_UTTERANCES = 3


def scores(speech: Speech) -> str:
    """Describe 50 units from k-means, and the ABX errors of the frames."""
    training, settings = Training(speech, "kmeans", FixedUnits(units=50)), AbxSettings()
    while not training.is_done(None):
        training.step()
    found = dict(score_units(speech, training.snapshot).scores)
    found |= AbxTest(speech, None, make_items(speech, settings), settings).score().to_dict()
    names = "nmi", "boundary_f", "within", "across"
    return ", ".join(f"{name} {found[name]:.3f}" for name in names if found[name] is not None)


def measure(corpus: Corpus, name: str, layer: int | None) -> str:
    """Fit an encoder to the corpus, apply it, and describe what that cost and gave."""
    settings = FrontEndSettings(encoder=name, encoder_layer=layer)
    start = time.process_time()
    front_end = FrontEnd.fit(corpus, settings)
    fitted, began = time.process_time(), time.perf_counter()
    speech = Speech.of(corpus, front_end)
    return (
        f"fit {fitted - start:.0f} s of CPU; "
        f"{corpus.seconds / (time.process_time() - fitted):.0f} times real time a core, "
        f"{time.perf_counter() - began:.1f} s on {workers.thread_count()} threads, "
        f"peak memory {peak_gigabytes():.2f} GB; {scores(speech)}"
    )


def peer_speed(corpus: Corpus, name: str) -> float:
    """Return how many times faster than real time transformers' own Whisper encoder is."""
    import torch
    import transformers

    weights, _ = find(name, None)
    model = transformers.WhisperModel.from_pretrained(weights.files[0].parent).encoder.float()
    log_mel = transformers.WhisperFeatureExtractor(model.config.num_mel_bins)
    some, start = corpus.utterances[:PEER_UTTERANCES], time.process_time()
    with torch_on_one_thread(), torch.inference_mode():
        for utterance in some:
            mel = log_mel(read_audio(utterance), sampling_rate=SAMPLE_RATE, return_tensors="pt")
            model(mel.input_features, output_hidden_states=True)
    each = (time.process_time() - start) / len(some)  # the same for any length
    return corpus.seconds / len(corpus.utterances) / each


def main() -> None:
    """Print the measurements."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus")
    parser.add_argument("encoders", nargs="*", default=[DEFAULT_ENCODER])
    parser.add_argument("--every", type=int, default=1, help="take every Nth utterance")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--peer", action="store_true")
    options = parser.parse_args()
    workers.set_threads(options.threads)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ["AUDDASH_CACHE"] = folder
        corpus = open_corpus(Source(options.corpus))
        some = corpus.utterances[:: options.every]
        phones = {each.id: corpus.phones[each.id] for each in some if each.id in corpus.phones}
        corpus = replace(corpus, utterances=some, phones=phones)
        print(f"MFCC: {scores(Speech.of(corpus, FrontEndSettings()))}", flush=True)
        for each in options.encoders:
            name, _, layer = each.rpartition(":")
            name, layer = (name, int(layer)) if layer.isdigit() else (each, None)
            print(f"{each}: {measure(corpus, name, layer)}", flush=True)
            if options.peer and find(name, None)[0].config["model_type"] == "whisper":
                print(f"  transformers: {peer_speed(corpus, name):.1f} times real time a core")


if __name__ == "__main__":
    main()
