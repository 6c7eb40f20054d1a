"""Every lesson, worked through in Chromium as its "Try this" says."""

import re
from urllib.parse import parse_qsl, urlsplit

# Lists whatever sticks out of the screen, its box or the figure.
SPILLS = """(root) => {
  const outside = (box) => (each) => {
    const own = each.getBoundingClientRect(), other = box.getBoundingClientRect()
    return own.right > other.right + 2 || own.left < other.left - 2
      || own.bottom > other.bottom + 2 || own.top < other.top - 2
  }
  const spills = (selector, box) => [...root.querySelectorAll(selector)].filter(outside(box))
  return [
    ...spills("nav button, article > *, .controls > *, dd", root),
    ...spills("svg > text", root.querySelector("svg")),
    ...spills("figcaption span", root.querySelector("figcaption")),
    ...(root.getBoundingClientRect().bottom > innerHeight ? [root] : []),
  ].map((each) => each.textContent)
}"""


class Learner:
    def __init__(self, app):
        self.app, self.page = app, app.page
        self.root = app.page.locator(".learn")

    def find(self, selector):
        return self.root.locator(selector)

    def calm(self):
        self.page.locator('.learn[aria-busy="false"]').wait_for()

    def open(self, name):
        self.find(f"nav [value={name}]").click()
        self.calm()
        self.fits()

    def fits(self):
        assert self.root.evaluate(SPILLS) == []
        markup = re.sub(r'href="[^"]*"', "", self.find(".lesson").inner_html())
        assert re.findall(r"\b(?:NaN|undefined|null)\b", markup) == []

    def press(self, name):
        self.root.get_by_role("button", name=name, exact=True).click()
        self.calm()

    def choose(self, name):
        self.root.get_by_label(name, exact=True).click()
        self.calm()

    def slide(self, name, key):
        self.find(f"input[name={name}]").press(key)
        self.calm()

    def caption(self):
        return " ".join(self.find("figcaption").inner_text().split())

    def reads(self, pattern):
        return self.app.until(lambda: re.search(pattern, self.caption()), self.caption)

    def number(self, pattern):
        return float(self.reads(pattern)[1].replace(",", "").replace("−", "-"))

    def shown(self, css_class):
        return float(re.search(r"[\d.]+", self.find(f"svg .{css_class}").text_content())[0])

    def click(self, selector, index=0):
        box = self.find(selector).nth(index).bounding_box()
        self.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def link(self):
        return dict(parse_qsl(urlsplit(self.page.url).query))


def process(me):
    me.calm()
    me.fits()
    assert me.find("math mfrac").first.bounding_box()["height"] > 30  # set as a fraction
    units = me.number(r"(\d+) units")
    assert me.find(".piece").count() == units
    me.slide("discount", "End")
    assert me.number(r"(\d+) units") > 2 * units
    me.slide("alpha", "End")
    me.slide("frames", "Home")
    me.reads("1 frame made 1 unit,")
    me.fits()


def prior(me):
    me.open("prior")
    before = me.find("svg").inner_html()
    me.press("New draw")
    assert me.find(".gaussian").count() == 9 and me.find("svg").inner_html() != before
    me.slide("nu0", "End")
    me.slide("kappa0", "End")
    assert me.number(r"([\d.]+) times") == 1 and me.number(r"lies ([\d.]+)") < 0.15


def sampler(me):
    me.open("sampler")
    for words in "a Gaussian", "draws its unit", r"two sub-clusters \(240 points\).*R = ":
        me.press("Step")
        me.reads(words)
    while "accepted" not in (before := me.caption()):
        me.press("Step")
        me.app.until(lambda: me.caption() != before)
    assert me.shown("count") == 2
    me.fits()
    me.press("Play")
    me.app.until(lambda: me.shown("iteration") > 1)
    me.press("Fast")
    me.app.until(lambda: me.find(".visits").count() > 1)
    me.choose("Off")
    me.reads("stuck")
    assert me.shown("count") == me.find(".visits").count() == 1

    # Leaving the page stops the chain.
    me.app.go("Runs")
    me.app.until(lambda: "lesson" not in me.link())
    me.app.go("Learn")
    me.root.get_by_role("button", name="Fast").wait_for()
    me.calm()
    iteration = me.shown("iteration")
    me.page.wait_for_timeout(300)
    assert me.shown("iteration") == iteration > 0


