"""Notes as values, and their file."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import InputError
from engine.runs import notes_file, store
from engine.runs.notes import Found, Notes, UnitNote
from engine.runs.notes_file import NotesFile, OtherCorpus
from tests.runs.test_store import trained

TEXT = st.text(st.characters(exclude_categories=()), max_size=8)
FOUND = st.builds(Found, st.sampled_from("ab"), st.sampled_from([0, 0.5]), st.just(1.0), TEXT)
UNIT, TIER = st.integers(0, 3), st.sampled_from(["mbo", "ŋ"])
EDITS = st.lists(
    st.tuples(st.just("named"), st.lists(UNIT), TEXT)
    | st.tuples(st.just("noted"), UNIT, TEXT)
    | st.tuples(st.sampled_from(["with_found", "without_found"]), TIER, FOUND),
    max_size=8,
)


def edited(notes, edits):
    for method, *arguments in edits:
        notes = getattr(notes, method)(*arguments)
    return notes


@pytest.fixture
def training(blobs):
    return trained(blobs(), 2)


def test_names_are_one_line_of_composed_unicode_and_make_groups():
    notes = Notes().named([3, 1], " a\u0303\n\x00ː ").noted(1, "one\r\n two ").named([2], "b")
    assert notes.groups == {"\u00e3 ː": [1, 3], "b": [2]}
    assert notes.named([1, 2, 3], "").units == {1: UnitNote("", "one\ntwo")}


def test_a_place_is_accepted_once_and_a_tier_goes_with_its_last():
    notes = Notes().with_found("w", Found("a", 0, 1, "x")).with_found("w ", Found("a", 0, 1, "y"))
    assert notes.tiers == {"w": (Found("a", 0, 1, "y"),)}
    assert notes.without_found("w", Found("a", 0, 1)) == Notes()
    for tier, found in [("", Found("a", 0, 1)), ("w", Found("a", 1, float("nan")))]:
        with pytest.raises(InputError):
            notes.with_found(tier, found)


def test_two_writers_keep_each_others_changes(training, tmp_path):
    file = NotesFile(tmp_path, training.snapshot)

    @given(EDITS, EDITS)
    def check(first, second):
        (tmp_path / "notes.json").unlink(missing_ok=True)
        base = file.write(Notes(), edited(Notes(), first))
        assert file.read() == base
        theirs = [("named", [9], "theirs"), ("with_found", "mbo", Found("c", 0, 1))]
        file.write(base, edited(base, theirs))
        file.write(base, edited(base, second))
        notes, expected = file.read(), edited(base, theirs + second)
        assert notes.units == expected.units
        assert {n: set(f) for n, f in notes.tiers.items()} == {
            n: set(f) for n, f in expected.tiers.items()
        }

    check()


def test_names_of_another_snapshot_are_kept_but_never_shown(training, tmp_path):
    run, named = tmp_path / "run", Notes().named([1], "m")
    store.save_new(training, run)
    first = NotesFile(run, training.snapshot)
    first.write(Notes(), named)
    assert notes_file.is_pinned(run)
    training.step()
    store.save(training, run)  # as a release that knows of no notes would
    assert store.StoredRun.open(run).notes() == Notes() and not notes_file.is_pinned(run)
    NotesFile(run, training.snapshot).write(Notes(), Notes().named([1], "n"))
    assert first.read() == named


def test_another_corpus_keeps_its_tiers_if_it_moves_or_grows(training, tmp_path):
    def file(*corpus):
        return NotesFile(tmp_path, training.snapshot, OtherCorpus(*corpus) if corpus else None)

    notes = file("here", "ids").write(Notes(), Notes().with_found("w", Found("a", 0, 1)))
    assert file("moved", "ids").read() == file("here", "more ids").read() == notes
    assert file().read() == file("there", "other ids").read() == Notes()


@pytest.mark.parametrize("text", ["{", "[]", json.dumps({"names": [{}], "accepted": []})])
def test_a_damaged_file_is_named_and_not_written_over(training, tmp_path, text):
    (tmp_path / "notes.json").write_bytes(text.encode())
    with pytest.raises(InputError, match=r"notes\.json: is damaged"):
        NotesFile(tmp_path, training.snapshot).write(Notes(), Notes().named([1], "m"))
    assert (tmp_path / "notes.json").read_bytes() == text.encode()
