"""`purge`."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from session_messaging import Rights
from session_messaging.cli import purge
from session_messaging.store import FOLDER
from session_messaging.store.database import FILE
from session_messaging.testing import until
from tests.cli.support import bodies, cli, logged
from tests.tasks.team import DAY, Team


def purged(rig, *options):
    return json.loads(cli("purge", "--home", rig.home, "--yes", "--json", *options).output)


def test_only_what_is_settled_goes_and_the_running_host_carries_on(start, monkeypatch):
    rig = start()
    a, b, c, wide = rig.session("a"), rig.session("b"), rig.session("c"), rig.session("w", rights=Rights.FULL_ACCESS)
    rig.send(a, b, "settled")
    rig.idle()
    rig.send(a, b, "parked", "context")
    held = rig.send(a, wide, "held")["message_id"]
    rig.model.pause(c)
    reading = rig.send(a, c, "its turn is running")["message_id"]
    until(lambda: rig.state(reading) == "read")
    assert purged(rig)["messages"] == 0

    monkeypatch.setattr(purge, "RECENT_SECONDS", 0)
    assert purged(rig) == {"messages": 1, "tasks": 0, "kept": 3}
    assert bodies(rig) == ["parked", "held", "its turn is running"] and rig.state(held) == "held"
    rig.model.resume()
    rig.restart()
    rig.send(a, b, "after")
    until(lambda: "after" in rig.received(b))
    assert rig.received(b) == ["settled", "parked", "after"]


def test_it_asks_first_respects_an_age_and_keeps_open_tasks(start_embedded):
    rig = start_embedded({"tasks": {}})
    a, b = rig.session("a"), rig.session("b")
    rig.model.pause(b)
    rig.call(a, "session_task", to=[b], title="done", message="first")
    until(lambda: rig.model.seen(b, "first"))
    rig.call(b, "session_report", status="done", summary="finished")
    rig.model.resume()
    rig.idle()
    rig.model.pause(b)
    rig.call(a, "session_task", to=[b], title="open", message="second")
    until(lambda: rig.model.seen(b, "second"))
    rig.call(b, "session_report", status="blocked", summary="stuck")
    rig.model.resume()
    rig.idle()
    rig.quit()

    everything = bodies(rig)
    cli("purge", "--home", rig.home, typed="n\n", status=1)
    assert purged(rig, "--older-than", "1d") == {"messages": 0, "tasks": 0, "kept": len(everything)}
    assert "Deleted tasks: 1." in cli("purge", "--home", rig.home, typed="y\n").output
    assert [task["title"] for task in logged(rig, "--tasks")] == ["open"]
    assert bodies(rig, "--grep", "second") and bodies(rig, "--grep", "stuck") and not bodies(rig, "--grep", "first")
    assert rig.query("PRAGMA foreign_key_check") == []


def on_disk(rig, text):
    """How often `text` is in the store's files. Another process reads them, as closing one would drop our locks."""
    program = "import sys; print(sum(open(name, 'rb').read().count(sys.argv[1].encode()) for name in sys.argv[2:]))"
    files = (rig.home / FOLDER).glob(f"{FILE}*")
    return int(subprocess.check_output([sys.executable, "-c", program, text, *files]))


def test_nothing_of_a_purged_report_is_left_in_any_file(start, monkeypatch):
    monkeypatch.setattr(purge, "RECENT_SECONDS", 0)
    team = Team(start({"tasks": {"deliverReports": "board", "noticeTextLimit": 9000}}))
    team.begin("Audit")
    team.report("blocked", "heron " * 900)
    team.report("done", "heron " * 850)
    team.finish_turn()
    team.rig.call(team.lead, "session_inbox")
    team.rig.idle()
    assert on_disk(team.rig, "heron")

    assert purged(team.rig)["tasks"] == 1
    assert on_disk(team.rig, "heron") == 0


def test_text_that_was_deleted_earlier_and_not_erased_goes_too(start_embedded):
    rig = start_embedded()
    rig.send(rig.session("a"), rig.session("b"), "heron " * 2000, "context")
    rig.quit()
    with closing(sqlite3.connect(rig.home / FOLDER / FILE)) as store:
        store.executescript("PRAGMA secure_delete = FAST; DELETE FROM messages")
    assert on_disk(rig, "heron")

    purged(rig)
    assert on_disk(rig, "heron") == 0


def test_it_says_so_when_a_reader_keeps_it_from_erasing(start_embedded, monkeypatch):
    monkeypatch.setattr(purge, "LOCK_SECONDS", 0)
    rig = start_embedded()
    with closing(sqlite3.connect(rig.home / FOLDER / FILE)) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM messages")
        assert "still in its files" in cli("purge", "--home", rig.home, "--yes", status=1).output


@pytest.mark.parametrize("way", ["purge", "pruning"])
def test_purging_and_pruning_keep_the_same_even_while_the_tasks_row_is_off(start_embedded, monkeypatch, way):
    monkeypatch.setattr(purge, "RECENT_SECONDS", 0)
    team = Team(start_embedded({"tasks": {}}), ("Stuck", "Quick", "Reader"))
    rig, (stuck, quick, reader) = team.rig, team.workers
    team.reach(team.give("Spent", quick), "done")
    team.begin("Open", stuck)
    team.report("blocked", "stuck")
    team.finish_turn()
    rig.busy(team.lead)
    rig.stop(team.lead)
    team.reach(team.give("Report unread", quick), "done")
    rig.model.pause(reader)
    reading = rig.send(quick, reader, "being read")["message_id"]
    until(lambda: rig.state(reading) == "read")
    rig.configure({"tasks": None})

    if way == "purge":
        purged(rig)
    else:
        rig.clock.advance(31 * DAY)
    until(lambda: not bodies(rig, "--grep", "Spent"))

    assert [task["title"] for task in logged(rig, "--tasks")] == ["Open", "Report unread"]
    assert bodies(rig) == [
        "Task t2: Open\n\nDo it.",
        'Task t2 "Open" blocked: stuck',
        'Task t3 "Report unread" done: did Report unread',
        "being read",
    ]