def drawing_and_its_link(me):
    me.choose("On")
    me.choose("Draw")
    me.press("Reseed")
    box = me.find(".canvas").bounding_box()
    for x, y in (90, 90), (110, 95), (95, 120), (300, 310), (320, 300), (310, 330), (200, 100):
        me.page.mouse.click(box["x"] + x, box["y"] + y)
    me.app.until(lambda: len(me.link().get("points", "")) == 4 * 7)
    assert me.link()["seed"] == "1"

    def first_move():
        me.calm()
        me.press("Step")
        me.reads("a Gaussian")
        return me.find("svg").inner_html()

    picture = first_move()
    me.page.goto(f"{me.page.url}&alpha=nan&other=kept")
    me.app.go("Learn")
    assert first_move() == picture and me.find(".point").count() == 7
    me.app.until(lambda: "alpha" not in me.link())
    assert me.link()["other"] == "kept"
    me.click("[data-edit=clear]")
    me.reads("Click or drag")


def frames(me):
    me.open("frames")
    with me.app.sounding():
        me.press("Hear john")
    gap, error = me.number(r"lie ([\d.]+)"), me.number(r"([\d.]+)%")
    me.choose("Normalise per speaker")
    me.choose("VTLN")
    assert me.number(r"lie ([\d.]+)") < gap / 2 and me.number(r"([\d.]+)%") < error - 5


def vowels(me):
    me.open("vowels")
    me.press("Fast")
    me.app.until(lambda: me.shown("iteration") > 4)
    me.press("Pause")
    iteration = me.shown("iteration")
    with me.app.sounding():
        me.click("svg [data-play]", 7)
    me.choose("Show the phones")
    assert me.shown("iteration") == iteration and me.number(r"(\d+)%") > 70
    assert me.find("svg").text_content().count("æ") > 30


def segments(me):
    me.open("segments")
    for speaker in "allison", "john":
        me.choose(speaker)
        phones, dpgmm, loop = (me.find(f".tier-{row}").count() for row in (1, 2, 3))
        assert dpgmm > 1.5 * phones and abs(loop - phones) < dpgmm - phones
    with me.app.sounding():
        me.click(".tier-1", 3)


def abx(me):
    me.open("abx")
    assert me.find(".phones").count() == 0
    with me.app.sounding():
        me.press("Hear A, B, X")
    for trial in range(1, 9):
        me.press(f"X is like {'AB'[trial % 2]}")
        me.reads("(Yes|No): X has")
        assert me.find(".mark").count() == 3 * trial
        if trial < 8:
            me.press("Next triplet")
    me.fits()
    me.press("Eight others")
    assert me.find(".mark").count() == 0


def nmi(me):
    me.open("nmi")
    units, plain, symmetric = map(me.shown, ("count", "nmi", "symmetric"))
    me.press("Split all")
    assert me.shown("nmi") >= plain and me.shown("symmetric") < symmetric - 2
    me.press("Undo")
    me.click("[data-edit]", 5)
    me.reads(f"to {units - 1:.0f} units")
    me.press("Merge in pairs")
    assert me.shown("nmi") < plain - 2


def alpha(me):
    """The chains of other values are still running when the server is stopped."""
    me.find("nav [value=alpha]").click()
    me.find("progress").wait_for()

    def counts():
        me.app.until(lambda: len(found()) == 2)
        return found()

    def found():
        return list(map(int, re.findall(r"frames: (\d+) units", me.find("svg").text_content())))

    me.find("input[name=power]").press("Home")
    me.app.until(lambda: me.link().get("power") == "-6")
    few, many = counts()
    me.find("input[name=power]").press("ArrowRight")
    me.find("input[name=power]").press("ArrowRight")
    me.app.until(lambda: "power" not in me.link())
    assert counts()[0] > 1.5 * few and abs(counts()[1] - many) < many / 4
    assert me.find(".margin").count() == sum(counts())
    me.fits()


def test_every_lesson(dashboard):
    app = dashboard()
    app.until(lambda: app.iteration() > 0)
    app.press("Pause")
    app.go("Learn")
    me = Learner(app)
    for lesson in process, prior, sampler, drawing_and_its_link, frames, vowels, segments, abx, nmi:
        lesson(me)
    me.open("words")
    assert me.find("dt").count() > 9
    alpha(me)
