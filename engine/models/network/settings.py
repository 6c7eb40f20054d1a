"""The settings of a network's training."""

from collections.abc import Mapping
from typing import Any

import param

from engine.features.settings import FrontEndSettings
from engine.models.settings import ModelSettings


class NetworkSettings(ModelSettings):
    """The network's size, and how long it trains."""

    dimensions = param.Integer(
        40, bounds=(2, 256), label="Dimensions", doc="The width of the bottleneck."
    )
    width = param.Integer(
        384, bounds=(8, 4096), label="Width", doc="The width of each of the three hidden layers."
    )
    epochs = param.Number(
        None,
        bounds=(0.01, 1000),
        label="Epochs",
        doc="Passes over the aligned speech. By default 10, or fewer of a large corpus.",
    )


def divided(chosen: Mapping[str, Any]) -> tuple[NetworkSettings, FrontEndSettings]:
    """Return the network's settings and its front end's, given some of each by name."""
    theirs, own = FrontEndSettings.divide(chosen)
    return NetworkSettings().changed(**own), FrontEndSettings().changed(**theirs)
