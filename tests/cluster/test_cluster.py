"""Work on a real cluster gives the bits that threads give, whatever befalls it."""

import itertools
import json
import logging
import os
import socket
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from distributed import Client
from distributed.comm import inproc

import auddash as api
from auddash.state.cluster import Connection, Standing
from engine import workers
from engine.cluster import dispatch, link, shards, steps
from engine.cluster.errors import ClusterError
from engine.errors import InputError
from engine.evaluation.settings import AbxSettings
from engine.features.front_end import FrontEnd
from engine.features.settings import FrontEndSettings
from engine.models.registry import MODELS
from engine.runs.runner import Runner
from engine.runs.scoring import AbxTest, make_items
from engine.runs.speech import Speech
from engine.runs.training import Training
from engine.studies import bench
from tests.app.test_cli import chain, feature_folder
from tests.cluster import mishaps
from tests.cluster.loopback import Loopback, until
from tests.models.toys import blobs, planted, same_state
from tests.studies.made_up import made_up


def stepped(kind, features, iterations, before=lambda _: None):
    settings = MODELS[kind].settings()
    model = MODELS[kind].model(
        features, settings.changed(**{"units": 8} if kind != "dpgmm" else {})
    )
    for iteration in range(iterations):
        before(iteration)
        if kind == "bigram" and iteration == 3:  # long before it would by itself
            model.phase = "bigram"
        model.step()
    return model


def traffic():
    return shards.cluster().link.traffic


@pytest.mark.parametrize(
    ("kind", "iterations", "last_phase"),
    [
        ("dpgmm", 60, "sampling"),
        ("gmm", 20, "burn-in"),
        ("kmeans", 2, "fitting"),
        ("phoneloop", 4, "fitting"),
        ("bigram", 6, "bigram"),
        ("dphmm", 4, "search"),
        ("contrast", 35, "units"),
    ],
)
def test_every_model_trains_to_the_same_bits(cluster, kind, iterations, last_phase):
    features = planted(utterances=200)[0]
    features.speech[::50] = False
    expected = stepped(kind, features, iterations)
    api.set_scheduler(cluster.client)
    found = stepped(kind, features, iterations)
    assert same_state(found.state(), expected.state())
    assert found.snapshot().status.phase == last_phase

    held, received = traffic()["held"], traffic()["received"]
    found.step()
    assert traffic()["held"] == held > features.frames.nbytes * 0.9  # the frames have stayed
    assert traffic()["received"] > received


def test_nothing_stays_on_the_workers_after_a_run(cluster):
    def held():
        return sum(map(len, cluster.client.has_what().values()))

    api.set_scheduler(cluster.client)
    counts = []
    run = api.train("demo", model="kmeans", iterations=2, callback=lambda _: counts.append(held()))
    until(lambda: not held(), seconds=10)
    assert min(counts) > 2 and run.train(iterations=3).iteration == 3


@pytest.mark.filterwarnings("ignore:Setting `dashboard`")
def test_workers_may_be_threads_of_this_process(tmp_path, monkeypatch):
    features, threads = blobs(4, 4, 20_000)[0], workers.thread_count()
    expected = stepped("kmeans", features, 1)
    monkeypatch.setattr(inproc.global_manager, "_ip", "127.0.0.1")
    private = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    own = {"n_workers": 1, "threads_per_worker": threads + 1, "local_directory": str(tmp_path)}
    own |= {"scheduler_kwargs": private, "worker_dashboard_address": "127.0.0.1:0"}
    with Client(processes=False, set_as_default=False, dashboard=False, **own) as client:
        api.set_scheduler(client)
        assert same_state(stepped("kmeans", features, 1).state(), expected.state())
        assert traffic()["held"] and workers.thread_count() == threads
        api.set_scheduler(None)


@pytest.fixture
def lose_after(cluster, monkeypatch):
    """Set a cluster that is lost for a sweep whenever so many more are done. It uses threads."""

    def set_(sweeps):
        count = itertools.count(1)

        def sweep(_, held, step, jobs, shared):
            if next(count) % (sweeps + 1) == 0:
                raise ClusterError("the Dask scheduler was lost")
            numbered = [(number, job) for number, (_, job) in enumerate(jobs)]
            return steps.sweep(step, shared, numbered, lambda i: held.load(jobs[i][0]))

        monkeypatch.setattr(dispatch.Cluster, "sweep", sweep)
        api.set_scheduler(cluster.client)

    return set_


