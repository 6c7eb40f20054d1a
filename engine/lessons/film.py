"""A watched chain as pictures: reels of them, which the browser plays at its own pace."""

from collections import Counter
from itertools import count

import numpy as np

from engine.arrays import Doubles, Floats, Ints
from engine.lessons.ellipses import ellipses
from engine.lessons.lesson import Scene, listed
from engine.lessons.moves import Move, Proposal, WatchedChain
from engine.models.mixture.moments import sum_moments

MOST_ITERATIONS = 3000
_FAST_PICTURES, _FAST_STRIDE = 6, 2

_reels = count()


class Film:
    """Holds the latest reel alone: the moves of one iteration, or the ends of several."""

    def __init__(self, chain: WatchedChain) -> None:
        self.chain = chain
        points, whitening = chain.training.points, chain.training.whitening
        self.points = points @ whitening.inverse + whitening.mean
        """In the chain's own order, which is shuffled."""
        self._visits: Counter[int] = Counter()
        self._colours: dict[int, int] = {}
        self._searching = chain.searching
        self._first = self._number = next(_reels)
        self._reel = [self._picture("start", chain.units)]

    def scene(self) -> Scene:
        """Return the points and the reel. Numbers tell one film or reel from another."""
        return {
            "film": self._first,
            "reel": self._number,
            "points": listed(self.points),
            "pictures": self._reel,
            "ended": self.chain.iteration >= MOST_ITERATIONS,
        }

    def advance(self, *, fast: bool) -> None:
        """Shoot the next reel."""
        if self.chain.iteration >= MOST_ITERATIONS:
            return
        self.chain.watching, self._number, self._reel = not fast, next(_reels), []
        if fast:
            for _ in range(_FAST_PICTURES):
                for _ in range(_FAST_STRIDE):
                    self._step()
                self._reel.append(self._picture("iteration", self.chain.units))
        else:
            before = self._step()
            for move in self.chain.moves:
                self._reel.append(self._told(move))
            for picture in self._reel[:-1]:
                picture["visits"] = before

    def _step(self) -> dict[int, int]:
        """Take an iteration, and count its end if it was exact. Return the counts before it."""
        before, self._searching = dict(self._visits), self.chain.searching
        self.chain.step()
        if not self._searching:
            self._visits[len(self.chain.partition)] += 1
        return before

    def _told(self, move: Move) -> Scene:
        proposal, last = move.proposal, self._reel[-1] if self._reel else {}
        if proposal and not proposal.accepted and last.get("proposal"):
            picture = last | {"stage": move.stage}  # nothing has moved
        else:
            picture = self._picture(move.stage, move.units, move.drawn)
        return picture | {"proposal": proposal and self._proposal(proposal)}

    def _picture(self, stage: str, units: Ints, drawn: dict[int, Floats] | None = None) -> Scene:
        ids, labels = np.unique(units, return_inverse=True)
        if drawn:
            roots = np.array([drawn[unit] for unit in ids])
        else:
            roots = self.chain.prior.mean_roots(self._moments(slice(None), labels))
        colours = self._colour(ids.tolist())
        return {
            "stage": stage,
            "iteration": self.chain.iteration,
            "searching": self._searching,
            "labels": labels.tolist(),
            "colours": colours,
            "ellipses": listed(ellipses(roots, self.chain.training.whitening)),
            "visits": dict(self._visits),
        }

    def _proposal(self, proposal: Proposal) -> Scene:
        rows, sides, whitening = proposal.rows, proposal.sides, self.chain.training.whitening
        apart = self._moments(rows, sides - sides.min())  # one side may be empty
        roots = self.chain.prior.mean_roots(np.concatenate([apart, apart.sum(0, keepdims=True)]))
        *halves, union = listed(ellipses(roots, whitening))
        possible = np.isfinite(proposal.log_odds)
        return {
            "kind": proposal.kind,
            "rows": rows.tolist(),
            "sides": sides.tolist(),
            "halves": halves,
            "union": union,
            "odds": proposal.log_odds if possible else None,
            "correction": proposal.log_correction,
            "ratio": proposal.log_ratio if possible else None,
            "accepted": proposal.accepted,
        }

    def _moments(self, rows: Ints | slice, labels: Ints) -> Doubles:
        points = self.chain.training.points[rows]
        return sum_moments(points, labels.astype(np.int32), int(labels.max()) + 1, 2)

    def _colour(self, ids: list[int]) -> list[int]:
        """Let units keep their colours, and give new ones the first that are free."""
        kept = {unit: self._colours[unit] for unit in ids if unit in self._colours}
        free = (colour for colour in count() if colour not in kept.values())
        self._colours = {unit: kept[unit] if unit in kept else next(free) for unit in ids}
        return list(self._colours.values())
