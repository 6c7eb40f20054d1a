"""The Listen page, in Chromium."""

import re

import numpy as np
import pympi
import pytest
import soundfile
from praatio import textgrid
from scipy.signal import correlate

from engine.corpus.audio import read_audio
from engine.runs.store import StoredRun

ATTACK = "<img src=x onerror=window.attacked=1>"


def is_heard(heard, samples):
    """Return whether the sound is these samples, but for its level and the fades, and no more."""
    inner = samples[80:-80]
    start = correlate(heard, inner, "valid").argmax()
    likeness = np.corrcoef(heard[start : start + len(inner)], inner)[0, 1]
    sounding = np.flatnonzero(heard)
    return likeness > 0.9999 and abs(sounding[-1] - sounding[0] - len(samples)) < 40


def selection(app, demo):
    """Return the samples and the rows of frames that the address says are selected."""
    address = app.address()
    index = [each.id for each in demo.corpus.utterances].index(address["utterance"])
    start, end = float(address["from"]), float(address["to"])
    first = demo.features.offsets[index]
    rows = slice(first + round(100 * start), first + round(100 * end))
    return read_audio(demo.corpus.utterances[index], start, end), rows


def hear(app, demo, act):
    """Do something that selects a stretch, check that it is what plays, and return its rows."""
    before = app.address().get("from")
    with app.sounding():
        act()
    app.until(lambda: app.address().get("from") != before)
    samples, rows = selection(app, demo)
    assert is_heard(app.heard(), samples)
    return rows


def exported(app):
    app.reads("banner", "is exported to")
    return re.search(r"exported to (\S+)\.", app.text("banner"))[1]


@pytest.fixture
def run(auddash, tmp_path):
    auddash("train", "demo", "-o", tmp_path / "run", "--frames", 12_000)
    return tmp_path / "run"


def test_all_that_stands_for_sound_plays_that_sound_and_leads_to_its_place(dashboard, run, demo):
    app, snapshot = dashboard("--args", run), StoredRun.open(run).snapshot
    page = app.page

    def units_at(rows):
        return set(snapshot.labels(demo.features, rows).tolist())

    app.go("Listen")
    app.reads("panels", r"Iteration \d+$")
    assert page.locator(".card").count() == len(snapshot.unit_ids)
    assert page.locator(".card[data-unit='0'] .mark").inner_text() == "silence"
    page.get_by_label("Search units").fill("s")
    card = page.locator(".card").first
    assert card.locator(".phones").inner_text().startswith("S ")
    unit = int(card.get_attribute("data-unit"))
    with app.sounding():
        card.click()

    example = page.locator(".example").nth(1)
    assert units_at(hear(app, demo, example.click)) == {unit} == {int(app.address()["unit"])}
    app.reads("timeline", f"speaker {example.locator('small').first.inner_text()}")
    segment = len(app.heard())
    app.press("Context")
    with app.sounding():
        example.click()
    assert len(app.heard()) > segment + 5000
    app.press("Segment")
    app.press("Borderline")
    page.locator(".example", has_text=re.compile(r"or \w+$")).first.wait_for()
    assert units_at(hear(app, demo, example.click)) == {unit}
    assert "split from" in app.text("unit")
    with app.sounding():
        page.get_by_label(re.compile("^Hear unit")).first.click()

    # The timeline: a tier, a drag, keys and zoom.
    page.get_by_role("textbox", name="Utterance").fill("allison_01")
    page.keyboard.press("Enter")
    app.until(lambda: app.address().get("utterance", "allison_01") == "allison_01")
    app.until(lambda: "please" in app.pointed("words", 1.3))
    hear(app, demo, lambda: page.mouse.click(*app.place("words", 1.3)))
    end = app.address()["to"]
    hear(app, demo, lambda: page.keyboard.press("ArrowRight"))
    assert app.address()["from"] == end
    rows = hear(app, demo, lambda: page.mouse.click(*app.place("units", 0.4)))
    assert units_at(rows) == {int(app.address()["unit"])}
    with app.sounding():
        page.mouse.move(*app.place("spectrogram", 2.0))
        page.mouse.down()
        page.mouse.move(*app.place("spectrogram", 2.6))
        page.mouse.up()
        page.locator(".cursor:visible").wait_for()
    app.until(lambda: float(app.address()["from"]) == pytest.approx(2.0, abs=0.01))
    assert len(app.heard()) == pytest.approx(0.6 * 16000, abs=600)
    page.keyboard.press("s")
    assert app.stage("stage.view") == pytest.approx([1.91, 2.69], abs=0.02)
    with app.sounding():
        page.keyboard.press("l")
        page.keyboard.press(" ")
    app.until(lambda: page.evaluate("window.heard.length") > 2 * 16000)
    page.keyboard.press("l")
    page.keyboard.press("a")
    with app.sounding():
        app.press("Rebuild")
    assert "rebuilt" in app.until(app.lanes)

    app.press("Map")
    canvas = page.locator("canvas.map")
    canvas.wait_for()
    app.until(lambda: canvas.evaluate("(canvas) => canvas.where(7)[0] > 0"))
    x, y = canvas.evaluate("(canvas) => canvas.where(7)")
    rows = hear(app, demo, lambda: canvas.click(position={"x": x, "y": y}))
    assert units_at(rows) == {int(app.address()["unit"])}

    # The address and the theme outlive a reload.
    address = app.address()
    app.press("Light or dark theme")
    page.reload()
    app.reads("unit", f"Unit {address['unit']}")
    canvas.wait_for()
    assert app.stage("stage.span") == pytest.approx([float(address[key]) for key in ("from", "to")])
    assert "invert" in page.evaluate("getComputedStyle(document.documentElement).filter")


