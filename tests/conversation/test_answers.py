"""Whose words go back, to whom, and how often."""

import pytest

from session_messaging import Rights
from session_messaging.testing import Call, until
from tests.conversation.support import begin, kinds, react, send
from tests.support import fail, main


@pytest.fixture
def rig(start_embedded):
    return start_embedded()


def test_a_reader_that_writes_back_is_not_also_quoted(rig):
    a, b = rig.session("A"), rig.session("B")
    react(rig, b, second=[send(a, "8080"), "I have told it."])
    begin(rig, a, b, "first")
    rig.send(a, b, "second", reply=True)
    rig.model.resume()
    rig.idle()

    assert (kinds(rig, a), kinds(rig, b)) == (["message"], ["message", "message"])
    assert rig.model.seen(b)[-1].result.endswith("If it was not the result, send that too.")


def test_a_retry_that_an_unread_message_crosses_is_a_repeat(rig):
    a, b = rig.session("A"), rig.session("B")
    rig.busy(a)
    rig.send(a, b, "news")
    rig.send(b, a, "thanks")

    assert rig.send(a, b, "news")["repeat"]


def test_several_messages_for_one_turn_get_one_answer(rig):
    a, b = rig.session("A"), rig.session("B")
    react(rig, b, third="All three are done.")
    begin(rig, a, b, "first")
    for message in ("second", "third"):
        rig.send(a, b, message, reply=True)
    rig.model.resume()
    rig.idle()

    assert (rig.received(a), rig.notices(a)) == (["All three are done."], [])


def test_words_that_may_be_for_another_sender_go_to_neither(rig):
    a, b, c = rig.session("A"), rig.session("B"), rig.session("C")
    begin(rig, a, b, "first")
    rig.send(c, b, "second", reply=True)
    rig.model.resume()
    rig.idle()

    assert kinds(rig, a) == kinds(rig, c) == ["notice"]


def test_queued_questions_from_two_senders_get_an_answer_each(rig):
    a, b, c = rig.session("A"), rig.session("B"), rig.session("C")
    react(rig, b, first="For A.", second="For C.")
    begin(rig, a, b, "first")
    rig.send(c, b, "second", "queue", reply=True)
    rig.model.resume()
    rig.idle()

    assert (rig.received(a), rig.received(c)) == (["For A."], ["For C."])


def test_context_and_a_broadcast_ask_for_nothing_and_context_keeps_no_answer_back(start_embedded):
    rig = start_embedded({"team": {}})
    a, b, c = rig.session("A"), rig.session("B"), rig.session("C")
    rig.call(a, "session_broadcast", to=[b], message="news")
    rig.idle()
    rig.send(a, b, "for later", "context", reply=True)
    rig.send(c, b, "question", reply=True)
    rig.idle()

    assert (kinds(rig, a), kinds(rig, c)) == ([], ["answer"])


def test_an_answer_that_needs_a_third_session_is_its_words_after_hearing_from_that(rig):
    a, b, c = rig.session("A"), rig.session("B"), rig.session("C")
    react(rig, b, port=[send(c, "config?"), "I have asked."], listen="It is 8080.")
    react(rig, c, config="listen 8080")
    rig.model.pause(c)
    rig.send(a, b, "port?", reply=True)
    until(lambda: len(rig.model.seen(b)) == 3)
    rig.model.resume()
    rig.idle()

    assert rig.received(a) == ["It is 8080."]


def test_thanks_for_thanks_do_not_take_the_place_of_the_answer(rig):
    a, b, c = rig.session("A"), rig.session("B"), rig.session("C")
    react(rig, b, port=[send(c, "thanks", reply=False), "It is 8080."], welcome="Good.")
    react(rig, c, thanks=send(b, "welcome"))
    rig.model.pause(c)
    rig.send(a, b, "port?", reply=True)
    until(lambda: rig.history(b)[-1].text == "It is 8080.")
    rig.model.resume()
    rig.idle()

    assert rig.received(a) == ["It is 8080.\n\nGood."]


