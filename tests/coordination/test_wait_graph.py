"""Statuses, asks and tasks are edges of one graph."""

from session_messaging.testing import Call, until
from tests.coordination.support import ON, report, sidebar, status
from tests.support import refused

ROWS = ON | {"handoff": {}, "team": {}, "tasks": {}}


def task(rig, dispatcher, assignee, *after):
    return rig.call(dispatcher, "session_task", to=[assignee], title="任务", message=f"做 {after}", after=list(after))


def first_id(result):
    return result.value["tasks"][0]["task_id"]


def ask(rig, asker, asked):
    """Leave `asker` waiting inside `session_ask`."""
    rig.model.scripts[asker] = lambda step: (
        "去问" in step.text and Call("session_ask", session_id=asked, message="好了吗")
    )
    rig.prompt(asker, "去问")
    until(lambda: rig.query("SELECT 1 FROM messages WHERE kind = 'ask'"))


def test_a_status_closes_a_cycle_through_an_ask_and_a_task(start):
    rig = start(ROWS)
    lead, a, b, c = (rig.session(title) for title in ("组长", "甲", "乙", "丙"))
    rig.call(a, "session_card", alias="后端")
    rig.busy(c)
    task(rig, lead, b, first_id(task(rig, lead, c)))
    rig.busy(b)
    ask(rig, a, b)
    closed = status(rig, c, "blocked", "@后端")
    assert f'DEADLOCK: "丙" ({c}) → "甲" ({a}) → "乙" ({b}) → "丙" ({c}).' in closed.text


def test_an_ask_and_a_task_each_close_a_cycle_through_a_status(start_embedded):
    rig = start_embedded(ROWS)
    lead, a, b, c = (rig.session(title) for title in ("组长", "甲", "乙", "丙"))
    rig.busy(a)
    status(rig, a, "blocked", b)
    with refused("deadlock", f'"乙" ({b}) → "甲" ({a}) → "乙" ({b})'):
        rig.call(b, "session_ask", session_id=a, message="好了吗")
    until(lambda: report(rig)["deadlocks"] == 1)

    status(rig, b, "blocked", c)
    closed = task(rig, lead, c, first_id(task(rig, lead, a)))
    assert f'"丙" ({c}) → "甲" ({a}) → "乙" ({b}) → "丙" ({c})' in closed.text
    [deadlock], (own, *_) = sidebar(rig, c)["deadlocks"], sidebar(rig, c)["waits"]
    assert deadlock.title.en in "丙 → 甲 → 乙 → 丙 → 甲 → 乙" and len(deadlock.title.en.split(" → ")) == 4
    assert own.title.en == "丙 waits for 甲"
    until(lambda: report(rig)["deadlocks"] == 2)
