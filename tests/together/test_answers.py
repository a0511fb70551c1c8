"""With every row on, each answer reaches the question that it is for, and opens no door."""

import pytest

from session_messaging import Rights
from session_messaging.testing import Call, until
from tests.handoff.support import begin_ask, results
from tests.support import refused
from tests.tasks.team import Team
from tests.together.support import ALL


def test_last_words_do_not_renew_the_pass_to_a_wider_session(rig):
    wide, narrow = rig.session("Wide", rights=Rights.FULL_ACCESS), rig.session("Narrow", rights=Rights.READ_ONLY)
    rig.send(wide, narrow, "FYI")
    rig.idle()
    outcomes = []
    for n in range(3):
        rig.model.pause(wide)
        outcomes.append(
            rig.call(narrow, "session_ask", session_id=wide, message=f"do {n}", timeout_seconds=1).value["outcome"]
        )
        rig.model.resume(wide)
        rig.idle()
    assert rig.received(wide) == ["do 0"], outcomes


def test_a_context_note_does_not_open_another_workspaces_last_words(rig):
    rig.configure(ALL | {"session-messaging": {"trustedWorkspaces": ["*"]}})
    target, boss, outsider = rig.session("T"), rig.session("Boss"), rig.session("Out", "elsewhere")
    rig.send(outsider, target, "note", "context")
    rig.model.scripts[target] = lambda step: "PRIVATE words for Boss"
    rig.model.pause(target)
    rig.send(boss, target, "private work")
    until(lambda: rig.model.seen(target, "private work"))
    ask = begin_ask(rig, outsider, target)
    until(lambda: rig.state(ask) == "delivered")
    rig.model.resume(target)
    rig.idle()
    assert "PRIVATE" not in results(rig, outsider)[0]


@pytest.mark.parametrize("tool", ["verify", "handoff"])
def test_a_request_is_not_the_answer_to_an_ask(rig, tool):
    a, b = rig.session("A"), rig.session("B")
    call = {
        "verify": Call("session_verify", session_id=a, claim="The schema is frozen"),
        "handoff": Call("session_handoff", session_id=a, summary="Docs half done", task="Finish them"),
    }[tool]
    rig.model.scripts[b] = lambda step: call if "Which port" in step.text else "Port 8080"
    begin_ask(rig, a, b)
    rig.idle()
    assert rig.model.seen(a, "8080") or "8080" in results(rig, a)[0], results(rig, a)


def test_a_reply_after_a_nudge_is_the_only_answer(rig):
    a, b = rig.session("A"), rig.session("B")
    rig.busy(b)
    rig.call(a, "session_ask", session_id=b, message="Which port?", timeout_seconds=1)
    rig.send(a, b, "Still need that")
    reply = Call("session_send_message", session_id=a, message="8080")
    rig.model.scripts[b] = lambda step: reply if "Which port" in step.text else "I have replied."
    rig.model.resume(b)
    rig.idle()
    assert rig.received(a) == ["8080"]


def test_reply_goes_to_the_waiting_asker_not_to_a_report(rig):
    team = Team(rig, ("Asker", "Reporter"))
    asker, reporter = team.workers
    rig.busy(team.lead)
    ask = begin_ask(rig, asker, team.lead)
    until(lambda: rig.state(ask) == "delivered")
    team.reach(team.give("Other", reporter), "done")
    until(lambda: rig.query("SELECT 1 FROM messages WHERE kind = 'report' AND state = 'delivered'"))
    rig.model.scripts[team.lead] = lambda s: (
        Call("session_reply", message="8080") if "Which port" in s.text else "Replied."
    )
    rig.model.resume(team.lead)
    rig.idle()
    assert "8080" in results(rig, asker)[0], (results(rig, asker), rig.received(reporter))


def test_a_reply_to_an_archived_sender_goes_to_no_one_else_and_jams_nothing(rig):
    lead, a, b = rig.session("Lead"), rig.session("A"), rig.session("B")
    question = rig.send(a, lead, "question")["message_id"]
    rig.send(b, lead, "bye")
    rig.idle()
    rig.archive(b)
    with refused("ambiguous", '"B", which is archived', f'message_id="{question}"'):
        rig.call(lead, "session_reply", message="for B alone")
    assert rig.call(lead, "session_reply", message="answer", message_id=question).value["session_id"] == a


def test_a_verify_steered_into_a_turn_that_fails_is_told(rig):
    a, b = rig.session("A"), rig.session("B")
    rig.busy(b)
    rig.call(a, "session_verify", session_id=b, claim="X holds")

    def script(step):
        if "X holds" in step.text:
            raise RuntimeError("down")

    rig.model.scripts[b] = script
    rig.model.resume(b)
    rig.idle()
    assert rig.model.seen(b, "X holds")
    assert rig.notices(a)
