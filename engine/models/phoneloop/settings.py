"""The settings of the phone loop and of the bigram loop."""

from typing import ClassVar

import param

from engine.models.segmental.settings import SegmentalSettings


class PhoneLoopSettings(SegmentalSettings):
    """By default every update sees the whole corpus."""

    live: ClassVar[tuple[str, ...]] = ("gamma", *SegmentalSettings.live)

    gamma = param.Number(
        50.0,
        bounds=(1e-3, 1e6),
        softbounds=(0.01, 1000),
        label="γ",
        doc="Prior mean of the concentration. Small values favour fewer units.",
    )
    batch = param.Number(
        None,
        bounds=(1, 1e6),
        label="Batch",
        doc="Seconds of audio in each stochastic update. By default, batch updates.",
    )
