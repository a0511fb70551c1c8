"""Failed turns are retried, failed tasks can be, and a late report is taken."""

import pytest

from session_messaging.messaging.interruptions import FAULT_PAUSES, OUTAGE_PAUSES
from session_messaging.testing import Call, Outage, until
from tests.support import fail, refused
from tests.tasks.team import Team, diligent


def down(step):
    raise Outage(503)


def report_when_told_to_carry_on(step):
    if "Carry on" in step.text or "is still open" in step.text:
        return Call("session_report", status="done", summary="At last.")
    return diligent(step)


def retry(team, task, **more):
    return team.rig.call(team.lead, "session_retry", task_id=task, **more)


def wait_out(team, pauses, session=None):
    """Each retry comes when its pause is over, and not before."""
    rig, session = team.rig, session or team.worker
    for pause in pauses:
        rig.idle()
        before = len(rig.model.seen(session))
        [(wait,)] = rig.query("SELECT wakes_at - created FROM messages WHERE wakes_at AND settled IS NULL")
        assert wait == pytest.approx(pause, abs=8)
        rig.clock.advance(pause)
        until(lambda: len(rig.model.seen(session)) > before)  # noqa: B023
    rig.idle()


def test_a_short_outage_fails_nothing_and_wakes_nobody(team):
    team.model.scripts[team.worker] = down
    team.give("One")
    team.give("Two")
    wait_out(team, OUTAGE_PAUSES[:2])
    assert "running (its assignee's turn failed, and is tried again in" in team.board().text

    team.model.scripts[team.worker] = report_when_told_to_carry_on
    team.rig.restart()
    wait_out(team, OUTAGE_PAUSES[2:3])

    assert (team.states(), team.rig.notices(team.lead)) == (["done", "done"], [])


@pytest.mark.parametrize(("script", "pauses"), [(down, OUTAGE_PAUSES), (fail, FAULT_PAUSES)], ids=["outage", "other"])
@pytest.mark.parametrize("resume", ["tool", "button"])
def test_after_the_last_retry_the_queue_is_paused_for_a_person(team, script, pauses, resume):
    team.model.scripts[team.worker] = script
    team.give("One", minutes=600)
    team.give("Two")
    wait_out(team, pauses)
    assert team.states() == ["blocked", "queued"]
    assert "paused, because its assignee's turns keep failing" in team.rig.notices(team.lead)[0]

    team.model.scripts[team.worker] = report_when_told_to_carry_on
    if resume == "tool":
        retry(team, "t1")
    else:
        team.press("t1", "retry")
    team.rig.idle()

    assert team.states() == ["done", "done"]


def test_a_paused_task_can_go_to_another_session(team):
    team.model.scripts[team.worker] = fail
    team.give("One")
    team.give("Two", team.workers[1], after=["t1"])
    wait_out(team, FAULT_PAUSES)

    retry(team, "t1", to=team.workers[1])
    team.rig.idle()

    assert (team.states(), team.ran(team.workers[1])) == (["done", "done"], ["t1", "t2"])


def test_a_lead_and_a_plain_question_also_outlast_an_outage(team):
    rig, asker = team.rig, team.rig.session("Asker")
    team.model.scripts[team.lead] = down
    team.give("One")
    rig.idle()
    team.model.scripts[team.lead] = lambda step: "Merged."
    wait_out(team, OUTAGE_PAUSES[:1], team.lead)
    assert rig.history(team.lead)[-1].text == "Merged."

    team.model.scripts[team.worker] = down
    rig.send(asker, team.worker, "port?", reply=True)
    rig.idle()
    team.model.scripts[team.worker] = lambda step: "8080"
    wait_out(team, OUTAGE_PAUSES[:1])
    assert (rig.received(asker), rig.notices(asker)) == (["8080"], [])


def test_mail_during_an_outage_does_not_use_up_the_retries(team):
    team.model.scripts[team.worker] = down
    team.give("One")
    for number in range(len(OUTAGE_PAUSES) + 1):
        team.rig.idle()
        team.rig.send(team.lead, team.worker, f"news {number}")

    wait_out(team, OUTAGE_PAUSES[:1])

    assert team.state("t1") == "running"


def test_cancelling_ends_the_retries(team):
    team.model.scripts[team.worker] = down
    team.give("One")
    team.rig.idle()

    team.cancel("t1")

    assert team.rig.query("SELECT 1 FROM messages WHERE wakes_at AND settled IS NULL") == []


def test_dshs_own_errors_are_known_for_outages(start_dsh):
    """No credit and a cut stream, neither of which DSH retries itself."""
    team = Team(start_dsh({"tasks": {}}), ("Poor", "Cut"))
    for worker, error in zip(team.workers, (Outage(402), Outage(None)), strict=True):

        def script(step, error=error):
            if "Carry on" not in step.text:
                raise error
            return "8080"

        team.model.scripts[worker] = script
        team.rig.send(team.lead, worker, "port?", reply=True)

    until(lambda: team.rig.received(team.lead) == ["8080", "8080"], 60)
    assert team.rig.notices(team.lead) == []


def test_a_failure_blocks_a_whole_chain_and_a_retry_frees_it(team):
    first = team.begin("First")
    for number in range(1, 4):
        team.give(f"After {number}", team.workers[1], after=[f"t{number}"])
    team.report("failed")
    team.finish_turn()
    assert team.states() == ["failed", "blocked", "blocked", "blocked"]
    assert 't4 "After 3" to "Builder": blocked (it needs t3, which will never be done)' in team.board().text
    with refused("dependency_failed"):
        team.give("Later", after=["t4"])

    del team.model.scripts[team.worker]
    assert retry(team, first).value["freed"] == ["t2", "t3", "t4"]
    team.rig.idle()

    assert team.states() == ["done"] * 4


def test_a_retry_frees_no_task_that_needs_another_failed_one(team):
    team.rig.busy(team.worker)
    team.give("One fails")
    team.give("Two fails")
    team.give("Both", team.workers[1], after=["t1", "t2"])
    team.finish_turn()
    team.model.pause(team.worker)

    assert retry(team, "t1").value["freed"] == []
    assert "blocked (it needs t2," in team.board().text


def test_what_cannot_be_retried_says_why(team):
    running = team.begin("Running")
    team.give("Done", team.workers[1])
    team.reach("t2", "done")
    for task in (running, "t2"):
        with refused("not_failed"):
            retry(team, task)
    team.report("failed")
    with refused("not_dispatcher"):
        team.rig.call(team.worker, "session_retry", task_id=running)
    team.rig.archive(team.worker)
    with refused("archived", "Give another"):
        retry(team, running)


@pytest.mark.parametrize("named", [True, False])
def test_a_report_after_the_library_gave_up_is_taken(team, named):
    team.model.scripts[team.worker] = lambda step: "Thinking."
    team.give("Slow")
    team.give("After", team.workers[1], after=["t1"])
    team.rig.idle()
    assert team.states() == ["failed", "blocked"]

    team.report("done", "It was only slow.", **({"task_id": "t1"} if named else {}))
    team.rig.idle()

    assert team.states() == ["done", "done"]
    assert 'Task t1 "Slow" done: It was only slow.' in team.rig.received(team.lead)
    with refused("settled"):
        team.report("failed", task_id="t1")
