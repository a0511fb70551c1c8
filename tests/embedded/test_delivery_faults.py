"""A fault in delivery fails only what it must, and only after a fair time."""

import pytest

from session_messaging import hookimpl
from session_messaging.hosts.embedded.agent import Agent
from session_messaging.messaging import courier
from session_messaging.messaging.outbox import ATTEMPT_PAUSES
from session_messaging.testing import until
from tests.support import refused


@pytest.fixture
def broken(monkeypatch):
    """The sessions whose inboxes raise."""
    sessions, put = set(), Agent.put

    async def faulty(agent, relays, withdraw):
        if any(relay.message.recipient in sessions for relay in relays):
            raise OSError("the inbox is away")
        return await put(agent, relays, withdraw)

    monkeypatch.setattr(Agent, "put", faulty)
    monkeypatch.setattr(courier, "LONGEST_PAUSE", 0.05)
    return sessions


def test_a_brief_fault_fails_nothing_however_many_sends_meet_it(start_embedded, broken):
    rig = start_embedded()
    sender, recipient = rig.session("A"), rig.session("B")
    bodies = [f"number {number}" for number in range(18)]
    broken.add(recipient)

    assert {rig.send(sender, recipient, body)["outcome"] for body in bodies} == {"queued"}
    broken.clear()
    rig.clock.advance(30)

    until(lambda: len(rig.received(recipient)) == len(bodies))
    assert (rig.received(recipient), rig.notices(sender)) == (bodies, [])


def test_a_fault_that_lasts_five_minutes_fails_the_message_and_tells_its_sender(start_embedded, broken):
    rig = start_embedded()
    sender, recipient = rig.session("A"), rig.session("B")
    broken.add(recipient)
    message = rig.send(sender, recipient, "doomed")["message_id"]

    for attempts, pause in enumerate(ATTEMPT_PAUSES, 1):
        until(lambda: rig.query("SELECT attempts FROM messages WHERE id = ?", message)[0][0] >= attempts)  # noqa: B023
        rig.clock.advance(pause)

    [notice] = until(lambda: rig.notices(sender))
    assert "every attempt to deliver it failed, for five minutes (the inbox is away)" in notice
    assert 290 < sum(ATTEMPT_PAUSES) < 310


class Fussy:
    @hookimpl
    def turn_trigger(self, message):
        if message.body == "raise":
            raise KeyError("no template")
        return "not a relay" if message.body == "return" else None


def test_a_message_that_cannot_be_framed_fails_alone(start_embedded):
    rig = start_embedded(plugins=[Fussy()])
    first, second, recipient = rig.session("A"), rig.session("B"), rig.session("C")
    rig.restart()
    waiting = [
        rig.send(*call, "context")["message_id"] for call in ((first, recipient, "raise"), (second, recipient, "ok"))
    ]

    rig.send(second, recipient, "wake up")
    with refused("policy_failed", "other than a Relay"):
        rig.send(first, recipient, "return")

    rig.idle()
    assert [rig.state(message) for message in waiting] == ["failed", "read"]
    assert rig.received(recipient) == ["ok", "wake up"]
    assert "no template" in rig.notices(first)[0]
