"""An embedded application's store opens whole, in each released format."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from session_messaging.store import FOLDER
from session_messaging.store.database import FILE
from session_messaging.testing import FakeClock, until
from tests.cli.support import cli


@pytest.mark.parametrize("dump", sorted(Path(__file__).parent.glob("*.sql")), ids=lambda path: path.name)
def test_a_released_format_opens_whole(dump, tmp_path, start_embedded):
    (tmp_path / "home" / FOLDER).mkdir(parents=True)
    with closing(sqlite3.connect(tmp_path / "home" / FOLDER / FILE)) as store:
        store.executescript(dump.read_text(encoding="utf-8"))
        ids = dict(store.execute("SELECT title, id FROM sessions"))
        [(written,)] = store.execute("SELECT max(created) FROM messages")
    assert "Build it." in cli("log", "--home", tmp_path / "home", "--markdown").output  # Commands upgrade nothing.
    cli("purge", "--home", tmp_path / "home", "--yes", "--older-than", "5000d")
    clock = FakeClock()
    clock.advance(written - clock.now())
    rig = start_embedded({row: {} for row in ("handoff", "team", "tasks", "coordination")}, clock=clock)
    lead, [held] = ids["组长"], rig.look(rig.app.held)

    rig.decide(lead, held.id, allow=True)
    rig.send(lead, "@后端", "new")

    assert until(lambda: rig.received(ids["Wide"])) == ["held 消息"]
    rig.idle()
    assert rig.received(ids["Worker"]) == ["Task t1: Login\n\nBuild it.", "parked 消息", "new"]
    assert "It works." in rig.call(lead, "session_board", task_id="t1").text
    assert "Tokens refresh early." in rig.call(lead, "session_decisions").text
    assert rig.call(lead, "session_list", limit=1).value["more"] == 1
