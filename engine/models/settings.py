"""The settings that models share."""

from typing import ClassVar

import param

from engine.settings import Settings

FEWEST_FRAMES = 200


class ModelSettings(Settings):
    """What every model is told."""

    live: ClassVar[tuple[str, ...]] = ()
    """The settings that may change while the model trains."""
    of_prior: ClassVar[tuple[str, ...]] = ()
    """Those that come with a prior from another run, and cannot be chosen."""
    not_inherited: ClassVar[tuple[str, ...]] = ("seed",)
    """Those whose defaults are not that run's."""

    seed = param.Integer(
        0,
        bounds=(0, 2**32 - 1),
        label="Seed",
        doc="The same seed gives the same units, on any number of threads.",
    )


class FixedUnits(ModelSettings):
    """For the baselines, which are told how many units to find."""

    units = param.Integer(
        100, bounds=(1, 5000), label="Units", doc="How many units to find, besides silence."
    )


class PriorSettings(ModelSettings):
    """The Normal-inverse-Wishart prior of a mixture's Gaussians, and the data that it sees."""

    live: ClassVar[tuple[str, ...]] = ("kappa0", "nu0", "scale", "frames")

    kappa0 = param.Number(
        1.0,
        bounds=(1e-6, 1e6),
        softbounds=(1e-3, 1e3),
        label="κ₀",
        doc="Pull of each unit's mean to the centre. Small values make a new unit costly.",
    )
    nu0 = param.Number(
        None,
        bounds=(2, 1e7),
        label="ν₀",
        doc="Belief that units are as wide as all the data. More makes them broad, and cheap.",
    )
    scale = param.Number(
        1.0,
        bounds=(1e-3, 1e3),
        softbounds=(1e-2, 1e2),
        label="Scale",
        doc="A unit's expected covariance, as a multiple of the data's.",
    )
    frames = param.Integer(
        None,
        bounds=(FEWEST_FRAMES, 2**31 - 1),
        label="Data",
        doc="Speech frames to train on. On 1,000 or fewer, α shows, and units are tiny.",
    )
