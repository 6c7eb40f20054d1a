"""Runs are never lost, and never silently other than they were."""

import errno
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile

from auddash.state.workbench import Workbench
from engine.corpus.corpus import Source
from engine.corpus.files import demo_folder
from engine.errors import InputError, describe
from engine.runs import folders, library, starting, store, whereabouts
from engine.runs.runner import Runner
from engine.runs.store import StoredRun
from tests.runs.test_runner import is_at_rest, iteration, step_to, until

OWN = Source("")

WRITER = """
import sys
from pathlib import Path
from auddash.state.workbench import Workbench
from engine.corpus.corpus import Source
from engine.runs import folders, store

folder = Path(sys.argv[1])
with folders.claimed(folder, new=False):
    training = store.StoredRun.open(folder).training(Source(""))
    print("ready", flush=True)
    while True:
        training.step()
        store.save(training, folder)
"""


@pytest.fixture
def corpus(tmp_path):
    folder = tmp_path / "corpus"
    folder.mkdir()
    for file in sorted((demo_folder() / "audio").iterdir())[::20]:
        soundfile.write(folder / f"{file.stem}.wav", *soundfile.read(file))
    return folder


@pytest.fixture
def run(corpus, tmp_path, monkeypatch):
    monkeypatch.setenv("AUDDASH_DATA", str(tmp_path / "data"))
    store.save_new(trained(corpus, 5), tmp_path / "run")
    return tmp_path / "run"


def trained(corpus, iterations):
    training = starting.begin(Source(str(corpus)), None, {})
    for _ in range(iterations):
        training.step()
    return training


def writing(run):
    process = subprocess.Popen([sys.executable, "-c", WRITER, run], stdout=subprocess.PIPE)
    with process.stdout:
        assert process.stdout.readline().strip() == b"ready"
    return process


def test_after_a_kill_at_any_moment_the_last_checkpoint_opens_and_resumes(run, corpus):
    for delay in np.random.default_rng(0).uniform(0, 0.1, 5):
        process = writing(run)
        try:
            time.sleep(delay)
            for _ in range(10):  # it can be read all the while
                stored = StoredRun.open(run)
                assert len(stored.trace) == stored.snapshot.status.iteration
            with (
                pytest.raises(InputError, match="is being written"),
                folders.claimed(run, new=False),
            ):
                pass
        finally:
            process.kill()
            process.wait()
    resumed = StoredRun.open(run).training(OWN)
    resumed.step()
    whole = trained(corpus, len(resumed.trace))
    assert len(resumed.trace) > 10
    assert np.array_equal(resumed.model.state()["labels"], whole.model.state()["labels"])
    with folders.claimed(run, new=False):
        store.save(resumed, run)
    assert len(list(run.glob("checkpoint-*"))) == 1


