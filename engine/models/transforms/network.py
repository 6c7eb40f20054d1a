"""A small network that learns to give matching frames the same direction."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from engine import workers
from engine.arrays import Floats, Ints, State
from engine.jit import kernel

TEMPERATURE = 0.07
"""What cosines are divided by in the loss."""

_MOMENTUM, _MEMORY = 0.9, 0.99  # Adam's β₁ and β₂


def unit_rows(frames: Floats) -> Floats:
    """Scale each row to length 1. A row of zeros stays so."""
    return frames / _lengths(frames)


def _lengths(frames: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->i", frames, frames))[:, None] + np.float32(1e-12)


@dataclass(frozen=True)
class Network:
    """Fully connected layers with rectifiers between them."""

    sizes: Ints
    """The width of the input, and of each layer."""
    parameters: Floats
    """Each layer's weights and then its biases, end to end."""

    @classmethod
    def random(cls, sizes: list[int], rng: np.random.Generator) -> Self:
        """Return a network that has learned nothing."""
        count = sum((inputs + 1) * outputs for inputs, outputs in pairwise(sizes))
        network = cls(np.array(sizes), np.zeros(count, np.float32))
        for weights, _ in network._layers:
            weights[:] = rng.normal(0, len(weights) ** -0.5, weights.shape)
        return network

    @cached_property
    def _layers(self) -> list[tuple[Floats, Floats]]:
        layers, rest = [], self.parameters
        for inputs, outputs in pairwise(self.sizes.tolist()):
            own, rest = np.split(rest, [(inputs + 1) * outputs])
            layers.append((own[:-outputs].reshape(inputs, outputs), own[-outputs:]))
        return layers

    def _activations(self, inputs: Floats) -> list[Floats]:
        values = [inputs]
        for depth, (weights, biases) in enumerate(self._layers, 1):
            values.append(values[-1] @ weights)
            values[-1] += biases
            if depth < len(self._layers):
                np.maximum(values[-1], 0, out=values[-1])
        return values

    def apply(self, inputs: Floats) -> Floats:
        """Return the direction of each row's output."""
        return unit_rows(self._activations(inputs)[-1])

    def gradient(self, inputs: Floats) -> Floats:
        """Return the gradient of the contrastive loss (InfoNCE) of a batch of pairs.

        Row i of the first half matches row i of the second. The loss is the mean cross-entropy of
        picking a row's match from the other half, by their cosines.
        """
        halves = workers.run(self._activations, np.split(inputs, 2))
        left, right = directions = [unit_rows(values[-1]) for values in halves]
        odds = np.exp((left @ right.T - 1) / TEMPERATURE)
        errors = odds * (1 / odds.sum(axis=1, keepdims=True) + 1 / odds.sum(axis=0))
        errors[np.diag_indices(len(errors))] -= 2

        def of_half(half: int) -> Floats:
            *values, outputs = halves[half]
            slope, own = errors.T @ left if half else errors @ right, directions[half]
            slope -= own * np.einsum("ij,ij->i", slope, own)[:, None]
            return self._back(values, slope / (_lengths(outputs) * (TEMPERATURE * len(inputs))))

        return np.add(*workers.run(of_half, range(2)))

    def _back(self, values: list[Floats], slope: Floats) -> Floats:
        """Return the parameters' gradient, given each layer's input and the output's gradient."""
        gradient = Network(self.sizes, np.empty_like(self.parameters))
        for depth in reversed(range(len(values))):
            weights, biases = gradient._layers[depth]
            np.matmul(values[depth].T, slope, out=weights)
            slope.sum(axis=0, out=biases)
            if depth:
                slope = slope @ self._layers[depth][0].T
                slope *= values[depth] > 0
        return gradient.parameters

    def state(self) -> State:
        """Return the arguments that rebuild it."""
        return {"sizes": self.sizes, "parameters": self.parameters}


def adam(parameters: Floats, averages: Floats, gradient: Floats, rate: float, step: int) -> None:
    """Take Adam's step, counted from 1, in place. `averages` is 2 × parameters, and starts at 0."""
    unbiased = rate * (1 - _MEMORY**step) ** 0.5 / (1 - _MOMENTUM**step)
    _adam(parameters, averages[0], averages[1], gradient, np.float32(unbiased))


@kernel
def _adam(
    parameters: Floats, means: Floats, squares: Floats, gradient: Floats, rate: np.float32
) -> None:
    for i in range(len(parameters)):
        slope = gradient[i] + np.float32(1e-15)  # or a dead unit's averages decay to denormals
        means[i] += np.float32(1 - _MOMENTUM) * (slope - means[i])
        squares[i] += np.float32(1 - _MEMORY) * (slope * slope - squares[i])
        parameters[i] -= rate * means[i] / (np.sqrt(squares[i]) + np.float32(1e-8))
