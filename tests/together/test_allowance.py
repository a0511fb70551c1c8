"""Whatever agents do with every row on, one prompt never sets off more than `maxTurns` turns."""

import random
import re
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from session_messaging.testing import Call, EmbeddedRig, until
from tests.support import main
from tests.tasks.team import DAY, Team, task_in
from tests.together.support import ALL, held

#: What an agent may do, given some other session, and a number that makes its words new.
ACTS = {
    "steer": lambda to, n: Call("session_send_message", session_id=to, message=f"m{n}"),
    "queue": lambda to, n: Call("session_send_message", session_id=to, message=f"m{n}", delivery="queue"),
    "context": lambda to, n: Call("session_send_message", session_id=to, message=f"m{n}", delivery="context"),
    "create": lambda to, n: Call("session_create", title=f"New {n}", message="go"),
    "reply": lambda to, n: Call("session_reply", message=f"r{n}"),
    "broadcast": lambda to, n: Call("session_broadcast", to=["S0", "S1", "S2"], message=f"b{n}", delivery="queue"),
    "handoff": lambda to, n: Call("session_handoff", session_id=to, summary="so far", task=f"h{n}"),
    "ask": lambda to, n: Call("session_ask", session_id=to, message=f"q{n}", timeout_seconds=1),
    "task": lambda to, n: Call("session_task", to=[to], title=f"T{n}", message="do it"),
    "done": lambda to, n: Call("session_report", status="done", summary=f"d{n}"),
    "blocked": lambda to, n: Call("session_report", status="blocked", summary=f"b{n}"),
    "cancel": lambda to, n: Call("session_cancel", task_id=f"t{n % 5}"),
    "verify": lambda to, n: Call("session_verify", session_id=to, claim=f"c{n}"),
    "verdict": lambda to, n: Call("session_verdict", verdict="refuted", rationale=f"v{n}"),
    "claim": lambda to, n: Call("session_claim", resource="shared", minutes=1),
    "release": lambda to, n: Call("session_claim", resource="shared", release=True),
    "wait": lambda to, n: Call("session_status", state="blocked", summary="waiting", blocked_on=to),
    "finish": lambda to, n: Call("session_status", state="done", summary="finished"),
    "crash": lambda to, n: 1 / 0,
}
#: Far from their defaults, so that only the allowance can stop anything.
LOOSE = {"maxHops": 10**6, "maxMessagesPerMinute": 10**6, "maxUnread": 10**6}


def turns(rig):
    """From the host's own record, which knows nothing of causes."""
    ends, prompts = rig.query("SELECT sum(role = 'agent'), sum(role = 'person') FROM embedded_history")[0]
    return ends - prompts


def settle(rig):
    """Let what runs finish. Time is moved on, for asks that wait, claims that expire and tasks that are swept."""
    seen = None
    while seen != (seen := (len(rig.model.steps), rig.query("SELECT id, state FROM messages"))):
        until(lambda: rig.clock.advance(2) or not rig.query("SELECT 1 FROM sessions WHERE status = 'running'"))
        rig.clock.advance(61)
        rig.idle()


@settings(max_examples=25)
@given(
    habits=st.lists(st.sampled_from(list(ACTS)), min_size=1, max_size=6),
    per_turn=st.integers(1, 4),
    max_turns=st.integers(1, 25),
    seed=st.integers(0, 2**16),
)
def test_one_prompt_never_causes_more_than_max_turns_turns(habits, per_turn, max_turns, seed):
    with tempfile.TemporaryDirectory() as home, EmbeddedRig(Path(home), ALL | main(maxTurns=max_turns, **LOOSE)) as rig:
        sessions, chance, left = [rig.session(f"S{number}") for number in range(3)], random.Random(seed), {}

        def agent(step):
            """It acts `per_turn` times in each turn, and first of all gets two others going."""
            if "begin" in step.text:
                return Call("session_broadcast", to=["S1", "S2"], message="go")
            if step.result is None and not left.get(step.session):
                left[step.session] = per_turn
            if not left.get(step.session):
                return None
            left[step.session] -= 1
            other = chance.choice([session for session in sessions if session != step.session])
            return ACTS[chance.choice(habits)](other, len(rig.model.steps))

        rig.model.script = agent
        rig.prompt(sessions[0], "begin")
        until(lambda: turns(rig) > 0)
        settle(rig)

        assert turns(rig) <= max_turns
        assert rig.query("SELECT count(*), sum(turns) FROM causes") == [(1, turns(rig))]


def test_two_sessions_that_give_each_other_tasks_for_days_stop_at_the_allowance(start_embedded):
    rig = start_embedded(ALL)
    first, second = rig.session("A"), rig.session("B")

    def script(step):
        if task_in(step):
            rig.clock.advance(240)
            return Call("session_report", status="done", summary="done")
        if "begin" in step.text or re.match(r"Reported", step.result or ""):
            other = second if step.session == first else first
            return Call("session_task", to=[other], title="Next", message=f"job {len(rig.model.steps)}")
        return None

    rig.model.script = script
    rig.prompt(first, "begin")
    until(lambda: held(rig), 120)
    rig.idle()
    spent = turns(rig)
    rig.clock.advance(7 * DAY)
    rig.idle()

    assert 240 < spent == turns(rig) <= 250


def test_a_queue_that_waits_for_more_turns_keeps_its_order(start_embedded):
    rig = start_embedded(ALL | main(maxTurns=4))
    team = Team(rig)
    calls = [Call("session_task", to=[team.worker], title=f"Job {number}", message="Do it.") for number in range(4)]
    rig.model.scripts[team.lead] = lambda step: calls.pop(0) if calls else None
    rig.prompt(team.lead, "begin")
    until(lambda: held(rig))
    rig.idle()
    assert "awaiting-approval" not in team.states()

    while waiting := held(rig):
        rig.decide(team.lead, waiting[0], allow=True)
        rig.idle()

    assert team.ran() == ["t1", "t2", "t3", "t4"]
    assert team.states() == ["done"] * 4


def test_a_hundred_tasks_from_one_prompt_need_nobody(start_embedded):
    rig = start_embedded(ALL)
    team = Team(rig, ("W0", "W1", "W2"))
    calls = [
        Call("session_task", to=[f"W{number % 3}"], title=f"Job {number}", message="Do it.") for number in range(100)
    ]
    rig.model.scripts[team.lead] = lambda step: calls.pop(0) if calls else None
    for worker in team.workers:
        rig.model.pause(worker)
    rig.prompt(team.lead, "begin")
    until(lambda: len(team.states()) == 100 and rig.history(team.lead)[-1].role == "agent", 120)

    for worker in team.workers:  # One at a time, so that few reports share a turn of the lead's.
        rig.model.resume(worker)
        until(lambda: len(team.ran(worker)) >= 33, 120)  # noqa: B023
    rig.idle()

    assert (team.states(), held(rig)) == (["done"] * 100, [])
