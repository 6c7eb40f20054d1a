"""The contrast model's settings."""

import param

from engine.models.settings import ModelSettings


class ContrastSettings(ModelSettings):
    """All else is fixed, and the same for every corpus."""

    units = param.Integer(
        128,
        bounds=(1, 900),
        label="Units",
        doc="How many units to find, besides silence. Little speech gets fewer.",
    )
