"""What a visitor's workbench can and cannot do, without a server."""

import inspect
import time

import pytest

from auddash.hosting import usual_address
from auddash.state import material, rations, rehearsal
from auddash.state.host import Host
from auddash.state.material import Material
from auddash.state.visitor import VisitorsTab, VisitorsWorkbench, without_paths
from auddash.state.workbench import Workbench
from engine.corpus.corpus import Source
from engine.corpus.files import demo_folder
from engine.errors import InputError
from engine.lessons.shared import Shared
from engine.models.registry import MODELS
from engine.progress import quiet
from engine.runs.notes import Found
from tests.app.driving import PATIENCE


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture(scope="module")
def minute():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(material, "MOST_MINUTES", 0.5)
        return Material.load(Source(str(demo_folder())), quiet)


@pytest.fixture
def tab(minute):
    tab = VisitorsTab(VisitorsWorkbench(minute))
    until(lambda: tab.poll() or tab.report)
    yield tab
    tab.workbench.close()


def test_visitors_get_part_of_a_long_corpus_with_every_speaker(minute):
    corpus = minute.speech.corpus
    assert 20 < corpus.seconds < 40
    assert len(corpus.speakers) == 4
    assert set(corpus.phones) == {each.id for each in corpus.utterances}
    assert minute.notes[0].startswith(f"Visitors get {len(corpus.utterances)} of the ")


def test_every_power_of_the_owners_workbench_is_refused(tab, tmp_path):
    """A method that is added to the workbench fails here until it is refused, or listed."""
    harmless = {"cancel", "stop_opening", "poll", "close"}
    given = {"source": Source("demo"), "run": tmp_path, "units": tmp_path}
    methods = dict(inspect.getmembers(Workbench, inspect.isfunction))
    powers = {name for name in methods if not name.startswith("_")} - harmless
    assert powers >= {"open", "begin", "reopen", "export"}
    for name in powers:
        method = getattr(tab.workbench, name)
        wanted = inspect.signature(method).parameters.values()
        with pytest.raises(InputError, match="only the server's owner"):
            method(*(given.get(each.name) for each in wanted if each.default is each.empty))
    for page in ("Corpus", "Runs"):
        with pytest.raises(ValueError, match=page):
            tab.page = page


def test_a_chain_is_bounded(tab, monkeypatch):
    runner = tab.runner
    for kind, values in [("gmm", {"units": 201}), ("phoneloop", {"gaussians": 5})]:
        with pytest.raises(InputError, match="must be at most"):
            runner.reset(kind, MODELS[kind].settings().changed(**values))
    with pytest.raises(InputError, match="must be one of"):
        runner.reset("network")
    runner.set_pace(float("inf"))
    assert (runner.kind, runner.pace) == ("dpgmm", rations.MOST_PACE)

    many = [Found("u", start, start + 1) for start in range(rations.MOST_MATCHES + 1)]
    runner.edit_notes(runner.report, lambda notes: notes.with_found("found", many))
    assert (runner.notes.tiers, "at most 500 matches" in runner.error) == ({}, True)

    monkeypatch.setattr(rations, "MOST_ITERATIONS", 3)
    runner.run()
    time.sleep(0.3)
    assert runner.report.snapshot.status.iteration == 0  # nobody is watching
    runner.is_watched = True
    until(lambda: runner.failure)
    assert (runner.report.snapshot.status.iteration, runner.running) == (3, False)
    monkeypatch.setattr(rations, "MOST_UNITS_FOUND", 0)
    runner.reset()
    until(lambda: runner.failure)
    assert "ends past 0 units" in runner.failure


def test_the_rehearsal_compiles_every_model_scores_and_waits_for_the_lessons(minute, monkeypatch):
    shared, compiled = Shared(lambda progress: time.sleep(0.05)), []

    class Slow:
        defaults = None

        def scene(self, settings):
            return shared.now() or {}

    monkeypatch.setattr(rehearsal, "LESSONS", {"slow": Slow})
    monkeypatch.setattr(rehearsal, "compile_kernels", compiled.append)
    rehearsal.rehearse(minute, quiet)
    assert (compiled, shared.ready, len(minute.baseline_scores)) == (list(MODELS), True, 3)


@pytest.mark.parametrize("said", ["/home/me/a.wav: is gone", r"OSError('C:\data\a.wav')"])
def test_a_failure_that_names_a_file_is_not_shown(said):
    assert without_paths(said) == rations.FAILED
    assert without_paths("no utterance has '/a'") == "no utterance has '/a'"


@pytest.mark.parametrize(
    ("text", "url", "origin"),
    [
        ("Lab.example", "http://lab.example:5006", "lab.example:5006"),
        ("lab.example", "http://lab.example:5006", "lab.example:80"),
        ("192.0.2.7:8000", "http://192.0.2.7:8000", "192.0.2.7:8000"),
        ("https://lab.example/aud", "https://lab.example/aud/", "lab.example:80"),
    ],
)
def test_a_host_gives_the_address_to_join_and_its_origin(text, url, origin):
    host = Host.read(text)
    assert host.url(5006, is_direct=True) == url
    assert origin in host.origins(5006)


@pytest.mark.parametrize("host", ["*", "", "a b", "lab:0", "lab:99999", "<b>"])
def test_an_unfit_host_is_refused_at_once(auddash, host):
    said = auddash("serve", "--classroom", host, "--address", "127.0.0.1", fails=True)
    assert "--classroom takes" in said


def test_a_classrooms_options_need_a_classroom(auddash):
    assert "need --classroom" in auddash("serve", "--visitors", "3", fails=True)


def test_behind_a_proxy_only_this_machine_is_listened_to():
    hosts = "https://lab.example/aud", "localhost", "lab.example:8000"
    assert [usual_address(Host.read(each)) for each in hosts] == ["127.0.0.1", "127.0.0.1", ""]
