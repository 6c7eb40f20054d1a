"""The ABX test by ear, on triplets that the MFCCs and the DPGMM take too."""

from dataclasses import dataclass

import numpy as np
import param

from engine.evaluation.settings import AbxSettings
from engine.evaluation.triplets import Token, Triplet
from engine.lessons import demo
from engine.lessons.lesson import Lesson, Scene, Seeded
from engine.lessons.shared import Shared
from engine.progress import Progress
from engine.runs.examples import Stretch
from engine.runs.scoring import AbxTest, make_items

TRIALS, _POOL = 8, 64


class QuizSettings(Seeded):
    """The seed picks the triplets."""

    trial = param.Integer(1, bounds=(1, TRIALS), label="Triplet")
    answers = param.String("", regex=rf"\A[AB]{{0,{TRIALS}}}\Z", doc="The visitor's, so far.")


@dataclass(frozen=True)
class Pool:
    """Triplets across speakers, and the whole test's errors: for the MFCCs, then the DPGMM."""

    triplets: list[list[Triplet]]
    errors: list[float]
    total: int


@Shared
def pool(progress: Progress) -> Pool:
    """Phone pairs are drawn with equal chance, as the score weighs them, and not by difficulty."""
    speech, snapshot = demo.speech.wait(progress), demo.dpgmm.wait(progress)
    progress("Scoring every triplet", 0)
    items = make_items(speech, AbxSettings())
    tests = [AbxTest(speech, each, items, AbxSettings()) for each in (None, snapshot)]
    scores = [score for test in tests if (score := test.score(progress=progress).across)]
    pairs, triplets = sorted((pair.a, pair.b) for pair in scores[0].pairs), []
    for seed, pair in enumerate(np.random.default_rng(0).permutation(len(pairs))[:_POOL]):
        progress("Drawing triplets", seed / _POOL)
        triplets.append([test.triplet(pairs[pair], "across", seed) for test in tests])
    return Pool(triplets, [score.error for score in scores], scores[0].triplets)


@dataclass(frozen=True)
class Trial:
    """A triplet as each machine saw it. The scorer's A is always right, so half are swapped."""

    triplets: list[Triplet]
    swapped: bool

    @property
    def tokens(self) -> list[Token]:
        """A, B and X, as they are played."""
        own = self.triplets[0]
        return [own.b, own.a, own.x] if self.swapped else [own.a, own.b, own.x]

    def marked(self, answer: str) -> Scene:
        """Return what may be told once the visitor has answered."""
        right, order = "AB"[self.swapped], -1 if self.swapped else 1
        return {
            "right": right,
            "errors": [float(answer != right), *(each.error for each in self.triplets)],
            "distances": [[t.to_a.distance, t.to_b.distance][::order] for t in self.triplets],
            "phones": [
                [demo.ipa(each) for each in token.context.replace("_", token.phone).split()]
                for token in self.tokens
            ],
        }


def _trials(seed: int) -> list[Trial]:
    triplets, rng = pool.now().triplets, np.random.default_rng(seed)
    chosen = rng.permutation(len(triplets))[:TRIALS]
    return [Trial(triplets[each], bool(rng.integers(2))) for each in chosen]


def _open_trial(settings: QuizSettings) -> int:
    """Trials are taken in order."""
    return min(settings.trial - 1, len(settings.answers))


class Quiz(Lesson[QuizSettings]):
    """Tells nothing of a triplet's phones until it has been answered."""

    defaults = QuizSettings()

    def scene(self, settings: QuizSettings) -> Scene:
        trials, place = _trials(settings.seed), _open_trial(settings)
        return {
            "trials": TRIALS,
            "trial": place,
            "tokens": [
                {"speaker": token.speaker, "spectrogram": demo.sonogram(Stretch.of(token))}
                for token in trials[place].tokens
            ],
            "marks": list(map(Trial.marked, trials, settings.answers, strict=False)),
            "errors": pool.now().errors,
            "total": pool.now().total,
        }

    def clips(self, settings: QuizSettings) -> list[list[Stretch]]:
        stretches = list(map(Stretch.of, _trials(settings.seed)[_open_trial(settings)].tokens))
        return [*([each] for each in stretches), stretches]
