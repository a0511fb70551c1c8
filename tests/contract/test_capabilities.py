"""What the core does for a host that lacks a capability, and does not do for one that has it."""

import itertools

import pytest

from session_messaging import Capability, hookimpl
from session_messaging.testing import Call, until
from tests.support import main, refused
from tests.third_party.small_host.agent import Agent
from tests.third_party.small_host.host import SmallHost

CANNOT_WAKE = "the program that runs that session cannot wake it"


def without(capability):
    return Capability.ALL & ~capability


@pytest.fixture
def questions(monkeypatch):
    """What a person is asked on the small host. The answer is always yes."""
    asked = []

    async def yes():
        return True

    @hookimpl
    def ask_person(self, question):
        asked.append(question)
        return yes()

    monkeypatch.setattr(SmallHost, "ask_person", ask_person, raising=False)
    return asked


@pytest.mark.parametrize("delivery", ["steer", "queue"])
@pytest.mark.parametrize("status", ["idle", "stored"])
@pytest.mark.parametrize("process", ["same", "other"])
def test_mail_that_cannot_wake_is_parked_until_the_next_prompt(start_small, start_embedded, process, status, delivery):
    there = start_small(capabilities=without(Capability.WAKE))
    recipient = there.session("B")
    if status == "stored":
        there.restart()
    here = there if process == "same" else start_embedded()
    sender = here.session("A")

    receipt = here.send(sender, recipient, "hello", delivery)
    here.idle()
    there.idle()

    assert receipt["outcome"] == "parked"
    assert CANNOT_WAKE in receipt["reason"]
    assert there.received(recipient) == []
    there.prompt(recipient, "any mail?")
    [step] = until(lambda: there.model.seen(recipient, "any mail?"))
    assert step.relays == [(sender, "hello")]


def test_a_running_session_that_cannot_be_woken_is_still_steered(start_small):
    rig = start_small(capabilities=without(Capability.WAKE))
    sender, recipient = rig.session("A"), rig.session("B")
    rig.model.scripts[recipient] = lambda step: step.text == "work" and Call("session_list")
    rig.busy(recipient)

    steered, queued = (rig.send(sender, recipient, delivery, delivery) for delivery in ("steer", "queue"))
    rig.model.resume(recipient)
    rig.idle()

    assert (steered["outcome"], rig.state(steered["message_id"])) == ("steered", "read")
    assert queued["outcome"] == "parked"
    assert CANNOT_WAKE in queued["reason"]


@pytest.mark.parametrize("capabilities", [without(Capability.WAKE), Capability(0)], ids=["reports", "silent"])
@pytest.mark.parametrize("process", ["same", "other"])
def test_a_steer_that_misses_the_last_step_is_parked(start_small, start_embedded, process, capabilities):
    there = start_small(capabilities=capabilities)
    here = there if process == "same" else start_embedded()
    sender, recipient = here.session("A"), there.session("B")
    there.busy(recipient)
    message = here.send(sender, recipient, "too late")["message_id"]
    until(lambda: there.state(message) == "delivered")

    there.model.resume(recipient)
    there.idle()

    assert (there.state(message), there.received(recipient)) == ("parked", [])
    here.prompt(sender, "any news?")
    [notice] = until(lambda: here.notices(sender))
    assert CANNOT_WAKE in notice
    there.prompt(recipient, "any mail?")
    assert until(lambda: there.received(recipient)) == ["too late"]


def test_it_is_parked_even_if_the_inbox_still_says_awake_after_the_turn(start_small, monkeypatch):
    run_turn = Agent._turn

    async def outlast_a_round(agent, text):
        await run_turn(agent, text)
        await agent.sessions.deliver(agent.key)

    monkeypatch.setattr(Agent, "_turn", outlast_a_round)
    rig = start_small(capabilities=without(Capability.WAKE))
    sender, recipient = rig.session("A"), rig.session("B")
    rig.busy(recipient)
    message = rig.send(sender, recipient, "too late")["message_id"]

    rig.model.resume(recipient)
    rig.idle()

    assert rig.state(message) == "parked"


@pytest.mark.parametrize(("limit", "code"), [("maxHops", "hops"), ("maxTurns", "allowance")])
def test_a_loop_stops_although_no_turn_is_reported(start_small, limit, code):
    rig = start_small(main(**{limit: 5}), capabilities=without(Capability.REPORT_TURNS))
    pair = [rig.session("A"), rig.session("B")]
    count = itertools.count()
    rig.model.script = lambda step: (
        step.relays and Call("session_send_message", session_id=step.relays[0][0], message=f"words {next(count)}")
    )

    rig.send(*pair, "begin")
    rig.idle()

    assert rig.query("SELECT code FROM messages WHERE state = 'held'") == [(code,)]
    assert sum(len(rig.received(session)) for session in pair) == 5