@pytest.mark.parametrize("files_written", [0, 1, 2])
def test_after_a_full_disk_the_last_checkpoint_opens(run, monkeypatch, files_written):
    training, room = StoredRun.open(run).training(OWN), iter(range(files_written))
    training.step()

    def flush(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", flush)
    with pytest.raises(OSError, match="No space") as failure:
        store.save(training, run)
    assert describe(failure.value).startswith(str(run))
    assert StoredRun.open(run).snapshot.status.iteration == 5 + (files_written == 2)
    assert not list(run.glob("*.partial"))


def test_two_cannot_start_in_one_new_folder(tmp_path):
    with folders.claimed(tmp_path / "new", new=True):
        second = folders.claimed(tmp_path / "new", new=True)
        with pytest.raises(InputError, match="is being written"):
            second.__enter__()
    assert not (tmp_path / "new").exists()


def test_a_run_whose_corpus_has_moved_opens_and_asks_where_it_is(run, corpus, tmp_path):
    moved = shutil.move(corpus, tmp_path / "elsewhere")
    stored = StoredRun.open(run)
    assert len(stored.trace) == 5
    with pytest.raises(InputError, match="Where is it now"):
        stored.speech(OWN)
    training = starting.reopen(run, Source(str(moved)))
    assert not StoredRun.open(run).has_lost_its_corpus
    training.step()
    assert training.trace[-1].loglik == trained(moved, 6).trace[-1].loglik


@pytest.mark.parametrize("change", ["content", "length"])
def test_a_run_whose_audio_has_changed_says_so(run, corpus, change):
    file = sorted(corpus.iterdir())[3]
    samples, rate = soundfile.read(file)
    noise = np.random.default_rng(0).normal(0, 0.02, len(samples))
    soundfile.write(file, samples + noise if change == "content" else samples[:-4000], rate)
    stored = StoredRun.open(run)
    assert stored.speech(OWN).notes[0].startswith("Warning: the corpus has changed")
    with pytest.raises(InputError, match="is not the speech that"):
        stored.training(OWN)
    assert starting.reopen(run, OWN).model.read_only


@pytest.mark.parametrize("damage", ["json", "missing", "cut", "flipped", "pickle", "key"])
def test_a_damaged_run_gets_a_clear_message(run, damage):
    (checkpoint,) = run.glob("*.npz")
    data, about = bytearray(checkpoint.read_bytes()), json.loads((run / "run.json").read_bytes())
    data[len(data) // 2] ^= 0xFF
    {
        "json": lambda: (run / "run.json").write_bytes(b"{"),
        "missing": checkpoint.unlink,
        "cut": lambda: checkpoint.write_bytes(data[:5000]),
        "flipped": lambda: checkpoint.write_bytes(data),
        "pickle": lambda: np.savez(checkpoint, a=np.array([print], object)),
        "key": lambda: (run / "run.json").write_bytes(json.dumps(about | {"model": "x"}).encode()),
    }[damage]()
    with pytest.raises(InputError, match="the run is damaged"):
        StoredRun.open(run)


def test_a_run_is_read_though_windows_refuses_a_file_that_is_being_replaced(run, monkeypatch):
    read, refusals = Path.read_bytes, [PermissionError()] * 2

    def busy(path):
        if refusals:
            raise refusals.pop()
        return read(path)

    monkeypatch.setattr(Path, "read_bytes", busy)
    assert len(StoredRun.open(run).trace) == 5 and not refusals


def test_a_folder_that_finder_has_shown_is_still_empty(run, tmp_path):
    (tmp_path / "new").mkdir()
    (tmp_path / "new" / ".DS_Store").touch()
    store.save_new(StoredRun.open(run).training(OWN), tmp_path / "new")
    assert folders.is_run(tmp_path / "new")


def test_a_run_from_windows_knows_its_corpus_and_alignment(corpus):
    own = Source(r"C:\field\corpus", alignment=r"C:\field\corpus\tiers\phones.ctm")
    assert whereabouts.is_own(own, Source(str(corpus)))
    found = whereabouts.own_with(own, Source(str(corpus)))
    assert found.alignment == str(corpus / "tiers" / "phones.ctm")


@pytest.fixture
def opened(run):
    runner = Runner(lambda progress: starting.reopen(run, OWN, progress=progress))
    until(lambda: runner.report)
    yield runner
    runner.close()


def saved_iteration(folder):
    return StoredRun.open(folder).snapshot.status.iteration


def test_an_opened_run_is_continued_in_place_and_forked_by_a_new_setting(run, opened):
    assert not opened.running
    step_to(opened, 7)
    until(lambda: saved_iteration(run) == 7)
    opened.pause()
    opened.configure(alpha=3.0)
    step_to(opened, 9)
    until(lambda: opened.report.folder not in (None, run))
    opened.close()
    assert (saved_iteration(run), StoredRun.open(run).settings.alpha) == (7, 1)
    assert [(each.name, each.iteration) for each in library.list_runs()] == [
        ("run, fork", 9),
        ("run", 7),
    ]


def test_an_opened_run_follows_its_own_writer_and_never_writes_over_it(run, opened):
    process = writing(run)
    try:
        until(lambda: iteration(opened) > 8)
        assert opened.report.folder == run
        opened.step()
        until(lambda: opened.report.folder != run)
    finally:
        process.kill()
        process.wait()
    assert opened.failure is None


def test_a_new_chain_saves_itself_when_it_stops(run, corpus):
    runner = Runner(lambda progress: starting.begin(Source(str(corpus)), None, {}))
    until(lambda: is_at_rest(runner) and runner.report.folder)
    first = runner.report
    runner.pause()
    runner.reset()
    until(lambda: runner.report.chain == 2)
    step_to(runner, 2)
    runner.close()
    runs = [(each.name.split()[0], each.iteration) for each in library.list_runs()]
    assert runs == [("DPGMM", 2), ("DPGMM", first.snapshot.status.iteration)]


def test_deleting_a_run_leaves_the_users_own_files(run):
    library.remember(run)
    library.rename(run, "  my\nrun ")
    assert [each.name for each in library.list_runs()] == ["my run"]
    (run / "notes.txt").write_bytes(b"mine")
    library.delete(run)
    assert [file.name for file in run.iterdir()] == ["notes.txt"]
    assert library.list_runs() == []


def test_saving_and_deleting_touch_no_file_that_only_looks_like_a_runs(run, tmp_path, monkeypatch):
    mine = ["checkpoint-best.npz", "checkpoint-notes.txt", "scores-heldout.json", "a.partial"]
    for name in mine:
        (run / name).write_bytes(b"mine")
    (tmp_path / "other-tool").mkdir()
    (tmp_path / "other-tool" / "run.json").write_bytes(b'{"checkpoint": "checkpoint-10.npz"}')
    monkeypatch.chdir(tmp_path)
    store.save(StoredRun.open(run).training(OWN), run)
    assert [each.folder.name for each in library.list_runs()] == ["run"]
    library.delete(run)
    assert sorted(file.name for file in run.iterdir()) == sorted(mine)


def test_a_kill_during_the_first_save_leaves_a_folder_that_can_be_used(tmp_path):
    (tmp_path / "checkpoint-000000-abcdef.npz.0123abcd.partial").write_bytes(b"half")
    folders.check_vacant(tmp_path)
    (tmp_path / "trace.csv").write_bytes(b"mine")
    with pytest.raises(InputError, match="already holds"):
        folders.check_vacant(tmp_path)


def test_a_save_that_failed_is_made_up_for(run, opened, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        opened.step()
        until(lambda: opened.failure)
    assert ("No space" in opened.failure, saved_iteration(run)) == (True, 5)
    opened.close()
    assert saved_iteration(run) == 6


def test_naming_its_corpus_applies_a_run_to_the_speaker_that_was_left_out(corpus, tmp_path):
    source = Source(str(corpus), leave_out=("speaker:john",))
    store.save_new(starting.begin(source, None, {}), tmp_path / "without")
    stored = StoredRun.open(tmp_path / "without")
    assert "john" not in stored.speech(OWN).corpus.speakers
    whole = stored.speech(Source(str(corpus)))
    assert "john" in whole.corpus.speakers
    assert not any("changed" in note for note in whole.notes)


def test_scores_are_recorded_only_for_the_runs_own_corpus(run):
    library.record_scores(run, "units", Source("demo"), 5, {"nmi": 0.1})
    assert library.recorded_scores(run) == {}
    library.record_scores(run, "units", StoredRun.open(run).source, 5, {"nmi": 0.4})
    assert library.recorded_scores(run) == {"nmi": (0.4, 5)}


def test_a_fork_of_the_run_that_is_training_starts_where_it_stands(run):
    workbench = Workbench()
    workbench.reopen(run)
    until(lambda: workbench.poll() or workbench.current)
    first = workbench.current.runner
    first.set_pace(50)
    first.run()
    until(lambda: iteration(first) > 12)
    workbench.reopen(run, fork=True)
    until(lambda: workbench.poll() or workbench.current.runner is not first)
    until(lambda: workbench.current.runner.report.folder not in (None, run))
    assert iteration(workbench.current.runner) == saved_iteration(run) > 12
    workbench.close()
