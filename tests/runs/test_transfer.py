"""Several corpora together, priors from other runs, and recipes."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from engine.corpus.corpus import Source
from engine.corpus.opening import open_corpus
from engine.errors import InputError
from engine.evaluation.settings import AbxSettings
from engine.export.writing import export
from engine.features.settings import FrontEndSettings
from engine.models.registry import MODELS
from engine.runs import recipes, starting, store
from engine.runs.runner import Runner
from engine.runs.scoring import make_items, score_units
from engine.runs.store import StoredRun
from tests.export.praat import praat_tiers
from tests.runs.test_runner import until
from tests.runs.test_store import OWN


def together(*folders, **options):
    return replace(Source.joined(*(Source(str(each)) for each in folders)), **options)


def about(run):
    return json.loads((run / "run.json").read_bytes())


@pytest.fixture
def twins(blobs):
    """Two corpora with the same name, ids, speakers and phones."""
    folders = blobs("project/x/field"), blobs("project/y/field", seed=1)
    rows = [f"{u} 1 {n / 10} 0.1 {p}\n" for u in "abc" for n, p in enumerate(["sil", *"mnmn"])]
    for folder in folders:
        (folder / "phones.ctm").write_text("".join(rows), "utf-8")
        (folder / "utt2spk").write_text("a Ana\nb Ana\nc Bo\n", "utf-8")
    return folders


def test_nothing_of_two_corpora_is_confused(twins, tmp_path):
    source = together(*twins, leave_out=("speaker:field-2/Bo",))
    training = starting.begin(source, "kmeans", {"units": 3})
    speech = training.speech
    ids = [each.id for each in speech.corpus.utterances]
    assert ids == ["field/a", "field/b", "field/c", "field-2/a", "field-2/b"]
    assert speech.corpus.speakers == ["field-2/Ana", "field/Ana", "field/Bo"]
    assert np.allclose(speech.features.frames[speech.features.rows(3)], np.load(twins[1] / "a.npy"))
    assert set(make_items(speech, AbxSettings()).phones) == {
        "field/n",
        "field/m",
        "field-2/n",
        "field-2/m",
    }
    assert len(score_units(speech, training.snapshot).by_phone.columns) == 4 + 1
    assert open_corpus(speech.corpus.source).utterances == speech.corpus.utterances
    export(training.outcome("both"), "textgrid", tmp_path / "out")
    tiers = praat_tiers(tmp_path / "out" / "field-2" / "a.TextGrid")
    assert [label for *_, label in tiers["phones"][1]] == ["sil", *"mnmn"] and "units" in tiers


def test_a_tier_whose_kind_differs_is_kept_apart(twins):
    first, second = (Source(str(each)) for each in twins)
    source = Source.joined(first, replace(second, tiers=(("phones", "other"),)))
    assert open_corpus(source).tier_kinds == {"field/phones": "phone", "field-2/phones": "other"}
    for tier in ("field/phones", "phones"):
        corrected = replace(source, tiers=((tier, "other"),))
        assert open_corpus(corrected).tier_kinds == {"phones": "other"}


def test_a_run_of_several_corpora_resumes_wherever_they_are(twins, tmp_path):
    whole, run = starting.begin(together(*twins), None, {}), tmp_path / "run"
    whole.step()
    store.save_new(whole, run)
    whole.step()
    with pytest.raises(InputError, match="name all of them"):
        starting.resume(run, Source(str(twins[0])), None, {})
    assert StoredRun.open(run).speech(Source(str(twins[0]))).corpus.utterances[0].id == "a"
    assert starting.resume(run, together(*twins[::-1]), None, {}).snapshot.status.iteration == 1

    moved = (tmp_path / "project").rename(tmp_path / "moved")
    with pytest.raises(InputError, match="no longer at"):
        StoredRun.open(run).speech(OWN)
    for resumed in (
        starting.resume(run, together(moved / "x/field", moved / "y/field"), None, {}),
        starting.reopen(run, Source(str(moved / "x/field"))),
    ):
        resumed.step()
        assert resumed.trace[-1].loglik == whole.trace[-1].loglik
    assert not StoredRun.open(run).has_lost_its_corpus


def test_corpora_that_cannot_go_together_are_refused(twins, blobs):
    wide = blobs("wide", dimensions=3)
    for source, words in [
        (together(twins[0], twins[0]), "a.npy: is in two of the corpora"),
        (together(twins[0], wide), "wide: has features of 3 dimensions at 100 Hz, but"),
        (Source.joined(Source(str(wide)), Source(str(wide), frame_rate=50)), "at 50 Hz"),
        (together(*twins, leave_out=("speaker:Bo",)), "as in speaker:field/Bo"),
        (together(*twins, tiers=(("tones", "other"),)), "no usable tier is named 'tones'"),
        (together(*twins, alignment="x.ctm"), "--alignment is for one corpus"),
    ]:
        with pytest.raises(InputError, match=words):
            open_corpus(source)


def test_a_plain_run_has_no_trace_of_what_it_lacks(blobs, tmp_path):
    store.save_new(starting.begin(together(blobs()), None, {}), tmp_path / "run")
    old = about(Path(__file__).parents[1] / "app" / "stored" / "phoneloop")
    new = about(tmp_path / "run")
    assert (new.keys(), new["corpus"].keys()) == (old.keys(), old["corpus"].keys())


@pytest.fixture
def teacher(blobs, tmp_path):
    source = Source(str(blobs("source")), frame_rate=50)
    training = starting.begin(source, "phoneloop", {"units": 7, "duration": 0.2, "seed": 5})
    training.step()
    store.save_new(training, tmp_path / "teacher")
    return tmp_path / "teacher"


def test_a_prior_is_recorded_and_outlives_its_run(teacher, blobs, data, tmp_path):
    target, run = Source(str(blobs("target", seed=1))), tmp_path / "run"
    whole = starting.begin(target, None, {"strength": 2}, prior_from=teacher)
    settings = whole.settings
    assert (whole.kind, settings.units, settings.duration, settings.seed) == (
        "phoneloop",
        7,
        0.2,
        0,
    )
    assert whole.speech.front_end.ready_made and whole.speech.features.frame_rate == 50
    whole.step()
    store.save_new(whole, run)
    assert about(run)["prior_from"]["run"] == str(teacher)
    plain = starting.begin(replace(target, frame_rate=50), "phoneloop", settings.to_dict())
    plain.step()
    assert plain.trace[0].loglik != whole.trace[0].loglik

    shutil.rmtree(teacher)
    resumed = starting.resume(run, target, None, {}, prior_from=teacher)
    for training in (whole, resumed):
        training.step()
    assert resumed.trace[-1].loglik == whole.trace[-1].loglik

    runner = Runner(lambda _: starting.reopen(run, OWN))
    runner.pause()
    runner.moment()
    runner.reset("kmeans", MODELS["kmeans"].settings(units=2))
    until(lambda: runner.report.chain == 2)
    runner.reset("phoneloop", settings)
    runner.step()
    until(lambda: runner.report.chain == 3 and runner.report.trace)
    runner.close()
    assert runner.report.trace[0].loglik == whole.trace[0].loglik


def test_what_a_prior_cannot_do_is_refused(teacher, blobs, tmp_path):
    target = Source(str(blobs("target")))
    store.save_new(starting.begin(target, None, {}), tmp_path / "mixture")
    for source, kind, chosen, prior, words in [
        (target, "dpgmm", {}, teacher, "dpgmm takes no prior; phoneloop"),
        (target, None, {}, tmp_path / "mixture", "its model is dpgmm; a prior comes from"),
        (target, None, {"vtln": False}, teacher, "its vtln is True, which comes with its prior"),
        (target, None, {"units": 9}, teacher, "its units is 7"),
        (Source(str(blobs("wide", dimensions=3))), None, {}, teacher, "wide: .* 3"),
    ]:
        with pytest.raises(InputError, match=words):
            starting.begin(source, kind, chosen, prior_from=prior)


@pytest.mark.parametrize("name", recipes.RECIPES)
def test_a_recipe_names_only_settings_that_exist(name):
    recipe = recipes.RECIPES[name]
    for group, own in [
        (MODELS[recipe.kind].settings(), recipe.settings),
        (FrontEndSettings(), recipe.front_end),
    ]:
        assert own.items() <= group.changed(**own).to_dict().items()


def test_options_override_a_recipe_which_is_recorded(blobs, tmp_path, monkeypatch):
    made = recipes.Recipe("", "", "gmm", {"units": 3, "kappa0": 2}, {"vtln": False})
    monkeypatch.setitem(recipes.RECIPES, "made", made)
    source, run = Source(str(blobs())), tmp_path / "run"
    store.save_new(starting.begin(source, None, {"units": 4}, recipe="made"), run)
    store.save(starting.resume(run, source, None, {}, recipe="made"), run)
    own = about(run)
    assert (own["recipe"], own["model"], own["front_end"]["vtln"]) == ("made", "gmm", False)
    assert (own["settings"]["units"], own["settings"]["kappa0"]) == (4, 2)
    with pytest.raises(InputError, match="its recipe is made"):
        starting.resume(run, source, None, {}, recipe="paper")
    with pytest.raises(InputError, match="one or the other"):
        starting.begin(source, "gmm", {}, recipe="paper")
