"""The bigram loop's settings."""

from typing import ClassVar

from engine.models.phoneloop.settings import PhoneLoopSettings
from engine.models.segmental.settings import SegmentalSettings


class BigramSettings(PhoneLoopSettings):
    """γ acts only until the bigram takes over, so it is not live."""

    live: ClassVar[tuple[str, ...]] = SegmentalSettings.live
