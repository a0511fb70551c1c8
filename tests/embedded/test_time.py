"""Behaviour that takes hours or days, on a clock that is put forward."""

import re

from session_messaging.messaging.framing import DAY
from session_messaging.testing import until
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
    rig.prompt(recipient, "back again")
    rig.prompt(sender, "back again")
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
