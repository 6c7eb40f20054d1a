"""The models by name. A model's code is imported only when it is used; its settings are cheap."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from engine.errors import InputError

if TYPE_CHECKING:
    from engine.features.front_end import FrontEnd
    from engine.models.protocol import Model
    from engine.models.settings import ModelSettings


@dataclass(frozen=True)
class Kind:
    """One kind of model. Its classes are named as `module:Class`, within `engine.models`."""

    label: str
    model_at: str
    settings_at: str = "settings:ModelSettings"
    objective: str = "Log-likelihood"
    """What its `loglik` is."""
    front_end_at: str | None = None
    """Only for a kind whose frames are not the usual front end's."""

    @property
    def model(self) -> type[Model]:
        """The model's class."""
        return resolve_name(f"engine.models.{self.model_at}")

    @property
    def settings(self) -> type[ModelSettings]:
        """The class of its settings."""
        return resolve_name(f"engine.models.{self.settings_at}")

    @property
    def front_end(self) -> type[FrontEnd]:
        """The class of the stage that gives it frames."""
        own = self.front_end_at and f"engine.models.{self.front_end_at}"
        return resolve_name(own or "engine.features.front_end:FrontEnd")


_BOUND = "Evidence lower bound"

MODELS = {
    "dpgmm": Kind("DPGMM", "dpgmm.sampler:Dpgmm", "dpgmm.settings:DpgmmSettings"),
    "gmm": Kind("Fixed GMM", "gmm.sampler:Gmm", "gmm.settings:GmmSettings"),
    "kmeans": Kind("k-means", "kmeans.model:Kmeans", "settings:FixedUnits"),
    "phoneloop": Kind(
        "Phone loop", "phoneloop.model:PhoneLoop", "phoneloop.settings:PhoneLoopSettings", _BOUND
    ),
    "bigram": Kind(
        "Bigram loop", "bigram.model:BigramLoop", "bigram.settings:BigramSettings", _BOUND
    ),
    "dphmm": Kind("DP-HMM", "dphmm.sampler:Dphmm", "dphmm.settings:DphmmSettings"),
    "contrast": Kind("Contrast", "contrast.model:Contrast", "contrast.settings:ContrastSettings"),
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
        "Imported units", "imported.model:Imported", front_end_at="imported.frames:ImportedFrames"
    ),
    "network": Kind("Phone recogniser", "network.model:Recogniser"),
    "fusion": Kind("Fusion", "fusion.model:Fusion", front_end_at="fusion.frames:FusedFrames"),
}
"""Every kind of run: the models that train, and those that are read-only once made."""
