"""Corpora and runs, through the public names."""

import csv
import json
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest

import auddash
from auddash import InputError, cli
from engine.runs.training import Training


@pytest.fixture
def features(tmp_path):
    """A small corpus of ready-made features."""
    folder, rng = tmp_path / "features", np.random.default_rng(0)
    folder.mkdir()
    for name in "abc":
        np.save(
            folder / f"{name}.npy", rng.normal(size=(400, 2)) + 9 * rng.integers(2, size=(400, 1))
        )
    return folder


def test_the_import_is_cheap_and_every_name_is_there():
    slow = "{'numba', 'panel', 'sklearn', 'numpy'}"
    code = f"import sys, auddash; dir(auddash); assert not {slow} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert all(getattr(auddash, name).__doc__ for name in dir(auddash))
    assert not hasattr(auddash, "Training")


@pytest.mark.parametrize("command", ["info", "nmi", "abx", "abx of features"])
def test_results_are_the_command_lines(command, corpus, run, saved, capsys):
    arguments, result = {
        "info": (["info", "demo"], corpus.info),
        "nmi": (["nmi", str(saved)], run.nmi),
        "abx": (
            ["abx", str(saved), "--distance", "identity"],
            lambda: run.abx(distance="identity"),
        ),
        "abx of features": (["abx", "demo"], corpus.abx),
    }[command]
    cli.app([*arguments, "--json"], standalone_mode=False)
    untimed = {"seconds": None}
    assert result() | untimed == json.loads(capsys.readouterr().out) | untimed


def test_segments_follow_the_posteriorgram(corpus, run):
    posteriors, segments = run.posteriorgram("cori_02"), run.segments("cori_02")
    assert posteriors.shape == (len(corpus.frames("cori_02")), len(run.units))
    lengths = [round((each.end - each.start) * corpus.frame_rate) for each in segments]
    labels = np.repeat([each.unit for each in segments], lengths)
    assert np.array_equal(labels, run.units[posteriors.argmax(axis=1)])


def test_the_trace_is_that_of_the_saved_file(run, saved):
    with (saved / "trace.csv").open(encoding="utf-8") as file:
        assert list(csv.DictReader(file)) == [{n: str(v) for n, v in r.items()} for r in run.trace]


def test_reprs(corpus, run):
    assert repr(corpus).startswith("<Corpus 'demo': 145 utterances, 4 speakers, ")
    units = len(run.units)
    assert repr(run) == f"<Run of DPGMM on 'demo': {units} units, iteration 12, not settled>"


def test_a_stopped_saved_and_loaded_run_goes_on_to_the_same_bits(run, tmp_path):
    stopped = auddash.train("demo", seed=3, callback=lambda run: run.iteration == 5)
    assert len(stopped.trace) == 5
    stopped.save(tmp_path)
    resumed = auddash.load(tmp_path).train(iterations=12)
    assert np.array_equal(resumed.posteriorgram("john_01"), run.posteriorgram("john_01"))


def test_reading_a_loaded_run_builds_no_chain(run, saved, tmp_path, monkeypatch):
    monkeypatch.delattr(Training, "__init__")
    loaded = auddash.load(saved)
    assert (loaded.trace, loaded.settings, repr(loaded)) == (run.trace, run.settings, repr(run))
    assert loaded.segments("john_01") == run.segments("john_01")
    loaded.export(tmp_path, "npy")
    assert np.array_equal(np.load(tmp_path / "john_01.npy"), run.posteriorgram("john_01"))


def test_an_interrupt_lets_the_iteration_end(features, monkeypatch):
    run, step = auddash.train(features, iterations=0), Training.step
    monkeypatch.setattr(Training, "step", lambda t: (signal.raise_signal(signal.SIGINT), step(t)))
    with pytest.raises(KeyboardInterrupt):
        run.train()
    assert len(run.trace) == 1


def test_an_interrupted_run_that_nothing_holds_is_saved(features):
    def interrupt(run):
        if run.iteration == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as stopped:
        auddash.train(features, callback=interrupt)
    code = stopped.value.__notes__[0].partition("To go on: ")[2]
    assert eval(code).trace[-1]["loglik"] == auddash.train(features).trace[-1]["loglik"]


def test_new_settings_and_heldout_scores_reach_the_trace(features):
    run = auddash.train(features, heldout=features)
    assert run.settled
    last = run.train(alpha=5, iterations=run.iteration + 1).trace[-1]
    assert last["alpha"] == run.settings["alpha"] == 5
    assert last["heldout_loglik"] == pytest.approx(last["loglik"], abs=1e-3)


def test_a_run_whose_corpus_moved_loads_and_asks_for_it(features, tmp_path):
    run = auddash.train(auddash.open_corpus(features, frame_rate=50), iterations=3)
    run.save(tmp_path / "run")
    moved = features.rename(tmp_path / "moved")
    lost = auddash.load(tmp_path / "run")
    assert lost.trace == run.trace
    with pytest.raises(InputError, match="no longer at"):
        lost.segments("a")
    found = auddash.load(tmp_path / "run", moved)
    assert found.segments("a") == run.segments("a")
    assert found.train(iterations=4).iteration == 4


