"""Gradient descent on the network's weights, in torch.

context → hidden → hidden → bottleneck (linear) → hidden → an output layer for each language
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch.nn.functional import cross_entropy, linear

from engine import workers
from engine.arrays import Floats, Ints
from engine.features.bottleneck import with_context
from engine.features.extra import has_fast_bfloat16, torch_on_one_thread
from engine.models.network.language import Language
from engine.models.network.settings import NetworkSettings
from engine.models.transforms.network import adam
from engine.progress import Progress

BOTTLENECK_LAYERS = 3

_BATCH, _PARTS = 512, 2  # each part of a batch can have a thread
_MOST_EPOCHS, _MOST_EXAMPLES = 10, 3_000_000  # unless the epochs are given
_LEAST_STEPS = 100
_RATE, _WARM_UP, _DECAY = 3e-3, 0.1, 0.05
_NOISE = 1.3  # times each input's spread; less leaves the network to its own corpus's voices
_SMOOTHING = 0.05


def descend(
    languages: Sequence[Language], context: Ints, settings: NetworkSettings, progress: Progress
) -> list[Floats]:
    """Return each layer's matrix, with its bias as the last row. Languages weigh the same."""
    rng = np.random.default_rng(settings.seed)
    sizes = [len(language.phones) for language in languages]
    sample = with_context(languages[0].features, rng.choice(languages[0].training, 4096), context)
    mean, spread = sample.mean(axis=0), np.maximum(sample.std(axis=0), 1e-6)
    width = settings.width
    shapes = pairwise([len(mean), width, width, settings.dimensions, width, sum(sizes)])
    layers = [_initial(rng, *shape) for shape in shapes]
    share, steps = max(_BATCH // _PARTS // len(languages), 1), _steps(languages, settings)
    batches = [_batches(language.training, share, rng) for language in languages]
    noise = _NOISE * rng.standard_normal((16 * _BATCH + len(languages), len(mean)), np.float32)
    weights = [each for layer in layers for each in layer]
    values = [each.detach().numpy().reshape(-1) for each in weights]
    averages = [np.zeros((2, len(each)), np.float32) for each in values]
    is_halved = has_fast_bfloat16()

    def drawn() -> tuple[list[Ints], Ints]:
        return [*map(next, batches)], rng.integers(len(noise), size=share * len(languages))

    def gradients(part: tuple[list[Ints], Ints]) -> tuple[torch.Tensor, ...]:
        chosen = [*zip(languages, part[0], strict=True)]
        inputs = np.vstack([with_context(own.features, rows, context) for own, rows in chosen])
        with torch.autocast("cpu", torch.bfloat16, enabled=is_halved):
            scores = _forward(layers, torch.from_numpy((inputs - mean) / spread + noise[part[1]]))
        losses = [
            cross_entropy(
                scores.split(share)[number].split(sizes, dim=1)[number].float(),
                torch.from_numpy(own.targets[rows]),
                label_smoothing=_SMOOTHING,
            )
            for number, (own, rows) in enumerate(chosen)
        ]
        return torch.autograd.grad(torch.stack(losses).mean() / _PARTS, weights)

    with torch_on_one_thread():
        for step in range(steps):
            parts = workers.run(gradients, [drawn() for _ in range(_PARTS)])
            done = (step + 0.5) / steps
            rate = _RATE * min(done / _WARM_UP, 1 - done)
            # AdamW. torch's optimisers import its compiler, which takes seconds.
            for own, average, first, *others in zip(values, averages, *parts, strict=True):
                own *= 1 - rate * _DECAY
                adam(own, average, sum(others, first).numpy().reshape(-1), rate, step + 1)
            progress("Training the network", (step + 1) / steps)

    matrices = [np.vstack([w.detach().numpy().T, b.detach().numpy()]) for w, b in layers]
    matrices[0][:-1] /= spread[:, None]
    matrices[0][-1] -= mean @ matrices[0][:-1]
    return [np.ascontiguousarray(matrix) for matrix in matrices]


def _initial(rng: np.random.Generator, inputs: int, outputs: int) -> list[torch.Tensor]:
    weights = rng.standard_normal((outputs, inputs), np.float32) / np.float32(inputs**0.5)
    return [torch.tensor(weights, requires_grad=True), torch.zeros(outputs, requires_grad=True)]


def _forward(layers: list[list[torch.Tensor]], values: torch.Tensor) -> torch.Tensor:
    for number, layer in enumerate(layers):
        values = linear(values if number in (0, BOTTLENECK_LAYERS) else values.relu(), *layer)
    return values


def _steps(languages: Sequence[Language], settings: NetworkSettings) -> int:
    examples = sum(len(language.training) for language in languages)
    if settings.epochs is None:
        return max(min(_MOST_EPOCHS * examples, _MOST_EXAMPLES) // _BATCH, _LEAST_STEPS)
    return max(round(settings.epochs * examples / _BATCH), 1)


def _batches(rows: Ints, size: int, rng: np.random.Generator) -> Iterator[Ints]:
    """Yield the rows in one random order after another."""
    while True:
        yield from np.resize(rng.permutation(rows), (-(-len(rows) // size), size))
