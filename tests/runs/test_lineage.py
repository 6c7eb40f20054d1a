"""The record of a DPGMM's splits and merges."""

from dataclasses import replace

import numpy as np

from engine.corpus.corpus import Source
from engine.models.mixture import lineage
from engine.models.mixture.lineage import MERGE, SPLIT
from engine.models.protocol import Descent
from engine.runs import starting, store
from engine.runs.store import StoredRun
from tests.runs.test_store import OWN, trained


def test_every_unit_descends_from_the_first_and_a_resumed_run_knows_how(blobs, tmp_path):
    training = trained(blobs(), 0)
    for _ in range(25):
        before = set(training.snapshot.unit_ids.tolist())
        training.step()
        snapshot = training.snapshot
        for unit in set(snapshot.unit_ids.tolist()) - before:
            (birth,) = (e for e in snapshot.lineage(unit) if (e.kind, e.to) == ("split", unit))
            assert birth.iteration == snapshot.status.iteration
    assert len(snapshot.unit_ids) >= 9
    assert {snapshot.lineage(unit)[0].source for unit in snapshot.unit_ids} == {1}

    store.save_new(training, tmp_path / "run")
    resumed = StoredRun.open(tmp_path / "run").training(OWN)
    assert np.array_equal(resumed.snapshot.events, snapshot.events)
    partition = resumed.model.partition
    small, large = np.argsort(partition.counts)[[0, -1]]
    ids = partition.ids[[small, large]].tolist()
    partition.merge(small, large)
    resumed.step()
    assert Descent(26, "merge", *ids) in resumed.snapshot.lineage(ids[1])


def test_a_lineage_has_what_befell_ancestors_only_before_they_gave_their_frames(blobs):
    events = [[1, SPLIT, 1, 2], [2, SPLIT, 2, 3], [3, SPLIT, 1, 4], [4, SPLIT, 2, 5]]
    events += [[5, MERGE, 4, 3], [6, SPLIT, 1, 6]]
    snapshot = replace(trained(blobs(), 0).snapshot, events=np.array(events))
    assert [each.iteration for each in snapshot.lineage(3)] == [1, 2, 3, 5]
    assert [each.iteration for each in snapshot.lineage(5)] == [1, 2, 4]


def test_the_record_is_bounded_and_keeps_the_births_of_living_units():
    events = lineage.recorded(lineage.NO_EVENTS, 1, [(SPLIT, 1, 2), (SPLIT, 2, 3)], np.arange(4))
    for step in range(2, 100):
        churn = [(SPLIT, 1, 100 * step + n) for n in range(50)]
        churn += [(MERGE, to, 1) for _, _, to in churn]
        events = lineage.recorded(events, step, churn, np.array([1, 3]))
        assert len(events) <= lineage.MOST_EVENTS
    assert events[:2].tolist() == [[1, SPLIT, 1, 2], [1, SPLIT, 2, 3]]
    assert events[-1, 0] == 99 and np.all(np.diff(events[:, 0]) >= 0)


def test_a_chain_saved_without_a_lineage_goes_on_to_the_same_bits(blobs):
    source = Source(str(blobs()))
    whole, resumed = trained(source.path, 6), starting.begin(source, None, {})
    resumed.model.restore({n: a for n, a in whole.model.state().items() if n != "lineage"})
    for training in (whole, resumed):
        training.step()
    assert np.array_equal(whole.model.state()["moments"], resumed.model.state()["moments"])
