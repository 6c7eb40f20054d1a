"""A restless user, who does everything in a seeded order and seldom waits for the result."""

import random
import re
from collections import Counter
from contextlib import suppress

from playwright.sync_api import TimeoutError as TimedOut

from engine.export.formats import FORMATS
from engine.models.registry import MODELS
from engine.runs.recipes import RECIPES
from tests.app.driving import PATIENCE, Dashboard

MARKS = {
    "Corpus": ".utterances",
    "Discover": ".score-summary",
    "Listen": ".panels",
    "Evaluate": ".evaluate-menu",
    "Runs": ".runs",
    "Learn": ".lessons",
}
"""What each page shows."""
_CHOICES = [kind.label for kind in MODELS.values()] + [
    f"Recipe: {recipe.label}" for recipe in RECIPES.values() if "encoder" not in recipe.front_end
]
_MOST_TABS = 3


def weight(times):
    return lambda action: setattr(action, "weight", times) or action


class Meddler:
    """`app` is the tab in front. Each method with a weight is an action."""

    GLANCE = 4000  # milliseconds for a control that may rightly have gone, as with another corpus

    def __init__(self, browser, server, corpora, seed):
        self.browser, self.server, self.corpora = browser, server, corpora
        self.errors, self.log, self.done, self.missed = [], [], Counter(), Counter()
        self.tabs, self._context = [], None
        self._order, self.rng = random.Random(seed), random.Random(seed)

    @property
    def app(self):
        return self.tabs[-1]

    @property
    def page(self):
        return self.app.page

    def act(self):
        """Do the next thing. The order does not depend on what the page has to offer."""
        actions = [each for each in vars(Meddler).values() if hasattr(each, "weight")]
        (action,) = self._order.choices(actions, [each.weight for each in actions])
        pause, self.rng = (
            self._order.choice([0, 0, 0, 100, 700]),
            random.Random(self._order.random()),
        )
        self.log.append(name := action.__name__)
        try:
            action(self)
            self.done[name] += 1
        except TimedOut as error:
            self.missed[name] += 1
            self.log[-1] += f" (missed: {' '.join(str(error).split())[:200]})"
            self.page.keyboard.press("Escape")
        self.page.wait_for_timeout(pause)

    def leave(self):
        """Close every tab."""
        self._context.close()
        self.tabs, self._context = [], None

    def go(self, name):
        """Turn to a page, which must come whatever else is going on."""
        tab, mark = self.page.get_by_role("tab", name=name), self.page.locator(MARKS[name]).first

        def has_come():
            with suppress(TimedOut):
                if mark.is_visible():
                    return tab.get_attribute("aria-selected") == "true"
                tab.click()
                mark.wait_for()
                return True
            self.page.keyboard.press("Escape")  # a menu may be in the way

        self.app.until(has_come, lambda: f"{name} does not open")

    def any(self, selector):
        """Return one of the elements on screen that fit, once there is one."""
        found = self.page.locator(f"{selector} >> visible=true")
        found.first.wait_for()
        return found.nth(int(self.rng.random() * found.count()))

    def press(self, *names):
        self.app.press(f"(?:{'|'.join(names)})")

    def point_at(self, selector):
        box = self.any(selector).bounding_box() or dict.fromkeys(("x", "y", "width", "height"), 0)
        x, y = (self.rng.uniform(0.15, 0.85) * box[side] for side in ("width", "height"))
        self.page.mouse.move(box["x"] + x, box["y"] + y)

    def export_as(self, format_):
        self.press("Export")
        self.page.locator("li", has_text=FORMATS[format_].rstrip(".")).click()

    @weight(3)
    def slide(self):
        self.go("Discover")
        slider = self.any("[class*=setting-] input")
        for _ in range(self.rng.randint(1, 3)):
            slider.press(self.rng.choice(["ArrowLeft", "ArrowRight", "ArrowRight", "Home", "End"]))

    @weight(3)
    def choose_model(self):
        self.go("Discover")
        self.page.get_by_role("combobox", name="Model").click()
        self.page.locator("li", has_text=re.compile(f"^{self.rng.choice(_CHOICES)}$")).click()

    @weight(3)
    def open_corpus(self):
        self.go("Corpus")
        self.any("input[type=radio]").check()
        self.page.get_by_label("Folder", exact=True).fill(str(self.rng.choice(self.corpora)))
        self.press("Open")

    @weight(1)
    def read_again(self):
        self.go("Corpus")
        self.page.get_by_text("Normalise per speaker").click()
        self.press("Apply")

    @weight(3)
    def reset_or_step(self):
        self.go("Discover")
        for _ in range(self.rng.randint(1, 3)):
            self.press(self.rng.choice(["Reset", "Step"]))

    @weight(3)
    def run_or_pause(self):
        self.press("Run", "Pause")

    @weight(2)
    def look_back(self):
        self.go("Discover")
        for selector in ("[aria-label^='Look back']", ".sizes .bk-Figure"):
            self.point_at(selector)
            self.page.mouse.down()
            self.page.mouse.up()

    @weight(3)
    def score(self):
        self.go(self.rng.choice(["Discover", "Evaluate"]))
        self.press("Score", "Cancel")

    @weight(2)
    def look_at_scores(self):
        self.go("Evaluate")
        self.any(".evaluate-menu button").click()
        self.page.mouse.click(self.rng.uniform(100, 600), self.rng.uniform(250, 600))

    @weight(2)
    def export(self):
        self.export_as(self.rng.choice(list(FORMATS)))

    @weight(3)
    def name_a_unit(self):
        self.go("Listen")
        self.press("Units")
        self.any(".card").click()
        self.page.locator(".unit").get_by_label("Name", exact=True).fill(f"n{len(self.log)}")
        self.page.keyboard.press("Enter")

    @weight(2)
    def search(self):
        self.go("Listen")
        self.point_at("canvas.lanes")
        self.page.mouse.down()
        self.point_at("canvas.lanes")
        self.page.mouse.up()
        for key in ("f", *self.rng.choices(["ArrowDown", "y", "x", "n", "+", "f", " "], k=4)):
            self.page.keyboard.press(key)
            self.page.wait_for_timeout(self.rng.choice([0, 300]))

    @weight(2)
    def listen(self):
        self.go("Listen")
        self.press(self.rng.choice(["Map", "Rebuild"]))
        self.any(".panels button:enabled").click()
        self.page.mouse.click(self.rng.uniform(50, 400), self.rng.uniform(200, 600))

    @weight(4)
    def use_a_run(self):
        self.go("Runs")
        self.any(".runs .row").click()
        self.press(self.rng.choice(["Open", "Open", "Fork", "Use as it is", "Use as the prior"]))

    @weight(2)
    def compare(self):
        self.go("Runs")
        self.any(".runs .row input").click()

    @weight(2)
    def delete_a_run(self):
        self.go("Runs")
        self.any(".runs .row").click()
        self.press("Delete")
        self.press("Delete for good")

    @weight(2)
    def turn_the_page(self):
        self.page.get_by_role("tab", name=self.rng.choice(list(MARKS))).click()

    @weight(1)
    def change_theme(self):
        self.press("Light or dark theme")

    @weight(1)
    def reload(self):
        self.page.reload(timeout=PATIENCE * 1000)
        self.app.until(lambda: self.page.locator(".place h2").count())

    @weight(1)
    def open_tab(self):
        if len(self.tabs) == _MOST_TABS:
            self.tabs.pop(0).page.close()
        if not self._context:
            self._context = self.browser.new_context(viewport={"width": 1366, "height": 768})
            self._context.set_default_timeout(self.GLANCE)
        page = self._context.new_page()
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        page.on("pageerror", lambda error: self.errors.append(f"{error} {error.stack}"))
        page.goto(self.server.url, timeout=PATIENCE * 1000)
        self.tabs.append(Dashboard(page, self.server))
        self.app.until(lambda: page.locator(".place h2").count())

    @weight(2)
    def close_or_change_tab(self):
        self.tabs.insert(0, self.tabs.pop())
        if len(self.tabs) > 1 and self.rng.random() < 0.7:
            self.tabs.pop(0).page.close()
        self.page.bring_to_front()
