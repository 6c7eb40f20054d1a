"""The stress test: rounds of meddling, each with an audit, and a census after every few."""

import json
import time
from statistics import median
from urllib.request import ProxyHandler, build_opener

from tests.app.auditing import audit
from tests.app.driving import PATIENCE, serving
from tests.app.meddling import Meddler
from tests.studies.made_up import part_of_demo

STOP_SECONDS = 10
_FREEING_SECONDS = 30
_MOST_AT_REST = {"Tab": 0, "Runner": 1, "Speech": 1, "jobs": 2, "Document": 3}
"""The jobs are the chain's and its NMI's. Bokeh and Panel's timers hold some empty documents."""
_SLACK = {"megabytes": 40, "objects": 30_000, "threads": 2}
"""What the last third's median may have over the middle third's. The first third loads kernels."""


def stress(browser, folder, *, seed, seconds, actions=20, rounds=3, say=lambda line: None):
    """Go on for about so long, and for one round at least. Return the user."""
    corpora = [
        part_of_demo(folder / name, f"{speakers}*_0[1-6]")
        for name, speakers in (("left", "[ac]"), ("right", "[jl]"))
    ]
    command = ["tests.app.counted", "serve", str(corpora[0]), "--no-browser"]
    with serving(folder / "server.log", command=command) as server:
        user, censuses, began = Meddler(browser, server, corpora, seed), [], time.monotonic()
        try:
            while not censuses or time.monotonic() < began + seconds:
                user.open_tab()
                for _ in range(rounds):
                    _round(user, actions)
                    if time.monotonic() > began + seconds:
                        break
                user.press("Run")  # so that the tabs are closed, and the server stopped, at work
                user.leave()
                censuses.append(_census(server))
                minutes = (time.monotonic() - began) / 60
                say(f"{minutes:5.1f} min, {len(user.log):4} actions: {censuses[-1]}")
        except Exception as error:
            error.add_note("The last actions: " + "\n  ".join(user.log[-actions:]))
            if user.tabs:
                user.page.screenshot(path=folder / "failure.png", timeout=PATIENCE * 1000)
            raise
        stopping = time.monotonic()
    assert time.monotonic() - stopping < STOP_SECONDS, "the server was slow to stop"
    assert "Traceback" not in (log := server.log.read_text(encoding="utf-8")), log
    check_level(censuses)
    for name, missed in user.missed.items():
        assert missed <= 3 + user.done[name], f"{name} mostly finds its controls gone"
    return user


def _round(user, actions):
    for _ in range(actions):
        user.act()
        _check_quiet(user)
    audit(user)
    _check_quiet(user)


def _check_quiet(user):
    assert "Traceback" not in (log := user.server.log.read_text(encoding="utf-8")), log
    assert user.errors == [], user.errors


def _census(server):
    """Return what the server holds, once that is one chain and nothing of any tab."""
    deadline = time.monotonic() + _FREEING_SECONDS
    while True:
        with build_opener(ProxyHandler({})).open(f"{server.url}census") as answer:
            census = json.load(answer)
        if all(census[name] <= most for name, most in _MOST_AT_REST.items()):
            return census
        assert time.monotonic() < deadline, f"with no tab open, the server holds {census}"


def check_level(censuses):
    """Fail if memory or threads have gone on growing."""
    if third := len(censuses) // 3:
        for name, slack in _SLACK.items():
            values = [census[name] for census in censuses]
            growth = median(values[-third:]) - median(values[-2 * third : -third])
            assert growth <= slack, f"{name} grew: {values}"
