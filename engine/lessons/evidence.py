"""α against the evidence: the demo's units at five values of α, on 200 frames and on all."""

from functools import partial
from itertools import product
from typing import Any, cast

import numpy as np
import param

from engine.lessons import demo
from engine.lessons.lesson import Lesson, LessonSettings, Scene, listed
from engine.lessons.shared import Pending, Shared
from engine.models.dpgmm.odds import log_split_odds
from engine.models.framewise import FramewiseSnapshot
from engine.models.mixture.density import Mixture
from engine.models.protocol import Snapshot
from engine.models.settings import FEWEST_FRAMES
from engine.progress import Progress

POWERS = (0, -6, 6, -3, 3)
"""Of ten, in the order in which their chains are run."""


class EvidenceSettings(LessonSettings):
    """The chains are shared, so their seed is always 0."""

    power: Any = param.Selector(default="0", objects=list(map(str, sorted(POWERS))), label="α")


def margins(snapshot: Snapshot) -> list[float]:
    """Return each unit's log odds, without α, of staying apart from its likeliest partner."""
    mixture = cast(Mixture, cast(FramewiseSnapshot, snapshot).density)
    moments, least = mixture.moments, np.full(len(mixture), np.inf)
    for unit in range(1, len(mixture)):
        own = moments[[unit]].repeat(unit, axis=0)
        odds = log_split_odds(mixture.prior, 1.0, own, moments[:unit])
        least[unit], least[:unit] = odds.min(), np.minimum(least[:unit], odds)
    return listed(least[np.isfinite(least)], 1)


def _run(power: int, frames: int | None, progress: Progress) -> Scene:
    if (power, frames) == (0, None):
        snapshot = demo.dpgmm.wait(progress)
    else:
        task = f"Running α = {10.0**power:,.{max(-power, 0)}f} on {frames or 'all'} frames"
        snapshot = demo.trained(
            "dpgmm", progress, task, alpha=10.0**power, frames=frames
        ).snapshot()
    return {
        "power": power,
        "few": frames is not None,
        "frames": snapshot.status.frames_in_use,
        "units": len(cast(FramewiseSnapshot, snapshot).density),
        "margins": margins(snapshot),
    }


_RUNS = {each: Shared(partial(_run, *each)) for each in product(POWERS, (FEWEST_FRAMES, None))}


class Evidence(Lesson[EvidenceSettings]):
    """Runs one chain at a time, first those of the chosen α, and shows each as it ends."""

    defaults = EvidenceSettings()

    def scene(self, settings: EvidenceSettings) -> Scene:
        frames = int(demo.speech.now().features.speech.sum())
        scene: Scene = {"powers": sorted(POWERS), "frames": [FEWEST_FRAMES, frames]}
        try:
            for each in sorted(_RUNS, key=lambda each: each[0] != int(settings.power)):
                _RUNS[each].now()
        except Pending as pending:
            scene["pending"] = pending.args
        runs = [run.now() for run in _RUNS.values() if run.ready]
        return scene | {"runs": runs, "facts": {"frames": f"{frames:,}"}}
