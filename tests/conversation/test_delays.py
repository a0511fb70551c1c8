"""A wait that may never end holds an answer for two minutes, and an ordinary wait for as long as it takes."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from session_messaging import Rights
from session_messaging.messaging.requests import IDLE_SECONDS
from session_messaging.testing import until
from session_messaging.timing import DAY, HOUR
from tests.conversation.support import kinds, react, send


@pytest.fixture
def rig(start_embedded):
    return start_embedded({"handoff": {}, "coordination": {}})


def let_pass(rig, seconds):
    """A restart looks at every open request, so nothing is left to a timer."""
    rig.clock.advance(seconds)
    rig.restart()
    rig.idle()


def asking_an_admin(rig):
    """The worker's own question is held."""
    lead, worker = rig.session("Lead"), rig.session("Worker", rights=Rights.READ_ONLY)
    admin = rig.session("Admin", rights=Rights.FULL_ACCESS)
    react(rig, worker, port=[send(admin, "config?"), "That needs approval."], listen="It is 8080.")
    react(rig, admin, config="listen 8080")
    return lead, worker


def allow(rig, session):
    [(held,)] = rig.query("SELECT id FROM messages WHERE state = 'held'")
    rig.decide(session, held, allow=True)


def test_the_words_so_far_go_back_once_after_two_minutes_and_the_final_ones_follow(rig):
    lead, worker = asking_an_admin(rig)
    rig.send(lead, worker, "port?", reply=True)
    rig.idle()

    let_pass(rig, IDLE_SECONDS / 2)
    assert kinds(rig, lead) == []
    rig.clock.advance(IDLE_SECONDS / 2)
    assert until(lambda: rig.received(lead)) == ["That needs approval."]
    rig.idle()
    let_pass(rig, HOUR)
    allow(rig, worker)
    rig.idle()

    assert (kinds(rig, lead), rig.received(lead)[-1]) == (["interim", "answer"], "It is 8080.")


def test_an_ask_returns_the_words_so_far_as_such(rig):
    lead, worker = asking_an_admin(rig)
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(rig.call, lead, "session_ask", session_id=worker, message="port?", timeout_seconds=1800)
        until(lambda: rig.history(worker)[-1].text == "That needs approval.")
        rig.clock.advance(IDLE_SECONDS)

    assert (asked.result().value["outcome"], asked.result().value["answer"]) == ("interim", "That needs approval.")
    allow(rig, worker)
    assert until(lambda: rig.received(lead)) == ["It is 8080."]


def test_after_a_day_the_request_is_closed_without_the_same_words_again(rig):
    lead, worker = asking_an_admin(rig)
    rig.send(lead, worker, "port?", reply=True)
    rig.idle()
    let_pass(rig, IDLE_SECONDS)
    until(lambda: rig.received(lead))
    rig.idle()

    let_pass(rig, DAY)

    until(lambda: not rig.query("SELECT 1 FROM requests"))
    assert kinds(rig, lead) == ["interim"]


def test_the_one_who_asked_for_a_verdict_hears_of_the_delay(rig):
    lead, worker = asking_an_admin(rig)
    rig.call(lead, "session_verify", session_id=worker, claim="The port is 80.")
    rig.idle()

    let_pass(rig, IDLE_SECONDS)

    [notice] = until(lambda: rig.notices(lead))
    assert "has given no verdict" in notice


def test_a_wait_for_sessions_that_are_at_work_is_no_delay_however_many_they_are(rig):
    lead, worker, slow = rig.session("Lead"), rig.session("Worker"), rig.session("Slow")
    quick = [rig.session(f"Quick {number}") for number in range(6)]
    calls = [send(each, "part?") for each in (slow, *quick)]
    rig.model.scripts[worker] = lambda step: calls.pop(0) if calls else "slowly" in step.text and "All seven."
    react(rig, slow, part="slowly")
    rig.model.pause(slow)
    rig.send(lead, worker, "port?", reply=True)
    until(lambda: len(rig.received(worker)) == 7 and rig.history(worker)[-1].role == "agent")

    rig.clock.advance(HOUR)
    rig.configure({})
    rig.model.resume()
    rig.idle()

    assert (kinds(rig, lead), rig.received(lead)) == (["answer"], ["All seven."])
