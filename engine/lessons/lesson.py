"""What every lesson offers: settings that fit in a link, and a scene for its figure to draw."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, ClassVar, Self

import numpy as np
import param
from numpy.typing import ArrayLike

from engine.runs.examples import Stretch
from engine.settings import Settings

Scene = dict[str, Any]
"""All that a figure shows, ready for JSON. Its `facts` fill the gaps in the lesson's text."""


class LessonSettings(Settings):
    """Every setting is bounded, so that no link can ask for much work."""

    def read(self, texts: Mapping[str, str]) -> Self:
        """Return a copy with the values that a link spells out. Unfit ones are passed over."""
        settings = self
        for name in self.to_dict().keys() & texts.keys():
            with suppress(ValueError, KeyError):
                settings = settings.changed(**{name: _parse(self.param[name], texts[name])})
        return settings

    def written(self) -> dict[str, str]:
        """Return what `read` needs: the seed, and whatever is not as it is by default."""
        return {
            name: str(value)
            for name, value in self.to_dict().items()
            if name == "seed" or value != self.param[name].default
        }


def _parse(parameter: param.Parameter, text: str) -> Any:
    if isinstance(parameter, param.Boolean):
        return {"true": True, "false": False}[text.lower()]
    if isinstance(parameter, param.Integer):
        return int(text)
    return float(text) if isinstance(parameter, param.Number) else text


class Seeded(LessonSettings):
    """The settings of a lesson that draws at random."""

    seed = param.Integer(0, bounds=(0, 2**32 - 1), label="Seed")


class Lesson[Own: LessonSettings](ABC):
    """One visitor's lesson. It is cheap to make, and one thread at a time drives it."""

    defaults: ClassVar[LessonSettings]

    @abstractmethod
    def scene(self, settings: Own) -> Scene:
        """Return the figure under these settings, or raise `Pending` until the demo is ready."""

    def advance(self, *, fast: bool) -> None:
        """Move on in time, if the lesson has a chain."""
        return

    def clips(self, settings: Own) -> list[list[Stretch]]:
        """Return the demo's sounds that the figure plays, each by its place in this list."""
        return []


def listed(values: ArrayLike, digits: int = 3) -> Any:
    """Return numbers as short lists."""
    return np.round(np.asarray(values, np.float64), digits).tolist()
