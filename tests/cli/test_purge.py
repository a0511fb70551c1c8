"""`purge`."""

import json

from session_messaging import Rights
from session_messaging.cli import purge
from session_messaging.testing import until
from tests.cli.support import bodies, cli, logged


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
