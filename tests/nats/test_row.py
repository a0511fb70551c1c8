"""The row itself: its settings, and what it leaves alone."""

import asyncio
import socket
import subprocess
import sys
from importlib.metadata import requires, version

import pytest

from chaos.nats_server import connected
from session_messaging.config.settings import make_config
from session_messaging.remote.nats import Nats
from session_messaging.testing import until


def test_with_the_row_off_the_client_is_not_imported():
    code = (
        "import sys; from session_messaging.hosts.dsh.manifest import render; render();"
        "print('session_messaging.remote.nats' in sys.modules, 'nats' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["True", "False"]


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"servers": ["http://127.0.0.1"]}, "must look like nats://"),
        ({"servers": [""]}, "must look like nats://"),
        ({"servers": ["nats://token@127.0.0.1"]}, "credentialsFile"),
        ({"machine": "My.Laptop"}, "1 to 40 of a-z"),
        ({"keyFile": "key.pem"}, 'needs "certFile"'),
    ],
)
def test_bad_settings(settings, problem):
    with pytest.raises(ValueError, match=problem):
        make_config(Nats, settings)


def test_the_name_defaults_to_the_host_name(monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "Li's-Mac.local")
    assert make_config(Nats, {}).name == "li-s-mac"


def test_the_client_whose_private_members_are_used_is_pinned_to_the_one_tested():
    assert f"nats-py[nkeys]=={version('nats-py')}; extra == 'nats'" in requires("session-messaging")


def test_with_no_server_or_no_extra_only_this_row_fails(start_embedded, rows, monkeypatch):
    rig = start_embedded({"nats": {}})
    assert rig.app.runtime.rows[-1].fault.code == "nats_no_server"
    monkeypatch.setitem(sys.modules, "nats", None)
    rig.configure(rows("home"))
    assert 'its "nats" extra' in rig.app.runtime.rows[-1].fault.text
    assert rig.send(rig.session("A"), rig.session("B"), "local")["outcome"] == "started"


def test_a_server_that_never_answers_holds_up_nothing(machine, server):
    with server.cable() as cable:
        cable.stall()
        rig = machine("home", servers=[cable.url])
        assert rig.send(rig.session("A"), rig.session("B"), "local")["outcome"] == "started"
        assert rig.query("SELECT connected, problem FROM nats_home") == [(0, "")]


def test_switching_it_off_leaves_no_task_and_no_connection(start_embedded, rows, server):
    with server.cable() as cable:
        rig = start_embedded({})
        rig.idle()
        before = len(rig.look(asyncio.all_tasks))
        rig.configure(rows("home", servers=[cable.url]))
        connected(rig)
        assert len(cable.connections) == 2
        rig.configure({})
        until(lambda: len(rig.look(asyncio.all_tasks)) <= before and not cable.connections)
