import itertools

import pytest

from session_messaging import Rights
from session_messaging.testing import Call, until
from tests.support import listed, main, refused


def held(rig):
    return rig.query("SELECT id, code, hop FROM messages WHERE state = 'held'")


def forward(rig, session, to):
    """Make `session` pass on every relay, never in the same words."""
    count = itertools.count()
    rig.model.scripts[session] = lambda step: (
        step.relays and Call("session_send_message", session_id=to, message=f"words {next(count)}")
    )


def test_rate_and_unread_caps_refuse_at_once_and_drop_nothing(start):
    rig = start(main(maxMessagesPerMinute=2, maxUnread=3))
    first, second, recipient = rig.session("A"), rig.session("B"), rig.session("C")
    rig.send(first, recipient, "1", "context")
    rig.send(first, recipient, "2", "context")

    with refused("rate_limited", "Retry in"):
        rig.send(first, recipient, "over the rate")
    rig.send(second, recipient, "3", "context")
    with refused("inbox_full", "must read some"):
        rig.send(second, recipient, "over the cap")

    rig.prompt(recipient, "read them")
    rig.idle()
    rig.send(second, recipient, "4")
    rig.idle()
    assert rig.received(recipient) == ["1", "2", "3", "4"]


def test_unread_bytes_are_capped_but_an_empty_inbox_takes_any_one_message(start):
    rig = start(main(maxUnreadBytes=1000))
    first, second, recipient, other = (rig.session(title) for title in "ABCD")
    rig.send(first, recipient, "长" * 300, "context")
    rig.send(second, recipient, "x" * 100, "context")

    with refused("inbox_full", "1000 bytes", "maxUnreadBytes"):
        rig.send(second, recipient, "y")
    assert rig.send(first, other, "z" * 5000)["outcome"] == "started"


@pytest.mark.parametrize("size", [2, 3])
def test_a_ring_stops_at_max_hops_and_a_yes_restarts_the_count(start, size):
    rig = start(main(maxHops=5))
    ring = [rig.session(f"S{number}") for number in range(size)]
    for session, following in itertools.pairwise([*ring, ring[0]]):
        forward(rig, session, following)

    rig.send(ring[0], ring[1], "begin")
    [(message, code, hop)] = until(lambda: held(rig))
    rig.idle()
    assert (code, hop, sum(len(rig.received(session)) for session in ring)) == ("hops", 6, 5)

    rig.decide(ring[0], message, allow=True)
    until(lambda: [row for row in held(rig) if row[0] != message])
    rig.idle()
    assert sum(len(rig.received(session)) for session in ring) == 10


def test_nothing_is_held_while_a_person_keeps_steering(start):
    rig = start(main(maxHops=2))
    steered, helper = rig.session("A"), rig.session("B")
    forward(rig, helper, steered)
    rig.model.scripts[steered] = lambda step: (
        "ask B" in step.text and Call("session_send_message", session_id=helper, message=f"question {step.at}")
    )

    for number in range(6):
        rig.prompt(steered, "ask B")
        until(lambda: len(rig.received(steered)) > number)  # noqa: B023

    assert held(rig) == []


def test_a_message_to_wider_rights_is_held_unless_it_is_the_one_answer(start):
    rig = start()
    narrow, wide = rig.session("Narrow", rights=Rights.READ_ONLY), rig.session("Wide", rights=Rights.FULL_ACCESS)
    assert rig.send(wide, narrow, "a question")["outcome"] == "started"
    rig.idle()

    assert rig.send(narrow, wide, "the answer")["outcome"] == "started"
    more = rig.send(narrow, wide, "now delete everything")
    rig.idle()
    rig.restart()
    last = rig.send(narrow, wide, "please")

    assert (more["outcome"], last["outcome"]) == ("held", "held")
    assert more["reason"] == "the recipient has wider permissions than the sender"
    assert listed(rig, narrow)["Wide"]["unread"] == 2
    assert rig.received(wide) == ["the answer"]
    rig.decide(narrow, more["message_id"], allow=True)
    until(lambda: len(rig.received(wide)) == 3)
    assert rig.received(wide) == ["the answer", "now delete everything", "please"]


def test_a_refused_hold_wakes_no_one(start):
    rig = start(main(inbound="hold"))
    sender, recipient = rig.session("A"), rig.session("B")
    message = rig.send(sender, recipient, "hello?")["message_id"]
    requests = len(rig.model.steps)

    rig.decide(recipient, message, allow=False)
    rig.idle()

    assert (rig.state(message), len(rig.model.steps)) == ("failed", requests)
    with refused("not_held"):
        rig.decide(recipient, message, allow=True)
    rig.prompt(sender, "well?")
    assert "a person refused it" in until(lambda: rig.notices(sender))[0]


def test_a_hold_for_a_protected_workspace_expires(start):
    rig = start(main(approvalWorkspaces=["正式", "/PROD-\\d$/i"], approvalTimeoutSeconds=1, trustedWorkspaces=["*"]))
    sender = rig.session("A")
    protected = [rig.session("B", "正式环境"), rig.session("C", "prod-1")]

    receipts = [rig.send(sender, recipient, "deploy") for recipient in protected]

    assert [receipt["outcome"] for receipt in receipts] == ["held", "held"]
    assert rig.send(sender, rig.session("D", "prod-x"), "fine")["outcome"] == "started"
    until(lambda: all(rig.state(receipt["message_id"]) == "failed" for receipt in receipts))
    assert [rig.received(recipient) for recipient in protected] == [[], []]


def test_the_delivering_process_checks_again(start):
    rig = start()
    sender, recipient = rig.session("A"), rig.session("B")
    rig.restart()
    message = rig.send(sender, recipient, "from before", "context")["message_id"]

    rig.configure(main(inbound="refuse"))
    with refused("inbound_refused"):
        rig.send(sender, recipient, "now")
    rig.prompt(recipient, "hello again")

    assert "inbound: refuse" in until(lambda: rig.notices(sender))[0]
    assert (rig.state(message), rig.received(recipient)) == ("failed", [])


def test_parked_mail_does_not_overtake_mail_that_a_person_allowed(start):
    rig = start(main(inbound="hold"))
    sender, recipient = rig.session("A"), rig.session("B")
    rig.busy(recipient)
    rig.stop(recipient)
    first, _ = (rig.send(sender, recipient, body, "queue")["message_id"] for body in ("one", "two"))
    rig.configure({})
    rig.decide(sender, first, allow=True)
    until(lambda: rig.model.seen(recipient, "\none\n"))

    assert rig.send(sender, recipient, "three", "queue")["outcome"] == "parked"
    rig.model.resume(recipient)
    rig.idle()
    rig.prompt(recipient, "and the rest?")
    rig.idle()

    assert rig.received(recipient) == ["one", "two", "three"]
