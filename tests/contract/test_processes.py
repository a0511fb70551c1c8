"""Several processes on one home."""

from session_messaging.testing import until
from tests.support import listed


def test_processes_list_and_reach_each_others_sessions(start):
    here = start()
    sender = here.session("Here")
    there = start()
    recipient = there.session("There")
    there.rename(recipient, "那边")
    there.busy(recipient)
    until(lambda: listed(here, sender).get("那边", {}).get("status") == "running")

    receipt = here.send(sender, "那边", "across")
    there.model.resume(recipient)

    assert (receipt["outcome"], receipt["reason"]) == (
        "queued",
        "another process has that session open, and delivers it",
    )
    assert until(lambda: there.received(recipient)) == ["across"]
    there.send(recipient, sender, "and back")
    assert until(lambda: here.received(sender)) == ["and back"]


def test_a_survivor_takes_over(start):
    survivor = start()
    sender = survivor.session("Survivor")
    doomed = start()
    recipient = doomed.session("Doomed")
    doomed.busy(recipient)
    until(lambda: "Doomed" in listed(survivor, sender))
    sent = [survivor.send(sender, recipient, body)["message_id"] for body in ("one", "two")]
    until(lambda: survivor.state(sent[1]) == "delivered")

    doomed.kill()
    survivor.model.resume(recipient)

    until(lambda: survivor.state(sent[1]) == "read")
    survivor.idle()
    assert survivor.received(recipient) == ["one", "two"]
    assert listed(survivor, sender)["Doomed"]["status"] == "idle"
