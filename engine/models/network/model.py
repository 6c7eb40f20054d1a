"""A trained network behind the model protocol: its units are the phones of its languages."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from engine import workers
from engine.arrays import Floats, Ints, Rows, State
from engine.errors import InputError
from engine.features.bottleneck import Bottleneck, Layers
from engine.features.features import Features
from engine.features.states import nested, part
from engine.models.finished import Finished
from engine.models.protocol import ROWS_PER_JOB, Snapshot, Status


@dataclass(frozen=True)
class RecogniserSnapshot(Snapshot):
    """The languages' posteriorgrams side by side, with equal weights and one silence unit."""

    bottleneck: Bottleneck
    outputs: Layers
    """From the bottleneck to each language's scores, the first of which is for silence."""
    sizes: Ints
    """The number of each language's scores."""
    names: tuple[str, ...]
    """By unit id."""

    def name(self, unit: int) -> str:
        return self.names[unit]

    def posteriorgram(self, features: Features, rows: Rows) -> Floats:
        rows = features.numbers(rows)
        posteriors = np.zeros((len(rows), len(self.unit_ids)), np.float32)
        posteriors[:, 0] = ~features.speech[rows]
        speech = np.flatnonzero(features.speech[rows])
        for span in workers.spans(max(len(speech), 1), ROWS_PER_JOB):
            scores = self.outputs(self.bottleneck(features, rows[speech[span]]))
            each = [softmax(own, 1) for own in np.split(scores, np.cumsum(self.sizes)[:-1], 1)]
            columns = [sum(own[:, :1] for own in each), *(own[:, 1:] for own in each)]
            posteriors[speech[span]] = np.hstack(columns) / len(each)
        return posteriors

    def mean_log_density(self, features: Features) -> float:
        raise InputError("a recogniser tells phones apart, and gives speech no likelihood")

    def state(self) -> State:
        return {
            **nested("bottleneck", self.bottleneck.state()),
            **nested("outputs", self.outputs.state()),
            "sizes": self.sizes,
            "names": np.array(self.names, str),
        }


class Recogniser(Finished):
    """Read-only once trained."""

    @staticmethod
    def restore_snapshot(status: Status, ids: Ints, shares: Floats, state: State) -> Snapshot:
        bottleneck = Bottleneck.restore(part("bottleneck", state))
        outputs, names = Layers.restore(part("outputs", state)), tuple(state["names"].tolist())
        return RecogniserSnapshot(status, ids, shares, bottleneck, outputs, state["sizes"], names)