@pytest.mark.parametrize(
    ("kind", "iterations", "sweeps"),
    [
        *[("dpgmm", 40, 1), ("gmm", 20, 1), ("kmeans", 2, 3), ("contrast", 31, 0)],
        *[("phoneloop", 2, 0), ("bigram", 2, 0), ("dphmm", 2, 0)],
    ],
)
def test_every_model_goes_back_to_its_last_whole_iteration(
    demo, lose_after, kind, iterations, sweeps
):
    speech = replace(demo, features=planted(utterances=100)[0])
    settings = MODELS[kind].settings().changed(**{"units": 8} if kind != "dpgmm" else {})
    plain, troubled, losses = Training(speech, kind, settings), Training(speech, kind, settings), 0
    lose_after(sweeps)
    for _ in range(iterations):
        try:
            troubled.step()
        except ClusterError:
            losses += 1
        with steps.here():
            plain.step()
            if len(troubled.trace) < len(plain.trace):
                troubled.step()
    assert losses and same_state(troubled.model.state(), plain.model.state())


def test_python_keeps_a_run_whose_cluster_is_lost(lose_after):
    lose_after(2)
    with pytest.raises(ClusterError) as lost:
        api.train("demo", model="phoneloop", units=8)
    saved, _, code = lost.value.__notes__[0].partition(" To go on: ")
    api.set_scheduler(None)
    run = eval(code.removesuffix(".train()"), {"auddash": api}).train(iterations=3)
    plain = api.train("demo", model="phoneloop", units=8, iterations=3)
    assert saved == "Iteration 2 is saved." and run.trace[-1]["loglik"] == plain.trace[-1]["loglik"]


def test_a_worker_that_dies_and_one_that_joins_change_nothing(cluster, monkeypatch, tmp_path):
    features, sweep, fuse = blobs(6, 4, 30_000)[0], dispatch.Cluster.sweep, tmp_path / "fuse"
    expected = stepped("dpgmm", features, 36)

    def mishap(iteration):
        if iteration == 30:
            fuse.touch()
        if iteration == 33:
            assert sum(worker.poll() == 9 for worker in cluster.workers) == 1
            cluster.add(1)

    def fused(self, held, step, *rest):
        return sweep(self, held, partial(mishaps.dying, fuse, step), *rest)

    monkeypatch.setattr(dispatch.Cluster, "sweep", fused)
    api.set_scheduler(cluster.address)
    found = stepped("dpgmm", features, 36, mishap)
    assert same_state(found.state(), expected.state())
    assert len(found.partition.labels) == 30_000
    assert [bool(keys) for keys in cluster.client.has_what().values()] == [True, True]


def test_the_jobs_of_a_worker_that_dies_go_to_another(cluster, tmp_path):
    (fuse := tmp_path / "fuse").touch()
    api.set_scheduler(cluster.client)
    results = list(shards.imap(partial(mishaps.dying, fuse, mishaps.process), range(20)))
    jobs, processes = zip(*results, strict=True)
    assert jobs == tuple(range(20)) and os.getpid() not in processes and not fuse.exists()
    cluster.add(1)
    with pytest.raises(InputError, match=r"job \d is unfit"):
        list(shards.imap(mishaps.refusing, range(3)))


@pytest.mark.parametrize("sees_files", [True, False])
def test_features_are_the_same(cluster, demo, tmp_path, monkeypatch, sees_files):
    monkeypatch.setenv("AUDDASH_CACHE", str(tmp_path))
    if not sees_files:  # as if the workers had other files at these paths
        monkeypatch.setattr(shards, "_stamp", lambda _: (1, 1))
    api.set_scheduler(cluster.client)
    tasks = set()
    front_end = FrontEnd.fit(demo.corpus, demo.front_end.settings)
    features = front_end.apply(demo.corpus, progress=lambda task, _: tasks.add(task))
    assert np.array_equal(features.frames, demo.features.frames)
    assert np.array_equal(features.speech, demo.features.speech)
    assert (traffic()["received"] > features.frames.nbytes) == sees_files
    assert any("cannot see the files" in task for task in tasks) != sees_files


def test_an_encoders_features_are_the_same(cluster, corpora, random_models, tmp_path, monkeypatch):
    settings = FrontEndSettings().changed(encoder=str(random_models["hubert"]))
    expected = Speech.load(corpora["few"], settings)
    monkeypatch.setenv("AUDDASH_CACHE", str(tmp_path))
    api.set_scheduler(cluster.client)
    found = expected.front_end.apply(expected.corpus)
    assert np.array_equal(found.frames, expected.features.frames)
    assert traffic()["sent"] > 4 * 16_000 * expected.corpus.seconds


@pytest.mark.parametrize("kind", [None, "gmm", "phoneloop"])
def test_abx_is_the_same(cluster, demo, kind):
    snapshot = kind and stepped(kind, demo.features, 2).snapshot()
    test = AbxTest(demo, snapshot, make_items(demo, AbxSettings()), AbxSettings())
    expected = test.score()
    api.set_scheduler(cluster.client)
    found = test.score()
    assert (found.within, found.across) == (expected.within, expected.across)
    assert found.notes == expected.notes and traffic()["received"]


