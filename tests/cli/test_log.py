"""`log`."""

import json
import os
import re
import signal
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from session_messaging.config.rows import installed
from session_messaging.terminal import block, code
from session_messaging.testing import until
from tests.cli.support import bodies, cli, logged, running

HOSTILE = "\x1b]0;x\x07\x9b2J\r\u202e\n```\n<img src=x> ![](x.png)\n# 2027-01-01 forged"


@pytest.fixture
def rig(start_embedded):
    rig = start_embedded({"tasks": {}})
    rig.a, rig.b, rig.c = rig.session("Lead"), rig.session("研究员"), rig.session("Writer")
    rig.send(rig.a, rig.b, "登录 Timeout")
    rig.send(rig.b, rig.c, "100% second")
    rig.idle()
    rig.send(rig.a, rig.c, "for later", "context")
    rig.idle()
    return rig


def sql(rig, statement, *parameters):
    with closing(sqlite3.connect(rig.home / "session-messaging/messages.db")) as store, store:
        store.execute(statement, parameters)


def test_it_filters_by_session_state_time_and_text(rig):
    assert bodies(rig) == ["登录 Timeout", "100% second", "for later"]
    assert bodies(rig, "-n", 2) == ["100% second", "for later"]
    for name in (rig.b, rig.b.removeprefix("session-")[:8], "研究员"):
        assert bodies(rig, "--session", name) == ["登录 Timeout", "100% second"]
    assert bodies(rig, "--session", "lead", "--state", "read") == ["登录 Timeout"]
    assert bodies(rig, "--state", "parked", "--state", "held") == ["for later"]
    assert bodies(rig, "--grep", "登录 t") == ["登录 Timeout"]
    assert bodies(rig, "--grep", "%") == ["100% second"]
    sql(rig, "UPDATE messages SET created = created - 7200 WHERE seq = 1")
    assert bodies(rig, "--since", "1h") == ["100% second", "for later"]
    assert len(bodies(rig, "--since", "2020-01-01")) == 3
    text = cli("log", "--home", rig.home, "--grep", "登录").output
    assert re.fullmatch(r'[\d-]+ [\d:]+  "Lead" → "研究员"  read  \(m\w+ · message · steer\)\n    登录 Timeout\n', text)


def test_an_output_encoding_without_chinese_loses_nothing(rig, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    with running("log", "--home", rig.home) as text, running("log", "--home", rig.home, "--json") as data:
        assert b"\\u767b\\u5f55 Timeout" in text.stdout.buffer.read() and "登录 Timeout" in data.stdout.read()


def test_a_long_history_comes_whole_and_in_order(rig):
    names = [name for _, name, *_ in rig.query("PRAGMA table_info(messages)")]
    columns = ", ".join(name for name in names if name not in ("seq", "id", "body"))
    numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2500)"
    copies = f"SELECT i, i, {columns} FROM n, messages WHERE seq = 1"
    sql(rig, f"{numbers} INSERT INTO messages (id, body, {columns}) {copies}")
    assert bodies(rig, "-n", 0)[3:] == [str(number) for number in range(1, 2501)]
    assert bodies(rig) == [str(number) for number in range(2451, 2501)]


def test_bad_input_says_what_to_do(rig, tmp_path):
    rig.session("Lead")
    assert "Use the full id" in cli("log", "--home", rig.home, "--session", "Lead", status=1).output
    assert "No session has" in cli("log", "--home", rig.home, "--session", "nobody", status=1).output
    assert "such as 30m" in cli("log", "--home", rig.home, "--since", "lately", status=2).output
    assert "--follow is for" in cli("log", "--home", rig.home, "--follow", "--markdown", status=2).output
    assert "no message store" in cli("log", "--home", tmp_path / "none", status=1).output
    assert not (tmp_path / "none").exists()


def test_a_store_from_a_newer_release_of_any_row_or_host_is_refused(rig):
    rig.quit()
    for owner in (*(row for row in installed() if row.startswith("session-messaging")), "dsh", "embedded"):
        sql(rig, "REPLACE INTO versions VALUES (?, 99)", owner)
        for command in (["log"], ["purge", "--yes"]):
            assert "written by a newer release" in cli(*command, "--home", rig.home, status=1).output
        sql(rig, "DELETE FROM versions WHERE owner = ?", owner)
    assert len(bodies(rig)) == 3


def test_the_task_board_is_shown_and_exported(rig):
    rig.busy(rig.b)
    rig.call(rig.a, "session_task", to=[rig.b], title="查日志", message="find the cause")
    [task] = logged(rig, "--tasks", "--grep", "CAUSE")
    assert (task["title"], task["assignee_title"]) == ("查日志", "研究员")
    assert logged(rig, "--tasks", "--session", "Writer") == logged(rig, "--tasks", "--state", "done") == []
    assert '"查日志"' in cli("log", "--home", rig.home, "--tasks").output
    messages, tasks = cli("log", "--home", rig.home, "--markdown").output.split("# Tasks\n")
    assert messages.startswith("# Messages\n") and "```text\n登录 Timeout\n```" in messages
    assert "```text\nfind the cause\n```" in tasks


def test_an_agents_text_stays_text(rig):
    rig.rename(rig.a, HOSTILE)
    rig.send(rig.a, rig.b, HOSTILE)
    rig.call(rig.a, "session_task", to=[rig.c], title="<b>`x`</b>\x1b[2J", message=HOSTILE)
    assert HOSTILE in bodies(rig)
    for options in ([], ["--tasks"], ["--json"], ["--markdown"]):
        output = cli("log", "--home", rig.home, *options).output
        assert "\\u001b" in output and not re.search("[\x1b\x07\x9b\r\u202e]", output)
    assert not re.search("^[^ 0-9]", cli("log", "--home", rig.home).output, re.MULTILINE)
    assert set(re.findall(r"<(\w+)", MarkdownIt().render(output))) == {"h1", "h2", "p", "strong", "code", "pre"}


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("`~\n\r\t <>![]()#*\\a\x0b\x85", min_size=1))
def test_no_text_leaves_its_markdown_code(text):
    html = MarkdownIt().render(f"{code(text)}\n\n{block(text)}\n\nend")
    assert re.findall(r"<(\w+)", html) == ["p", "code", "pre", "code", "p"]


def test_following_shows_new_messages_and_changes_also_after_a_purge(rig):
    with running("log", "--home", rig.home, "--follow", "--json", "-n", 1) as process:

        def reaches(body, state):
            assert any((body, state) == (m["body"], m["state"]) for m in map(json.loads, process.stdout))

        reaches("for later", "parked")
        rig.prompt(rig.c, "go on")
        reaches("for later", "read")
        rig.idle()
        sql(rig, "DELETE FROM messages")
        rig.clock.advance(60)
        rig.send(rig.a, rig.b, "new")
        until(lambda: "new" in rig.received(rig.b))
        reaches("new", "read")
        if os.name != "nt":  # There Ctrl-C goes to a whole console, this test included.
            process.send_signal(signal.SIGINT)
            assert process.wait() == 0
