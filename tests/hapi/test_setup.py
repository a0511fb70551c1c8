"""Naming a hub, keeping its secrets, and carrying on without it."""

import asyncio
import json
import logging
import random
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from session_messaging.remote.hapi import Hapi
from session_messaging.remote.hapi.client import Hub
from session_messaging.remote.hapi.config import Access, Config
from session_messaging.remote.hapi.connection import Connection
from session_messaging.testing import until
from tests.hapi.space import ping
from tests.support import refused

SECRET = "hunter2"


@contextmanager
def serving(status, headers=(), body=b""):
    """A loopback server that gives every request the same answer."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send_response(status)
            for header in (*headers, ("Content-Length", len(body))):
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("row", "variables", "code", "phrase"),
    [
        ({"apiUrl": f"http://me:{SECRET}@127.0.0.1:1"}, {}, "invalid_config", '"apiUrl" must be'),
        ({}, {"HAPI_API_URL": f"127.0.0.1:1/?token={SECRET}"}, "bad_args", "HAPI_API_URL must be"),
        ({"apiUrl": "http://127.0.0.1:1"}, {}, "bad_args", "CLI_API_TOKEN"),
        ({"apiUrl": "http://127.0.0.1:1"}, {"CLI_API_TOKEN": f"{SECRET}\nX: y"}, "bad_args", "malformed"),
        ({"apiUrl": "http://127.0.0.1:1", "tokenFile": SECRET}, {}, "bad_args", "cannot be read"),
        (
            {"apiUrl": "http://127.0.0.1:1"},
            {"CLI_API_TOKEN": "t", "HAPI_EXTRA_HEADERS_JSON": SECRET},
            "bad_args",
            "JSON",
        ),
        ({"publish": True}, {}, "bad_args", "no HAPI hub is named"),
    ],
)
def test_a_bad_setup_is_explained_and_leaves_messaging_on(
    start_embedded, monkeypatch, caplog, row, variables, code, phrase
):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    rig = start_embedded({"hapi": row})
    a, b = rig.session("a"), rig.session("b")
    with refused(code, phrase) as caught:
        ping(rig, a, b, "never a local session in place of the hub's")
    assert SECRET not in caught.value.text + caplog.text
    assert rig.send(a, b, "hi")["outcome"] == "started"


def test_a_missing_extra_comes_with_its_cure(start_embedded, space, monkeypatch):
    monkeypatch.setitem(sys.modules, "socketio", None)
    rig = start_embedded(space.row())
    with refused("missing_extra", 'its "hapi" extra'):
        rig.call(rig.session("a"), "list_peers")


def test_secrets_go_to_the_hub_and_nowhere_else(start_embedded, space, cable, monkeypatch, caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    monkeypatch.delenv("CLI_API_TOKEN")
    monkeypatch.setenv("HAPI_EXTRA_HEADERS_JSON", json.dumps({"Cookie": f"gate={SECRET}"}))
    (tmp_path / "token").write_text(f"{space.token}\r\n")
    rig = start_embedded(space.row(apiUrl=cable.url, tokenFile=str(tmp_path / "token"), publish=True, trust=True))
    a = rig.session("a")
    space.write(space.published("a"), "hi")
    until(lambda: rig.received(a))
    shown = str(rig.call(a, "list_peers"))
    cable.unplug()
    with refused("unavailable") as caught:
        rig.call(a, "list_peers")
    until(lambda: "HAPI hub" in caplog.text)
    rig.quit()

    assert b"GET /socket.io/" in cable.sent
    assert cable.sent.count(f"Cookie: gate={SECRET}".encode()) == cable.sent.count(b" HTTP/1.1\r\n")
    stored = b"".join(path.read_bytes() for path in rig.home.rglob("*") if path.is_file()).decode("latin-1")
    for secret in (SECRET, space.hub.secret, "eyJ"):
        assert secret not in shown + caught.value.text + caplog.text + stored


def test_the_row_says_when_the_hub_is_down_and_stops_once_it_is_back(start_embedded, space, cable):
    rig = start_embedded(space.row(apiUrl=cable.url, publish=True))
    rig.session("a")
    space.published("a")

    def troubles():
        return rig.look(rig.app.runtime.hooks.row_troubles)

    cable.unplug()
    (trouble,) = until(troubles)
    assert "HAPI hub" in trouble.text.en
    assert "是否在运行" in trouble.text.zh
    cable.unplugged = False
    until(lambda: not troubles())


async def test_no_redirect_is_followed(cable):
    with serving(307, [("Location", f"{cable.url}/api/auth")]) as url:
        hub = Hub(Access(url, SECRET, {"X-Gate": SECRET}))
        async with hub.http:
            with refused("unavailable", "redirects"):
                await hub.sessions()
            with refused("unavailable", "redirects"):
                async with Connection(hub, "id", print, print).connected():
                    pass
    assert not cable.sent


@pytest.mark.parametrize(
    ("status", "body"),
    [(404, b"<html>"), (502, b"{}"), (200, b"[" * 100_000), (200, b"\xff"), (500, f'{{"error": "{SECRET}"}}'.encode())],
    ids=["page", "gateway", "nested", "binary", "echo"],
)
async def test_what_is_not_a_hubs_answer_settles_nothing(status, body):
    with serving(status, body=body) as url:
        hub = Hub(Access(url, SECRET, {}))
        async with hub.http:
            for ask in (hub.session("id"), hub.after("id", 0, 1)):
                with refused("unavailable") as caught:
                    await ask
                assert SECRET not in caught.value.text


def test_a_hub_that_hangs_holds_up_no_local_message(start, space, cable):
    """Start-up and the local exchange both end while the hub has yet to answer anything."""
    cable.stall()
    rig = start(space.row(apiUrl=cable.url, publish=True))
    a, b = rig.session("a"), rig.session("b")
    with ThreadPoolExecutor() as pool:
        listing = pool.submit(rig.call, a, "list_peers")
        until(lambda: b"/api/auth" in cable.sent)
        assert rig.send(a, b, "local")["outcome"] == "started"
        until(lambda: rig.received(b) == ["local"])
        assert not listing.done()
        cable.cut()
        with refused("unavailable"):
            listing.result()
    space.published("b")


def test_switching_off_leaves_no_task_or_connection(start_embedded, space, cable):
    rig = start_embedded({})
    rig.session("a")
    before = len(rig.look(asyncio.all_tasks))
    rig.configure(space.row(apiUrl=cable.url, publish=True))
    space.published("a")
    cable.stall()
    rig.configure({})
    until(lambda: len(rig.look(asyncio.all_tasks)) <= before and not cable.connections)


def test_a_reload_ends_whatever_the_connections_are_doing(start_embedded, space):
    rig, chance = start_embedded({}), random.Random(1)
    for number in range(8):
        rig.session(str(number))
    for number in range(60):
        bound = {"session-messaging": {"crossWorkspace": number % 3 != 1}}
        rig.configure(bound | space.row(publish=True, trust=number % 2 == 0))
        time.sleep(chance.random() / 20)
    until(lambda: len(space.active()) == 8)


async def test_doctor(space, cable, monkeypatch):
    async def verdict(**config):
        [finding] = await Hapi.diagnose(Config(**config))
        assert finding.ok != bool(finding.cure)
        return finding.ok, finding.text

    assert await verdict() == (True, "No HAPI hub is named, so the peer tools reach local sessions.")
    assert await verdict(publish=True) == (False, "publish is on, but no HAPI hub is named.")
    assert await verdict(api_url=cable.url) == (True, f"The HAPI hub at {cable.url} answers and accepts the token.")
    monkeypatch.setenv("CLI_API_TOKEN", "wrong")
    assert await verdict(api_url=cable.url) == (False, f"The HAPI hub at {cable.url} rejects the token.")
    cable.unplug()
    assert "does not answer" in (await verdict(api_url=cable.url))[1]
