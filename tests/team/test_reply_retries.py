"""A `session_reply` that is made twice."""

from session_messaging.testing import Call, until
from tests.support import fail, refused
from tests.team.support import ROWS


def asked_by(rig, worker, title):
    sender = rig.session(title)
    message = rig.send(sender, worker, "Status?")["message_id"]
    until(lambda: rig.state(message) == "read")
    rig.idle()
    return sender, message


def test_a_retry_is_a_repeat_and_says_how_to_answer_the_next_in_the_same_words(start):
    rig = start(ROWS)
    worker = rig.session("Worker")
    (first, waiting), (second, _) = asked_by(rig, worker, "First"), asked_by(rig, worker, "Second")
    sent = rig.call(worker, "session_reply", message="Done.").value
    rig.idle()
    rig.restart()

    retry = rig.call(worker, "session_reply", message="Done.")
    rig.idle()
    assert (retry.value["message_id"], retry.value["repeat"]) == (sent["message_id"], True)
    assert retry.text.endswith(f'To answer "First" in the same words, call again with message_id="{waiting}".')
    assert (rig.received(first), rig.received(second)) == ([], ["Done."])

    rig.call(worker, "session_reply", message="Done.", message_id=waiting)
    assert rig.call(worker, "session_reply", message="Done.").value["repeat"]
    assert until(lambda: rig.received(first)) == ["Done."]


def test_a_late_retry_does_not_answer_a_message_that_came_meanwhile(start_embedded):
    rig = start_embedded(ROWS)
    worker, other = rig.session("Worker"), rig.session("Other")
    lead, _ = asked_by(rig, worker, "Lead")
    rig.call(worker, "session_reply", message="The key is heron.")
    rig.idle()
    rig.clock.advance(3600)
    rig.model.scripts[worker] = fail
    rig.send(other, worker, "Hello")
    rig.idle()

    with refused("ambiguous", lead, '"Other"'):
        rig.call(worker, "session_reply", message="The key is heron.")


def test_the_same_words_answer_each_new_message_in_its_own_turn(start):
    rig = start(ROWS)
    worker = rig.session("Worker")
    rig.model.scripts[worker] = lambda step: Call("session_reply", message="Done.") if step.relays else None
    senders = [asked_by(rig, worker, title)[0] for title in ("First", "Second")]
    assert [rig.received(sender) for sender in senders] == [["Done."], ["Done."]]
