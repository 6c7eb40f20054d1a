"""Checking that the controls answer, and that all on the page is of the run in its header.

The truth is the run on disk, read and scored in this process.
"""

import csv
import json
import re
from pathlib import Path
from typing import NamedTuple

from auddash.views.text import shortened
from engine.corpus.corpus import Source
from engine.runs.folders import is_run
from engine.runs.scoring import score_units
from engine.runs.store import StoredRun
from tests.app.driving import PATIENCE


class Header(NamedTuple):
    words: str
    folder: Path

    @classmethod
    def of(cls, app):
        read = "(line) => [line.textContent, line.title]"
        words, folder = app.page.locator(".place h2").evaluate(read)
        return cls(words, Path(folder))


def audit(user):
    """Stop the chain, and go through its units, scores, names and an export."""
    app = user.app
    app.page.set_default_timeout(PATIENCE * 1000)
    app.page.mouse.move(0, 0)  # plots hold still under the pointer
    stored = _stepped(user)
    speech = stored.speech(Source(""))
    ids = [each.id for each in speech.corpus.utterances]
    for tab in user.tabs:
        tab.until(lambda tab=tab: _iteration_shown(tab, app), lambda tab=tab: str(Header.of(tab)))
    _check_units(app, stored, ids)
    _check_scores(app, stored, speech)
    unit, name = _named(user, stored)
    _check_export(user, stored, ids, unit, name)
    assert Header.of(app).folder == stored.folder
    app.page.set_default_timeout(user.GLANCE)


def _iteration_shown(tab, front):
    own = Header.of(tab)
    return own == Header.of(front) or "looking back" in own.words


def _is_busy(app):
    working = app.page.locator(".meter >> visible=true").count()
    return working or "starting" in Header.of(app).words


def _at_rest(app):
    def is_stepping():
        return app.page.request.get(f"{app.server.url}stepping").json()["is_stepping"]

    def is_still():
        was_stepping, before = is_stepping(), Header.of(app)
        app.page.wait_for_timeout(600)
        return not (was_stepping or is_stepping() or _is_busy(app)) and Header.of(app) == before

    app.until(is_still, lambda: f"it never comes to rest: {Header.of(app)}")


def _stepped(user):
    """Take exactly one step, and return the run that the header then names."""
    app, page = user.app, user.page
    for name in ("Evaluate", "Discover"):  # by when the server has taken in all before
        user.go(name)
    app.until(lambda: not _is_busy(app))
    if page.get_by_role("button", name="Run").and_(page.locator(":disabled")).count():
        before = Header.of(app)
        user.open_corpus()  # the run is read-only
        app.until(lambda: Header.of(app) != before)
        user.go("Discover")
    page.get_by_role("button", name="Now").dispatch_event("click")
    user.press("Step")
    page.get_by_role("button", name="Run").wait_for()
    _at_rest(app)
    wanted = app.iteration() + 1
    user.press("Step")

    def saved():
        header = Header.of(app)
        run = is_run(header.folder) and StoredRun.open(header.folder)
        return run and run.snapshot.status.iteration == wanted == app.iteration() and run

    stored = app.until(saved, lambda: f"Step did not reach {wanted}: {Header.of(app)}")
    names = shortened(Path(stored.source.path).name, 24), shortened(stored.name, 28)
    app.reads("place", "^" + re.escape("{} › {} › ".format(*names)))
    return stored


def _check_units(app, stored, ids):
    snapshot = stored.snapshot
    pairs = zip(snapshot.unit_ids.tolist(), snapshot.unit_shares.tolist(), strict=True)
    shares, counts = [share for _, share in sorted(pairs)], [row.units for row in stored.trace]

    def are_its_bars():
        shown = app.data("sizes-bars", "share")
        close = (abs(a - b) < 1e-6 for a, b in zip(shown, shares, strict=True))
        return len(shown) == len(shares) and all(close)

    def is_its_curve():
        points = zip(*(app.data("units-points", axis) for axis in "xy"), strict=False)
        shown = dict(points)
        return len(counts) in shown and shown.items() <= dict(enumerate(counts, 1)).items()

    app.until(are_its_bars, lambda: "the bars are of another run")
    app.until(is_its_curve, lambda: "the curve is of another run")
    utterance = app.page.get_by_role("textbox", name="Utterance")
    assert utterance.input_value() in ids


def _check_scores(app, stored, speech):
    """Scores that are on show must be of this chain's past, and new ones of its present."""
    page, snapshot = app.page, stored.snapshot
    title = page.locator(".score-title h2")
    if earlier := re.search(r"iteration ([\d,]+), ([\d,]+) units", title.text_content()):
        iteration, units = (int(each.replace(",", "")) for each in earlier.groups())
        assert iteration == 0 or stored.trace[iteration - 1].units == units, earlier[0]
    app.press("Score")
    app.reads("score-title", f"iteration {snapshot.status.iteration:,},")
    nmi = score_units(speech, snapshot).scores["nmi"]
    app.reads("score-summary", rf" NMI {nmi:.1%} Symmetric")


def _named(user, stored):
    app, page, name = user.app, user.page, f"audit{len(user.log)}"
    user.go("Listen")
    user.press("Units")
    app.reads("panels", rf"Iteration {stored.snapshot.status.iteration:,}(, pinned)?$")
    cards, units = page.locator(".card"), set(stored.snapshot.unit_ids.tolist())
    app.until(lambda: set(cards.evaluate_all("(all) => all.map((c) => +c.dataset.unit)")) == units)
    unit = user.rng.choice(sorted(units))
    page.locator(f".card[data-unit='{unit}']").click()
    app.reads("unit", rf"^(Unit {unit}|Silence)\b" if unit == 0 else rf"^Unit {unit}\b")
    page.locator(".unit").get_by_label("Name", exact=True).fill(name)
    page.keyboard.press("Enter")
    app.until(lambda: stored.notes().of(unit).name == name, lambda: "the name is not in the run")
    return unit, name


def _check_export(user, stored, ids, unit, name):
    app, snapshot = user.app, stored.snapshot
    user.export_as("jsonl")
    done = f"Iteration {snapshot.status.iteration:,} of {stored.name} is exported to "
    app.reads("banner", re.escape(done) + r".*auddash-jsonl")
    folder = Path(re.search(r"exported to (.*auddash-jsonl[-\d]+)\.", app.text("banner"))[1])
    with (folder / "units.csv").open(encoding="utf-8-sig") as file:
        names = {int(row["id"]): row["name"] for row in csv.DictReader(file)}
    assert (list(names), names[unit]) == (snapshot.unit_ids.tolist(), name)
    lines = (folder / "units.jsonl").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["file"] for line in lines] == ids
    user.press("Dismiss")
