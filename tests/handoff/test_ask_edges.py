"""`session_ask` when the question or the answer cannot take the straight way, and cycles of waits."""

from concurrent.futures import ThreadPoolExecutor, as_completed
from threading import Timer

import pytest

from session_messaging import Draft, Messaging, Refusal, Rights, Session, hookimpl
from session_messaging.testing import Call, until
from tests.handoff.support import ROWS, asks, begin_ask, results, say, waiters
from tests.support import refused


def ask(rig, asker, asked, **options):
    return rig.call(asker, "session_ask", session_id=asked, message="Which port?", **options)


def test_a_held_or_parked_question_returns_at_once_and_is_answered_later(start_embedded):
    rig = start_embedded(ROWS)
    lead, stopped, admin = rig.session("Lead"), rig.session("Stopped"), rig.session("Admin", rights=Rights.FULL_ACCESS)
    say(rig, admin, "from admin")
    held = ask(rig, lead, admin)
    assert held.value["outcome"] == "held" and held.text.endswith("arrives as a message, so do not wait or poll.")
    rig.decide(lead, held.value["message_id"], allow=True)
    until(lambda: rig.received(lead) == ["from admin"])

    rig.busy(stopped)
    rig.stop(stopped)
    rig.model.resume(stopped)
    rig.model.scripts[stopped] = lambda step: (
        step.relays and Call("session_send_message", session_id=lead, message="from stopped")
    )
    assert ask(rig, lead, stopped).value["outcome"] == "parked"
    rig.prompt(stopped, "carry on")
    until(lambda: rig.received(lead) == ["from admin", "from stopped"])


def test_a_question_that_is_refused_or_removed_leaves_no_wait(start_embedded):
    rig = start_embedded(ROWS)
    lead, worker = rig.session("Lead"), rig.session("Worker")
    with refused("empty_message"):
        rig.call(lead, "session_ask", session_id=worker, message=" ")
    for seconds in (0, 1801):
        with refused("bad_arguments"):
            ask(rig, lead, worker, timeout_seconds=seconds)
    rig.busy(worker)
    question = begin_ask(rig, lead, worker)
    until(lambda: rig.state(question) == "delivered")
    rig.remove(worker, question)
    assert "a person removed it" in until(lambda: results(rig, lead))[0]
    rig.model.resume(worker)
    rig.idle()
    assert rig.notices(lead) == waiters(rig) == []


@pytest.mark.parametrize(("words", "reason"), [(" ", "said nothing"), ("长" * 30000, "Ask for a shorter one")], ids=len)
def test_last_words_that_cannot_be_an_answer_are_explained(start_embedded, words, reason):
    rig = start_embedded(ROWS)
    lead, worker = rig.session("Lead"), rig.session("Worker", rights=Rights.READ_ONLY)
    say(rig, worker, words)
    value = ask(rig, lead, worker).value
    assert (value["outcome"], value["answer"]) == ("unanswered", None) and reason in value["reason"]
    assert rig.send(worker, lead, "8080")["outcome"] == "started"  # Still its one answer, so not held.


def test_last_words_that_are_meant_for_a_person_stay_with_that_person(start_embedded):
    rig = start_embedded(ROWS)
    lead, busy = rig.session("Lead"), rig.session("Busy")
    rig.busy(busy)
    say(rig, busy, "the plan")
    question = begin_ask(rig, lead, busy)
    until(lambda: rig.state(question) == "delivered")
    rig.model.resume(busy)
    rig.idle()

    [result] = results(rig, lead)
    assert "the plan" not in result and "also working for someone else" in result
    assert ask(rig, lead, busy).value["answer"] == "the plan"


def test_only_the_answer_ends_the_wait_and_a_repeat_asks_nothing_new(start_embedded):
    rig = start_embedded(ROWS)
    lead, worker, other = rig.session("Lead"), rig.session("Worker"), rig.session("Other")
    rig.model.pause(worker)
    rig.send(lead, worker, "Get ready")
    until(lambda: rig.model.seen(worker, "Get ready"))
    say(rig, worker, "8080")
    assert ask(rig, lead, worker, timeout_seconds=1).value["outcome"] == "timeout"
    with ThreadPoolExecutor() as pool:
        again = pool.submit(ask, rig, lead, worker)
        until(lambda: rig.query("SELECT 1 FROM handoff_waits WHERE until > ?", rig.clock.now() + 5))
        rig.send(other, lead, "From another")
        rig.send(worker, lead, "Before reading it")
        rig.model.resume(worker)
        assert (again.result().value["answer"], again.result().value["repeat"]) == ("8080", True)
    rig.idle()
    assert rig.received(lead) == ["From another", "Before reading it"]
    assert rig.received(worker) == ["Get ready", "Which port?"]


def test_many_questions_in_one_turn_use_up_no_hops(start_embedded):
    rig = start_embedded(ROWS | {"session-messaging": {"maxHops": 1}})
    lead, worker = rig.session("Lead"), rig.session("Worker")
    calls = iter([Call("session_ask", session_id=worker, message=f"Part {part}?") for part in range(5)])
    rig.model.scripts[lead] = lambda step: next(calls, "done")
    say(rig, worker, "fine")
    rig.prompt(lead, "go")
    rig.idle()
    assert [result.endswith("\nfine\n</msg>\n") for result in results(rig, lead)] == [True] * 5


