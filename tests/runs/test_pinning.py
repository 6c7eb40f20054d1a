"""Names stay on the sounds that they were given to, and naming loses nothing."""

import errno
import os
from contextlib import ExitStack

import numpy as np
import pytest

from engine.corpus.corpus import Source
from engine.runs import folders, library, notes_file, starting, store, train
from engine.runs import runner as runner_module
from engine.runs.history import History
from engine.runs.notes import Found, Notes
from engine.runs.runner import Runner
from engine.runs.store import StoredRun
from tests.runs.test_runner import is_at_rest, iteration, step_to, until
from tests.runs.test_store import OWN, trained

WORD = Found("a", 1.0, 1.5, "mbo")


def is_pinned(report):
    return bool(report.user_notes.units)


@pytest.fixture
def run(blobs, data, tmp_path):
    store.save_new(trained(blobs(), 5), tmp_path / "run")
    return tmp_path / "run"


@pytest.fixture
def opening():
    with ExitStack() as runners:

        def open_(folder, source=OWN, **options):
            runner = Runner(lambda _: starting.reopen(folder, source), **options)
            runners.callback(runner.close)
            runner.moment()
            return runner

        yield open_


def name(runner, report, text, place=0):
    runner.edit_notes(report, lambda notes: notes.named([report.snapshot.unit_ids[place]], text))


def accept(runner, found=WORD):
    runner.edit_notes(runner.report, lambda notes: notes.with_found("word", found))


def on_disk(folder):
    """Return a run's iteration, its names, and its matches."""
    stored = StoredRun.open(folder)
    notes = stored.notes()
    return len(stored.trace), sorted(notes.groups), notes.tiers.get("word", ())


def in_library():
    return {each.name: on_disk(each.folder) for each in library.list_runs()}


def test_a_name_is_saved_with_the_run_and_sampling_on_forks_it(run, opening):
    runner = opening(run)
    report = runner.moment()
    accept(runner)
    name(runner, report, "ŋ")
    assert is_pinned(runner.report) and runner.report.outcome().notes == runner.notes
    until(lambda: on_disk(run) == (5, ["ŋ"], (WORD,)))
    assert opening(run).notes == runner.notes
    step_to(runner, 7)
    assert (is_pinned(runner.report), runner.notes) == (False, Notes().with_found("word", WORD))
    assert list(runner.notes_for(report).groups) == ["ŋ"]
    runner.close()
    assert in_library() == {"run": (5, ["ŋ"], (WORD,)), "run, fork": (7, [], (WORD,))}


def test_naming_an_earlier_moment_returns_to_it_and_keeps_the_later_chain(run, opening):
    runner = opening(run)
    step_to(runner, 8)
    report = runner.moment()
    runner.run()
    until(lambda: iteration(runner) > 12)
    name(runner, report, "m")
    assert (runner.report.snapshot is report.snapshot, runner.running) == (True, False)
    until(lambda: runner.report.folder not in (None, run))
    now, later = runner.report, StoredRun.open(run).trace
    assert now.snapshot is report.snapshot and (now.chain, is_pinned(now)) == (report.chain, True)
    assert in_library() == {"run": (len(later), [], ()), "run, iteration 8": (8, ["m"], ())}
    assert [iteration_of(each) for each in runner.history] == [5, 6, 7]
    step_to(runner, 12)
    assert [row.loglik for row in runner.report.trace] == [row.loglik for row in later[:12]]


def iteration_of(report):
    return report.snapshot.status.iteration


def test_two_tabs_name_two_snapshots_even_across_a_reset(run, opening):
    runner = opening(run)
    first = runner.moment()
    name(runner, first, "one")
    runner.pause()
    runner.reset()
    until(lambda: runner.report.chain == 2)
    assert not runner.notes.units and not runner.can_undo and not runner.history
    step_to(runner, 2)
    second = runner.moment()
    name(runner, second, "two")
    name(runner, first, "three", place=1)
    assert (runner.report.chain, sorted(runner.notes.groups)) == (1, ["one", "three"])
    assert list(runner.notes_for(second).groups) == ["two"]
    runner.reset()
    until(lambda: runner.report.chain == 3)
    runner.close()
    assert sorted(in_library().values()) == [(2, ["two"], ()), (5, ["one", "three"], ())]


