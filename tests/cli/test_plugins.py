"""A third party's plugin has its own command, and its part of `log` and `purge`."""

import json

import pytest

from tests.cli.support import cli, logged

PLUGIN = """
import click

from session_messaging import Export, Record, Result, Transaction, tool
from session_messaging.commands import existing_store, home_option


def records(store, session):
    rows = store.all("SELECT author, text, at FROM memos WHERE ?1 IS NULL OR author = ?1", (session,))
    return [
        Record({"state": "kept", "created": at, "text": text}, ("", author), ("", author), [], [text], [text])
        for author, text, at in rows
    ]


class Memos:
    steps = [["CREATE TABLE memos (author TEXT, text TEXT, at REAL)"]]
    export = Export("memos", ["kept"], records)

    def __init__(self, context, config):
        self.context = context

    async def start(self):
        await self.context.migrate(self.steps)

    @tool("Keep a memo.")
    async def memo(self, caller, text: str):
        row = (caller.id, text, self.context.clock.now())
        await self.context.store.transact(Transaction.run, "INSERT INTO memos VALUES (?, ?, ?)", row)
        return Result("Kept.")

    @staticmethod
    def delete_settled(tx, before):
        return {"memos": len(tx.run("DELETE FROM memos WHERE at < ? RETURNING 1", (before,)))}


@click.command()
@home_option
def count(home):
    with existing_store(home) as store:
        click.echo(store.one("SELECT count(*) FROM memos"))
"""
ENTRY_POINTS = """
[session_messaging]
memos = memos:Memos
[session_messaging.commands]
count-memos = memos:count
"""


@pytest.fixture
def memos(tmp_path, monkeypatch):
    about = tmp_path / "site" / "memos-1.0.dist-info"
    about.mkdir(parents=True)
    (about / "METADATA").write_text("Metadata-Version: 2.1\nName: memos\nVersion: 1.0\n")
    (about / "entry_points.txt").write_text(ENTRY_POINTS)
    (about.parent / "memos.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(about.parent)


def test_its_command_export_and_purge(memos, start_embedded):
    rig = start_embedded({"memos": {}})
    author = rig.session("A")
    for text in ("买牛奶", "call back"):
        rig.call(author, "memo", text=text)
    rig.quit()

    assert "count-memos" in cli("--help").stdout
    assert cli("count-memos", "--home", rig.home).stdout == "2\n"
    assert [memo["text"] for memo in logged(rig, "--part", "memos", "--state", "kept", "--grep", "牛奶")] == ["买牛奶"]
    assert "# Memos" in cli("log", "--home", rig.home, "--markdown").stdout
    assert "'memos'" in cli("log", "--home", rig.home, "--part", "memo", status=2).stderr

    assert json.loads(cli("purge", "--home", rig.home, "--yes", "--json").stdout)["memos"] == 2
    assert cli("count-memos", "--home", rig.home).stdout == "0\n"
