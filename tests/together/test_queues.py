"""With every row on, or some off, a queue neither jams nor runs ahead."""

from session_messaging import Rights
from session_messaging.testing import Call, until
from tests.tasks.team import DAY, Team
from tests.together.support import ALL, held, second


def test_an_approved_task_does_not_wake_a_stopped_worker(rig):
    team = Team(rig)
    worker = rig.session("Wide", rights=Rights.FULL_ACCESS)
    rig.model.scripts[worker] = lambda step: None
    rig.model.pause(worker)
    first, _ = team.give("One", worker), team.give("Two", worker)
    rig.decide(team.lead, held(rig)[0], allow=True)
    team.reach(first, "running")
    until(lambda: rig.model.seen(worker, "Task t1"))
    rig.stop(worker)
    rig.model.resume(worker)
    team.reach(first, "blocked")
    team.cancel(first)
    rig.idle()
    assert team.ran(worker) == [first]


def test_a_task_allowed_while_the_row_is_off_runs_once_and_in_its_turn(rig):
    team = Team(rig)
    wide = rig.session("Wide", rights=Rights.FULL_ACCESS)
    first = team.begin("Test")
    later = team.give("Deploy", wide, after=[first])
    rig.configure(ALL | {"tasks": None})
    rig.decide(team.lead, held(rig)[0], allow=True)
    assert (team.state(later), team.ran(wide), held(rig)) == ("queued", [], [])
    rig.configure(ALL)
    team.report("done")
    team.finish_turn()
    assert until(lambda: team.ran(wide)) == [later]


def test_a_task_that_was_next_in_line_and_allowed_while_the_row_was_off_starts_when_it_is_on(rig):
    team = Team(rig)
    wide = rig.session("Wide", rights=Rights.FULL_ACCESS)
    task = team.give("Deploy", wide)
    rig.configure(ALL | {"tasks": None})
    rig.restart()
    rig.call(team.lead, "session_list")
    rig.decide(team.lead, held(rig)[0], allow=True)
    rig.idle()
    assert team.ran(wide) == []
    rig.configure(ALL)
    team.reach(task, "done")
    assert team.ran(wide) == [task]


def test_a_worker_blocked_on_its_lead_does_not_jam_silently(rig):
    team = Team(rig)
    block = Call("session_status", state="blocked", summary="Need the key", blocked_on=team.lead)
    rig.model.scripts[team.worker] = lambda step: block if "Task t1" in step.text else None
    team.give("One"), team.give("Two")
    rig.idle()
    for _ in range(3):
        rig.clock.advance(DAY)
        team.sweep()
    assert team.news(), (team.states(), team.board().text)


def test_a_worker_blocked_on_a_peer_goes_on_when_that_reports_done(rig):
    team = Team(rig, ("Front", "Back"))
    front, back = team.workers
    team.begin("API", back)
    block = Call("session_status", state="blocked", summary="Need the API", blocked_on=back)
    rig.model.scripts[front] = lambda step: block if "Task t2" in step.text else None
    team.give("Page", front)
    until(lambda: rig.query("SELECT 1 FROM statuses"))
    team.report("done", worker=back)
    team.finish_turn(back)
    for _ in range(3):
        team.sweep()
    assert rig.notices(front), (team.states(), team.news())


def test_a_stale_status_does_not_switch_off_reminders(rig):
    team = Team(rig, ("W", "Peer"))
    rig.call(team.workers[1], "session_status", state="done", summary="x")
    rig.call(team.worker, "session_status", state="blocked", summary="x", blocked_on=team.workers[1])  # "Carry on"
    rig.model.scripts[team.worker] = lambda step: "finished, forgot to report"
    task = team.give("One")
    for _ in range(3):
        team.sweep()
    assert team.state(task) == "failed"


def test_archiving_in_a_process_without_coordination_ends_claims_and_waits(rig):
    holder, waiter = rig.session("Holder"), rig.session("Waiter")
    rig.call(holder, "session_claim", resource="api", minutes=1440)
    rig.call(waiter, "session_status", state="blocked", summary="x", blocked_on=holder)
    with second(rig, {}) as other:
        other.archive(holder)
        until(lambda: rig.clock.advance(60) or rig.notices(waiter))
        assert not rig.call(waiter, "session_claim", resource="api").value["renewed"]


def test_a_cancel_reaches_a_worker_in_a_process_without_tasks(rig):
    lead = rig.session("Lead")
    with second(rig, {}) as other:
        worker = other.session("W")
        rig.model.pause(worker)
        rig.call(lead, "session_task", to=[worker], title="T", message="Do it")
        until(lambda: rig.model.seen(worker, "Task t1"))
        rig.call(lead, "session_cancel", task_id="t1")
        until(lambda: rig.query("SELECT 1 FROM messages WHERE kind = 'notice' AND state = 'parked'"))
        other.idle()  # Its request would hang for ever.
        rig.model.resume(worker)
        other.prompt(worker, "What happened?")
        assert "was cancelled" in until(lambda: other.notices(worker))[0]


def test_a_report_refused_while_the_row_is_off_is_told(start_embedded):
    rows = ALL | {"session-messaging": {"approvalWorkspaces": ["vault"], "trustedWorkspaces": ["*"]}}
    rig = start_embedded(rows)
    team = Team(rig)
    lead = rig.session("Vault lead", "vault")
    team.reach(team.give("One", by=lead), "done")
    rig.configure(rows | {"tasks": None})
    rig.decide(lead, held(rig)[0], allow=False)
    rig.configure(rows)
    team.sweep()
    assert len(team.news(lead)) > 1, team.news(lead)
