"""Waiting for a claim is a wait, and a blocked status ends when the session goes on."""

import pytest

from session_messaging import Continued, Ended
from session_messaging.testing import Call, until
from tests.support import listed, refused
from tests.tasks.team import Team, task_in

ROWS = {"coordination": {}, "tasks": {}}


def claim(rig, session, resource, **more):
    return rig.call(session, "session_claim", resource=resource, **more)


def block(rig, session, awaited=""):
    return rig.call(session, "session_status", state="blocked", summary="waiting", blocked_on=awaited)


def test_two_sessions_that_each_want_the_others_claim_are_a_deadlock(start_embedded):
    rig = start_embedded(ROWS)
    a, b = rig.session("甲"), rig.session("乙")
    claim(rig, a, "a.py")
    claim(rig, b, "b.py")
    with refused("claimed", "You are told when it is free"):
        claim(rig, a, "b.py")

    with refused("claimed", f'DEADLOCK: "乙" ({b}) → "甲" ({a}) → "乙" ({b})'):
        claim(rig, b, "a.py")

    claim(rig, b, "b.py", release=True)
    assert "No longer claimed" in until(lambda: rig.notices(a))[0]
    assert block(rig, b, a).value["cycle"] == []


def test_an_assignee_that_waits_for_a_claim_is_not_reminded(start_embedded):
    team = Team(start_embedded(ROWS), ("Worker", "Holder"))
    rig, holder = team.rig, team.workers[1]
    claim(rig, holder, "a.py")

    def work(step):
        if task_in(step):
            return Call("session_claim", resource="a.py")
        return "No longer claimed" in step.text and Call("session_report", status="done", summary="Edited.")

    team.model.scripts[team.worker] = work
    team.give("Edit")
    rig.idle()
    assert (team.states(), rig.notices(team.worker)) == (["running"], [])

    claim(rig, holder, "a.py", release=True)
    team.reach("t1", "done")


@pytest.mark.parametrize("how", ["the awaited session writes", "a person writes", "it gets a task"])
def test_a_blocked_status_ends_when_the_session_goes_on_and_it_is_still_told(start_embedded, how):
    team = Team(start_embedded(ROWS), ("Waiter", "Awaited", "Other"))
    rig, (waiter, awaited, other) = team.rig, team.workers
    block(rig, waiter, awaited)
    rig.send(other, waiter, "unrelated")
    rig.idle()
    assert listed(rig, other)["Waiter"]["blocked_on"] == awaited

    if how == "a person writes":
        rig.prompt(waiter, "Do without it.")
    elif how == "it gets a task":
        team.give("Other work", waiter)
    else:
        rig.send(awaited, waiter, "Here it is.")
    rig.idle()

    assert not {"work", "blocked_on"} & listed(rig, other)["Waiter"].keys()
    assert block(rig, awaited, waiter).value["cycle"] == []
    rig.call(awaited, "session_status", state="done", summary="finished")
    assert "is done" in until(lambda: rig.notices(waiter))[0]


def test_a_refused_claim_does_not_tell_what_exists_out_of_reach(start_embedded):
    rig = start_embedded(ROWS | {"session-messaging": {"crossWorkspace": False}})
    session = rig.session("A")
    for name in "ab":
        (rig.workspace("other") / name).touch()

    for names in ("../other/a ../other/b", "../other/c ../other/d"):
        with refused("out_of_scope"):
            claim(rig, session, names)


def test_a_status_that_names_no_session_ends_when_a_job_ends(start_embedded):
    rig = start_embedded(ROWS)
    waiter, other = rig.session("Waiter"), rig.session("Other")
    sessions, store = rig.app.runtime.host.sessions, rig.app.runtime.store

    def turn(*events):
        events = [*events, Ended("completed", rig.clock.now())]
        rig.run(lambda: store.transact(lambda tx: sessions.record(tx, sessions.require(waiter), events)))

    block(rig, waiter)
    rig.clock.advance(1)
    turn()
    assert "work" in listed(rig, other)["Waiter"]
    turn(Continued())
    assert "work" not in listed(rig, other)["Waiter"]
