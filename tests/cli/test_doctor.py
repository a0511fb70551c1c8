"""`doctor`."""

import json
import os
import sqlite3
from contextlib import closing

import pytest

from session_messaging import Messaging, patch_path
from session_messaging.cli import checks
from session_messaging.hosts.dsh.installer import install
from session_messaging.testing import until
from session_messaging.values import Finding
from tests.cli.support import cli
from tests.support import gone, python_children


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    program(tmp_path / "bin/dsh", "echo 0.2.7")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    install(tmp_path / "home", "web")
    return tmp_path / "home"


def program(path, line):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.with_suffix(".cmd").write_text(f"@{line}\n")  # For Windows.
    path.chmod(0o755)
    return path


def problems(home, *options):
    """Each with its cure."""
    report = json.loads(cli("doctor", "--home", home, "--json", *options, status=1).output)
    found = [finding for finding in report["findings"] if not finding["ok"]]
    assert not report["ok"] and found and all(finding["cure"] for finding in found)
    return "\n".join(f"{finding['text']} {finding['cure']}" for finding in found)


def test_a_running_dsh_is_healthy_and_its_store_is_left_alone(start_dsh):
    rig = start_dsh(installed=True)
    a, b = rig.session("a"), rig.session("b")
    message = rig.send(a, b, "hi")["message_id"]
    until(lambda: rig.state(message) == "read")
    report = cli("doctor", "--home", rig.home).output
    for phrase in (
        "DSH 0.2.1-rc.2",
        "tests were run on",
        "is installed",
        "config is valid",
        "carried a message",
        "Messages: 1 read.",
    ):
        assert phrase in report
    [child] = python_children(rig)
    rig.kill()
    until(lambda: gone(child))  # Its last act is to move the write-ahead log into the store.
    before = (store := rig.home / "session-messaging/messages.db").read_bytes()
    cli("doctor", "--home", rig.home)
    assert store.read_bytes() == before


def test_the_version_of_dsh_and_the_profile(home, tmp_path):
    assert "is unknown to the tests" in cli("doctor", "--home", home).output
    program(tmp_path / "bin/dsh", "echo 0.2.3-alpha.2")
    assert "only imitated" in cli("doctor", "--home", home).output
    program(tmp_path / "bin/dsh", "echo 0.3.0-rc.1")
    found = problems(home, "--profile", "sdk")
    assert "DSH 0.3.0-rc.1" in found and "Run `session-messaging install --profile sdk`" in found
    assert not (home / "profiles/sdk").exists()
    (home / "profiles/web/node_modules/dsh-session-messaging-py/icon.svg").write_text("old")
    assert "differs from this release" in problems(home)
    (home / "profiles/web/package.json").write_text("{}")
    assert "switched off" in problems(home)
    (home / "profiles/web/package.json").write_text("[")
    assert problems(home).count("cannot be read as a profile") == 1


def test_config_is_layered_as_dsh_layers_it(home, tmp_path):
    row = "- {id: session-messaging, config: {%s}}"
    (home / "profiles/web/cordis.patch.yml").write_text(row % "crossWorkspaces: false")
    assert 'Did you mean "crossWorkspace"?' in problems(home)
    (home / "cordis.patch.yml").write_text(row % "maxHops: !!js 2 + 2")
    assert "only DSH can evaluate" in cli("doctor", "--home", home).output
    (patch := tmp_path / "extra.yml").write_text("- {id: session-messaging, disabled: true}")
    assert "is off" in problems(home, "--patch", patch)
    patch.write_text("# nothing")
    assert "Write [] in it" in problems(home, "--patch", patch)
    (home / "cordis.patch.yml").write_text(row % "maxHops: many")
    assert "maxHops" in (found := problems(home, "--profile", "sdk", "--patch", patch_path()))
    assert "not installed" not in found


def test_a_child_that_does_not_work(home, tmp_path):
    note = home / "profiles/web/node_modules/dsh-session-messaging-py/installation.json"
    note.write_text(json.dumps({"python": str(tmp_path / "python")}))
    assert "cannot start" in problems(home)
    program(tmp_path / "python", "echo 'No module named pluggy' >&2; exit 1")
    assert "it exited (1) No module named pluggy" in problems(home)


def test_a_child_that_names_its_own_cure_gets_no_other(home, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import sqlite3; sqlite3.sqlite_version_info = (3, 34, 1)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    found = problems(home)
    assert "needs SQLite 3.35" in found
    assert "Reinstall" not in found


def test_each_row_that_is_on_adds_its_own_findings(home, monkeypatch):
    async def diagnose(config):
        return [Finding(False, f"{config.max_hops} hops \x1b[2J.", "Cure.")]

    monkeypatch.setattr(Messaging, "diagnose", staticmethod(diagnose), raising=False)
    assert "16 hops \\u001b[2J.\n        → Cure." in cli("doctor", "--home", home, status=1).output
    monkeypatch.setattr(Messaging, "diagnose", staticmethod(lambda config: 1 / 0))
    assert "ZeroDivisionError" in problems(home)


def test_a_store_that_is_open_to_others_locked_newer_or_damaged(home, start_embedded, monkeypatch):
    start_embedded().quit()
    store = home / "session-messaging/messages.db"
    store.parent.chmod(0o755)
    monkeypatch.setattr(checks, "LOCK_SECONDS", 0)
    with closing(sqlite3.connect(store)) as other, other:
        other.execute("UPDATE versions SET version = 99")
        found = problems(home)
        assert "is locked" in found
        assert "Other users can enter" in found or os.name == "nt"
    assert "newer release" in problems(home)
    store.write_bytes(damaged := store.read_bytes()[:4096] + b"\xff" * 65536)
    assert "is damaged" in problems(home)
    assert store.read_bytes() == damaged
