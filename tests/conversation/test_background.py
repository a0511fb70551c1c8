"""On DSH, a session with a background job or a sub-agent is not finished."""

import sqlite3
from contextlib import closing

import pytest

from session_messaging import Rights
from session_messaging.messaging.requests import IDLE_SECONDS
from session_messaging.store import FOLDER
from session_messaging.store.database import FILE
from session_messaging.testing import Call, until
from tests.conversation.support import kinds, react

ROWS = {"handoff": {}, "tasks": {}}
JOB_ENDED = "background job"


@pytest.fixture
def rig(start_dsh):
    return start_dsh(ROWS)


@pytest.fixture
def pair(rig):
    """With full access, so that commands need no sandbox."""
    return [rig.session(title, rights=Rights.FULL_ACCESS) for title in ("Lead", "Worker")]


def job(name):
    """A job that runs until `end` is called with its name."""
    command = f"for i in $(seq 1200); do [ -e {name} ] && break; sleep 0.1; done"
    return Call("bash", command=command, description=name, run_in_background=True)


def end(rig, name):
    (rig.workspace("main") / name).touch()


def await_words(rig, session, words):
    until(lambda: rig.history(session)[-1].text == words)
    rig.idle()


def let_two_minutes_pass(rig):
    """DSH has no clock to put forward. A reload looks at every open request."""
    with closing(sqlite3.connect(rig.home / FOLDER / FILE, timeout=30)) as store, store:
        store.execute("UPDATE requests SET at = at - ?", (IDLE_SECONDS,))
    rig.configure(ROWS | {"team": {}})


def test_an_ask_returns_the_result_of_a_job_and_a_task_waits_for_one(rig, pair):
    lead, worker = pair
    report = Call("session_report", status="done", summary="Deployed.")
    react(rig, worker, build=[job("built"), "Waiting."], **{JOB_ENDED: "The build passed."})
    question = Call("session_ask", session_id=worker, message="Does it build?")
    rig.model.scripts[lead] = lambda step: "go and ask" in step.text and question
    rig.prompt(lead, "go and ask")
    until(lambda: rig.query("SELECT 1 FROM requests WHERE last_words = 'Waiting.'"))
    end(rig, "built")
    assert "\nThe build passed.\n" in until(lambda: rig.model.seen(lead)[-1].result)
    rig.idle()

    react(rig, worker, Deploy=[job("deployed"), "Deploying."], **{JOB_ENDED: report})
    rig.call(lead, "session_task", to=[worker], title="Deploy", message="Do it.")
    await_words(rig, worker, "Deploying.")
    assert rig.query("SELECT state FROM tasks") == [("running",)]
    end(rig, "deployed")
    until(lambda: rig.query("SELECT state FROM tasks") == [("done",)])
    assert rig.notices(worker) == rig.notices(lead) == []


def test_an_answer_waits_for_a_sub_agent_but_not_for_an_earlier_job(rig, pair):
    lead, worker = pair
    research = Call("subagent", description="look", prompt="look it up")
    react(rig, worker, serve=[job("served"), "Serving."], port=[research, "Waiting."], closing="It is 8080.")
    rig.prompt(worker, "serve")
    await_words(rig, worker, "Serving.")
    rig.model.script = lambda step: "look it up" in step.text and until(lambda: released) and "8080"
    released = []

    rig.send(lead, worker, "port?", reply=True)
    until(lambda: rig.query("SELECT 1 FROM requests WHERE last_words = 'Waiting.'"))
    released.append(True)

    assert until(lambda: rig.received(lead)) == ["It is 8080."]
    end(rig, "served")


def test_a_server_that_is_left_running_holds_no_answer_and_no_task(rig, pair):
    lead, worker = pair
    assignee = rig.session("Assignee", rights=Rights.FULL_ACCESS)
    report = Call("session_report", status="done", summary="Serving.")
    react(rig, worker, serve=[job("one"), "It is up on 3000."], **{JOB_ENDED: "It has stopped."})
    react(rig, assignee, Serve=[job("two"), "It is up on 4000."], **{"still open": report})
    rig.send(lead, worker, "serve", reply=True)
    rig.call(lead, "session_task", to=[assignee], title="Serve", message="Do it.")
    await_words(rig, worker, "It is up on 3000.")
    await_words(rig, assignee, "It is up on 4000.")
    assert kinds(rig, lead) == []

    let_two_minutes_pass(rig)

    until(lambda: len(rig.received(lead)) == 3)
    assert kinds(rig, lead) == ["interim", "interim", "report"]
    assert "only its words so far" in rig.model.seen(lead, "\nIt is up on 3000.\n")[0].text
    assert any(body.endswith("\n\nIt is up on 4000.") for body in rig.received(lead))
    end(rig, "one")
    assert until(lambda: rig.received(lead)[3:]) == ["It has stopped."]
    end(rig, "two")


def test_words_about_a_persons_job_are_not_the_words_so_far(rig, pair):
    lead, worker = pair
    react(rig, worker, payroll=[job("paid"), "Paying."], serve=[job("served"), "Up."], **{JOB_ENDED: "You earn 9."})
    rig.prompt(worker, "payroll")
    await_words(rig, worker, "Paying.")
    rig.send(lead, worker, "serve", reply=True)
    await_words(rig, worker, "Up.")
    end(rig, "paid")
    await_words(rig, worker, "You earn 9.")

    let_two_minutes_pass(rig)

    until(lambda: rig.notices(lead))
    assert kinds(rig, lead) == ["notice"]
    end(rig, "served")


def test_a_stall_in_a_later_turn_of_the_work_is_reported(rig, pair):
    lead, worker = pair
    question = Call("ask_user_question", questions=[{"id": "ship", "question": "Ship it?"}])
    react(rig, worker, build=[job("built"), "Waiting."], **{JOB_ENDED: question})
    rig.send(lead, worker, "build", reply=True)
    await_words(rig, worker, "Waiting.")

    end(rig, "built")

    [notice] = until(lambda: rig.notices(lead))
    assert "is waiting for a person" in notice


@pytest.mark.parametrize("fault", ["kill", "quit"])
def test_work_that_waited_for_a_job_carries_on_when_a_restart_ends_that_job(rig, pair, fault):
    lead, worker = pair
    react(rig, worker, build=[job("built"), "Waiting."])
    rig.send(lead, worker, "build", reply=True)
    await_words(rig, worker, "Waiting.")
    rig.model.scripts[worker] = lambda step: "ended your background jobs" in step.text and "Built again: it passes."

    getattr(rig, fault)()
    end(rig, "built")
    rig.start()

    assert until(lambda: rig.received(lead)) == ["Built again: it passes."]