def test_undoing_all_names_unpins_and_no_name_is_redone_on_another_snapshot(run, opening):
    runner = opening(run)
    accept(runner)
    name(runner, runner.moment(), "m")
    runner.undo_notes()
    runner.redo_notes()
    until(lambda: on_disk(run)[1] == ["m"])
    runner.undo_notes()
    assert runner.can_redo and not is_pinned(runner.report)
    step_to(runner, 6)
    assert (runner.can_undo, runner.can_redo) == (True, False)
    runner.undo_notes()
    runner.close()
    assert in_library() == {"run": (6, [], ())}


def test_accepting_a_match_neither_pins_nor_pauses(run, opening):
    runner = opening(run, pace=50)
    stale = runner.moment()
    runner.run()
    until(lambda: iteration(runner) > 6)
    runner.edit_notes(stale, lambda notes: notes.with_found("word", WORD))
    until(lambda: on_disk(run)[2] == (WORD,))
    assert runner.running and not is_pinned(runner.report) and iteration(runner) > 6


def test_mistakes_change_nothing(run, opening):
    runner = opening(run)
    step_to(runner, 7)
    for report, change, words in [
        (runner.moment(), lambda notes: notes.named([999], "m"), "no unit 999"),
        (runner.moment(), lambda notes: notes.named([1], "m" * 65), "at most 64"),
        (runner.history[0], lambda notes: notes.named([1], "m"), "has passed iteration 5"),
        (opening(run).report, lambda notes: notes.named([1], "m"), "no longer open"),
    ]:
        runner.edit_notes(report, change)
        assert words in runner.error
    assert (runner.notes, iteration(runner)) == (Notes(), 7)


def test_a_refused_setting_leaves_the_run_pinned(run, opening):
    runner = opening(run)
    name(runner, runner.moment(), "m")
    runner.configure(nu0=2.5)
    until(lambda: runner.error)
    assert is_pinned(runner.moment()) and runner.report.folder == run


def test_names_go_to_a_copy_of_a_run_that_another_is_writing(run, opening):
    runner = opening(run)
    with folders.claimed(run, new=False):
        accept(runner)
        until(lambda: on_disk(run)[2])
        name(runner, runner.moment(), "m")
        runner.close()
    assert in_library() == {"run": (5, [], (WORD,)), "run, fork": (5, ["m"], (WORD,))}


def test_notes_go_to_a_copy_of_a_read_only_run(run, opening, monkeypatch):
    def refusing(path, text):
        if path.parent == run:
            raise OSError(errno.EROFS, "Read-only file system")
        folders.write_whole(path, text)

    monkeypatch.setattr(notes_file, "write_whole", refusing)
    runner = opening(run)
    accept(runner)
    runner.close()
    assert runner.failure is None
    assert in_library() == {"run": (5, [], ()), "run, copy": (5, [], (WORD,))}


