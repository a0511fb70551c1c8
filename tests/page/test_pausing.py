"""Pause all stops the turns that mail started and parks the rest, until Resume. Nothing is lost or doubled."""

from session_messaging.testing import DshRig, until
from session_messaging.timing import DAY
from tests.tasks.team import Team, diligent


def pause(rig, *, paused=True):
    if isinstance(rig, DshRig):
        assert rig.page("pause", paused=paused) == {}
    else:
        rig.run(rig.app.pause if paused else rig.app.resume)


def is_running(rig, session):
    return rig.query("SELECT status FROM sessions WHERE id = ?", session) == [("running",)]


def test_a_turn_that_mail_started_stops_and_its_answer_comes_after_resume(start):
    rig = start()
    asker, reader, other = rig.session("Asker"), rig.session("Reader"), rig.session("Other")
    rig.model.scripts[reader] = lambda step: "the answer"
    rig.model.pause(reader)
    rig.send(asker, reader, "a question", reply=True)
    until(lambda: rig.model.seen(reader, "a question"))
    behind = rig.send(asker, reader, "and then this", "queue")["message_id"]

    pause(rig)

    until(lambda: not is_running(rig, reader) and rig.state(behind) == "parked")
    rig.model.resume()
    receipt = rig.send(asker, other, "during the pause")
    assert (receipt["outcome"], receipt["reason"]) == ("parked", "a person has paused all work between sessions")
    opened = rig.call(asker, "session_create", title="New", message="begin", reply=False).value["session_id"]
    rig.idle()
    requests = len(rig.model.steps)
    rig.restart()
    rig.idle()
    assert (len(rig.model.steps), rig.received(asker)) == (requests, [])

    pause(rig, paused=False)

    until(lambda: rig.received(asker) and rig.model.seen(opened) and rig.model.seen(other, "during the pause"))
    rig.idle()
    assert (rig.received(asker), rig.notices(asker)) == (["the answer"], [])
    assert rig.received(reader) == ["a question", "and then this"]
    assert (rig.received(other), rig.received(opened)) == (["during the pause"], ["begin"])
    assert len(rig.resumptions(reader)) == 1


def test_a_persons_own_turn_goes_on_and_the_mail_behind_it_starts_no_other(start):
    rig = start()
    sender, mine = rig.session("Sender"), rig.session("Mine")
    rig.busy(mine)
    queued = rig.send(sender, mine, "next", "queue")["message_id"]

    pause(rig)

    until(lambda: rig.state(queued) == "parked")
    assert is_running(rig, mine)
    rig.model.resume()
    rig.idle()
    assert rig.query("SELECT sum(turns) FROM causes") == [(0,)]
    pause(rig, paused=False)
    until(lambda: rig.state(queued) == "read")
    rig.idle()
    assert (rig.received(mine), rig.resumptions(mine)) == (["next"], [])


def test_tasks_outlast_many_pauses_and_a_long_one(start_embedded):
    team = Team(start_embedded({"tasks": {}}))
    rig = team.rig
    first, second = team.begin("First"), team.give("Second")
    for _ in range(5):
        requests = len(rig.model.seen(team.worker))
        pause(rig)
        until(lambda: not is_running(rig, team.worker))
        pause(rig, paused=False)
        until(lambda: len(rig.model.seen(team.worker)) > requests)  # noqa: B023
    pause(rig)
    until(lambda: not is_running(rig, team.worker))
    rig.clock.advance(3 * DAY)
    team.sweep()
    assert (team.states(), team.news()) == (["running", "queued"], [])
    assert "running (a person has paused all work between sessions)" in team.board().text

    requests = len(rig.model.seen(team.worker))
    pause(rig, paused=False)
    until(lambda: len(rig.model.seen(team.worker)) > requests)
    rig.model.scripts[team.worker] = diligent
    team.report("done")
    team.finish_turn()

    team.reach(second, "done")
    assert team.ran() == [first, second]
    assert len(team.news()) == 2


def test_a_pause_in_one_process_stops_the_turns_of_another(start_embedded):
    here = start_embedded()
    there = start_embedded()
    sender, reader = here.session("Sender"), there.session("Reader")
    here.model.pause(reader)
    here.send(sender, reader, "work")
    until(lambda: here.model.seen(reader, "work"))

    pause(here)

    until(lambda: not is_running(here, reader))
    here.model.resume()
    pause(here, paused=False)
    assert until(lambda: there.resumptions(reader))[0].startswith("A person paused all work")
