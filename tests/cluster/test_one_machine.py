"""What a large corpus is spared, shown on small ones with the limits lowered."""

import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans

from engine.cluster import sums, wire
from engine.corpus import cache, opening, recall, scratch
from engine.corpus.corpus import Source
from engine.corpus.files import demo_folder
from engine.corpus.summary import summarise
from engine.models.kmeans.model import PASSES, Kmeans
from engine.models.mixture import training_set
from engine.models.settings import FixedUnits
from engine.runs.store import StoredRun
from engine.runs.training import Training
from tests.corpus.test_cache import empty_cache, is_made  # noqa: F401
from tests.models.toys import DpgmmSettings, blobs, features_of, same_state


@given(st.lists(st.integers(0, 3), min_size=1, max_size=40))
def test_a_sum_has_the_same_bits_however_it_is_shared_out(owners):
    values = np.random.default_rng(0).lognormal(0, 5, (len(owners), 20))

    def leaves(*wanted):
        return [sums.Branch(i, 1, (values[i].copy(),)) for i, o in enumerate(owners) if o in wanted]

    parts = sorted(branch for owner in range(4) for branch in sums.joined(leaves(owner)))
    assert np.array_equal(sums.total(parts)[0], sums.total(leaves(*range(4)))[0])
    assert np.allclose(sums.total(leaves(*range(4)))[0], values.sum(axis=0))


@pytest.mark.parametrize(("odd", "size"), [(0, 2), (65_535, 2), (65_536, 4), (-1, 4)])
def test_labels_travel_in_two_bytes_if_they_fit(odd, size):
    labels = np.append(np.arange(5000), odd).astype(np.int32)
    data = wire.dumps(labels)
    assert len(data) // len(labels) == size
    assert np.array_equal(wire.loads(data), labels) and wire.loads(data).dtype == np.int32


def test_dask_is_not_imported_without_the_option():
    code = (
        "import sys, auddash.cli, engine.runs.starting, engine.models.dpgmm.sampler;"
        "sys.exit(bool({'dask', 'distributed'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_points_in_a_file_are_those_in_memory(monkeypatch):
    features = features_of(blobs(3, 5, 40_000)[0].frames, np.arange(40_000) % 7 > 0)
    expected = training_set.TrainingSet(features, 1).points
    monkeypatch.setattr(scratch, "MOST_BYTES_IN_MEMORY", 1000)
    monkeypatch.setattr(training_set, "_ROWS_PER_PILE", 3000)
    points = training_set.TrainingSet(features, 1).points
    assert isinstance(points.base, np.memmap) and np.array_equal(points, expected)


def test_a_chain_is_taken_up_without_its_points(demo):
    training = Training(demo, "dpgmm", DpgmmSettings())
    for _ in range(10):
        training.step()
    resumed = StoredRun.of(training).take_up(demo)
    assert "points" not in vars(resumed.model.training)
    training.step(), resumed.step()
    assert same_state(resumed.model.state(), training.model.state())


@pytest.mark.parametrize("units", [3, 40])
def test_kmeans_takes_the_steps_of_scikit_learn(units):
    features = features_of(blobs(9, 5, 9000)[0].frames + 100, np.arange(9000) % 7 > 0)
    model = Kmeans(features, FixedUnits(units=units))
    plain = KMeans(units, init=model.centres.means, max_iter=2 * PASSES, tol=0)
    plain.fit(speech := features.frames[features.speech].astype(np.float64))
    model.step(), model.step()
    assert np.allclose(model.centres.means, plain.cluster_centers_, rtol=0, atol=1e-3)
    assert model.counts.tolist() == np.bincount(plain.labels_).tolist()
    assert model.centres.variance == pytest.approx(plain.inertia_ / speech.size, rel=1e-5)


def test_a_corpus_is_recalled_whole_until_a_file_changes(tmp_path, monkeypatch):
    folder = shutil.copytree(demo_folder(), tmp_path / "corpus")
    (folder / "audio" / "broken.wav").write_bytes(b"no sound")
    alignment = (folder / "phones.ctm").rename(tmp_path / "phones.ctm")
    source = Source(str(folder), alignment=str(alignment), leave_out=("speaker:john",))
    monkeypatch.setattr(recall, "LEAST_BYTES", 0)
    monkeypatch.setattr(recall, "MOST_SPELT_OUT", 0)
    read, readings = opening._read, []
    monkeypatch.setattr(opening, "_read", lambda *given: readings.append(1) or read(*given))

    first, again = opening.open_corpus(source), opening.open_corpus(source)
    tiers = {id_: dict(own) for id_, own in again.tiers.items()}
    assert len(readings) == 1 and first.skipped and first.phones
    assert repr(replace(again, phones=dict(again.phones), tiers=tiers)) == repr(first)
    assert summarise(again) == summarise(first)
    assert recall.frames_key(again.utterances) == recall.frames_key(first.utterances)
    for change in (
        lambda: alignment.write_bytes(alignment.read_bytes().replace(b" sil", b" SIL")),
        (folder / "audio" / "cori_01.ogg").unlink,
        lambda: (folder / "utt2topic").write_text("cori_02 a\n", encoding="utf-8"),
    ):
        readings.clear()
        change()
        opening.open_corpus(source), opening.open_corpus(source)
        assert len(readings) == 1


def test_large_entries_are_counted_apart_and_still_checked(monkeypatch):
    monkeypatch.setattr(cache, "LARGE_BYTES", 30_000)
    monkeypatch.setattr(cache, "MOST_BYTES", 1)
    monkeypatch.setattr(cache, "MOST_LARGE", 1)
    assert is_made(1)
    cache.cached_json("small", lambda: 0)
    assert not is_made(1)
    (file,) = cache.folder().glob("*/large.npy")
    file.write_bytes(file.read_bytes()[:-1] + b"\x01")
    assert is_made(1) and is_made(2)
    assert len(list(cache.folder().glob("*/large.npy"))) == 1


def test_what_is_derived_from_a_large_entry_is_kept(monkeypatch):
    monkeypatch.setattr(cache, "LARGE_BYTES", 30_000)
    made = []

    def derive(array):
        cache.derived("sum", array, lambda: made.append(1) or {"sum": array.sum(axis=0)})
        return len(made)

    def frames(key):
        return cache.cached(key, lambda allocate: {"frames": allocate(1000, 10)})["frames"]

    arrays = frames(1), frames(1), frames(2), frames(1)[1:], frames(1).copy()
    assert [derive(array) for array in arrays] == [1, 1, 2, 3, 4]
