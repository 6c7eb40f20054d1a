"""A classroom from outside. It listens on loopback alone, under a name that is mapped there."""

import re
import shutil
import sys
import time

import pytest

from engine.corpus.files import demo_folder
from tests.app.driving import CHECKOUT, PATIENCE, Dashboard, serving
from tests.app.visiting import NAME, Guest

PAGES = ["Discover", "Listen", "Evaluate", "Learn"]
FULL = "This classroom is full"
LINGER = 2
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A folder with the owner's corpus, which has a file that is no recording."""
    home = tmp_path_factory.mktemp("teacher")
    (corpus := home / "field").mkdir()
    for file in demo_folder().rglob("*_0[12].*"):
        shutil.copy(file, corpus)
    for file in demo_folder().glob("*.ctm"):
        lines = re.findall(r"(?m)^\w+_0[12] .*\n", file.read_text(encoding="utf-8"))
        (corpus / file.name).write_text("".join(lines), encoding="utf-8")
    (corpus / "salaries.wav").write_bytes(b"not sound")
    return home


@pytest.fixture(scope="module")
def server(home):
    options = ["--address", "127.0.0.1", "--visitors", 2, "--linger", LINGER, "--no-browser"]
    command = ["tests.app.unrehearsed", "serve", str(home / "field"), "--classroom", NAME]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUDDASH_DATA", str(home / "data"))
        patch.setenv("AUDDASH_CACHE", str(home / "cache"))
        with serving(home / "log", options, command) as server:
            said = eventually(lambda: re.search(r"\?key=\S+", server.log.read_text("utf-8")))
            server.key = said[0]
            yield server


@pytest.fixture(scope="module")
def owner(server):
    owner = Guest(server.port, f"/{server.key}").connect()
    owner.press("Pause")
    owner.the(label="Run")
    return owner


@pytest.fixture
def join(server, owner):
    """Connect a guest to an empty classroom."""
    guests = []

    def join(once=str, **options):
        guests.append(Guest(server.port, **options))
        once()
        return guests[-1].connect()

    owner.reads("0 of 2 places")
    yield join
    for guest in guests:
        guest.close()


def stepped(guest):
    """Pause, and return the iteration after one more step."""
    guest.until(lambda: guest.iteration() > 0)
    guest.press("Pause")
    guest.the(label="Run")
    time.sleep(0.5)
    before = guest.iteration()
    guest.press("Step")
    guest.until(lambda: guest.iteration() > before)
    return guest.iteration()


def test_a_chain_is_private_survives_a_reload_and_is_freed(server, join):
    for _ in range(4):
        Guest(server.port)  # these open no websocket
    first, second = join(), join(host=NAME)  # as through a proxy on this machine
    assert first.pages() == second.pages() == PAGES
    second.until(lambda: second.iteration() > 0)
    second.slide("alpha", 20)
    second.reads("field › DPGMM")
    second.until(lambda: second.the(name="units-marks")["data"]["text"] == ["α 5"])
    paused_at = stepped(first)
    assert first.the(name="units-marks")["data"]["text"] == []
    second.go("Learn")
    second.until(lambda: any("page=Learn" in each for each in second.received))
    assert not any("page=Learn" in each for each in first.received)
    assert not re.search(r'"attr": ?"busy"', "".join(first.received))

    third = join()
    third.reads(FULL)
    again = join(cookie=first.cookie, once=first.close)
    again.the(label="Run")
    time.sleep(LINGER + 0.3)
    assert (again.iteration(), FULL in third.texts()) == (paused_at, True)

    again.close()
    assert third.pages() == PAGES
    join(cookie=first.cookie).reads(FULL)


def test_a_visitors_newest_tabs_displace_the_oldest(join, owner):
    first = join()
    first.pages()
    others = [join(cookie=first.cookie) for _ in range(3)]
    first.reads("made way for a newer one")
    assert all(each.pages() == PAGES for each in others)
    owner.reads("1 of 2 places")


