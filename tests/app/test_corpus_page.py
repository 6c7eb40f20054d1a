"""The Corpus page, in Chromium."""

import re
import shutil
import sys

import numpy as np
import pytest
import soundfile
from praatio import textgrid

from auddash.state import inbox
from engine.corpus.files import demo_folder
from engine.errors import InputError

ATTACK = "<img src=x onerror=window.attacked=1>"


def interview(folder, demo, name="interview", ana="Ana", word="secret"):
    """Write a recording of over a minute in which two people take turns, and its TextGrid."""
    turns = [
        u
        for pair in zip(demo.corpus.utterances[:9], demo.corpus.utterances[80:89], strict=True)
        for u in pair
    ]
    tiers, sounds, now = {}, [], 0.0
    for index, utterance in enumerate(turns):
        samples, _ = soundfile.read(utterance.audio)
        phones, speaker = demo.corpus.phones[utterance.id], ("Interviewer", ana)[index % 2]
        said = f"the {word} word" if index == 3 else f"what was said in turn {index}"
        tiers.setdefault(f"{speaker} - sentences", []).append((now, now + phones.ends[-1], said))
        tiers.setdefault(f"{speaker} - phones", []).extend(
            zip(
                now + phones.starts,
                now + phones.ends,
                [word if p == "S" else p for p in phones.labels],
                strict=True,
            )
        )
        sounds.append(samples)
        now += len(samples) / 16_000 + 0.01
        sounds.append(np.zeros(160))
    folder.mkdir(exist_ok=True)
    soundfile.write(folder / f"{name}.WAV", np.concatenate(sounds), 16_000, format="WAV")
    grid = textgrid.Textgrid()
    for tier, intervals in tiers.items():
        grid.addTier(textgrid.IntervalTier(tier, intervals, 0, now))
    grid.save(str(folder / f"{name}.TextGrid"), "long_textgrid", includeBlankSpaces=True)
    return folder


def open_by_path(app, folder):
    app.page.get_by_label("The paper's DPGMM").check()
    app.page.get_by_label("Folder", exact=True).fill(str(folder))
    app.press("Open")


def test_a_folder_opens_and_its_reading_can_be_corrected(dashboard, demo, tmp_path, auddash):
    folder = interview(tmp_path / "field", demo)
    (folder / "phone call.m4a").write_bytes(b"not for soundfile")
    app = dashboard()
    app.until(lambda: app.iteration() > 0)
    app.go("Corpus")
    open_by_path(app, tmp_path / "nowhere")
    app.reads("banner", "nowhere: no such folder")
    assert app.text("place").startswith("demo")

    app.page.get_by_label("Folder", exact=True).fill(str(tmp_path))
    app.page.locator(".folders .row", has_text="field").click()
    app.until(lambda: app.page.get_by_label("Folder", exact=True).input_value() == str(folder))
    app.press("Open")
    app.reads("place", "^field")
    app.reads("summary", "Interviewer")
    assert app.page.get_by_label("Folder", exact=True).input_value() == str(folder)
    printed = auddash("info", folder, text=True)
    for line in printed.splitlines():
        if line.startswith(("Utterances", "Ana", "All")):
            assert " ".join(line.split()) in app.text("summary")
    assert "phone call.m4a" in app.text("summary")

    app.page.get_by_placeholder("Search ids").fill("SECRET")
    app.reads("utterances-title", r"Utterances ?1;")
    with app.sounding():
        app.page.locator(".utterances .row").click()
    app.until(lambda: app.stage("stage.view")[0] > 10)  # seconds in the recording
    assert "the secret word" in app.pointed(app.lanes()[-2], sum(app.stage("stage.view")) / 2)

    app.page.locator(".leave-out [role=combobox]").click()
    app.page.locator("li", has_text="speaker:Interviewer").click()
    app.page.keyboard.press("Escape")
    app.page.locator(".kind").filter(
        has=app.page.locator("[aria-pressed=true]", has_text="phone")
    ).get_by_text("other").click()
    app.page.get_by_text("Speech detection").click()
    app.press("Apply")
    app.reads("summary", r"Ana \d+ [\d.]+ 100%")
    assert not re.search(r"Interviewer \d+ [\d.]+ ", app.text("summary"))
    app.go("Discover")
    app.reads("score-summary", "need a phone alignment")


def test_reading_can_be_cancelled(dashboard, tmp_path):
    for copy in range(25):
        shutil.copytree(demo_folder() / "audio", tmp_path / "large" / f"speaker{copy}")
    app = dashboard()
    app.until(lambda: app.iteration() > 0)
    app.go("Corpus")
    open_by_path(app, tmp_path / "large")
    app.reads("banner", "Opening large")
    app.press("Cancel")
    app.page.locator(".banner").wait_for(state="hidden")
    before = app.iteration()
    app.until(lambda: app.iteration() > before + 5)
    assert app.text("place").startswith("demo")


