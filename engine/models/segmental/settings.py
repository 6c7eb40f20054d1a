"""The settings that the segmental models share."""

from typing import ClassVar

import param

from engine.models.settings import ModelSettings


class SegmentalSettings(ModelSettings):
    """The shape of the units' HMMs, and how much frames, cues and another run weigh."""

    live: ClassVar[tuple[str, ...]] = ("acoustic_scale", "duration", "cues", "strength")
    of_prior = "units", "gaussians", "shortest", "centre"
    not_inherited = "seed", "strength"

    units = param.Integer(
        100, bounds=(2, 1000), label="Units", doc="The most units to find, silence included."
    )
    gaussians = param.Integer(
        2, bounds=(1, 16), label="Gaussians", doc="Diagonal Gaussians in each state of a unit."
    )
    shortest = param.Number(
        0.03,
        bounds=(0.001, 1),
        label="Shortest segment",
        doc="In seconds. A unit has a state for each frame in this time, up to 8.",
    )
    centre = param.Boolean(
        True,
        label="Centre utterances",
        doc="Take from each utterance the offset that its voice, room or microphone gives.",
    )
    acoustic_scale = param.Number(
        0.3,
        bounds=(0.01, 1),
        softbounds=(0.05, 1),
        label="Acoustic scale",
        doc="What a frame counts for. Less gives fewer units and longer segments.",
    )
    duration = param.Number(
        0.1,
        bounds=(0.01, 10),
        softbounds=(0.04, 1),
        label="Duration",
        doc="The length of a segment that the prior expects, in seconds.",
    )
    cues = param.Number(
        2.0,
        bounds=(0, 10),
        softbounds=(0.1, 10),
        label="Boundary cues",
        doc="How strongly boundaries are drawn to where the spectrum changes fastest.",
    )
    learn_transitions = param.Boolean(
        False,
        label="Learn transitions",
        doc="Give each state's self-loop a Dirichlet prior, in place of a fixed value.",
    )
    abx_on_frames = param.Boolean(
        False,
        label="ABX on frames too",
        doc="Have ABX compare the frames together with the posteriors. It suits an encoder.",
    )
    strength = param.Number(
        0.3,
        bounds=(1e-4, 1e4),
        softbounds=(0.01, 100),
        label="Strength",
        doc="The most that a prior from another run weighs, as a multiple of this corpus.",
    )
