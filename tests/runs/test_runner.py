"""The background runner."""

import time

import pytest

from engine.errors import InputError
from engine.models.dpgmm.sampler import Dpgmm
from engine.models.registry import MODELS
from engine.runs.runner import Runner
from engine.runs.trace import changes
from engine.runs.training import Training


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)


def is_at_rest(runner):
    """A chain that settles stops a little before it publishes its last report."""
    return not runner.running and runner.report and runner.report.moment


def iteration(runner):
    return runner.report.snapshot.status.iteration


@pytest.fixture
def runner(demo):
    """Paused at iteration 0."""
    settings, ready = MODELS["dpgmm"].settings(frames=3000), []
    made = Runner(lambda _: until(lambda: ready) or Training(demo, "dpgmm", settings))
    made.pause()
    ready.append(True)
    until(lambda: made.report)
    yield made
    made.close()
    assert made.job.done


def step_to(runner, target):
    for _ in range(target - iteration(runner)):
        runner.step()
    until(lambda: iteration(runner) == target)


def test_steps_are_those_of_a_foreground_run(runner, demo):
    step_to(runner, 12)
    plain = Training(demo, "dpgmm", runner.settings)
    for _ in range(12):
        plain.step()
    assert [row.loglik for row in runner.report.trace] == [row.loglik for row in plain.trace]
    assert not runner.running


def test_new_settings_take_effect_at_the_next_iteration_of_the_same_chain(runner):
    step_to(runner, 10)
    before = runner.report
    runner.configure(alpha=5.0, kappa0=2.0, nu0=45.0)
    assert not runner.running
    step_to(runner, 11)
    assert changes(*runner.report.trace[-2:]) == {"alpha": 5, "kappa0": 2, "nu0": 45}
    assert runner.report.chain == before.chain
    assert set(runner.report.snapshot.unit_ids) & set(before.snapshot.unit_ids) - {0}


def test_it_pauses_when_settled_and_goes_on_when_run_or_changed(runner):
    runner.run()
    until(lambda: is_at_rest(runner))
    assert runner.report.snapshot.status.settled
    settled = iteration(runner)
    runner.configure(nu0=60.0)
    assert runner.running
    until(lambda: is_at_rest(runner))
    assert iteration(runner) >= settled + 40
    settled = iteration(runner)
    runner.run()
    until(lambda: iteration(runner) > settled + 50)
    assert runner.running


def test_reset_starts_a_new_chain_of_any_model(runner):
    step_to(runner, 5)
    runner.reset()
    until(lambda: runner.report.chain == 2)
    assert (iteration(runner), runner.report.trace) == (0, [])
    runner.reset("gmm", MODELS["gmm"].settings(units=7))
    until(lambda: runner.report.kind == "gmm")
    assert len(runner.report.snapshot.unit_ids) == 7 + 1


def test_a_slow_pace_holds_the_next_iteration_back(runner):
    runner.set_pace(1e-6)
    step_to(runner, 1)
    runner.run()
    time.sleep(0.3)
    assert iteration(runner) == 1
    runner.set_pace(1000)
    until(lambda: iteration(runner) > 3)


def test_a_bad_setting_is_a_message_and_the_chain_survives(runner):
    step_to(runner, 3)
    runner.configure(nu0=10.0)
    runner.run()
    until(lambda: runner.failure)
    assert "nu0 must be over 40" in runner.failure
    runner.configure(nu0=50.0)
    until(lambda: iteration(runner) > 3)
    assert (runner.failure, runner.report.chain) == (None, 1)


def test_a_crash_is_a_message_and_run_starts_afresh(runner, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Dpgmm, "move", lambda *_: 1 / 0)
        runner.run()
        until(lambda: runner.failure)
    assert "ZeroDivisionError" in runner.failure
    assert not runner.running
    runner.run()
    until(lambda: runner.report.chain == 2 and iteration(runner) > 2)


def test_a_failure_to_load_is_a_message():
    def start(_):
        raise InputError("nowhere: no such folder")

    runner = Runner(start)
    runner.job.wait()
    assert (runner.failure, runner.report) == ("nowhere: no such folder", None)


def test_a_model_that_cannot_start_leaves_the_old_chain_in_place(runner):
    step_to(runner, 3)
    runner.reset("gmm", MODELS["gmm"].settings(units=300, frames=200))
    until(lambda: runner.failure)
    assert (runner.kind, runner.report.chain) == ("dpgmm", 1)
    runner.configure(alpha=2.0)
    step_to(runner, 4)


def test_setting_a_value_again_does_not_wake_a_settled_chain(runner):
    runner.run()
    until(lambda: is_at_rest(runner))
    runner.configure(alpha=1.0, nu0=41.0)
    assert not runner.running