def test_dropped_folders_and_recordings_open(dashboard, tmp_path):
    for speaker in ("cori", "john"):
        (tmp_path / "drop" / speaker).mkdir(parents=True)
        for index, file in enumerate(sorted((demo_folder() / "audio").glob(f"{speaker}_0*"))):
            shutil.copy(file, tmp_path / "drop" / speaker / f"{index}.ogg")
    noise = np.random.default_rng(0).normal(0, 0.1, 2_500_000)  # more than one piece
    soundfile.write(tmp_path / "drop" / "john" / "long.wav", noise, 48_000)
    app = dashboard("--args", tmp_path / "nowhere")
    app.reads("banner", "no such folder")
    app.page.locator("input[webkitdirectory]").set_input_files(tmp_path / "drop")
    app.reads("place", "^drop ")
    (copy,) = (tmp_path / "data" / "corpora").glob("*/drop")
    for file in (tmp_path / "drop").rglob("*.*"):
        assert (copy / file.relative_to(tmp_path / "drop")).read_bytes() == file.read_bytes()

    app.go("Corpus")
    app.reads("summary", "cori 9 .* john 10 ")
    app.press("Record")
    app.page.get_by_text("Recording, 4 s").wait_for()
    app.press("Stop")
    app.reads("place", "^recorded")
    (take,) = (tmp_path / "data" / "corpora").glob("recorded*/*.wav")
    samples, rate = soundfile.read(take)
    assert len(samples) / rate > 3.5
    assert np.abs(samples).max() > 0.05


def test_file_names_and_labels_that_hold_html_stay_text(dashboard, demo, tmp_path):
    name = "a&amp;b" if sys.platform == "win32" else ATTACK
    folder = interview(tmp_path / name, demo, name=name, ana=ATTACK, word=ATTACK)
    (folder / f"{name}2.wav").write_bytes(b"broken")
    app = dashboard("--args", folder)
    app.reads("place", re.escape(name[-15:]))
    app.press("Score")
    app.reads("score-summary", r"ABX within speakers [\d.]+%")
    with app.sounding():
        app.click("sizes", 1, 0.005)
    app.go("Listen")
    app.page.locator(".example").first.click()

    app.go("Corpus")
    app.reads("summary", re.escape(f"{name}2.wav"))
    assert ATTACK in app.text("summary")
    app.page.get_by_placeholder("Search ids").fill("onerror word")
    app.reads("utterances", re.escape(f"the {ATTACK} word"))
    app.page.locator(".utterances .row", has_text=" word").click()
    app.until(
        lambda: (
            f"the {ATTACK} word" in app.pointed(app.lanes()[-2], sum(app.stage("stage.view")) / 2)
        )
    )
    app.page.locator(".leave-out [role=combobox]").click()
    app.page.locator("li", has_text=f"speaker:{ATTACK}").click()
    app.page.keyboard.press("Escape")

    app.go("Evaluate")
    app.press("Units and phones")
    app.until(lambda: app.data("by-phone-image", "dw"))
    table = [line.split(",") for line in app.download()]
    column = table[0].index(ATTACK)
    row = max(range(1, len(table)), key=lambda row: int(table[row][column]))
    app.click("by-phone", column - 1, row - 1)
    app.reads("by-phone-help", re.escape(f"phone {ATTACK}"))
    app.press("Phone pairs")
    app.click("worst", 0.01, 0)
    app.reads("triplet", re.escape(ATTACK))
    app.go("Runs")
    app.page.get_by_text("Log-likelihood or its bound").wait_for()
    assert app.page.locator("img[src=x]").count() == 0
    assert app.page.evaluate("window.attacked") is None


@pytest.mark.parametrize(
    "name",
    ["../../escape.wav", "/etc/x.wav", "C:\\x\\y.wav", "a/../../b.wav", "nul.wav", "a/b. /c"],
)
def test_a_dropped_file_lands_in_its_folder_whatever_its_name(tmp_path, name):
    folder = tmp_path / "a" / "b" / "inbox"
    inbox.receive(folder, name, 0, b"12")
    inbox.receive(folder, name, 2, b"3")
    (file,) = (path for path in tmp_path.rglob("*") if path.is_file())
    assert file.is_relative_to(folder)
    assert file.read_bytes() == b"123"
    with pytest.raises(FileExistsError):
        inbox.receive(folder, name, 0, b"other")
    with pytest.raises(InputError, match="was lost"):
        inbox.receive(folder, name, 9, b"late")


def test_a_drop_that_does_not_fit_is_refused_at_once(tmp_path):
    with pytest.raises(InputError, match="no room"):
        inbox.check_room(tmp_path, 1, 10**18)