def test_a_turn_that_is_not_reported_is_not_taken_for_an_interrupted_one(start_small):
    rig = start_small(capabilities=without(Capability.REPORT_TURNS))
    sender, recipient = rig.session("A"), rig.session("B")
    rig.send(sender, recipient, "do it")
    rig.idle()

    rig.restart()
    rig.prompt(recipient, "go on")
    rig.prompt(sender, "any news?")
    rig.idle()

    assert (rig.received(recipient), rig.notices(sender)) == (["do it"], [])


@pytest.mark.parametrize("reports", [True, False])
def test_last_words_answer_a_question_only_where_turns_are_reported(start_small, reports):
    rig = start_small({"handoff": {}}, capabilities=Capability.ALL if reports else without(Capability.REPORT_TURNS))
    asker, helper = rig.session("A"), rig.session("B")
    rig.model.scripts[helper] = lambda step: "twelve"

    result = rig.call(asker, "session_ask", session_id=helper, message="how many?", timeout_seconds=1)

    assert ("twelve" in result.text) == reports


def test_a_stop_parks_mail_although_no_other_ending_is_reported(start_small):
    rig = start_small(capabilities=without(Capability.REPORT_TURNS))
    sender, recipient = rig.session("A"), rig.session("B")
    rig.busy(recipient)
    message = rig.send(sender, recipient, "next", "queue")["message_id"]

    rig.stop(recipient)
    rig.model.resume(recipient)
    rig.idle()

    assert (rig.state(message), rig.received(recipient)) == ("parked", [])


def test_a_turn_that_ends_while_messaging_is_off_is_reported_afterwards(start_small):
    rig = start_small()
    sender, recipient = rig.session("A"), rig.session("B")
    rig.model.pause(recipient)
    rig.send(sender, recipient, "do it")
    until(lambda: rig.model.seen(recipient, "do it"))

    rig.configure({"session-messaging": None})
    rig.model.resume(recipient)
    rig.idle()
    rig.configure({})
    rig.idle()
    rig.restart()
    rig.idle()

    assert (rig.received(recipient), rig.notices(sender)) == (["do it"], [])


def give_task(rig):
    lead, worker = rig.session("Lead"), rig.session("Worker")
    rig.call(lead, "session_task", to=[worker], title="Count", message="count the files")
    until(lambda: rig.model.seen(worker, "count the files"))
    rig.idle()
    return lead, worker


def test_a_silent_assignee_is_reminded_and_fails_where_turns_are_reported(start_small):
    rig = start_small({"tasks": {}})

    lead, worker = give_task(rig)

    assert until(lambda: rig.model.seen(lead, "failed"))
    assert len(rig.model.seen(worker)) == 3


def test_an_assignee_whose_turns_are_not_reported_is_neither_reminded_nor_failed(start_small):
    rig = start_small({"tasks": {}}, capabilities=without(Capability.REPORT_TURNS))

    lead, worker = give_task(rig)
    rig.restart()
    rig.prompt(worker, "go on")
    rig.idle()

    assert (len(rig.model.seen(lead)), len(rig.model.seen(worker))) == (1, 3)
    assert "running" in rig.call(lead, "session_board", task_id="t1").text
    rig.call(worker, "session_report", status="done", summary="12 files")
    assert until(lambda: rig.model.seen(lead, "12 files"))


def test_session_create_is_unsupported(start_small):
    rig = start_small(capabilities=without(Capability.CREATE))
    creator = rig.session("A")

    with refused("unsupported", "cannot open sessions"):
        rig.call(creator, "session_create", title="New", message="go")

    assert rig.query("SELECT count(*) FROM sessions") == [(1,)]


def test_session_close_is_unsupported_before_a_person_is_asked(start_small, questions):
    rig = start_small({"team": {}}, capabilities=without(Capability.STOP))
    caller, other = rig.session("A"), rig.session("B")

    for target in ({"session_id": other}, {"workspace": str(rig.workspace("main"))}):
        with refused("unsupported", "cannot close sessions"):
            rig.call(caller, "session_close", **target)

    assert questions == []
    assert rig.send(caller, other, "still there?")["outcome"] == "started"


def test_session_close_asks_and_archives_where_it_is_supported(start_small, questions):
    rig = start_small({"team": {}})
    caller, other = rig.session("A"), rig.session("B")

    rig.call(caller, "session_close", session_id=other)

    assert len(questions) == 1
    with refused("archived"):
        rig.send(caller, other, "still there?")


def test_session_inspect_is_unsupported(start_small):
    rig = start_small({"handoff": {}}, capabilities=without(Capability.TRANSCRIPT))
    caller, other = rig.session("A"), rig.session("B")

    with refused("unsupported", "cannot show a conversation"):
        rig.call(caller, "session_inspect", session_id=other)


def test_session_inspect_shows_the_hosts_own_history_where_it_is_supported(start_small):
    rig = start_small({"handoff": {}})
    caller, other = rig.session("A"), rig.session("B")
    rig.prompt(other, "count the files")
    rig.idle()

    assert "count the files" in rig.call(caller, "session_inspect", session_id=other).text
