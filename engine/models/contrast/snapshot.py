"""The contrast model at one iteration."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar, Literal, Self

import numpy as np

from engine.arrays import Floats, Ints, Rows, State
from engine.features.features import Features
from engine.features.states import nested, part
from engine.models.contrast.soft_units import SoftUnits
from engine.models.contrast.teaching import inputs_at
from engine.models.framewise import FramewiseSnapshot
from engine.models.mixture.density import Mixture
from engine.models.transforms.centring import Centring
from engine.models.transforms.network import Network, unit_rows
from engine.models.transforms.projection import Projection

PROJECTION_WEIGHT, UNITS_WEIGHT = 0.7, 0.8
"""The lengths of two parts of the representation. The network's is 1."""


@dataclass(frozen=True)
class Views:
    """The ways of seeing a frame that have been learned so far."""

    centring: Centring
    projection: Projection
    space: Projection
    """What the units are modelled in."""
    network: Network | None = None

    def in_space(self, features: Features, rows: Ints) -> Floats:
        """Return the frames that the units model."""
        return self.space.apply(self.centring, features, rows)

    def through_network(self, features: Features, rows: Ints) -> Floats:
        """Return the network's directions, which have no columns before there is a network."""
        if self.network is None:
            return np.empty((len(rows), 0), np.float32)
        return self.network.apply(inputs_at(self.centring, features, rows))

    def state(self) -> State:
        """Return what `restore` needs."""
        groups = (nested(name, view.state()) for name, view in vars(self).items() if view)
        return {name: array for group in groups for name, array in group.items()}

    @classmethod
    def restore(cls, state: State) -> Self:
        """Rebuild saved views."""
        network = part("network", state)
        return cls(
            Centring.restore(part("centring", state)),
            Projection(**part("projection", state)),
            Projection(**part("space", state)),
            Network(**network) if network else None,
        )


@dataclass(frozen=True)
class ContrastSnapshot(FramewiseSnapshot):
    """Its posteriorgram is a mixture's. Its representation is more than that."""

    density: Mixture
    views: Views

    distance: ClassVar[Literal["kl", "angular"]] = "angular"

    def representation(self, features: Features, rows: Rows) -> Floats:
        """Return the network's output, the projection and the roots of the soft posteriors.

        Each part has a fixed length, so a cosine is a weighted mean of the three parts' cosines.
        Speech detection plays no part here: it takes some stops and weak fricatives for pauses.
        """
        views, rows = self.views, features.numbers(rows)
        projected = views.projection.apply(views.centring, features, rows)
        soft = self._soft_units.posteriors(features, rows, partial(views.in_space, features))
        return np.hstack(
            [
                views.through_network(features, rows),
                PROJECTION_WEIGHT * unit_rows(projected),
                UNITS_WEIGHT * np.sqrt(soft),
            ]
        )

    def state(self) -> State:
        return self.views.state() | nested("mixture", self.density.state())

    @cached_property
    def _soft_units(self) -> SoftUnits:
        return SoftUnits(self.density)

    def _frames(self, features: Features, rows: Rows) -> Floats:
        return self.views.in_space(features, features.numbers(rows))
