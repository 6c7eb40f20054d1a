"""A trained network's layers as far as its bottleneck, in NumPy."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.arrays import Floats, Ints, Rows, State
from engine.features.features import Features


@dataclass(frozen=True, eq=False)
class Layers:
    """Affine maps with rectifiers between them. Each matrix's last row is its bias."""

    matrices: tuple[Floats, ...]

    def __call__(self, values: Floats) -> Floats:
        for number, matrix in enumerate(self.matrices):
            if number:
                np.maximum(values, 0, out=values)
            values = values @ matrix[:-1]
            values += matrix[-1]
        return values

    @classmethod
    def restore(cls, state: State) -> Self:
        """Rebuild the layers that gave `state`."""
        return cls(tuple(state[str(number)] for number in range(sum(map(str.isdigit, state)))))

    def state(self) -> State:
        """Return the matrices by number."""
        return {str(number): matrix for number, matrix in enumerate(self.matrices)}


@dataclass(frozen=True, eq=False)
class Bottleneck:
    """Turns a frame and its neighbours into a few numbers."""

    context: Ints
    """The neighbours' distances, in frames."""
    frame_rate: float
    layers: Layers

    @property
    def dimensions(self) -> int:
        """The bottleneck's width."""
        return self.layers.matrices[-1].shape[1]

    def __call__(self, features: Features, rows: Rows) -> Floats:
        features.check_fit((len(self.layers.matrices[0]) - 1) // len(self.context), self.frame_rate)
        return self.layers(with_context(features, rows, self.context))

    @classmethod
    def restore(cls, state: State) -> Self:
        """Rebuild the bottleneck that gave `state`."""
        return cls(state["context"], float(state["frame_rate"]), Layers.restore(state))

    def state(self) -> State:
        """Return its context and its layers."""
        return {
            "context": self.context,
            "frame_rate": np.array(self.frame_rate),
            **self.layers.state(),
        }


def with_context(features: Features, rows: Rows, context: Ints) -> Floats:
    """Return each row's neighbours side by side. An utterance's end frames repeat."""
    rows = features.numbers(rows)
    stacked = np.take(features.frames, features.around(rows, context), axis=0)
    return stacked.reshape(len(rows), len(context) * features.dimensions)