def test_a_run_is_applied_to_exactly_the_corpus_given(features, corpus):
    run = auddash.train(auddash.open_corpus(features, leave_out="file:c.npy"), iterations=3)
    applied = run.apply(auddash.open_corpus(features))
    assert (run.corpus.utterances, applied.corpus.utterances) == (["a", "b"], ["a", "b", "c"])
    assert applied.segments("a") == run.segments("a")
    with pytest.raises(InputError):
        run.apply(corpus)


def test_imported_units_are_saved_and_loaded_but_not_trained(run, tmp_path):
    run.export(tmp_path / "units", "jsonl")
    imported = auddash.import_units(next(tmp_path.glob("units/*.jsonl")), "demo", frame_rate=100)
    imported.save(tmp_path / "run")
    loaded = auddash.load(tmp_path / "run")
    assert loaded.nmi()["nmi"] == pytest.approx(run.nmi()["nmi"])
    with pytest.raises(InputError, match="cannot be trained"):
        loaded.train()


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda run: run.segments("jon_01"), "no utterance 'jon_01'; the nearest ids are john_01"),
        (lambda run: run.posteriorgram(0), "no utterance 0"),
        (lambda run: run.abx(distance="cosine"), "one of auto, angular"),
        (lambda run: run.train(seed=4), "seed is 3"),
        (lambda run: run.train(iterations=5), "has 12 iterations already"),
        (lambda run: run.train(nu0=5), "nu0 must be over 40"),
        (lambda run: run.export("out", "doc"), "one of npy"),
        (lambda run: auddash.train("demo", alhpa=1), "alhpa is not one of these settings: .*alpha"),
        (lambda run: auddash.train("demo", model="hmm"), "one of dpgmm"),
        (lambda run: auddash.open_corpus("demo", vtln="no"), "true or false"),
        (lambda run: auddash.open_corpus("demo", speakers="voice"), "prefix"),
        (lambda run: auddash.load("nowhere"), "nowhere"),
        (lambda run: auddash.dashboard("nowhere"), "nowhere"),
    ],
)
def test_mistakes_are_named(run, mistake, words):
    with pytest.raises(InputError, match=words):
        mistake(run)


def test_saving_overwrites_nothing(run, saved):
    with pytest.raises(InputError, match="already holds something"):
        run.save(saved)


def test_names_are_written_at_once_and_training_on_forks_beside_the_run(features, tmp_path):
    run = auddash.train(features, iterations=4)
    first, second = sorted(run.units[:2])
    run.name_units(first, "ŋ", note="velar")
    run.save(tmp_path / "run")
    run.name_units([first, second], "nasal")
    loaded = auddash.load(tmp_path / "run")
    assert (loaded.notes.groups, loaded.notes.of(first).note) == (
        {"nasal": [first, second]},
        "velar",
    )
    assert loaded.apply(features).names[second] == "nasal"
    loaded.export(tmp_path / "out", "ctm")
    assert "nasal" in (tmp_path / "out" / "unit-names.ctm").read_text("utf-8")
    with pytest.warns(UserWarning, match="goes on in .*run-fork"):
        fork = loaded.train(iterations=6)
    assert (loaded.iteration, loaded.notes) == (4, run.notes)
    assert fork.trace[-1]["loglik"] == auddash.train(features, iterations=6).trace[-1]["loglik"]
    assert auddash.load(tmp_path / "run-fork").iteration == 6 and not fork.notes.units
    with pytest.raises(InputError, match="no unit 999"):
        run.name_units(999, "m")


def test_names_given_to_a_copy_made_on_the_way_stay_with_it(features, tmp_path):
    early = []

    def keep(run):
        if run.iteration == 2:
            run.save(tmp_path / "early")
            early.append(run.apply(features))

    run = auddash.train(features, iterations=4, callback=keep)
    early[0].name_units(early[0].units[0], "early")
    run.name_units(run.units[0], "late")
    assert list(run.notes.groups) == ["late"]
    assert list(auddash.load(tmp_path / "early").notes.groups) == ["early"]


def test_several_corpora_train_a_run_that_is_anothers_prior(features, tmp_path):
    other = shutil.copytree(features, tmp_path / "other")
    corpora = [features, auddash.open_corpus(other, leave_out="file:a.npy")]
    source = auddash.train(corpora, model="phoneloop", units=4, iterations=1)
    assert source.corpus.utterances[2:] == ["features/c", "other/b", "other/c"]
    source.save(tmp_path / "source")
    heirs = [
        auddash.train(other, prior_from=p, iterations=1) for p in (source, tmp_path / "source")
    ]
    assert heirs[0].trace[0]["loglik"] == heirs[1].trace[0]["loglik"]
    assert (heirs[0].model, heirs[0].settings["units"]) == ("phoneloop", 4)
