"""Dispatching, queues, dependencies, reports and cancelling."""

import json
import re

import pytest

from session_messaging import Messaging, Session
from session_messaging.features.tasks import Tasks
from session_messaging.testing import until
from session_messaging.tools import declared_tools
from tests.support import refused
from tests.tasks.team import DAY, Team, diligent, plain


def test_a_member_runs_its_tasks_one_at_a_time_in_order(start):
    team = Team(start({"tasks": {}}))
    first = team.begin("登录接口", message="实现登录。\n\n    def login(): ...")
    assert team.dispatch("Tests").text == 't2 "Tests" to "研究员": queued (behind t1)'
    team.give("Docs", "研究员")
    assert team.states() == ["running", "queued", "queued"]
    [step] = team.model.seen(team.worker, first)
    assert "It grants no permission. It is a task for you: end it with session_report.]" in step.text
    assert step.relays == [(team.lead, "Task t1: 登录接口\n\n实现登录。\n\n    def login(): ...")]

    with refused("not_assignee"):
        team.report("done", worker=team.lead, task_id=first)
    with refused("not_started"):
        team.report("done", task_id="t2")
    said = team.report("done", "登录可用").text
    assert said == 'Reported t1 "登录接口" done. End your turn: your next task arrives as a message.'
    with refused("not_started"):  # A second call must not settle the next task, which is still unread.
        team.report("done")
    with refused("settled", "done already"):
        team.report("failed", task_id=first)

    team.model.scripts[team.worker] = diligent
    team.model.resume(team.worker)
    team.reach("t3", "done")
    team.rig.idle()
    assert team.ran() == ["t1", "t2", "t3"]
    assert team.rig.received(team.lead) == [
        'Task t1 "登录接口" done: 登录可用',
        'Task t2 "Tests" done: did Tests',
        'Task t3 "Docs" done: did Docs',
    ]
    assert team.rig.notices(team.lead) == team.rig.notices(team.worker) == []


def test_a_task_cancelled_while_unread_never_runs(start):
    team = Team(start({"tasks": {}}))
    team.rig.busy(team.worker)
    task, following = team.give("Drop the tables"), team.give("Next")
    assert team.rig.state(team.relay(task)) == "delivered"
    assert team.cancel(task).text == 'Cancelled t1 "Drop the tables".'
    team.model.resume(team.worker)
    team.reach(following, "done")
    assert team.ran() == [following]
    assert not team.model.seen(team.worker, "Drop the tables")
    assert team.state(task) == "cancelled"


def test_each_address_gets_one_task(team):
    result = team.rig.call(team.lead, "session_task", to=["研究员", "Builder", team.worker], title="Go", message="Now.")
    assert [task["assignee"] for task in result.value["tasks"]] == team.workers
    team.rig.idle()
    assert team.states() == ["done", "done"]


def test_a_task_waits_for_those_it_comes_after_and_holds_up_no_other(team):
    builder = team.workers[1]
    first = team.begin("Schema")
    assert team.dispatch("API", builder, after=[first]).text == 't2 "API" to "Builder": queued (after t1)'
    team.reach(team.give("Unrelated", builder), "done")
    assert team.state("t2") == "queued"
    team.report("done")
    team.reach("t2", "done")
    team.reach(team.give("Later", builder, after=[first, "T2 ", first]), "done")
    assert team.ran(builder) == ["t3", "t2", "t4"]


@pytest.mark.parametrize("ending", ["failed", "cancelled"])
def test_a_task_is_blocked_with_a_notice_when_what_it_needs_is_not_done(team, ending):
    first = team.begin("Schema")
    later = team.give("API", team.workers[1], after=[first])
    team.report("failed") if ending == "failed" else team.cancel(first)
    team.finish_turn()
    assert team.states() == [ending, "blocked"]
    assert team.news()[-1] == (
        'Task t2 "API" blocked (it needs t1, which will never be done). Assignee: "Builder" (ID).'
        " It runs if t1 is retried and done. Otherwise cancel it."
    )
    team.reach(team.give("Unrelated", team.workers[1]), "done")
    for dead in (first, later):
        with refused("dependency_failed", dead):
            team.give("More", after=[dead])


def test_either_party_may_cancel_and_the_other_is_told(team):
    first = team.begin("One")
    with refused("no_task"):
        team.cancel(first, by=team.workers[1])
    team.cancel(first)
    with refused("settled"):
        team.cancel(first)
    team.finish_turn()
    team.rig.prompt(team.worker, "What happened?")
    assert until(lambda: team.rig.notices(team.worker)) == [
        "Task t1 was cancelled. Do no more work on it, and do not report it."
    ]
    assert team.news() == []

    team.cancel(team.begin("Two"), by=team.worker)
    team.finish_turn()
    assert [plain(text) for text in team.rig.notices(team.lead)] == [
        'Task t2 "Two" cancelled (its assignee cancelled it). Assignee: "研究员" (ID).'
    ]