def test_an_answer_to_the_persons_own_question_is_not_passed_on_to_another_asker(rig):
    a, b, c, d = (rig.session(title) for title in "ABCD")
    react(rig, b, salary=send(c, "how much?"), port=[send(d, "config?"), "I have asked."], plenty="You earn plenty.")
    react(rig, c, much="plenty")
    rig.model.pause(c)
    rig.model.pause(d)
    rig.prompt(b, "salary")
    until(lambda: rig.model.seen(c, "how much?") and rig.history(b)[-1].role == "agent")
    rig.send(a, b, "port?", reply=True)
    until(lambda: rig.history(b)[-1].text == "I have asked.")
    rig.model.resume(c)
    until(lambda: rig.history(b)[-1].text == "You earn plenty.")
    rig.model.resume(d)
    rig.idle()

    assert rig.received(a) == ["ok"]


def test_a_reader_may_ask_back_and_then_still_answer(rig):
    a, b = rig.session("A"), rig.session("B", rights=Rights.READ_ONLY)
    react(rig, b, port=[send(a, "which server?", reply=True), "I have asked."], staging="It is 8080.")
    react(rig, a, server="staging")
    rig.model.pause(a)
    rig.send(a, b, "port?", reply=True)
    until(lambda: rig.history(b)[-1].text == "I have asked.")
    rig.model.resume()
    rig.idle()

    assert (rig.received(a), rig.received(b)) == (["which server?", "It is 8080."], ["port?", "staging"])


def test_asking_back_is_no_standing_pass_to_wider_rights(rig):
    wide, narrow = rig.session("Wide"), rig.session("Narrow", rights=Rights.READ_ONLY)
    begin(rig, wide, narrow, "port?")

    outcomes = [rig.send(narrow, wide, f"do {number}", reply=True)["outcome"] for number in range(2)]

    assert outcomes == ["started", "held"]


def test_a_person_who_asks_gets_an_answer_whatever_the_two_sessions_said_before(rig):
    a, b = rig.session("A"), rig.session("B")
    rig.send(b, a, "news")
    rig.send(b, a, "more news", "context")
    rig.idle()
    react(rig, b, port="8080")
    rig.model.scripts[a] = lambda step: "go and ask" in step.text and send(b, "port?")

    rig.prompt(a, "go and ask")
    rig.idle()

    assert rig.received(a)[-1] == "8080"


def test_two_sessions_that_always_ask_for_an_answer_are_stopped(start_embedded):
    rig = start_embedded(main(maxHops=4))
    a, b = rig.session("A"), rig.session("B")
    rig.model.scripts[a] = lambda step: step.relays and send(b, f"more {len(rig.model.steps)}", reply=True)

    rig.send(a, b, "first", reply=True)
    rig.idle()

    assert (len(rig.received(b)), rig.query("SELECT code FROM messages WHERE state = 'held'")) == (4, [("hops",)])


def test_a_retry_is_a_repeat_until_the_answer_has_been_read(rig):
    a, b = rig.session("A"), rig.session("B")
    rig.busy(a)
    rig.send(a, b, "port?", reply=True)
    until(lambda: kinds(rig, a) == ["answer"])
    assert rig.send(a, b, "port?", reply=True)["repeat"]

    rig.model.resume()
    rig.idle()
    assert not rig.send(a, b, "port?", reply=True)["repeat"]


@pytest.mark.parametrize(
    ("script", "news"),
    [(fail, "its turn failed"), (lambda step: " ", "said nothing"), (lambda step: "长" * 30_000, "a shorter one")],
    ids=["failed", "silent", "long"],
)
def test_the_sender_is_told_once_why_there_is_no_answer(rig, script, news):
    a, b = rig.session("A"), rig.session("B")
    rig.model.scripts[b] = script
    rig.send(a, b, "port?", reply=True)
    rig.idle()

    [notice] = rig.notices(a)
    assert news in notice and kinds(rig, a) == ["notice"]


def test_a_handoff_that_wants_no_report_gets_none(start_embedded):
    rig = start_embedded({"handoff": {}})
    a, b = rig.session("A"), rig.session("B")
    rig.model.scripts[a] = lambda step: (
        "hand over" in step.text
        and Call("session_handoff", session_id=b, summary="Half done.", task="Finish.", reply=False)
    )
    rig.prompt(a, "hand over")
    rig.idle()

    assert (kinds(rig, a), kinds(rig, b)) == ([], ["handoff"])


def test_an_answer_crosses_processes_and_waits_for_a_sender_that_is_not_running(start):
    first = start()
    a = first.session("A")
    second = start()
    b = second.session("B")
    react(second, b, port="8080")
    begin(first, a, b, "port?")

    first.kill()
    second.model.resume()
    until(lambda: second.received(a))
    first.start()
    first.idle()
    second.idle()

    assert second.received(a) == ["8080"]
