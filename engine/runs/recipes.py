"""Models with their settings and front ends, by name. Importing this is cheap."""

from dataclasses import dataclass
from typing import Any

from engine.errors import InputError
from engine.features.settings import DEFAULT_ENCODER


@dataclass(frozen=True)
class Recipe:
    """One set of settings for all corpora. Any that it does not name have their defaults."""

    label: str
    summary: str
    kind: str
    settings: dict[str, Any]
    front_end: dict[str, Any]


RECIPES = {
    "paper": Recipe(
        "The paper's DPGMM",
        "The front end, prior and posteriorgrams of Chen et al. (2015).",
        "dpgmm",
        {"alpha": 1.0, "kappa0": 1.0, "nu0": None, "scale": 1.0},  # ν₀ = D + 2: 41 for MFCCs
        {"speech_detection": True, "normalise": True, "vtln": True},
    ),
    "contrast": Recipe(
        "Sharpest contrasts",
        "The lowest ABX error from audio alone.",
        "contrast",
        {"units": 128},
        {"speech_detection": True, "normalise": True, "vtln": True},
    ),
    "phones": Recipe("Phone-like units", "The best units from audio alone.", "bigram", {}, {}),
    "pretrained": Recipe(
        "With a pretrained encoder",
        "The best units and ABX error. It needs the neural extra, and downloads Whisper once.",
        "phoneloop",
        {"gaussians": 1, "cues": 3.0, "abx_on_frames": True},
        {"encoder": DEFAULT_ENCODER, "encoder_dimensions": 64},
    ),
}


def recipe_named(name: str) -> Recipe:
    """Return a recipe, or raise `InputError`."""
    if name not in RECIPES:
        raise InputError(f"the recipe must be one of {', '.join(RECIPES)}, not {name!r}")
    return RECIPES[name]
