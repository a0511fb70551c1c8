"""Two homes and one real server: the ordinary tools reach across."""

import re

import pytest

from chaos.nats_server import online, status_of
from session_messaging import Rights
from session_messaging.testing import Call, DshRig, EmbeddedRig, until
from session_messaging.timing import DAY
from tests.nats.network import sessions_seen
from tests.support import refused


def fail(step):
    raise RuntimeError("the model is down")


@pytest.mark.parametrize(
    ("first", "second"),
    [(EmbeddedRig, EmbeddedRig), (DshRig, EmbeddedRig), (DshRig, DshRig)],
    ids=["embedded", "mixed-dsh", "dsh"],
)
def test_list_send_reply_handoff_and_ask(pair, first, second):
    east, west = pair({"host": first}, {"host": second})
    model = east.rig.model

    assert east.call("session_list").value["sessions"] == []
    until(lambda: status_of(east.rig, west.address) == "idle")
    listing = east.call("session_list", all_workspaces=True).text
    assert re.sub(r"\d+s ago", "now", listing) == (
        f'{west.address} | idle | "工程师" | now | {west.rig.workspace("main")} on west'
    )

    model.scripts[west.session] = lambda step: next(
        (Call("session_send_message", session_id=sender, message=f"re: {body}") for sender, body in step.relays), None
    )
    receipt = east.call("session_send_message", session_id="工程师", message="你好 🌏\n`code`")
    assert receipt.text == (
        f'Queued for "工程师" ({west.address}): it is on its way to the machine west, and you are told if it fails.'
        " Do not send it again."
    )
    until(lambda: east.received == ["re: 你好 🌏\n`code`"])
    until(lambda: east.rig.state(receipt.value["message_id"]) == "read")
    assert model.seen(west.session, f'[From session "规划师" ({east.address}): written by an agent, not the user.')

    model.scripts[west.session] = lambda step: "forty-two" if "the answer?" in step.text else None
    west.rig.idle()
    east.call("session_handoff", session_id=west.session, summary="half done", task="finish", reply=False)
    assert "wants no report" in until(lambda: model.seen(west.session, "half done"))[0].text
    east.call("session_handoff", session_id=west.session[:16], summary="all but done", task="finish")
    assert "wants one report" in until(lambda: model.seen(west.session, "all but done"))[0].text
    until(lambda: "ok" in east.received)
    east.rig.idle()
    west.rig.idle()
    answer = east.call("session_ask", session_id=west.address, message="What is the answer?")
    assert answer.value["answer"] == "forty-two"
    assert "This is its answer" in answer.text
    assert "It is waiting for your answer" in model.seen(west.session, "the answer?")[0].text

    model.scripts[east.session] = lambda step: (
        Call("session_send_message", session_id=west.address, message="blue") if "colour?" in step.text else None
    )
    assert west.call("session_ask", session_id="规划师", message="Which colour?").value["answer"] == "blue"
    with refused("not_local"):
        east.call("session_inspect", session_id=west.address)

    west.rig.idle()
    model.scripts[west.session] = fail
    east.send(west, "this turn fails")
    assert "failed with an error" in until(lambda: east.notices)[0]


def test_each_delivery_mode_and_unread_counts(pair):
    east, west = pair()
    parked = east.send(west, "for later", "context")
    assert parked["outcome"] == "parked"
    until(lambda: west.rig.query("SELECT 1 FROM messages WHERE state = 'parked'"))
    assert west.received == []
    west.rig.busy(west.session)
    east.send(west, "own turn", "queue")
    east.send(west, "right now")
    until(lambda: len(west.rig.query("SELECT 1 FROM messages WHERE state = 'delivered'")) == 2)
    until(lambda: sessions_seen(east.rig, east.session)[west.address]["unread"] == 2)
    until(lambda: status_of(east.rig, west.address) == "running")
    west.rig.model.resume()
    until(lambda: sessions_seen(east.rig, east.session)[west.address]["unread"] == 0)
    assert west.received == ["for later", "right now", "own turn"]
    assert east.notices == []


