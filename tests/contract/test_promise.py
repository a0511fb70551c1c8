"""Exactly once, in order, unaided; or the sender is told once why not."""

import pytest

from session_messaging.testing import until
from tests.support import UNMETERED, fail, main


def switch_off_and_on(rig):
    rig.configure({"session-messaging": None})
    rig.configure({})


def crash(rig):
    rig.kill()
    rig.start()


FAULTS = {
    "kill": crash,
    "quit": lambda rig: rig.restart(),
    "off and on": switch_off_and_on,
    "reload": lambda rig: rig.configure(main(listLimit=5)),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_unread_mail_survives(start, fault):
    rig = start()
    sender, recipient = rig.session("A"), rig.session("B")
    rig.busy(recipient)
    bodies = [f"{mode} {number}" for number in range(3) for mode in ("steer", "queue", "context")]
    for body in bodies:
        rig.send(sender, recipient, body, body.split()[0])

    FAULTS[fault](rig)
    rig.model.resume(recipient)

    until(lambda: rig.query("SELECT count(*) FROM messages WHERE state = 'read'") == [(len(bodies),)])
    rig.idle()
    assert sorted(rig.received(recipient), key=lambda body: body.split()[0]) == sorted(bodies)


def test_a_send_just_as_the_turn_ends_is_read(start):
    rig = start(UNMETERED)
    sender, recipient = rig.session("A"), rig.session("B")
    bodies = [f"number {number}." for number in range(100)]

    for body in bodies:  # Each is sent while the model answers the one before.
        rig.send(sender, recipient, body)
        until(lambda: rig.model.seen(recipient, body))  # noqa: B023

    rig.idle()
    assert rig.received(recipient) == bodies


def test_mail_follows_the_session_not_its_title(start):
    rig = start()
    sender, first, second = rig.session("A"), rig.session("B"), rig.session("C")
    rig.busy(first)
    rig.send(sender, "B", "for the first B", "queue")

    rig.rename(first, "Renamed")
    rig.rename(second, "B")
    rig.restart()
    rig.model.resume(first)

    assert until(lambda: rig.received(first)) == ["for the first B"]
    assert rig.received(second) == []


def test_a_removed_message_stays_removed_and_its_sender_is_told_once(start):
    rig = start()
    sender, recipient = rig.session("A"), rig.session("B")
    rig.busy(recipient)
    removed = rig.send(sender, recipient, "unwanted", "queue")["message_id"]
    rig.send(sender, recipient, "wanted", "queue")

    rig.remove(recipient, removed)
    until(lambda: rig.notices(sender))
    rig.restart()
    rig.model.resume(recipient)

    assert until(lambda: rig.received(recipient)) == ["wanted"]
    rig.idle()
    assert rig.notices(sender) == [
        f'Your message "unwanted" to "B" ({recipient}) will never be read: a person removed it.'
    ]


def test_archiving_fails_unread_mail(start):
    rig = start()
    sender, recipient = rig.session("A"), rig.session("B")
    message = rig.send(sender, recipient, "later", "context")["message_id"]

    rig.archive(recipient)

    [notice] = until(lambda: rig.notices(sender))
    assert "will never be read: that session was archived" in notice
    assert (rig.state(message), rig.received(recipient)) == ("failed", [])


def test_a_stopped_lead_stays_stopped_and_reads_at_its_next_turn(start):
    rig = start()
    worker, lead = rig.session("Worker"), rig.session("Lead")
    rig.busy(lead)
    early = rig.send(worker, lead, "sent before the stop", "queue")["message_id"]

    rig.stop(lead)
    rig.model.resume(lead)
    requests = len(rig.model.steps)
    receipt = rig.send(worker, lead, "report", "queue")
    until(lambda: rig.state(early) == "parked")
    rig.restart()
    rig.idle()

    assert (receipt["outcome"], receipt["reason"]) == ("parked", "a person stopped that session")
    assert len(rig.model.steps) == requests
    rig.prompt(lead, "go on")
    [step] = until(lambda: rig.model.seen(lead, "go on"))
    assert [body for _, body in step.relays] == ["sent before the stop", "report"]
    [(notice,)] = rig.query("SELECT body FROM messages WHERE recipient = ?", worker)
    assert "is parked, because a person stopped that session" in notice


def test_a_person_writing_to_the_sender_ends_the_parking(start):
    rig = start()
    sender, recipient = rig.session("A"), rig.session("B")
    rig.busy(recipient)
    rig.stop(recipient)
    rig.model.resume(recipient)
    assert rig.send(sender, recipient, "first")["outcome"] == "parked"

    rig.prompt(sender, "tell B to continue")

    assert until(lambda: rig.received(recipient)) == ["first"]
    assert rig.send(sender, recipient, "second")["outcome"] != "parked"


def test_the_sender_is_woken_once_when_the_turn_it_started_fails(start):
    rig = start()
    sender, recipient = rig.session("A"), rig.session("B")
    rig.model.scripts[recipient] = fail

    rig.send(sender, recipient, "do it")
    until(lambda: rig.notices(sender))
    rig.idle()
    rig.restart()
    rig.idle()

    [notice] = rig.notices(sender)
    assert notice.startswith(f'The turn started by your message "do it" to "B" ({recipient}) failed')
    assert "[Automatic notice" in rig.model.seen(sender, "failed")[0].text


def test_mail_behind_a_failed_turn_is_still_read(start):
    rig = start()
    sender, recipient = rig.session("A"), rig.session("B")
    rig.busy(recipient)
    rig.model.scripts[recipient] = lambda step: None if step.relays else fail(step)
    rig.send(sender, recipient, "one", "queue")
    rig.send(sender, recipient, "two", "queue")

    rig.model.resume(recipient)

    until(lambda: len(rig.received(recipient)) == 2)
    rig.idle()
    assert (rig.received(recipient), rig.notices(sender)) == (["one", "two"], [])


@pytest.mark.parametrize("fault", ["kill", "quit"])
def test_a_turn_that_mail_started_carries_on_after_a_restart_and_a_persons_does_not(start, fault):
    rig = start()
    sender, recipient, attended = rig.session("A"), rig.session("B"), rig.session("C")
    rig.model.scripts[recipient] = lambda step: "Carry on" in step.text and "The job is done."
    rig.busy(attended)
    rig.model.pause(recipient)
    rig.send(sender, recipient, "a long job", reply=True)
    until(lambda: rig.model.seen(recipient, "a long job"))

    FAULTS[fault](rig)
    rig.model.resume()

    assert until(lambda: rig.received(sender)) == ["The job is done."]
    rig.idle()
    assert (rig.received(recipient), len(rig.resumptions(recipient))) == (["a long job"], 1)
    assert rig.notices(sender) == rig.resumptions(attended) == []
