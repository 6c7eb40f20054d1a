"""The files of runs, studies and encoders: saved again by an editor, or damaged."""

import json
import shutil
from contextlib import nullcontext
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import auddash
from engine.features.encoder.weights import find
from engine.runs import library
from engine.runs.notes import Found, Notes
from engine.runs.notes_file import NotesFile, OtherCorpus
from engine.runs.store import StoredRun
from engine.studies import folder as study_folder
from engine.studies.points import Point
from tests.formats.habits import MANY, damaged, damaged_json, emptied, read_or_refused, saved
from tests.studies.made_up import made_up

STORED = Path(__file__).parents[1] / "app" / "stored" / "named"
NOTES = Notes().named([1], "é").noted(1, "two\nlines").with_found("ŋa", Found("u1", 0.5, 1, "a"))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Gives a run's folder, whole but for a change to one file."""
    folder = shutil.copytree(STORED, tmp_path_factory.mktemp("runs") / "run")
    (folder / "notes.json").unlink()
    stored = StoredRun.open(folder)
    NotesFile(folder, stored.snapshot).write(Notes(), NOTES)
    library.rename(folder, "Première")
    library.record_scores(folder, "units", stored.source, 1, {"nmi": 0.5})
    [checkpoint] = folder.glob("*.npz")
    whole = {file.name: file.read_bytes() for file in folder.iterdir()}

    def changed(name, change):
        for each, content in whole.items():
            (folder / each).write_bytes(content)
        name = checkpoint.name if name == "checkpoint" else name
        (folder / name).write_bytes(change(whole[name]))
        return folder

    return changed


def contents(folder):
    stored = StoredRun.open(folder)
    about = stored.source, stored.settings.to_dict(), stored.snapshot.status, stored.trace
    return *about, stored.notes(), library.recorded_scores(folder)


@given(name=st.sampled_from(["run.json", "notes.json", "scores-units.json"]), data=st.data())
def test_a_runs_files_may_be_saved_again(run, name, data):
    expected = contents(run(name, bytes))
    assert expected[-2:] == (NOTES, {"nmi": (0.5, 1)})
    assert contents(run(name, lambda b: data.draw(saved(b.decode().split("\n"))))) == expected


@pytest.mark.parametrize(
    "name", ["run.json", "notes.json", "scores-units.json", "checkpoint", "trace.csv", "name.txt"]
)
@given(data=st.data())
def test_a_damaged_run(run, name, data):
    damage = damaged_json if name.endswith(".json") else damaged
    folder = run(name, lambda whole: data.draw(damage(whole)))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder.parent)
        assert folder in [each.folder for each in library.list_runs()] or name == "run.json"
    with read_or_refused(folder):
        source, _, status, *_ = contents(folder)
        assert isinstance(source.path, str) and isinstance(status.iteration, int)


@given(data=st.data(), suffix=st.sampled_from([".link", ".automatic"]))
def test_the_librarys_damaged_marks_cost_no_run(run, tmp_path_factory, data, suffix):
    elsewhere = run("name.txt", bytes)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUDDASH_DATA", str(emptied(tmp_path_factory, "data")))
        own = shutil.copytree(elsewhere, library.new_folder(), dirs_exist_ok=True)
        library.remember(elsewhere)
        library.replace_automatic(own, next(own.glob("*.npz")).name, "Première")
        [mark] = own.parent.glob(f"*{suffix}")
        mark.write_bytes(data.draw(damaged_json(mark.read_bytes())))
        library.replace_automatic(library.new_folder(), "checkpoint", "next")
        assert own.resolve() in [each.folder for each in library.list_runs()]


def test_notes_are_kept_for_a_folder_whose_name_is_not_text(run):
    folder = run("notes.json", bytes)
    file = NotesFile(folder, StoredRun.open(folder).snapshot, OtherCorpus("caf\udce9", "layout"))
    file.write(Notes(), NOTES)
    assert file.read() == NOTES


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A study's folder, and the corpora that it is of."""
    root, seen = tmp_path_factory.mktemp("study"), []

    def stop(folder, corpora):
        seen.append(corpora)
        raise StopIteration

    with pytest.MonkeyPatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(study_folder, "claimed", stop)
        auddash.study("priors", made_up(root / "toy"), root / "study")
    with study_folder.claimed(root / "study", seen[0]):
        return root / "study", seen[0], (root / "study" / "study.json").read_bytes()


@pytest.mark.filterwarnings("ignore:invalid value")
@MANY
@given(data=st.data(), is_damaged=st.booleans())
def test_a_study_goes_on_from_whole_rows_alone(study, data, is_damaged):
    folder, corpora, about = study
    change = damaged_json if is_damaged else lambda whole: saved([whole.decode()])
    row = {"within": 0.25, "across": None, "notes": ["none"]}
    study_folder.write_row(folder, Point(), row)
    [file] = folder.glob("points/*.json")
    file.write_bytes(data.draw(change(file.read_bytes())))
    assert study_folder.read_row(folder, Point()) in [row, *[None] * is_damaged]
    (folder / "study.json").write_bytes(data.draw(change(about)))
    allowed = read_or_refused(folder) if is_damaged else nullcontext()
    with allowed, study_folder.claimed(folder, corpora):
        assert json.loads((folder / "study.json").read_bytes())["corpus"]["levels"]


@MANY
@given(data=st.data(), name=st.sampled_from(["config.json", "model.safetensors.index.json"]))
def test_an_encoders_description(tmp_path_factory, data, name):
    folder = emptied(tmp_path_factory, "encoder")
    files = {
        "config.json": {"model_type": "hubert", "num_hidden_layers": 12, "conv_stride": [5, 64]},
        "model.safetensors.index.json": {"weight_map": {"w": "one.safetensors"}},
        "one.safetensors": {},
    }
    for each, content in files.items():
        (folder / each).write_bytes(data.draw(saved([json.dumps(content)])))
    assert find(str(folder), None)[1] == 7
    (folder / name).write_bytes(data.draw(damaged_json(json.dumps(files[name]).encode())))
    with read_or_refused(folder):
        assert find(str(folder), None)[1] >= 1