def test_a_full_disk_loses_neither_the_name_nor_the_later_chain(run, opening, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(runner_module, "LEAST_SECONDS", 0.01)
    runner = opening(run)
    step_to(runner, 6)
    report = runner.moment()
    until(lambda: on_disk(run)[0] == 6)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        step_to(runner, 7)
        until(lambda: runner.error)
        runner.error = None
        name(runner, report, "m")
        until(lambda: runner.error)
    runner.close()
    assert in_library() == {"run": (7, [], ()), "run, iteration 6": (6, ["m"], ())}


def test_two_programs_see_each_others_names_and_neither_moves_the_run(run, opening):
    one, other = opening(run), opening(run)
    name(one, one.moment(), "m")
    until(lambda: is_pinned(other.report))
    one.close()
    name(other, other.moment(), "n", place=1)
    step_to(other, 6)
    other.close()
    assert in_library() == {"run": (5, ["m", "n"], ()), "run, fork": (6, [], ())}


def test_an_applied_run_shares_its_names_and_keeps_each_corpus_its_tiers(run, blobs, opening):
    other = Source(str(blobs("other", seed=1)))
    own, applied = opening(run), opening(run, other)
    accept(own)
    until(lambda: on_disk(run)[2])
    found = Found("b", 2.0, 3.0)
    accept(applied, found)
    name(applied, applied.moment(), "m")
    applied.step()
    until(lambda: applied.error)
    assert is_pinned(applied.report) and on_disk(run) == (5, ["m"], (WORD,))
    notes = StoredRun.open(run).outcome(other).notes
    assert (list(notes.groups), notes.tiers) == (["m"], {"word": (found,)})


def test_a_copy_has_the_notes_and_deleting_takes_them(run, opening):
    runner = opening(run)
    name(runner, runner.moment(), "m")
    runner.fork()
    until(lambda: runner.report.folder != run)
    library.delete(run)
    assert not run.exists()
    assert in_library() == {"run, fork": (5, ["m"], ())}


def test_resuming_a_named_run_goes_on_beside_it(run, opening):
    runner, forks = opening(run), []
    accept(runner)
    name(runner, runner.moment(), "m")
    runner.close()
    for total in (5, 7, 6):
        with folders.claimed(run, new=False):
            train.train(starting.resume(run, OWN, None, {}), run, total, forked=forks.append)
    assert on_disk(run) == (5, ["m"], (WORD,))
    assert {fork.name: on_disk(fork) for fork in forks} == {
        "run-fork": (7, [], (WORD,)),
        "run-fork-2": (6, [], (WORD,)),
    }


def test_a_classroom_runner_writes_nothing(blobs, data):
    corpus = blobs()
    runner = Runner(lambda _: trained(corpus, 0), keep=False)
    report = runner.moment()
    until(lambda: not runner.running)
    name(runner, report, "m")
    accept(runner)
    runner.fork()
    step_to(runner, iteration_of(report) + 2)
    name(runner, report, "n")
    runner.close()
    assert (runner.failure, runner.report.folder, data.exists()) == (None, None, False)
    assert runner.report.snapshot is report.snapshot and list(runner.notes.groups) == ["n"]


@pytest.mark.parametrize(("most_reports", "most_bytes"), [(30, 10**9), (1000, 60_000)])
def test_history_is_thinned_within_its_limits(blobs, most_reports, most_bytes):
    corpus, ready = blobs(), []
    runner = Runner(lambda _: until(lambda: ready) or trained(corpus, 0), keep=False)
    runner.pause()
    runner._history = History(most_reports, most_bytes)
    ready.append(True)
    runner.moment()
    step_to(runner, 100)
    runner.close()
    kept = [iteration_of(each) for each in runner.history]
    assert kept[:4] == [0, 1, 2, 3] and 10 < len(kept) <= most_reports and kept[-1] > 70
    assert len(kept) < 100 and sum(runner._history._bytes.values()) <= most_bytes
    assert np.all(np.diff(kept) > 0) and not any(each.moment for each in runner.history)


def test_imported_units_can_be_named(blobs, data, tmp_path, opening):
    (tmp_path / "ids").mkdir()
    for utterance in "abc":
        np.save(tmp_path / "ids" / f"{utterance}.npy", np.arange(700) // 100)
    imported = starting.imported(tmp_path / "ids", Source(str(blobs()), frame_rate=100))
    store.save_new(imported, tmp_path / "run")
    runner = opening(tmp_path / "run")
    name(runner, runner.moment(), "m")
    runner.step()
    until(lambda: runner.error)
    assert is_pinned(runner.report) and in_library() == {"run": (0, ["m"], ())}


def test_automatic_runs_give_way_to_the_next_unless_anything_was_done_with_them(blobs, data):
    corpus = blobs()

    def automatic(act=lambda runner: None):
        ready = []
        runner = Runner(lambda _: until(lambda: ready) or trained(corpus, 0))
        runner.is_automatic = True
        ready.append(True)
        until(lambda: is_at_rest(runner) and runner.report.folder)
        act(runner)
        runner.close()
        return runner.report.folder.resolve()

    def listed():
        return {run.folder for run in library.list_runs()}

    def fork(runner):
        forked.append(first := runner.report.folder)
        runner.fork()
        until(lambda: runner.report.folder != first)

    def pause(runner):
        runner.pause()
        until(lambda: not runner.report.folder.with_suffix(".automatic").exists())

    forked = []
    automatic()
    kept = {
        automatic(fork),
        forked[0].resolve(),
        automatic(pause),
        automatic(lambda runner: library.remember(runner.report.folder)),
        automatic(lambda runner: step_to(runner, iteration(runner) + 1)),
        automatic(lambda runner: name(runner, runner.moment(), "m")),
        automatic(accept),
        automatic(lambda runner: library.rename(runner.report.folder, "mine")),
        automatic(lambda runner: (runner.report.folder / "remarks.txt").touch()),
    }
    assert listed() == kept
    automatic()
    last = automatic()
    assert listed() == {*kept, last}


def test_a_chain_whose_run_is_deleted_saves_itself_anew_when_it_goes_on(run, opening):
    runner = opening(run)
    library.delete(run)
    until(lambda: runner.report.folder is None)
    assert in_library() == {}
    step_to(runner, 6)
    until(lambda: list(in_library().values()) == [(6, [], ())])
