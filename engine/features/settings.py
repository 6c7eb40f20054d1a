"""The front end's settings."""

import param

from engine.settings import Settings

DEFAULT_ENCODER = "openai/whisper-small"
"""The best of those tried on a language that they were not trained on."""

MOST_ENCODER_DIMENSIONS = 128


class FrontEndSettings(Settings):
    """Which steps follow the MFCCs. Ready-made features go through none of them."""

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
