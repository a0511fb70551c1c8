"""Cancelling stops the work, and a dispatcher hears of a deadline, a silence and a stall."""

import pytest

from session_messaging import PersonWrote, Rights
from session_messaging.features.tasks.watchdog import SILENCE_MINUTES
from session_messaging.testing import Call, until
from session_messaging.timing import MINUTE
from tests.support import refused
from tests.tasks.team import Team, diligent, task_in

QUESTION = Call("ask_user_question", questions=[{"id": "db", "question": "用哪个数据库？"}])
LIFE = """
from session_messaging import Messaging, Result, Session, tool

class Life:
    def __init__(self, context, config):
        self._messaging = context.require(Messaging)

    @tool("When the caller last showed a sign of life.")
    async def last_active(self, caller: Session) -> Result:
        return Result(repr(await self._messaging.last_active(caller)))
"""


def let_pass(team, minutes):
    """The task that looks once a minute has looked when this returns."""
    team.rig.clock.advance(minutes * MINUTE)
    for _ in range(20):
        team.rig.look(lambda: None)
    team.rig.run(lambda: team.rig.app.runtime.store.write(lambda: None))


def test_cancelling_ends_a_hung_turn_and_the_next_task_runs_even_in_another_process(start):
    first = start({"tasks": {}})
    team, second = Team(first), start()
    far = second.session("Far")
    for worker in (team.worker, far):
        hung = team.begin("Hung", worker)
        following = team.give("Next", worker)
        team.model.scripts[worker] = lambda step: task_in(step) and task_in(step)[1] == "Next" and diligent(step)
        team.model.unpause(worker)

        team.cancel(hung)

        team.reach(following, "done")
    assert first.notices(team.lead) == []


def test_a_turn_in_which_a_person_wrote_goes_on(team):
    rig = team.rig
    task = team.begin("Shared")
    rig.run(lambda: rig.app.runtime.store.transact(person_writes, rig, team.worker))

    team.cancel(task)

    assert rig.query("SELECT status FROM sessions WHERE id = ?", team.worker) == [("running",)]
    team.finish_turn()
    assert rig.history(team.worker)[-1].text == "ok"


def person_writes(tx, rig, key):
    """The embedded host gives a prompt a turn of its own, where DSH can steer it in."""
    sessions = rig.app.runtime.host.sessions
    sessions.record(tx, sessions.require(key), [PersonWrote(rig.clock.now())])


def test_a_stalled_workers_question_is_quoted_and_cancelling_frees_it(start_dsh):
    team = Team(start_dsh({"tasks": {}}))
    team.model.scripts[team.worker] = lambda step: QUESTION if "Stalls" in step.text else diligent(step)
    stalled, following = team.give("Stalls"), team.give("Next")

    [news] = until(lambda: team.rig.received(team.lead))
    assert "waiting for a person" in news and news.endswith("\n\n用哪个数据库？")
    team.cancel(stalled)

    team.reach(following, "done")


def test_cancelling_ends_the_tasks_jobs_and_sub_agents_and_no_earlier_job(start_dsh):
    rig = start_dsh({"tasks": {}})
    lead, worker = (rig.session(title, rights=Rights.FULL_ACCESS) for title in ("Lead", "Worker"))
    running = "return ctx.get('jobs').list(a.id).filter(job => job.status === 'running').map(job => job.label)"
    sub_agents = "return ctx.agents.list().filter(each => each.session.header.origin === 'subagent').length"
    steps = [Call("bash", command="sleep 100", description="Serve", run_in_background=True), "Serving."]
    rig.model.scripts[worker] = lambda step: steps.pop(0) if steps else None
    rig.model.script = lambda step: "look it up" in step.text and until(lambda: ended, 120) and None
    ended = []
    rig.prompt(worker, "serve")
    until(lambda: rig.history(worker)[-1].text == "Serving.")
    earlier = rig.js(running, id=worker)
    steps += [
        Call("bash", command="sleep 101", description="Build", run_in_background=True),
        Call("subagent", description="look", prompt="look it up"),
        "Waiting.",
    ]
    rig.call(lead, "session_task", to=[worker], title="Build", message="Do it.")
    until(lambda: rig.query("SELECT 1 FROM requests WHERE last_words = 'Waiting.'"))
    assert (len(rig.js(running, id=worker)), rig.js(sub_agents)) == (2, 1)

    rig.call(lead, "session_cancel", task_id="t1")

    until(lambda: (rig.js(running, id=worker), rig.js(sub_agents)) == (earlier, 0))
    ended.append(True)


def test_a_missed_deadline_is_told_once_and_the_task_goes_on(team):
    task = team.begin("Slow", minutes=45)
    let_pass(team, 44)
    assert team.news() == []

    let_pass(team, 2)
    [notice] = until(team.news)
    let_pass(team, 600)

    assert "It is past its deadline of 45 minutes." in notice
    assert (team.news(), team.state(task)) == ([notice], "running")


def test_silence_is_told_once_until_there_is_a_sign_of_life(team):
    agent = team.rig.app.runtime.host.inbox(team.worker)
    team.begin("Hung")
    let_pass(team, SILENCE_MINUTES - 2)
    team.rig.look(agent.note_life)
    team.rig.send(team.lead, team.worker, "How is it going?")
    let_pass(team, SILENCE_MINUTES - 2)
    assert team.news() == []

    let_pass(team, 3)
    assert "no sign of life for 30 minutes" in until(team.news)[0]
    let_pass(team, 600)
    assert len(team.news()) == 1

    team.rig.look(agent.note_life)
    let_pass(team, SILENCE_MINUTES + 1)
    until(lambda: len(team.news()) == 2)


def test_a_task_that_a_hung_session_never_reads_is_watched_too(team):
    team.rig.busy(team.worker)
    team.give("Unread")

    let_pass(team, SILENCE_MINUTES + 1)

    assert "no sign of life" in until(team.news)[0]


def test_on_dsh_a_step_within_a_turn_is_a_sign_of_life(start_dsh, tmp_path):
    """A plugin's tool asks what the watchdog asks."""
    (tmp_path / "life.py").write_text(LIFE)
    (info := tmp_path / "life-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: life\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[session_messaging]\nlife = life:Life\n")
    rig = start_dsh({"life": {}}, env={"PYTHONPATH": str(tmp_path)})
    session = rig.session("Worker")
    rig.model.scripts[session] = lambda step: rig.model.pause(session) or Call("session_list")
    rig.prompt(session, "work")
    until(lambda: rig.model.seen(session)[-1].result)

    last_step = rig.events(session, "tool/result")[-1]["time"] / 1000
    assert float(rig.call(session, "last_active").text) == last_step


@pytest.mark.parametrize("other", ["nobody", "a person", "another session"])
def test_closing_ones_own_busy_worker_never_waits_for_a_person(start_embedded, other):
    team = Team(start_embedded({"tasks": {}, "team": {}}))
    rig, gate = team.rig, []
    rig.model.script = lambda step: until(lambda: gate) and None
    opened = rig.call(team.lead, "session_task", title="Own", message="Do it.").value["tasks"][0]["assignee"]
    team.reach("t1", "running")
    if other == "a person":
        rig.run(lambda: rig.app.runtime.store.transact(person_writes, rig, opened))
    elif other == "another session":
        rig.send(team.worker, opened, "port?", reply=True)

    if other == "nobody":
        assert rig.call(team.lead, "session_close", session_id=opened).value["outcome"] == "archived"
    else:
        with refused("in_use"):
            rig.call(team.lead, "session_close", session_id=opened)
    gate.append(True)
