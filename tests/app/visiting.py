"""A visitor without a browser: it speaks Bokeh's protocol over a real websocket, on loopback."""

import asyncio
import json
import re
import threading
from collections import defaultdict
from functools import cache
from http.client import HTTPConnection

from tornado.httpclient import HTTPRequest
from tornado.websocket import websocket_connect

from tests.app.driving import PATIENCE

NAME = "class.test"


@cache
def _loop():
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def _plain(value, models):
    """Undo Bokeh's encoding. A model becomes its attributes, which later patches change."""
    if isinstance(value, list):
        return [_plain(each, models) for each in value]
    if not isinstance(value, dict):
        return value
    if value.get("type") == "map":
        return {key: _plain(each, models) for key, each in value.get("entries", ())}
    if "id" in value and value.get("type", "object") == "object":
        model = models[value["id"]]
        model["id"] = value["id"]
        model.update({k: _plain(each, models) for k, each in value.get("attributes", {}).items()})
        return model
    return value


def _encoded(value):
    if isinstance(value, dict) and set(value) != {"id"}:
        return {"type": "map", "entries": [[key, _encoded(each)] for key, each in value.items()]}
    return [_encoded(each) for each in value] if isinstance(value, list) else value


class Guest:
    """Fetches the page as it is made. Another guest's `cookie` makes it the same browser."""

    def __init__(self, port, path="/", *, cookie="", host=None):
        self._port, self._path = port, path.partition("?")[0].rstrip("/")
        self._headers = {"Host": host or f"{NAME}:{port}", "Cookie": cookie}
        connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
        connection.request("GET", path, headers=self._headers)
        self.html = connection.getresponse().read().decode()
        connection.close()
        self.cookie = "".join(re.findall(r'document\.cookie = "(.*?)"', self.html))
        self.models, self.received = defaultdict(dict), []
        self.keeps_all, self.patience = True, PATIENCE
        self._news = threading.Condition()

    def connect(self):
        token = re.search(r'"token":\s*"(.*?)"', self.html)[1]
        headers = self._headers | {"Origin": f"http://{self._headers['Host']}"}
        request = HTTPRequest(
            f"ws://127.0.0.1:{self._port}{self._path}/ws", headers=headers, request_timeout=PATIENCE
        )

        async def open_():
            self._socket = await websocket_connect(
                request, on_message_callback=self._read, subprotocols=["bokeh", token]
            )

        asyncio.run_coroutine_threadsafe(open_(), _loop()).result()
        self.until(lambda: self.received)
        self.send("PULL-DOC-REQ", {})
        self.until(lambda: self.models)
        self.event("document_ready")
        return self

    def close(self):
        _loop().call_soon_threadsafe(self._socket.close)

    def _read(self, frame):
        if not isinstance(frame, str):
            return
        with self._news:
            if self.keeps_all:
                self.received.append(frame)
            content = json.loads(frame)
            _plain(content.get("doc", {}).get("roots"), self.models)
            for event in content.get("events", ()):
                if event["kind"] == "ModelChanged":
                    new = _plain(event["new"], self.models)
                    self.models[event["model"]["id"]][event["attr"]] = new
                elif event["kind"] == "ColumnDataChanged":
                    self.models[event["model"]["id"]]["data"] = _plain(event["data"], self.models)
            if "events" in content or "doc" in content or not self.models:
                self._news.notify_all()

    def until(self, condition):
        with self._news:
            found = self._news.wait_for(condition, self.patience)
            assert found, re.sub("&lt;.*?&gt;", "", self.texts())
            return found

    def send(self, kind, content):
        def write():
            for part in ({"msgid": "1", "msgtype": kind}, {}, content):
                self._socket.write_message(json.dumps(part))

        _loop().call_soon_threadsafe(write)

    def change(self, model, **values):
        about = {"kind": "ModelChanged", "model": {"id": model["id"]}}
        events = [about | {"attr": name, "new": new} for name, new in values.items()]
        with self._news:
            model.update(values)
        self.send("PATCH-DOC", {"events": events})

    def event(self, name, model=None, **values):
        values |= {"model": {"id": model["id"]}} if model else {}
        data = {"type": "event", "name": name, "values": _encoded(values)}
        sent = {"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": data}
        self.send("PATCH-DOC", {"events": [sent]})

    def find(self, **wanted):
        """Return the newest model with these attributes, which a component keeps in its `data`."""

        def fits(model):
            own = model | model["data"] if "class_name" in model else model
            return all(
                value in own.get(name, ()) if name == "css_classes" else own.get(name) == value
                for name, value in wanted.items()
            )

        with self._news:
            return next(filter(fits, reversed(self.models.values())), None)

    def the(self, **wanted):
        return self.until(lambda: self.find(**wanted))

    def texts(self):
        with self._news:
            return " ".join(
                m["text"] for m in self.models.values() if isinstance(m.get("text"), str)
            )

    def reads(self, words):
        self.until(lambda: words in self.texts())

    def place(self):
        """Return the header's words."""
        self._place = getattr(self, "_place", None) or self.the(css_classes="place")
        return self._place.get("text", "")

    def iteration(self):
        found = re.search(r"iteration ([\d,]+)", self.place())
        return int(found[1].replace(",", "")) if found else -1

    def click(self, button):
        self.event("dom_event", button, node="click", data={})

    def press(self, label):
        self.click(self.the(class_name="Button", label=label))

    def slide(self, setting, stop):
        self.change(
            self.the(css_classes=f"setting-{setting}")["data"], value=stop, value_throttled=stop
        )

    def ask(self, piece, act, *values):
        self.event(
            "data_event", self.the(class_name=piece), data={"act": act, "with": list(values)}
        )

    def pages(self):
        items = self.the(class_name="TabMenu")["data"]["items"]
        return [each["label"] if isinstance(each, dict) else each for each in items]

    def go(self, page):
        self.change(self.the(class_name="TabMenu")["data"], active=self.pages().index(page))