def test_names_pin_an_iteration_that_the_chain_has_left(dashboard, tmp_path):
    app = dashboard()
    page = app.page
    app.until(lambda: app.iteration() > 35)
    app.go("Listen")
    app.reads("panels", r"Iteration \d+( Update)?$")
    pinned = int(re.search(r"\d+", app.text("panels"))[0])
    page.get_by_label("Search units").fill("m n ng")
    nasals = page.locator(".card").evaluate_all("(cards) => cards.map((c) => c.dataset.unit)")
    page.locator(".card").first.click()
    page.keyboard.press("+")
    view, examples = app.stage("stage.view"), app.until(lambda: app.text("examples"))
    app.until(lambda: app.iteration() > pinned + 8)
    assert (app.stage("stage.view"), app.text("examples")) == (view, examples)

    page.get_by_label("Tick all").click()
    page.get_by_label("Name them all").fill("N")
    page.locator(".gallery").get_by_label("IPA letters").click()
    page.locator(".gallery .ipa").get_by_text("ŋ").click()
    page.keyboard.press("Enter")
    app.until(lambda: app.iteration() == pinned)
    app.reads("panels", "pinned")
    page.get_by_label("Note", exact=True).fill(ATTACK)
    page.get_by_label("Name", exact=True).fill(ATTACK)
    page.keyboard.press("Enter")
    app.reads("gallery", re.escape(ATTACK))
    app.press("Undo")
    app.until(lambda: ATTACK not in app.text("gallery"))

    app.press("Run")
    app.until(lambda: app.iteration() > pinned + 2 and "fork" in app.text("place"))
    app.press("Export")
    page.locator("li", has_text="TextGrid").click()
    grid = textgrid.openTextgrid(f"{exported(app)}/allison_01.TextGrid", False)
    assert "Nŋ" in {entry.label for entry in grid.getTier("unit names").entries}
    app.press("Update")
    app.until(lambda: page.locator(".card").count() and "Nŋ" not in app.text("gallery"))
    (named,) = (path.parent for path in (tmp_path / "data").rglob("notes.json"))
    stored = StoredRun.open(named)
    assert stored.snapshot.status.iteration == pinned
    assert stored.notes().groups == {"Nŋ": sorted(map(int, nasals))}
    assert stored.notes().of(int(nasals[0])).note == ATTACK
    assert page.evaluate("window.attacked") is None

    # A panel that was hidden while the chain was replaced does not keep the old units.
    app.press("Matches")
    app.go("Discover")
    page.get_by_role("combobox", name="Model").click()
    page.locator("li", has_text="k-means").click()
    app.reads("place", "k-means")
    app.go("Listen")
    app.reads("panels", r"Iteration \d+")
    app.press("Units")
    page.get_by_label("Search units").fill("")
    app.until(lambda: page.locator(".card").count() == 100 + 1)


def test_a_word_is_found_in_a_long_recording_and_exported_to_elan(dashboard, run, demo, tmp_path):
    own = [each for each in demo.corpus.utterances if each.speaker == "allison"]
    starts = np.cumsum([0, *(each.seconds for each in own)])
    folder = tmp_path / "field"
    folder.mkdir()
    soundfile.write(folder / "day.wav", np.concatenate(list(map(read_audio, own))), 16000)
    elan, places = pympi.Eaf(), []
    for start, each in zip(starts, own, strict=False):
        words = demo.corpus.tiers[each.id]["words"]
        text = " ".join(word for word in words.labels if word != "sil")
        elan.add_annotation(
            "default", int(1000 * start) + 1, int(1000 * (start + each.seconds)), text
        )
        places += [
            (start + a, start + b)
            for a, b, word in zip(words.starts, words.ends, words.labels, strict=True)
            if word == "please"
        ]
    elan.to_file(folder / "day.eaf")

    app = dashboard("--args", folder)
    page = app.page
    app.slide("pace", "End")
    app.settled_units()
    app.go("Listen")
    app.until(lambda: {"overview", "units", "default"} <= set(app.lanes()))
    app.reads("panels", r"Iteration \d+$")
    app.until(lambda: app.is_steady_at("spectrogram"))
    page.mouse.move(*app.place("spectrogram", places[0][0]))
    page.mouse.down()
    page.mouse.move(*app.place("spectrogram", places[0][1]))
    page.mouse.up()
    app.until(lambda: "from" in app.address(), lambda: str(app.stage("[stage.span, stage.view]")))
    assert float(app.address()["from"]) == pytest.approx(places[0][0], abs=0.05)
    page.keyboard.press("f")
    app.until(lambda: page.locator(".match").count() > 10, lambda: page.url + app.text("matches"))
    page.get_by_label("Label").fill("please")
    page.keyboard.press("Enter")
    with app.sounding():
        page.locator(".match b").nth(1).click()
    app.until(lambda: float(app.address()["from"]) > places[0][1])
    for key in "yyyx":
        page.keyboard.press(key)
    app.reads("matches", "3 accepted")
    app.until(lambda: page.locator(".match[data-verdict=rejected]").count() == 1)
    assert "found" in app.until(app.lanes)
    page.locator(".match b").nth(1).click()
    page.keyboard.press("f")
    page.locator(".match[data-verdict=accepted]", has_text="Query").wait_for()
    app.press("ELAN")
    found = pympi.Eaf(f"{exported(app)}/day.eaf").get_annotation_data_for_tier("found")
    assert [label for *_, label in found] == ["please"] * 3
    for start, end, _ in found:
        assert any(a < (start + end) / 2000 < b for a, b in places[1:])
