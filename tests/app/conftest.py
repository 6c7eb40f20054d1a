"""The command line, in this process, and the dashboard, in a server and a browser."""

import json
import os
import shutil
import sys
from contextlib import ExitStack

import pytest
import soundfile
from playwright.sync_api import sync_playwright

from auddash import cli
from engine.corpus.files import demo_folder
from tests.app.driving import Dashboard, launched, serving


@pytest.fixture
def auddash(monkeypatch, capsys):
    """Run a command. Return its JSON or, where it is to fail, its one line of error."""

    def run(*arguments, fails=False, text=False):
        flags = [] if text or fails else ["--json"]
        monkeypatch.setattr(sys, "argv", ["auddash", *map(str, arguments), *flags])
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        out, error = capsys.readouterr()
        if fails:
            assert (stopped.value.code, out, error.count("\n")) == (2, "", 1), error
            return error
        assert (stopped.value.code or 0, error) == (0, "")
        return out if text else json.loads(out)

    return run


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no Chromium on PATH")
    voice = tmp_path_factory.mktemp("microphone") / "voice.wav"
    soundfile.write(voice, *soundfile.read(demo_folder() / "audio" / "allison_01.ogg"))
    microphone = [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={voice}",
    ]
    with sync_playwright() as playwright:
        yield launched(playwright, *microphone, path=path)


@pytest.fixture
def dashboard(browser, tmp_path, monkeypatch):
    """Start `panel serve auddash` and open it. No request may leave, and no error may be logged."""
    monkeypatch.setenv("AUDDASH_DATA", str(tmp_path / "data"))
    with ExitStack() as stack:

        def open_(*arguments, command=None):
            server = stack.enter_context(serving(tmp_path / "server.log", arguments, command))
            return stack.enter_context(Dashboard.opened(browser, server))

        yield open_
