"""The phone loop until it levels off; then each pass decodes, and the bigrams are seated anew."""

import numpy as np

from engine.arrays import Doubles, Ints, State
from engine.models.bigram.pitman_yor import FIRST_HYPERPARAMETERS, Seating
from engine.models.phoneloop.model import PhoneLoop
from engine.models.segmental.sweep import Wanted

SWEEPS = 5
BIGRAM = "bigram"


class BigramLoop(PhoneLoop):
    """Its objective is the evidence lower bound, given the bigram."""

    hyperparameters: Doubles = np.array(FIRST_HYPERPARAMETERS)
    links: Doubles = np.empty((0, 0))
    """The chance of each unit after each and after a pause. Empty until bigrams are seated."""

    @property
    def settled(self) -> bool:
        return self.phase == BIGRAM and self.has_levelled

    @property
    def wanted(self) -> Wanted:
        return Wanted.EXPECTED | Wanted.BEST if self.phase == BIGRAM else Wanted.EXPECTED

    def move(self) -> float:
        if self.phase != BIGRAM and self.has_levelled:
            self.phase, self.history = BIGRAM, []
        bound = super().move()
        if self.phase == BIGRAM:
            self._seat()
        return bound

    def _seat(self) -> None:
        units, rng = self.living, self.key.rng("seating")
        pairs = (self.own + self.inherited).of_units(units).pairs
        counts = np.rint(pairs).astype(np.int64, order="C")
        seating = Seating.empty(counts)
        for _ in range(SWEEPS):
            seating.sweep(counts, self.hyperparameters, rng)
            self.hyperparameters = seating.draw_hyperparameters(self.hyperparameters, rng)
        self.links = np.zeros_like(self.own.pairs)
        self.links[np.ix_(np.append(units, -1), units)] = seating.predictive(self.hyperparameters)

    def expected_language(self, units: Ints) -> tuple[Doubles, float]:
        if self.links.size:
            return self.language(units)[0], 0.0
        weights, divergence = super().expected_language(units)
        return weights.repeat(len(units) + 1 if self.phase == BIGRAM else 1, axis=0), divergence

    def language(self, units: Ints) -> tuple[Doubles, dict[str, float]]:
        if not self.links.size:
            weights, learned = super().language(units)
            return weights.repeat(len(units) + 1, axis=0), learned
        discount, strength = self.hyperparameters[0].tolist()
        learned = {"discount d": discount, "strength θ": strength}
        return self.links[np.ix_(np.append(units, -1), units)], learned

    def state(self) -> State:
        return super().state() | {"links": self.links, "hyperparameters": self.hyperparameters}

    def restore(self, state: State) -> None:
        super().restore(state)
        self.links, self.hyperparameters = state["links"], state["hyperparameters"]
