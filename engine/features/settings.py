"""The front end's settings."""

import os
from typing import Any, Self

import param

from engine.settings import Settings

DEFAULT_ENCODER = "openai/whisper-small"
"""The best of those tried on a language that they were not trained on."""

MOST_ENCODER_DIMENSIONS = 128


class FrontEndSettings(Settings):
    """What makes the frames, and which steps follow. Ready-made features go through none."""

    speech_detection = param.Boolean(
        True,
        label="Speech detection",
        doc="Find the pauses, give them one silence unit, and train on speech alone.",
    )
    normalise = param.Boolean(
        True,
        label="Normalise per speaker",
        doc="Give each speaker's speech a mean of 0 and a variance of 1 in every dimension.",
    )
    vtln = param.Boolean(
        True,
        label="Vocal tract length normalisation",
        doc="Warp each speaker's frequencies so that long and short vocal tracts sound alike.",
    )
    encoder = param.String(
        "",
        label="Encoder",
        doc="In place of MFCCs, a Whisper, wav2vec2 or HuBERT model: its folder, or its name on "
        f"Hugging Face. {DEFAULT_ENCODER} is recommended.",
    )
    encoder_layer = param.Integer(
        None,
        bounds=(1, 1000),
        label="Encoder's layer",
        doc="The layer whose output is used. By default, the one just past the middle.",
    )
    encoder_dimensions = param.Integer(
        40,
        bounds=(2, MOST_ENCODER_DIMENSIONS),
        label="Encoder's dimensions",
        doc="How many directions of that layer are kept: those that depend least on the voice.",
    )
    bottleneck = param.String(
        "",
        label="Bottleneck",
        doc="In place of MFCCs, the bottleneck of a network: a folder that `network` made.",
    )

    def changed(self, **values: Any) -> Self:
        """Take a folder as a path, as well as text."""
        paths = {n: os.fspath(v) for n, v in values.items() if isinstance(v, os.PathLike)}
        return super().changed(**values | paths)

    def in_force(self) -> dict[str, Any]:
        """Return, by name, the settings that have a part in making the frames."""
        names = ["bottleneck"] if self.bottleneck else ["vtln"]
        if self.encoder:
            names = ["encoder", "encoder_layer", "encoder_dimensions"]
        return {name: getattr(self, name) for name in ["speech_detection", "normalise", *names]}
