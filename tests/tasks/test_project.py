"""A whole project, run by scripted agents through their own tool calls, with a crash in the middle."""

import re
from collections import Counter

from session_messaging.testing import Call, until
from tests.support import TRUSTING
from tests.tasks.team import Team

WORKERS = ("后端", "前端", "Ops")
#: Title, assignee and what it comes after, in the order of their ids.
PLAN = [
    ("Schema", "后端", []),
    ("Wireframes", "前端", []),
    ("API", "后端", ["t1"]),
    ("Pages", "前端", ["t2", "t3"]),
    ("Legacy import fails", "后端", ["t1"]),
    ("Legacy pages", "前端", ["t5"]),
    ("Styles", "前端", ["t2"]),
    ("API tests", "后端", ["t3"]),
    ("Page tests", "前端", ["t4", "t7"]),
    ("Docs", "后端", ["t8", "t9"]),
    ("Changelog", "前端", ["t10"]),
    ("Deploy", "Ops", ["t10", "t11"]),
]


def test_twelve_tasks_settle_exactly_once_across_a_kill(start):
    rig = start({"tasks": {}} | TRUSTING)
    team = Team(rig, ("Bystander",))
    model, reached_api, in_hand = rig.model, [], {}
    production = str(rig.workspace("production"))
    rig.session("Makes it a known workspace", "production")
    calls = [
        Call(
            "session_create", title=title, message="Wait.", workspace=production if title == "Ops" else "", reply=False
        )
        for title in WORKERS
    ]

    def lead(step):
        for key in re.findall(r'Task (t\d+) "[^"]*" blocked', step.text):
            calls.append(Call("session_cancel", task_id=key))
        return calls.pop(0) if calls else None

    def worker(step):
        if found := re.search(r"Task t\d+: (.*)", step.text):
            in_hand[step.session] = found[1]
        elif "Carry on" not in step.text:
            return None
        title = in_hand[step.session]
        if title == "API" and not reached_api:
            model.pause(step.session)
            reached_api.append(step.session)
            return Call("session_board")
        return Call("session_report", status="failed" if "fails" in title else "done", summary=f"did {title}")

    model.script, model.scripts[team.lead] = worker, lead
    rig.prompt(team.lead, "Open the team.")
    until(lambda: not calls and len(rig.query("SELECT 1 FROM messages WHERE state = 'read'")) == 3)
    rig.idle()
    rig.configure(
        {"tasks": {}, "session-messaging": {"approvalWorkspaces": ["/production$/"], "approvalTimeoutSeconds": 3600}}
    )
    calls += [Call("session_task", to=[to], title=title, message="Do it.", after=after) for title, to, after in PLAN]
    rig.prompt(team.lead, "Build it.")

    until(lambda: reached_api and len(team.states()) == 12 and team.state("t7") == "done")
    until(lambda: any(step.result and "Members:" in step.result for step in model.seen(reached_api[0])))
    assert [team.state(task) for task in ("t3", "t4", "t12")] == ["running", "queued", "awaiting-approval"]
    rig.kill()
    model.resume()
    rig.start()

    until(lambda: team.state("t11") == "done" and team.state("t6") == "cancelled", 90)
    assert team.state("t12") == "awaiting-approval"
    rig.decide(team.lead, team.relay("t12"), allow=True)
    team.reach("t12", "done")
    rig.idle()

    expected = {f"t{number}": "done" for number in range(1, 13)} | {"t5": "failed", "t6": "cancelled"}
    settlements = "SELECT task, state FROM task_events WHERE session = ? AND state IN ('done', 'failed', 'cancelled')"
    assert Counter(rig.query(settlements, team.lead)) == Counter(expected.items())
    del expected["t6"]
    reports = [re.match(r'Task (t\d+) ".*" (\w+): did ', body).groups() for body in rig.received(team.lead)]
    assert Counter(reports) == Counter(expected.items())
    ran = [task for (key,) in rig.query("SELECT DISTINCT assignee FROM tasks") for task in team.ran(key)]
    assert Counter(ran) == Counter(expected.keys())
    events = rig.query("SELECT task, state FROM task_events WHERE session = ? ORDER BY seq", team.lead)
    for task, needs in rig.query("SELECT task, needs FROM task_needs WHERE task != 't6'"):
        assert events.index((needs, "done")) < events.index((task, "running"))
