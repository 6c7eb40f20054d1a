"""Two one-thread Dask workers on loopback against two threads: speed, bytes and serial time.

    python -m benchmarks.cluster CORPUS [--units 800] [--repeats 5]

Both take the same iteration again and again, in turn, and the medians are compared. The first time
on the cluster, which sends the frames, is given apart. Serial time is that of an iteration outside
its map over shards, on this machine's two threads.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from unittest import mock

from benchmarks.scale import dpgmm_with, frames_of
from engine import workers
from engine.cluster import shards, steps
from engine.models.mixture.schedule import Schedule
from engine.models.phoneloop.model import PhoneLoop
from engine.models.phoneloop.settings import PhoneLoopSettings
from engine.models.protocol import Model
from engine.models.registry import MODELS
from engine.runs.speech import Speech
from engine.runs.training import Training
from tests.cluster.loopback import Loopback
from tests.models.toys import same_state


def compare(name: str, model: Model, prepare: Callable[[], None], repeats: int) -> None:
    """Time whole iterations of `Training`, which on a cluster keeps a state to fall back on."""
    training = Training(mock.Mock(Speech), name, MODELS["dpgmm"].settings(), model=model)
    state, sweep, mapping = model.state(), shards.Shards.sweep, []

    def timed_sweep(*given: object) -> object:
        began = time.perf_counter()
        results = sweep(*given)
        mapping.append(time.perf_counter() - began)
        return results

    def iteration() -> tuple[float, float]:
        model.restore(state)
        prepare()
        mapping.clear()
        began = time.perf_counter()
        with mock.patch.object(shards.Shards, "sweep", timed_sweep):
            training.step()
        seconds = time.perf_counter() - began
        return seconds, seconds - sum(mapping)

    traffic, threads, cluster = shards.cluster().link.traffic, [], []
    traffic.clear()
    first, held = iteration()[0], traffic["held"]
    for _ in range(repeats):
        with steps.here():
            threads.append(iteration())
        expected = model.state()
        traffic.clear()
        cluster.append(iteration())
        assert same_state(model.state(), expected) and not traffic["held"]
    (local, _), (remote, serial) = (map(median, zip(*t, strict=True)) for t in (threads, cluster))
    print(
        f"{name}: threads {local:.2f} s, workers {remote:.2f} s, {local / remote:.0%} of the speed;"
        f" serial {serial * 1000:.0f} ms; sent {traffic['sent'] / 1e6:.1f} MB, received "
        f"{traffic['received'] / 1e6:.1f} MB; first {first:.1f} s with {held / 1e9:.2f} GB",
        flush=True,
    )
    model.restore(state)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--units", type=int, default=800)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    workers.set_threads(2)
    features, repeats = frames_of(arguments.corpus), arguments.repeats
    chain = dpgmm_with(features, arguments.units)
    with tempfile.TemporaryDirectory() as folder, Loopback(Path(folder)) as cluster:
        cluster.add(1, 1)
        shards.set_scheduler(cluster.address)
        compare("DPGMM search", chain, lambda: setattr(chain, "schedule", Schedule()), repeats)
        compare("DPGMM sampling", chain, lambda: None, repeats)
        shards.set_scheduler(cluster.address)  # for the workers to drop those frames
        compare("Phone loop", PhoneLoop(features, PhoneLoopSettings()), lambda: None, repeats)
        shards.set_scheduler(None)


if __name__ == "__main__":
    main()
