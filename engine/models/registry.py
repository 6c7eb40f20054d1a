"""The models by name. A model's code is imported only when it is used; its settings are cheap."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from engine.errors import InputError
from engine.models.bigram.settings import BigramSettings
from engine.models.contrast.settings import ContrastSettings
from engine.models.dpgmm.settings import DpgmmSettings
from engine.models.dphmm.settings import DphmmSettings
from engine.models.gmm.settings import GmmSettings
from engine.models.phoneloop.settings import PhoneLoopSettings
from engine.models.settings import FixedUnits, ModelSettings

if TYPE_CHECKING:
    from engine.features.front_end import FrontEnd
    from engine.models.protocol import Model


@dataclass(frozen=True)
class Kind:
    """One kind of model."""

    label: str
    settings: type[ModelSettings]
    location: str
    front_end_location: str = "engine.features.front_end:FrontEnd"
    objective: str = "Log-likelihood"
    """What its `loglik` is."""

    @property
    def model(self) -> "type[Model]":
        """The model's class."""
        return resolve_name(self.location)

    @property
    def front_end(self) -> "type[FrontEnd]":
        """The class of the stage that gives it frames."""
        return resolve_name(self.front_end_location)


_BOUND = "Evidence lower bound"

MODELS = {
    "dpgmm": Kind("DPGMM", DpgmmSettings, "engine.models.dpgmm.sampler:Dpgmm"),
    "gmm": Kind("Fixed GMM", GmmSettings, "engine.models.gmm.sampler:Gmm"),
    "kmeans": Kind("k-means", FixedUnits, "engine.models.kmeans.model:Kmeans"),
    "phoneloop": Kind(
        "Phone loop", PhoneLoopSettings, "engine.models.phoneloop.model:PhoneLoop", objective=_BOUND
    ),
    "bigram": Kind(
        "Bigram loop", BigramSettings, "engine.models.bigram.model:BigramLoop", objective=_BOUND
    ),
    "dphmm": Kind("DP-HMM", DphmmSettings, "engine.models.dphmm.sampler:Dphmm"),
    "contrast": Kind("Contrast", ContrastSettings, "engine.models.contrast.model:Contrast"),
}
DEFAULT_MODEL = "dpgmm"


def model_named(name: str) -> Kind:
    """Return a model that trains, or raise `InputError`."""
    if name not in MODELS:
        raise InputError(f"the model must be one of {', '.join(MODELS)}, not {name!r}")
    return MODELS[name]


IMPORTED = "imported"
KINDS = MODELS | {
    IMPORTED: Kind(
        "Imported units",
        ModelSettings,
        "engine.models.imported.model:Imported",
        "engine.models.imported.frames:ImportedFrames",
    ),
    "network": Kind("Phone recogniser", ModelSettings, "engine.models.network.model:Recogniser"),
    "fusion": Kind(
        "Fusion",
        ModelSettings,
        "engine.models.fusion.model:Fusion",
        "engine.models.fusion.frames:FusedFrames",
    ),
}
"""Every kind of run: the models that train, and those that are read-only once made."""
