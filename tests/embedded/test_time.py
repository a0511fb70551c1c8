"""Behaviour that takes hours or days, on a clock that is put forward."""

import re

from session_messaging.testing import Call, until
from session_messaging.timing import DAY
from tests.support import main, refused


def test_after_a_week_nothing_wakes_and_mail_is_marked_with_its_age(start_embedded):
    rig = start_embedded()
    sender, recipient = rig.session("A"), rig.session("B")
    rig.model.pause(recipient)
    rig.send(sender, recipient, "interrupted")
    until(lambda: rig.model.seen(recipient, "interrupted"))
    rig.send(sender, recipient, "unread", "queue")
    rig.kill()
    rig.model.resume(recipient)
    requests = len(rig.model.steps)

    rig.clock.advance(7 * DAY)
    rig.start()
    rig.idle()

    assert len(rig.model.steps) == requests
    for session in (sender, recipient):
        rig.prompt(session, "back again")
        rig.idle()
    assert " Sent 7d ago.]" in rig.model.seen(recipient, "unread")[0].text
    interrupted, parked = rig.notices(sender)
    assert "was interrupted" in interrupted
    assert "is parked, because it is over 24 hours old" in parked


def test_limits_lift_with_time(start_embedded):
    rig = start_embedded(main(maxMessagesPerMinute=1, createLimit=1))
    sender, recipient = rig.session("A"), rig.session("B")
    rig.send(sender, recipient, "same")
    rig.call(sender, "session_create", title="One", message="go")

    rig.clock.advance(45)
    with refused("rate_limited", "Retry in 1"):
        rig.send(sender, recipient, "other")
    rig.clock.advance(16)
    assert not rig.send(sender, recipient, "same")["repeat"]

    with refused("create_limit"):
        rig.call(sender, "session_create", title="Two", message="go")
    rig.clock.advance(DAY)
    assert rig.call(sender, "session_create", title="Two", message="go").value["outcome"] == "started"


def test_only_a_protected_workspaces_hold_expires(start_embedded):
    rig = start_embedded(main(inbound="hold", approvalWorkspaces=["prod"]))
    sender = rig.session("A")
    lasting, expiring = (rig.send(sender, rig.session(name, name), "hi")["message_id"] for name in ("dev", "prod"))

    rig.quit()
    rig.clock.advance(301)
    rig.start()

    until(lambda: rig.state(expiring) == "failed")
    assert [message.id for message in rig.look(rig.app.held)] == [lasting]
    assert rig.query("SELECT delivery FROM messages WHERE kind = 'notice'") == [("context",)]


def test_a_hold_that_is_allowed_days_later_is_delivered(start_embedded):
    rig = start_embedded(main(inbound="hold"))
    sender, recipient = rig.session("A"), rig.session("B")
    message = rig.send(sender, recipient, "worth the wait")["message_id"]

    rig.clock.advance(3 * DAY)
    rig.decide(sender, message, allow=True)

    [step] = until(lambda: rig.model.seen(recipient, "worth the wait"))
    assert " Sent 3d ago.]" in step.text


def test_settled_messages_are_pruned_and_unread_ones_never(start_embedded):
    rig = start_embedded()
    sender, recipient = rig.session("A"), rig.session("B")
    rig.send(sender, recipient, "old and read")
    rig.idle()
    rig.send(recipient, sender, "old and unread", "context")
    rig.clock.advance(20 * DAY)
    rig.send(sender, recipient, "recent")
    rig.idle()

    rig.clock.advance(11 * DAY)

    assert until(lambda: rig.query("SELECT body FROM messages") == [("old and unread",), ("recent",)])


def test_mail_that_may_lie_long_in_an_inbox_is_dated(start_embedded):
    rig = start_embedded()
    sender, recipient = rig.session("A"), rig.session("B")
    rig.send(sender, recipient, "deploy now", "context")
    rig.prompt(recipient, "hi")

    [step] = until(lambda: rig.model.seen(recipient, "deploy now"))
    assert re.search(r" Sent \d{4}-\d\d-\d\d \d\d:\d\d UTC\.\]", step.text)


def test_a_ring_stops_after_the_clock_was_put_back(start_embedded):
    rig = start_embedded(main(maxHops=4))
    pair = [rig.session("A"), rig.session("B")]
    rig.model.script = lambda step: (
        step.relays and Call("session_send_message", session_id=step.relays[0][0], message=f"and {step.at}")
    )
    rig.clock.advance(-3600)

    rig.send(*pair, "begin")

    [held] = until(lambda: rig.look(rig.app.held))
    assert (held.code, held.hop) == ("hops", 5)


def test_after_the_clock_was_put_back_old_sends_are_no_repeats_and_count_for_no_rate(start_embedded):
    rig = start_embedded(main(maxMessagesPerMinute=1))
    sender, recipient = rig.session("A"), rig.session("B")
    rig.send(sender, recipient, "run the tests")
    opened = rig.call(sender, "session_create", title="One", message="go").value

    rig.clock.advance(-3600 + 1800)

    assert not rig.send(sender, recipient, "run the tests")["repeat"]
    assert rig.send(sender, recipient, "run the tests")["repeat"]
    assert rig.call(sender, "session_create", title="One", message="go").value["session_id"] != opened["session_id"]


def test_a_stop_holds_after_the_clock_was_put_back(start_embedded):
    rig = start_embedded()
    worker, lead = rig.session("Worker"), rig.session("Lead")
    rig.clock.advance(-3600)
    rig.busy(lead)

    rig.stop(lead)

    assert rig.send(worker, lead, "a report")["outcome"] == "parked"


def test_a_send_that_a_crash_cut_short_is_known_when_it_is_retried_much_later(start_embedded):
    rig = start_embedded()
    boss, sender, recipient = rig.session("Boss"), rig.session("A"), rig.session("B")

    def script(step):
        if "send it" in step.text:
            rig.model.pause(sender)
        if "send it" in step.text or "Carry on" in step.text:
            return Call("session_send_message", session_id=recipient, message="deploy")
        return None

    rig.model.scripts[sender] = script
    rig.send(boss, sender, "send it")
    until(lambda: rig.model.seen(recipient, "deploy") and rig.model.seen(sender)[-1].result)
    until(lambda: rig.history(recipient)[-1].role == "agent")
    rig.kill()
    rig.model.resume()
    rig.clock.advance(3600)
    rig.start()
    rig.idle()

    assert rig.model.seen(sender)[-1].result.startswith("Repeat")
    assert (rig.received(recipient), rig.received(sender)) == (["deploy"], ["send it", "ok"])
    assert not rig.send(sender, recipient, "deploy")["repeat"]
