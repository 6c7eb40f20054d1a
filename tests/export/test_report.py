"""The report, in a browser."""

import os
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from engine.evaluation.meanings import MEANINGS
from engine.runs.notes import Notes
from engine.runs.scoring import score_units

MARKUP = "<u>$x^$ & </script>"
LOUDEST = """async () => {
    const bytes = Uint8Array.from(atob(player.src.split(",")[1]), c => c.charCodeAt(0));
    const sound = await new OfflineAudioContext(1, 1, 16000).decodeAudioData(bytes.buffer);
    return sound.getChannelData(0).reduce((a, b) => Math.max(a, b));
}"""


@pytest.fixture
def page():
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path).new_page(offline=True)


def test_the_report_stands_alone_escapes_its_text_and_plays(outcome, exported, page):
    corpus = outcome.speech.corpus
    phones = {
        name: replace(tier, labels=tuple(MARKUP if own == "sil" else own for own in tier.labels))
        for name, tier in corpus.phones.items()
    }
    speech = replace(outcome.speech, corpus=replace(corpus, name=MARKUP, phones=phones))
    unit = outcome.snapshot.unit_ids[1]
    outcome = replace(outcome, notes=Notes().named([unit], MARKUP).noted(unit, f"so {MARKUP}"))
    url = (exported(replace(outcome, name=MARKUP, speech=speech), "html") / "report.html").as_uri()
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(url)

    assert page.inner_text("h1") == MARKUP
    assert MARKUP in page.inner_text(".unit.silence")
    assert f"{MARKUP}\t1\tso {MARKUP}" in page.inner_text("#notes")
    assert MARKUP in page.inner_text('.unit[data-number="1"] b')
    assert page.locator("u").count() == 0
    assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * 4
    nmi = score_units(speech, outcome.snapshot).scores["nmi"]
    for words in (MEANINGS["nmi"].format(nmi), MEANINGS["across"].line, "Features, angular"):
        assert words in page.inner_text("#scores")
    assert "κ₀ = 2.5 at iteration 4" in page.inner_text("#settings")

    page.select_option("#order", "number")
    unit = page.locator(".unit").nth(3)
    expect(unit).to_have_attribute("data-number", "3")
    unit.click()
    expect(page.locator(".playing")).to_have_count(1)
    page.evaluate("new Promise(done => player.ontimeupdate = () => player.currentTime && done())")
    assert page.evaluate(LOUDEST) > 0.01
    unit.click()
    assert page.evaluate("player.paused")
    assert [each for each in requests if not each.startswith("data:")] == [url]
    assert not errors