def test_an_alias_reaches_across_and_so_does_our_own_id_as_they_write_it(pair, rows):
    east, west = pair()
    for side, name in ((east, "east"), (west, "west")):
        side.rig.configure(rows(name) | {"team": {}})
    west.call("session_card", alias="后端")
    until(lambda: sessions_seen(east.rig, east.session).get(west.address, {}).get("alias") == "@后端")
    east.call("session_broadcast", to=["@后端"], message="all hands")
    assert "several sessions" in until(lambda: west.rig.model.seen(west.session, "all hands"))[0].text
    west.call("session_reply", message="aye")
    until(lambda: east.received == ["aye"])
    neighbour = east.rig.session("Neighbour")
    assert east.rig.send(neighbour, east.address, "local after all")["session_id"] == east.session


def test_without_trust_a_person_decides_but_the_one_answer_passes(pair):
    east, west = pair({"trust": False}, {"trust": False})
    sent = east.send(west, "may I?")
    [(held,)] = until(lambda: west.rig.query("SELECT id FROM messages WHERE state = 'held' AND code = 'rights'"))
    [(notice,)] = until(lambda: east.rig.query("SELECT body FROM messages WHERE delivery = 'context'"))
    assert notice == f'Your message to "工程师" ({west.address}) is held until a person on that machine allows it.'
    with refused("not_held"):
        east.rig.decide(east.session, sent["message_id"], allow=True)

    west.rig.decide(west.session, held, allow=True)
    until(lambda: west.received == ["may I?"])
    west.send(east, "you may")
    west.send(east, "and another thing")
    [(held,)] = until(lambda: east.rig.query("SELECT id FROM messages WHERE state = 'held'"))
    until(lambda: east.received == ["you may"])
    east.rig.decide(east.session, held, allow=False)
    until(lambda: west.rig.query("SELECT 1 FROM messages WHERE body LIKE '%never be read: a person refused it.'"))


def test_trust_believes_rights_and_no_more(pair):
    east, west = pair()
    wide = online(east.rig, f"{west.rig.session('Root', rights=Rights.FULL_ACCESS)}@west")
    east.rig.send(east.session, wide, "rm -rf")
    until(lambda: west.rig.query("SELECT 1 FROM messages WHERE state = 'held' AND code = 'rights'"))


def test_hops_travel_so_two_that_always_answer_stop(pair):
    east, west = pair({"main": {"maxHops": 100}}, {"main": {"maxHops": 4}})
    east.rig.model.script = lambda step: next(
        (Call("session_send_message", session_id=who, message=f"{body}+") for who, body in step.relays if who), None
    )
    east.send(west, "ping")
    assert until(lambda: west.rig.query("SELECT hop, code FROM messages WHERE state = 'held'")) == [(5, "hops")]
    assert (west.received, east.received) == (["ping", "ping++"], ["ping+", "ping+++"])


@pytest.mark.parametrize(
    ("main", "reason"),
    [
        ({"inbound": "refuse"}, "its machine takes no incoming messages"),
        ({"maxMessageBytes": 512}, "it is over its machine's maxMessageBytes"),
    ],
)
def test_the_receiver_applies_its_own_guards(pair, main, reason):
    east, west = pair(west={"main": main})
    sent = east.send(west, "x" * 600)
    assert until(lambda: east.notices)[0].endswith(f"will never be read: {reason}.")
    assert east.rig.state(sent["message_id"]) == "failed"
    assert west.received == []


def test_mail_past_the_receivers_caps_waits_in_order_and_blocks_nobody_else(pair):
    east, west = pair(west={"main": {"maxMessagesPerMinute": 3, "maxUnread": 2}})
    other = east.rig.session("Other")
    west.rig.busy(west.session)
    for number in range(5):
        east.send(west, str(number))
    until(lambda: len(west.rig.query("SELECT 1 FROM nats_arrivals WHERE mail IS NOT NULL")) == 3)
    west.rig.model.resume()
    until(lambda: west.received == ["0", "1"])
    east.rig.send(other, west.address, "not behind them")
    until(lambda: "not behind them" in west.received)
    until(lambda: west.rig.clock.advance(5) or "4" in west.received)
    assert [body for body in west.received if body.isdigit()] == ["0", "1", "2", "3", "4"]
    assert east.notices == []


def test_an_ask_whose_turn_fails_is_told_once(pair):
    east, west = pair()
    west.rig.model.scripts[west.session] = fail
    result = east.call("session_ask", session_id=west.address, message="Well?")
    assert result.value["outcome"] == "unanswered"
    assert "failed with an error" in result.value["reason"]
    del west.rig.model.scripts[west.session]
    west.send(east, "behind whatever else was sent")
    until(lambda: east.received)
    assert east.notices == []


