"""Only the owner gets the workbench. Every server here listens on loopback alone."""

import re
import shutil
import sys
from types import SimpleNamespace

import pytest

from auddash.state import access
from engine.corpus.files import demo_folder
from tests.app.driving import serving
from tests.app.visiting import Guest


def session(
    peer="127.0.0.1", host="localhost:5006", uri="/auddash", headers=(), key=None, cookies=()
):
    request = SimpleNamespace(
        connection=SimpleNamespace(context=SimpleNamespace(address=(peer, 40_000))),
        host=host,
        uri=uri,
        path=uri.partition("?")[0],
        headers=dict(headers),
        cookies=dict(cookies),
        arguments={"key": [key.encode()]} if key else {},
    )
    return SimpleNamespace(request=request)


@pytest.mark.parametrize("given", [{}, {"peer": "::1", "host": "[::1]:80"}, {"uri": "/auddash/ws"}])
def test_a_browser_on_this_machine_is_the_owner(given):
    assert access.is_owner(session(**given))


@pytest.mark.parametrize(
    "given",
    [
        {"peer": "192.0.2.7"},
        {"peer": "192.0.2.7", "uri": "/auddash/ws", "headers": {"X-Real-Ip": "127.0.0.1"}},
        {"host": "rebound.example:5006"},
        {"host": "localhost.example"},
        {"headers": {"X-Forwarded-For": "192.0.2.7"}},
        {"uri": "/auddash?bokeh-session-id=chosen"},
        {"uri": "/auddash?bokeh-token=chosen"},
        {"uri": "/auddash/autoload.js?bokeh-autoload-element=1"},
    ],
)
def test_anyone_else_is_a_visitor(given):
    assert not access.is_owner(session(**given))


@pytest.mark.parametrize("flag", ["--allow-websocket-origin=lab.example", "--allow-web=*", None])
def test_once_other_origins_are_allowed_only_the_key_makes_an_owner(monkeypatch, flag):
    if flag:
        monkeypatch.setattr(sys, "orig_argv", ["python", "panel", "serve", "auddash", flag])
    else:
        monkeypatch.setenv("BOKEH_ALLOW_WS_ORIGIN", "lab.example")
    assert not access.is_owner(session())
    assert not access.is_owner(session(key="guess"))
    assert access.is_owner(session(peer="192.0.2.7", host="lab.example", key=access.KEY))


def test_the_owner_is_known_again_by_a_cookie(monkeypatch):
    monkeypatch.setattr(access, "other_origins", ["localhost:8000"])  # a proxy's, perhaps
    assert access.is_owner(session(cookies={access.OWNER_COOKIE: access.KEY}))
    assert not access.is_owner(session(cookies={access.OWNER_COOKIE: "guess"}))
    assert not access.is_owner(session())


def test_a_visitor_keeps_an_id_except_in_a_session_that_another_may_have_chosen():
    known = access.visitor_id(session())
    cookies = {access.VISITOR_COOKIE: known}
    assert access.visitor_id(session(cookies=cookies)) == known != access.visitor_id(session())
    assert access.visitor_id(session(cookies=cookies, uri="/?bokeh-session-id=chosen")) != known
    assert access.visitor_id(session(cookies={access.VISITOR_COOKIE: "1"})) != "1"


def test_under_panel_serve_a_visitor_gets_the_demo_and_never_the_owners_corpus(tmp_path):
    (corpus := tmp_path / "secret-language").mkdir()
    shutil.copy(demo_folder() / "audio" / "allison_01.ogg", corpus / "secret-word.ogg")
    with serving(tmp_path / "log", ["--allow-websocket-origin=*", "--args", corpus]) as server:
        guest = Guest(server.port, "/auddash").connect()
        guest.reads("demo › DPGMM")
        assert guest.pages() == ["Discover", "Listen", "Evaluate", "Learn"]
        key = re.search(r"\?key=\S+", server.log.read_text(encoding="utf-8"))[0]
        owner = Guest(server.port, f"/auddash{key}").connect()
        owner.reads("secret-language › DPGMM")
        assert "Runs" in owner.pages()
        assert "secret-" not in guest.html + "".join(guest.received)