def test_a_visitor_stores_nothing_and_learns_no_path(join, owner, home):
    def files():
        return {file for file in home.rglob("*") if file.is_file() and "data" not in file.parts}

    eventually(lambda: list(home.glob("data/**/run.json")))  # the owner's
    before, runs = files(), sorted(home.glob("data/*/*"))
    guest = join(path="/?page=Runs")
    stepped(guest)
    guest.change(guest.the(class_name="Select", label="Model")["data"], value="recipe contrast")
    guest.change(guest.the(class_name="Page")["data"], logo=str(home / "field" / "salaries.wav"))
    guest.change(guest.the(class_name="TabMenu")["data"], active=5)
    guest.send("PATCH-DOC", {"events": [{"kind": "ModelChanged"}]})
    guest.go("Evaluate")
    guest.the(css_classes="abx-scores")
    guest.press("Score")
    guest.reads("Raw MFCC")
    guest.until(lambda: guest.the(name="nmi-points")["data"]["nmi"]["shape"] > [1])

    guest.go("Listen")
    gallery = guest.the(class_name="GalleryPiece")["data"]
    cards = guest.until(lambda: gallery["content"].get("cards"))
    guest.ask("GalleryPiece", "name", gallery["content"]["serial"], [cards[0]["unit"]], "mine")
    guest.until(lambda: gallery["notes"].get("notes"))
    guest.ask("PanelsPiece", "panel", "Matches")
    guest.ask("MatchesPiece", "export", "textgrid")
    guest.reads("only the server&amp;#39;s owner can export")
    recording = home / "field" / "allison_02.ogg"
    moved = recording.rename(recording.with_suffix(".moved"))
    try:
        guest.ask("TimelinePiece", "seek", "allison_02")
        guest.until(lambda: any("a recording: moved" in each for each in guest.received))
    finally:
        moved.rename(recording)

    assert (files(), sorted(home.glob("data/*/*"))) == (before, runs)
    assert not list(home.glob("data/**/notes*"))
    everything = guest.html + "".join(guest.received)
    for secret in (
        str(home),
        str(CHECKOUT),
        sys.prefix,
        "salaries",
        "bm90IHNvdW5k",
        "most recent call",
    ):
        place = everything.find(secret)  # pytest takes minutes to explain a failed `not in`
        assert place < 0, everything[place - 200 : place + 200]


def test_in_a_browser_no_address_holds_a_secret(server, join, browser):
    address = f"http://{NAME}:{server.port}"
    assert f"The class joins at http://{NAME} " in server.log.read_text("utf-8")
    mapped = browser.browser_type.launch(
        executable_path=next(filter(None, map(shutil.which, BROWSERS))),
        args=[f"--host-resolver-rules=MAP {NAME} 127.0.0.1", "--no-proxy-server"],
    )
    errors = []

    def opened(url):
        page = mapped.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(PATIENCE * 1000)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.goto(url)
        return Dashboard(page, server)

    def cookies(app):
        return "; ".join(f"{each['name']}={each['value']}" for each in app.page.context.cookies())

    teacher = opened(f"{address}/{server.key}")
    assert "key" not in teacher.page.url
    teacher.reads("invitation", f"Join at http://{NAME} 0 of 2")
    assert teacher.page.get_by_role("tab").count() == 6
    assert teacher.page.locator(".invitation b").bounding_box()["height"] > 45
    assert "Runs" in join(cookie=cookies(teacher)).pages()  # as after a reload
    teacher.page.close()

    student = opened(address)
    student.until(lambda: student.iteration() > 0)
    assert student.page.get_by_role("tab").all_inner_texts() == PAGES
    assert student.page.get_by_role("button", name="Export").count() == 0
    student.slide("alpha", "ArrowRight")
    student.until(lambda: student.data("units-marks", "text") == ["α 2"])
    join(cookie=cookies(student)).pages()  # holds the place, since a reload outlasts LINGER
    student.page.reload()
    student.until(lambda: student.data("units-marks", "text") == ["α 2"])
    student.go("Learn")
    student.page.locator(".learn nav [value=prior]").click()
    student.until(lambda: "lesson" in student.address())
    assert set(student.address()) == {"page", "lesson", "seed"}
    assert errors == []
    mapped.close()