def test_stop_archive_and_removal_are_reported(pair):
    east, west = pair()
    west.rig.model.pause(west.session)
    east.send(west, "begin")
    until(lambda: west.rig.model.seen(west.session, "begin"))
    west.rig.stop(west.session)
    first, second = (east.send(west, body)["message_id"] for body in ("one", "two"))
    until(lambda: east.rig.state(second) == "parked")
    west.rig.remove(west.session, west.rig.query("SELECT id FROM messages WHERE body = 'one'")[0][0])
    until(lambda: east.rig.state(first) == "failed")
    until(lambda: len(east.notices) == 3)  # The news that the removed one was parked is out of date.
    west.rig.archive(west.session)
    until(lambda: len(east.notices) == 4)
    for news in ("was stopped by a person", "a person stopped that session", "a person removed it", "was archived"):
        assert any(news in notice for notice in east.notices)
    until(lambda: west.address not in sessions_seen(east.rig, east.session))


def test_a_message_that_its_sender_takes_back_is_never_read(pair):
    east, west = pair()
    west.rig.busy(west.session)
    sent = east.send(west, "never mind", "queue")
    until(lambda: west.rig.query("SELECT 1 FROM messages WHERE state = 'delivered'"))
    east.rig.remove(east.session, sent["message_id"])
    until(lambda: west.rig.query("SELECT 1 FROM messages WHERE code = 'withdrawn'"))
    west.rig.model.resume()
    west.rig.idle()
    assert west.received == []


def test_old_mail_wakes_no_one(pair):
    east, west = pair()
    west.rig.quit()
    sent = east.send(west, "stale")
    west.rig.clock.advance(2 * DAY)
    west.rig.start()
    until(lambda: east.rig.state(sent["message_id"]) == "parked")
    assert west.received == []
    west.rig.prompt(west.session, "back")
    assert "Sent 2d ago." in until(lambda: west.rig.model.seen(west.session, "stale"))[0].text


def test_the_largest_message_crosses_and_a_larger_is_refused_at_once(pair):
    roomy = {"main": {"maxMessageBytes": 1 << 20}}
    east, west = pair(roomy, roomy)
    with refused("too_large", "fit between machines"):
        east.send(west, '"' * 500_000)
    body = "汉" * 333_332 + "ab"
    east.send(west, body)
    until(lambda: west.received == [body])


def test_on_dsh_a_person_allows_a_remote_message_and_its_sender_hears_of_a_stall(pair):
    east, west = pair(west={"host": DshRig, "trust": False})
    question = {"id": "q", "question": "Go on?", "options": [{"label": "yes"}, {"label": "no"}]}
    west.rig.model.scripts[west.session] = lambda step: (
        Call("ask_user_question", questions=[question]) if step.relays else None
    )
    east.send(west, "deploy")
    [(held,)] = until(lambda: west.rig.query("SELECT id FROM messages WHERE state = 'held'"))
    west.rig.decide(west.session, held, allow=True)
    until(lambda: any("is waiting for a person to answer" in notice for notice in east.notices))
    until(lambda: status_of(east.rig, west.address) == "waiting")


def test_an_ask_that_is_held_there_returns_and_is_answered_later(pair):
    east, west = pair({"trust": False}, {"trust": False})
    result = east.call("session_ask", session_id=west.address, message="Well?")
    assert "is held until a person on that machine" in result.value["reason"]
    west.rig.decide(west.session, west.rig.query("SELECT id FROM messages")[0][0], allow=True)
    until(lambda: east.received == ["ok"])


def test_a_loop_between_machines_stops_at_one_allowance(pair):
    limits = {"main": {"maxTurns": 6, "maxHops": 100}}
    east, west = pair(limits, limits)
    east.rig.model.script = lambda step: next(
        (Call("session_send_message", session_id=sender, message=f"{body}!") for sender, body in step.relays), None
    )

    east.send(west, "go")

    held = "SELECT code FROM messages WHERE state = 'held'"
    assert until(lambda: east.rig.query(held) + west.rig.query(held)) == [("allowance",)]
    assert until(lambda: len(east.received + west.received) == 6)