def test_a_study_is_the_same_though_its_scheduler_was_lost(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(bench, "MOST_ITERATIONS", 8)
    corpus = made_up(tmp_path / "corpus", utterances=16)
    expected = api.study("features", corpus, tmp_path / "threads")
    with Client(cluster.address, set_as_default=False) as client:
        api.set_scheduler(client)
        with pytest.raises(ClusterError, match=r"was lost\. The study keeps its 1 finished point,"):
            api.study(
                "features",
                corpus,
                tmp_path / "workers",
                callback=lambda so_far: so_far["finished"] and client.close(),
            )
    api.set_scheduler(cluster.client)
    assert api.study("features", corpus, tmp_path / "workers")["rows"] == expected["rows"]
    assert not expected["failed"] and traffic()["held"] > 16 * 160 * 3 * 4


@pytest.mark.parametrize(
    ("identity", "words"),
    [(None, "lacks auddash"), ({"auddash code": "other"}, "another version (auddash code other")],
)
def test_an_unfit_worker_is_refused(cluster, auddash, tmp_path, identity, words):
    (tmp_path / "engine" / "cluster").mkdir(parents=True)
    (tmp_path / "engine" / "__init__.py").touch()
    if identity:
        (tmp_path / "engine/cluster/identity.py").write_text(f"IDENTITY = {identity}", "utf-8")
    (worker,) = cluster.add(1, path=tmp_path)
    try:
        assert words in auddash("abx", "demo", "--scheduler", cluster.address, fails=True)
    finally:
        cluster.remove(worker)


def test_mistakes_are_one_line(auddash, monkeypatch):
    monkeypatch.setattr(link, "CONNECT_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as closed:
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
    fails = partial(auddash, "abx", "demo", "--scheduler", fails=True)
    assert f"{address}: no Dask scheduler can be reached" in fails(address)
    assert "is not the address of a Dask scheduler" in fails("pigeon://127.0.0.1")
    assert "must be an address" in fails("")
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert 'pip install -e ".[cluster]"' in fails(address)


def test_a_run_outlives_its_scheduler(auddash, demo, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(logging.getLogger("distributed"), "handlers", [caplog.handler])
    corpus, run, plain = feature_folder(tmp_path / "corpus"), tmp_path / "run", tmp_path / "plain"
    auddash("train", corpus, "-o", plain, "--iterations", 14)
    monkeypatch.setattr(link, "CONNECT_SECONDS", 1)
    with Loopback(tmp_path) as own, monkeypatch.context() as patch:
        patch.setattr(dispatch, "PATIENCE_SECONDS", 0.1)
        command = "train", corpus, "-o", run, "--scheduler", own.address
        assert "has had no worker" in auddash(*command, fails=True)
        own.add(1)
        call = link.Link.call

        def last_call(self, *arguments):
            future = call(self, *arguments)
            if self.traffic["received"] > 20_000:
                own.client.close()
                own.scheduler.kill()
            return future

        patch.setattr(link.Link, "call", last_call)
        error = auddash(*command, "--resume", fails=True)
    saved = json.loads((run / "run.json").read_bytes())["status"]["iteration"]
    assert f"scheduler was lost. Iteration {saved} is saved" in error and 0 < saved < 14
    auddash("train", corpus, "-o", run, "--resume", "--iterations", 14)
    assert chain(run) == chain(plain)
    assert not [each for each in caplog.records if each.name == "distributed.client"]


def test_the_runner_goes_on_with_its_chain_on_threads(cluster, demo, monkeypatch):
    def lost(*_):
        raise ClusterError("the Dask scheduler was lost")

    start = partial(Training, demo, "dpgmm", MODELS["dpgmm"].settings())
    monkeypatch.setattr(dispatch.Cluster, "sweep", lost)
    api.set_scheduler(cluster.client)
    runner = Runner(lambda _: start())
    try:
        assert "was lost" in until(lambda: runner.failure)
        api.set_scheduler(None)
        done = len(runner.report.trace)
        runner.step()
        until(lambda: runner.report.snapshot.status.iteration == done + 1)
    finally:
        runner.close()
    plain = start()
    for _ in range(done + 1):
        plain.step()
    assert runner.report.chain == 1
    assert same_state(runner.report.snapshot.state(), plain.snapshot.state())


def test_the_dashboards_setting(cluster):
    connection = Connection()

    def after(address):
        connection.change(address)
        until(lambda: not connection.standing().is_busy)
        return connection.standing()

    assert "is not the address" in after("pigeon://127.0.0.1").error and not shards.cluster()
    assert (after(cluster.address).workers, shards.cluster().link.address) == (2, cluster.address)
    assert after(None) == Standing() and not shards.cluster()
