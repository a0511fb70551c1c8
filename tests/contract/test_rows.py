"""Rows, their config, and a third party's plugin."""

import os
from pathlib import Path

import pytest

from session_messaging.testing import until
from tests.support import listed, main, refused

OURS = ["session_create", "session_list", "session_send_message"]


def offered(rig, session):
    """The tools in the session's next model request, without the one that an imitated DSH release has of its own."""
    before = len(rig.model.seen(session))
    rig.prompt(session, "what can you do?")
    step = until(lambda: rig.model.seen(session)[before:])[0]
    if "DSH's own." in str(step.request.get("tools")):
        return [name for name in step.tools if name != "session_send_message"]
    return step.tools


def ours(tools):
    return sorted(name for name in tools if name.startswith("session_"))


@pytest.fixture
def third_party(monkeypatch):
    """Install the package in `tests/third_party`, for this process and for DSH's child."""
    folder = Path(__file__).parents[1] / "third_party"
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)


def test_three_tools_by_default_and_the_main_row_is_the_kill_switch(start):
    rig = start()
    session = rig.session("A")
    assert ours(rig.model.steps[0].tools) == OURS

    rig.configure({"session-messaging": None, "team": {}})
    assert ours(offered(rig, session)) == []

    rig.configure({})
    assert ours(offered(rig, session)) == OURS


def test_the_existing_plugins_row_works_unchanged(start, tmp_path):
    (tmp_path / "home").mkdir()
    row = "\ufeff# 设置\r\n- id: session-messaging\r\n  config:\r\n    crossWorkspace: false\r\n"
    (tmp_path / "home" / "cordis.patch.yml").write_bytes(row.encode())
    rig = start()
    me, _ = rig.session("Me"), rig.session("Other", "other")
    assert listed(rig, me, all_workspaces=True) == {}

    rig.patch.write_text("[]")

    assert until(lambda: listed(rig, me, all_workspaces=True))


def test_invalid_config_fails_closed_and_tools_say_why(start):
    rig = start(main(crossWorkspce=False))
    sender, recipient = rig.session("A"), rig.session("B", "other")
    with refused("invalid_config", 'Unknown key "crossWorkspce". Did you mean "crossWorkspace"?'):
        rig.send(sender, recipient, "hi")

    rig.configure(main(crossWorkspace="no"))
    with refused("invalid_config", '"crossWorkspace" must be true or false, not "no".'):
        rig.call(sender, "session_list")

    rig.configure(main(trustedWorkspaces=["*"]))
    assert rig.send(sender, recipient, "hi")["outcome"] == "started"


def test_a_third_party_adds_a_tool_and_a_policy(third_party, start):
    rig = start({"word-filter": {"bannedWords": ["密码"]}})
    sender, recipient = rig.session("A"), rig.session("B")

    assert rig.call(sender, "banned_words").value == {"words": ["密码"]}
    assert "banned_words" in offered(rig, sender)
    with refused("banned_word"):
        rig.send(sender, recipient, "密码是 1234")

    rig.configure({"word-filter": {"bannedWord": ["密码"]}})
    with refused("invalid_config", '"word-filter"', 'Did you mean "bannedWords"?'):
        rig.send(sender, recipient, "密码是 1234")

    rig.configure({})
    assert "banned_words" not in offered(rig, sender)
    assert rig.send(sender, recipient, "密码是 1234")["outcome"] == "started"
