"""The DP-HMM's settings."""

from typing import ClassVar

import param

from engine.models.dpgmm.settings import DpgmmSettings
from engine.models.segmental.settings import SegmentalSettings

_ALPHA = DpgmmSettings.param.alpha


class DphmmSettings(SegmentalSettings):
    """α and the boundary prior are those of Lee and Glass."""

    live: ClassVar[tuple[str, ...]] = ("alpha", *SegmentalSettings.live)

    alpha = param.Number(
        1.0, bounds=_ALPHA.bounds, softbounds=_ALPHA.softbounds, label=_ALPHA.label, doc=_ALPHA.doc
    )
    boundary_prior = param.Number(
        0.3,
        bounds=(1e-3, 0.999),
        label="Boundary prior",
        doc="The prior chance that a peak of spectral change is a boundary.",
    )