def test_a_reload_turns_the_answer_into_a_message(start_embedded):
    rig = start_embedded(ROWS)
    lead, worker = rig.session("Lead"), rig.session("Worker")
    say(rig, worker, "8080")
    rig.model.pause(worker)
    begin_ask(rig, lead, worker)
    until(lambda: rig.model.seen(worker, "Which port?"))
    rig.configure({"handoff": {"inspectAcrossWorkspaces": True}})
    assert "[reloaded]" in until(lambda: results(rig, lead))[0]
    until(lambda: not waiters(rig))
    rig.model.resume(worker)
    rig.idle()
    assert rig.received(lead) == ["8080"]


def test_a_question_is_answered_once_even_if_the_row_is_switched_off(start_embedded):
    rig = start_embedded(ROWS)
    lead, worker = rig.session("Lead"), rig.session("Worker")
    say(rig, worker, "8080")
    rig.model.pause(worker)
    ask(rig, lead, worker, timeout_seconds=1)
    rig.configure({})
    rig.model.resume(worker)
    rig.idle()
    assert rig.received(lead) == ["8080"]

    rig.configure(ROWS)
    rig.restart()
    rig.idle()
    assert (rig.received(lead), rig.notices(lead)) == (["8080"], [])


@pytest.mark.parametrize(("expert_replies", "answer"), [(True, "It is 8080."), (False, "I have asked.")])
def test_last_words_wait_until_the_reader_has_finished(start_embedded, expert_replies, answer):
    rig = start_embedded(ROWS)
    lead, worker, expert = rig.session("Lead"), rig.session("Worker"), rig.session("Expert")

    def pass_on(step):
        if step.relays == [(lead, "Which port?")]:
            return Call(
                "session_send_message", session_id=expert, message="Do you know the port?", reply=expert_replies
            )
        return "I have asked." if step.result else "It is 8080."

    rig.model.scripts[worker] = pass_on
    if expert_replies:
        rig.model.scripts[expert] = lambda step: (
            step.relays and Call("session_send_message", session_id=worker, message="8080")
        )
    rig.model.pause(expert)
    assert ask(rig, lead, worker, timeout_seconds=1).value["outcome"] == "timeout"

    rig.model.resume(expert)
    assert until(lambda: rig.received(lead)) == [answer]


@pytest.mark.parametrize(("words", "kind"), [("8080", "answer"), (" ", "no_answer")])
def test_a_question_from_another_machine_is_answered_from_the_message_alone(start_embedded, words, kind):
    rig = start_embedded(ROWS)
    worker = rig.session("Worker")
    say(rig, worker, words)

    def arrive():
        messaging = rig.app.runtime.require(Messaging)
        asker = messaging.directory.add(Session("afar", "transport", machine="laptop"))
        messaging.outbox.post(
            Draft(asker, messaging.directory.get(worker), "Which port?", reply="awaited", id="laptop:1")
        )

    rig.run(lambda: rig.app.runtime.store.write(arrive))
    rig.idle()
    assert rig.query("SELECT kind, answers FROM messages WHERE recipient = 'afar'") == [(kind, "laptop:1")]
    with refused("not_local"):
        rig.call(worker, "session_inspect", session_id="afar")


def test_a_cycle_is_named_whoever_declares_its_waits(start_embedded):
    edges = {}

    class Blocked:
        @hookimpl
        def declare_waits(self, session):
            return edges.get(session)

    rig = start_embedded(ROWS, plugins=[Blocked()])
    a, b, c = rig.session("甲"), rig.session("乙"), rig.session("丙")
    edges[b] = [c]
    rig.busy(b)
    begin_ask(rig, a, b)
    with refused("deadlock", f'"丙" ({c}) → "甲" ({a}) → "乙" ({b}) → "丙" ({c})'):
        ask(rig, c, a)
    assert len(asks(rig)) == 1
    rig.clock.advance(121)
    assert "within 120 s" in until(lambda: results(rig, a))[0]
    assert ask(rig, c, a).value["outcome"] == "answered"


def test_of_two_that_ask_each_other_at_once_exactly_one_is_refused(start_embedded):
    first, second = start_embedded(ROWS), start_embedded(ROWS)
    for _ in range(5):
        a, b = first.session("A"), second.session("B")
        first.busy(a)
        second.busy(b)
        with ThreadPoolExecutor() as pool:
            done = as_completed([pool.submit(ask, first, a, b), pool.submit(ask, second, b, a)])
            loser = next(done).exception()
            first.model.resume()
            assert isinstance(loser, Refusal) and loser.code == "deadlock"
            assert next(done).result().value["outcome"] in ("answered", "unanswered")  # By which turn reads it.


def test_an_answer_that_races_the_timeout_comes_exactly_once(start_embedded):
    rig = start_embedded(ROWS | {"session-messaging": {"maxMessagesPerMinute": 100}})
    lead, worker = rig.session("Lead"), rig.session("Worker")

    def answer(step):
        [(_, number)] = step.relays
        Timer(int(number) / 4000, rig.clock.advance, [61]).start()
        return number

    rig.model.scripts[worker] = answer
    returned = []
    for number in range(40):
        result = rig.call(lead, "session_ask", session_id=worker, message=str(number), timeout_seconds=60)
        returned += filter(None, [result.value["answer"]])
        rig.idle()
    assert sorted(map(int, returned + rig.received(lead))) == list(range(40))
