"""The lessons in order, by their names in a link."""

from typing import Any

from engine.lessons.abx import Quiz
from engine.lessons.evidence import Evidence
from engine.lessons.frames import Frames
from engine.lessons.lesson import Lesson, LessonSettings, Scene
from engine.lessons.nmi import Edits
from engine.lessons.prior import PriorDraws
from engine.lessons.process import Process
from engine.lessons.sampler import Plane
from engine.lessons.segments import Cuts
from engine.lessons.vowels import Vowels


class Glossary(Lesson[LessonSettings]):
    """Text alone."""

    defaults = LessonSettings()

    def scene(self, settings: LessonSettings) -> Scene:
        return {}


LESSONS: dict[str, type[Lesson[Any]]] = {
    "process": Process,
    "prior": PriorDraws,
    "sampler": Plane,
    "frames": Frames,
    "vowels": Vowels,
    "alpha": Evidence,
    "segments": Cuts,
    "abx": Quiz,
    "nmi": Edits,
    "words": Glossary,
}
