"""The studies by name, and what each is told. Importing this is cheap."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import param

from engine.corpus.corpus import Source
from engine.errors import InputError
from engine.evaluation.settings import AbxSettings
from engine.features.settings import FrontEndSettings
from engine.settings import Settings

_CONVENTION = AbxSettings.param.convention


class About(NamedTuple):
    """One study."""

    summary: str
    location: str
    seeds: int
    """How many it has unless told."""
    uses_others: bool = False
    uses_abx: bool = True


STUDIES = {
    "features": About(
        "ABX of MFCCs, the DPGMM, other languages' recognisers and their fusions "
        "(Chen et al., Table 1).",
        "engine.studies.features:FeaturesPlan",
        seeds=1,
        uses_others=True,
    ),
    "components": About(
        "ABX against the size of a fixed GMM, with the DPGMM marked (Chen et al., Figure 2).",
        "engine.studies.components:ComponentsPlan",
        seeds=1,
    ),
    "priors": About(
        "Log-likelihood, unit count and ABX over α, κ₀ and ν₀ (Chen et al., Figure 3).",
        "engine.studies.priors:PriorsPlan",
        seeds=2,
    ),
    "transfer": About(
        "NMI of phone loops that borrow a model, a prior or features from other languages "
        "(Sari's two tables).",
        "engine.studies.transfer:TransferPlan",
        seeds=1,
        uses_others=True,
        uses_abx=False,
    ),
}


def study_named(name: str) -> About:
    """Return a study, or raise `InputError`."""
    if name not in STUDIES:
        raise InputError(f"the study must be one of {', '.join(STUDIES)}, not {name!r}")
    return STUDIES[name]


class StudySettings(Settings):
    """How often a study repeats its runs, on how much speech, and how it scores them."""

    seeds = param.Integer(
        None,
        bounds=(1, 100),
        label="Seeds",
        doc="Repeat each run with this many seeds. By default "
        + ", ".join(f"{about.seeds} for {name}" for name, about in STUDIES.items())
        + ".",
    )
    minutes = param.Number(
        None,
        bounds=(0.1, 1e5),
        label="Minutes",
        doc="Find units in this much of a corpus, in evenly spaced utterances, and score them on "
        "all of it. By default, in all of it.",
    )
    convention: Any = param.Selector(
        objects=list(_CONVENTION.objects), label=_CONVENTION.label, doc=_CONVENTION.doc
    )


@dataclass(frozen=True)
class Options:
    """The corpus of a study, and all else that its results depend on."""

    source: Source
    settings: StudySettings = field(default_factory=StudySettings)
    front_end: FrontEndSettings = field(default_factory=FrontEndSettings)
    others: tuple[Source, ...] = ()
    """Corpora of other languages. Without any, the demo stands for one."""
    items: str | None = None

    def changed(self, **chosen: Any) -> Options:
        """Return these options with other settings, of the study's or of the front end's."""
        theirs, own = FrontEndSettings.divide(chosen)
        settings, front_end = self.settings.changed(**own), self.front_end.changed(**theirs)
        return replace(self, settings=settings, front_end=front_end)
