"""A trained network's layers as far as its bottleneck, in NumPy."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.arrays import Floats, Ints, Rows, State
from engine.errors import InputError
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
    layers: Layers

    @property
    def dimensions(self) -> int:
        """The bottleneck's width."""
        return self.layers.matrices[-1].shape[1]

    def __call__(self, features: Features, rows: Rows) -> Floats:
        trained = (len(self.layers.matrices[0]) - 1) // len(self.context)
        if features.dimensions != trained:
            raise InputError(
                f"these features have {features.dimensions} dimensions, "
                f"but the network was trained on {trained}"
            )
        return self.layers(with_context(features, rows, self.context))

    @classmethod
    def restore(cls, state: State) -> Self:
        """Rebuild the bottleneck that gave `state`."""
        return cls(state["context"], Layers.restore(state))

    def state(self) -> State:
        """Return its context and its layers."""
        return {"context": self.context, **self.layers.state()}


def row_numbers(features: Features, rows: Rows) -> Ints:
    """Return the rows as an array, even if they are a slice."""
    return np.arange(*rows.indices(len(features.frames))) if isinstance(rows, slice) else rows


def with_context(features: Features, rows: Rows, context: Ints) -> Floats:
    """Return each row's neighbours side by side. An utterance's end frames repeat."""
    rows, offsets = row_numbers(features, rows)[:, None], features.offsets
    after = np.searchsorted(offsets, rows, "right")
    neighbours = np.clip(rows + context, offsets[after - 1], offsets[after] - 1)
    stacked = np.take(features.frames, neighbours, axis=0)
    return stacked.reshape(len(rows), len(context) * features.dimensions)
