"""The bridge's Python child."""

import json
import shutil
from pathlib import Path

from session_messaging import Refusal, patch_path
from session_messaging.testing import Call, until
from tests.support import gone, python_children, refused


def answered(rig, session, tool="session_list"):
    try:
        return rig.call(session, tool)
    except Refusal:
        return None


def test_a_killed_child_is_restarted_and_loses_nothing(start_dsh):
    rig = start_dsh()
    sender, recipient = rig.session("A"), rig.session("B")
    rig.busy(recipient)
    messages = [rig.send(sender, recipient, body, "queue")["message_id"] for body in ("one", "removed", "two")]
    [child] = python_children(rig)

    child.suspend()  # So that the removal and the reads all happen unseen.
    rig.remove(recipient, messages[1])
    rig.model.resume(recipient)
    until(lambda: rig.model.seen(recipient, "two"))
    child.kill()

    until(lambda: [rig.state(message) for message in messages] == ["read", "failed", "read"])
    rig.idle()
    assert rig.received(recipient) == ["one", "two"]
    assert len(rig.notices(sender)) == 1


def test_the_child_outlives_neither_dsh_nor_its_row(start_dsh):
    rig = start_dsh(installed=True)
    for end in (lambda: rig.configure({"session-messaging": None}), rig.quit, rig.kill):
        rig.call(rig.session("A"), "session_list")
        [child] = python_children(rig)

        end()

        assert until(lambda: gone(child))  # noqa: B023
        rig.quit()
        rig.patch.write_text("[]")
        rig.start()


def test_when_python_cannot_start_dsh_carries_on_and_tools_give_the_cause(start_dsh, tmp_path):
    installation = Path(patch_path()).with_name("installation.json")
    real = json.loads(installation.read_text())["python"]
    python = tmp_path / "python"
    installation.write_text(json.dumps({"python": str(python)}))
    rig = start_dsh()
    session = rig.session("A")
    rig.model.scripts[session] = lambda step: (
        "delegate" in step.text and Call("subagent", description="help", prompt="be a helper")
    )

    with refused("python_down", "ENOENT", "restarted"):
        rig.call(session, "session_list")
    rig.prompt(session, "delegate")
    [helper] = until(lambda: [step for step in rig.model.steps if step.session != session])
    assert "session_list" in rig.model.steps[0].tools
    assert not [name for name in helper.tools if name.startswith("session_")]

    python.write_text(f'#!/bin/sh\nexec "{real}" "$@"\n')
    python.chmod(0o700)
    assert until(lambda: answered(rig, session), 60)


def test_switching_a_row_loads_edited_code(start_dsh, tmp_path, monkeypatch):
    site = shutil.copytree(Path(__file__).parents[1] / "third_party", tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=":")
    row = {"id": "word-filter", "name": "dsh-session-messaging-py/plugin", "config": {"bannedWords": ["a", "b"]}}
    rig = start_dsh(installed=True)
    session = rig.session("A")

    def switch_on_and_ask():
        rig.patch.write_text(json.dumps([{"insert": [row]}]))
        return until(lambda: answered(rig, session, "banned_words")).text

    assert switch_on_and_ask() == "a, b"
    module = site / "word_filter.py"
    module.write_text(module.read_text().replace('", ".join', '" and ".join'))
    rig.configure({})
    assert switch_on_and_ask() == "a and b"


def test_a_hung_child_is_restarted(start_dsh):
    rig = start_dsh()
    sender, recipient = rig.session("A"), rig.session("B")
    rig.call(sender, "session_list")
    [child] = python_children(rig)

    child.suspend()
    with refused("cut_short", "stopped answering", "may have taken effect"):
        rig.call(sender, "session_list")

    assert until(lambda: gone(child))
    assert rig.send(sender, recipient, "hello")["outcome"] == "started"


def test_a_child_that_cannot_be_configured_is_restarted(start_dsh, tmp_path):
    broken = tmp_path / "broken"
    broken.touch()
    (tmp_path / "sitecustomize.py").write_text(
        "import os\n"
        f"if os.path.exists({str(broken)!r}):\n"
        "    from session_messaging.hosts.dsh.profile import Profile\n"
        "    Profile.layers = lambda *_: 1 / 0\n"
    )
    rig = start_dsh(env={"PYTHONPATH": str(tmp_path)})
    session = rig.session("A")

    with refused("python_down", "could not apply its settings", "ZeroDivisionError"):
        rig.call(session, "session_list")

    broken.unlink()
    assert until(lambda: answered(rig, session), 60)


def test_a_stray_file_beside_the_manifest_does_no_harm(start_dsh):
    generated = Path(patch_path()).parent / "plugin/session_messaging/hosts/dsh/bridge/generated"
    for name in (".DS_Store", "._bridge.json"):
        (generated / name).write_bytes(b"\0\0\0\1Bud1")
    rig = start_dsh()

    assert rig.call(rig.session("A"), "session_list").value["sessions"] == []