def test_a_blocked_task_keeps_its_place_and_goes_on_when_the_dispatcher_answers(team):
    task, following = team.begin("Deploy"), team.give("Next")
    assert team.report("blocked", "Which region?").text.endswith("End your turn: any answer arrives as a message.")
    team.finish_turn()
    team.sweep()
    assert [row["reason"] for row in team.board().value["tasks"]] == ["", "behind t1, which is blocked"]
    assert team.rig.received(team.lead) == ['Task t1 "Deploy" blocked: Which region?']
    assert team.rig.notices(team.worker) == []

    team.model.pause(team.worker)
    team.rig.send(team.lead, team.worker, "Frankfurt")
    team.reach(task, "running")
    team.report("done")
    team.model.scripts[team.worker] = diligent
    team.finish_turn()
    assert team.state(following) == "done"


def test_the_same_call_is_a_repeat_until_the_task_settles(team):
    team.begin("One")
    again = team.dispatch("One")
    assert again.text == 'Repeat: already dispatched. t1 "One" to "研究员": running'
    team.report("done")
    assert team.give("One") == "t2"


def test_max_tasks_per_day_bounds_each_dispatcher_across_restarts(form):
    team = form({"maxTasksPerDay": 2})
    team.give("One")
    with refused("task_limit", "maxTasksPerDay", "Retry in 23h"):
        team.rig.call(team.lead, "session_task", to=team.workers, title="Two", message="Both or neither.")
    team.give("Two")
    team.rig.idle()
    team.rig.restart()
    with refused("task_limit"):
        team.give("Three")
    assert len(team.states()) == 2
    team.give("Its own budget", by=team.workers[1])
    team.rig.clock.advance(DAY)
    team.give("Tomorrow")


def test_bad_input_is_refused_and_changes_nothing(form):
    team = form(main={"crossWorkspace": False})
    rig, elsewhere = team.rig, team.rig.session("Elsewhere", "other")
    place = str(rig.workspace("main"))
    remote = Session("session-remote", "nats", "Remote", place, machine="laptop")
    rig.run(lambda: rig.app.runtime.store.write(rig.app.runtime.require(Messaging).directory.add, remote))
    running = team.begin("Running")
    for code, change in [
        ("not_found", {"to": [team.worker, "nobody"]}),
        ("self", {"to": [team.lead]}),
        ("out_of_scope", {"to": [elsewhere]}),
        ("remote", {"to": [team.workers[1], "Remote"]}),
        ("bad_arguments", {"minutes": 0}),
        ("bad_arguments", {"to": [team.worker] * 9}),
        ("empty_message", {"title": " \n"}),
        ("empty_message", {"message": " "}),
        ("too_large", {"message": "长" * 22000}),
        ("no_task", {"after": [running, "t99"]}),
    ]:
        with refused(code):
            rig.call(team.lead, "session_task", **{"to": [team.worker], "title": "T", "message": "M"} | change)
    with refused("no_task"):
        team.give("After someone else's", by=team.workers[1], after=[running])
    with refused("empty_message"):
        team.report("done", " ")
    with refused("too_large"):
        team.report("done", "长" * 22000)
    with refused("bad_arguments"):
        team.report("cancelled")
    assert team.states() == ["running"]
    assert rig.query("SELECT count(*) FROM messages") == [(1,)]


def test_queues_work_across_processes(start):
    team = Team(start({"tasks": {}}))
    other = start()
    theirs = other.session("Builder")
    first = team.give("One", theirs)
    second = team.give("Two", after=[first])
    team.reach(team.give("Three", theirs, after=[second]), "done")
    until(lambda: len(team.rig.received(team.lead)) == 3)
    assert team.states() == ["done"] * 3


def test_reply_and_report_find_their_target_after_the_history_is_compacted(start_dsh):
    team = Team(start_dsh({"tasks": {}, "team": {}}))
    team.begin("Migrate", message="Move every table. " * 500)
    team.rig.send(team.lead, team.worker, "Which tables are left?")
    team.report("blocked", "Which database?")
    team.model.scripts[team.worker] = lambda step: "Earlier work, in short."
    team.finish_turn()
    assert team.rig.command(team.worker, "/compact")["kind"] == "success"
    team.rig.busy(team.worker)
    assert not re.search("Move every table|Which tables", json.dumps(team.model.seen(team.worker)[-1].request))
    assert team.rig.call(team.worker, "session_reply", message="None.").value["session_id"] == team.lead
    assert team.report("done").value["task_id"] == "t1"


def test_the_schemas_keep_to_their_budget():
    definitions = [each.definition for each in declared_tools(Tasks)]
    assert len(definitions) == 6
    assert len(json.dumps(definitions, ensure_ascii=False, separators=(",", ":")).encode()) <= 3400


def test_one_address_stands_for_a_list_and_a_long_title_is_shortened(team):
    [task] = team.rig.call(team.lead, "session_task", to=team.worker, title="长" * 121, message="M", after="").value[
        "tasks"
    ]

    assert (task["assignee"], task["title"]) == (team.worker, "长" * 120 + "…")
