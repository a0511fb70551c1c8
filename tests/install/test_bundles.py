"""`dsh plugin add` with each kind of source, on machines with each kind of Python. Each test builds an environment."""

import json
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import psutil

from session_messaging.testing import DshRig, dsh_process, until
from session_messaging.testing.fixtures import Start
from tests.cli.support import cli
from tests.install.support import (
    BUILD_SECONDS,
    PYTHON,
    UV,
    commit,
    copy_of_tree,
    delivers,
    dsh_plugin,
    edit,
    fault,
    machine,
    offline,
    parts,
    run,
)

PLUGIN = """
from session_messaging import Result, tool

class Greeter:
    def __init__(self, context, config): ...

    @tool("Say hello.")
    async def greet(self, caller) -> Result:
        return Result("你好")
"""
PLUGIN_PROJECT = """
[project]
name = "greeter"
version = "1"
dependencies = ["session-messaging"]
entry-points.session_messaging.greeter = "greeter:Greeter"
"""


def test_a_git_url_with_only_uv_from_no_network_to_upgrade_and_removal(tmp_path: Path, start_dsh: Start) -> None:
    home, source = tmp_path / "家 home", copy_of_tree(tmp_path / "source")
    offline(home, True)
    dsh_plugin(home, "add", commit(source))
    env = machine(tmp_path / "bin", uv=UV) | {"VIRTUAL_ENV": sys.prefix}
    rig = start_dsh(home=home, patches=[], env=env)
    assert isinstance(rig, DshRig)
    a, b = rig.session("a"), rig.session("b")
    until(lambda: "could not be downloaded. Check the network" in fault(rig, a))
    assert str(home / "session-messaging" / "python" / "core.log") in fault(rig, a)
    offline(home, False)
    delivers(rig, a, b, "first")
    assert (home / "session-messaging").stat().st_mode & 0o777 == 0o700

    assert not parts(home, "hapi")
    offline(home, True)
    rig.configure({"hapi": {}})
    until(lambda: "hapi.log" in fault(rig, a, "list_peers"))
    assert fault(rig, a, "list_peers").startswith("[packages_missing]")
    delivers(rig, a, b, "while an extra is missing")
    offline(home, False)
    rig.configure({})
    rig.configure({"hapi": {}})
    until(lambda: not fault(rig, a, "list_peers"), BUILD_SECONDS)
    assert (parts(home, "hapi")[0] / "socketio").is_dir() and not parts(home, "nats")

    rig.quit()
    old = parts(home, "core")
    edit(source / "pyproject.toml", '\nversion = "', '\nversion = "9.')
    commit(source)
    dsh_plugin(home, "update", "dsh-session-messaging-py")
    rig.start()
    delivers(rig, a, b, "after the upgrade")
    [new] = set(parts(home, "core")) - set(old)
    assert list(new.glob("session_messaging-9.*.dist-info"))

    rig.quit()
    dsh_plugin(home, "remove", "dsh-session-messaging-py")
    rig.start()
    assert "session_list" in fault(rig, a) and not psutil.Process(rig.dsh.process.pid).children()
    assert rig.query("SELECT count(*) FROM messages WHERE kind = 'message'") == [(3,)]


def test_a_tgz_with_no_python_and_then_desktops_own_with_pip(tmp_path: Path, start_dsh: Start, monkeypatch) -> None:
    def started_in_a_project(prefix: str) -> str:
        Path(folder := tempfile.mkdtemp(prefix=prefix), ".env").write_text("PIP_NO_INDEX=1")
        return folder

    monkeypatch.setattr(dsh_process, "tempfile", SimpleNamespace(mkdtemp=started_in_a_project))
    home, source = tmp_path / "home", copy_of_tree(tmp_path / "source")
    (source / "README.md").unlink()
    dsh_plugin(home, "add", source / json.loads(run("npm", "pack", "--json", cwd=source))[0]["filename"])
    (home / ".env").write_text(f"PIP_LOG={tmp_path / 'pip.log'}")
    rig = start_dsh(home=home, patches=[], env=machine(tmp_path / "bin"))
    assert rig.js("return process.env.PIP_NO_INDEX") == "1"
    a, b = rig.session("a"), rig.session("b")
    assert "no Python 3.11 or newer was found. Install Python" in fault(rig, a)
    assert "The private Python environment is not built" in cli("doctor", "--home", home, status=1).output

    desktop = home / "dsh-runtimes/dsh-primary-runtime/dependencies/python/bin/python3"
    desktop.parent.mkdir(parents=True)
    desktop.symlink_to(PYTHON)
    delivers(rig, a, b, "hello")
    [core] = parts(home, "core")
    assert (core / "used-by.txt").read_text() == str(desktop)
    assert "pluggy" in (tmp_path / "pip.log").read_text()  # The home's .env counts, and the project's does not.
    assert not (core / "session_messaging").exists()


def test_a_folder_with_a_system_python_runs_edited_code_and_the_users_plugins(tmp_path: Path, start_dsh: Start) -> None:
    home, source, plugin = tmp_path / "home", copy_of_tree(tmp_path / "source"), tmp_path / "greeter"
    dsh_plugin(home, "add", source)
    rig = start_dsh(home=home, patches=[], env=machine(tmp_path / "bin", python3=PYTHON, uv=UV))
    a, b = rig.session("a"), rig.session("b")
    delivers(rig, a, b, "hello")

    with (source / "plugin/session_messaging/messaging/listing.py").open("a") as code:
        code.write("\nraise SystemExit('edited code ran')\n")
    assert not fault(rig, a)
    rig.configure({"session-messaging": None})
    rig.patch.write_text("[]")
    until(lambda: "edited code ran" in fault(rig, a))
    edit(source / "plugin/session_messaging/messaging/listing.py", "raise SystemExit", "")

    plugin.mkdir()
    (plugin / "greeter.py").write_text(PLUGIN, encoding="utf-8")
    (plugin / "pyproject.toml").write_text(PLUGIN_PROJECT)
    (home / "session-messaging" / "plugins.txt").write_text(f"{plugin}\n")
    rig.patch.write_text("- insert: [{id: greeter, name: dsh-session-messaging-py/plugin}]")
    until(lambda: not fault(rig, a, "greet"), BUILD_SECONDS)

    edit(source / "plugin/session_messaging/hosts/dsh/private/constraints.txt", "\nattrs==", "\n\nattrs==")
    rig.restart()
    until(lambda: not fault(rig, a, "greet"), BUILD_SECONDS)
    assert rig.call(a, "greet").text == "你好"
    assert len(parts(home, "core")) == len(parts(home, "plugins")) == 2
    report = cli("doctor", "--home", home).output
    assert f"starts with {tmp_path / 'bin/python3'}, and carried" in report and "greeter is not checked" in report
