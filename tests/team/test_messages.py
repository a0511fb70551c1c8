"""`session_broadcast` and `session_reply`."""

from session_messaging import Host, Rights
from session_messaging.hosts.dsh.host import DshHost
from session_messaging.testing import Call, DshRig, until
from tests.handoff.support import begin_ask, plain, results
from tests.support import refused
from tests.team.support import ROWS, card


def broadcast(rig, sender, *to, message="Freeze at noon.", **options):
    return rig.call(sender, "session_broadcast", to=list(to), message=message, **options)


def test_a_broadcast_reaches_each_member_once_and_says_how(start):
    rig = start(ROWS)
    lead, api, busy = rig.session("Lead"), rig.session("API"), rig.session("Busy")
    admin = rig.session("Admin", rights=Rights.FULL_ACCESS)
    for session in (lead, api, busy):
        card(rig, session, groups=["后端"])
    rig.busy(busy)

    result = broadcast(rig, lead, "API", "＃后端", "Admin", "Nobody", "#empty")
    advice = DshHost.how_to_allow if isinstance(rig, DshRig) else Host.how_to_allow
    assert plain(result.text).splitlines() == [
        "Sent to 3 of 5.",
        'Started a turn in "API" (ID).',
        'Steered: "Busy" (ID) is running and reads it at its next step.',
        'Held until a person allows it to reach "Admin" (ID): the recipient has wider permissions than the sender.'
        f" Do not send it again. {advice}",
        'Not sent to "Nobody": [not_found] No session has the id, alias or title "Nobody". Find it with session_list.',
        'Not sent to "#empty": [empty_group] No other session that you can reach is in that group. session_list shows'
        " groups.",
    ]
    assert [(each["address"], each["outcome"]) for each in result.value["recipients"]] == [
        ("API", "started"),
        ("＃后端", "steered"),
        ("Admin", "held"),
        ("Nobody", "refused"),
        ("#empty", "refused"),
    ]
    assert [each["repeat"] for each in broadcast(rig, lead, "#后端").value["recipients"]] == [True, True]
    rig.model.resume(busy)
    until(lambda: rig.received(busy))
    rig.idle()
    assert [rig.received(each) for each in (api, busy, admin, lead)] == [["Freeze at noon."]] * 2 + [[]] * 2


def test_a_broadcast_keeps_to_the_fanout_and_to_every_guard(start_embedded):
    rig = start_embedded({"team": {"maxFanout": 2}, "session-messaging": {"crossWorkspace": False, "maxUnread": 1}})
    lead, full, free, third = (rig.session(title) for title in ("Lead", "Full", "Free", "Third"))
    for session in (full, free, third, rig.session("Far", "other")):
        card(rig, session, groups=["All"])
    with refused("too_many_recipients", "maxFanout"):
        broadcast(rig, lead, "#all")
    with refused("none_sent", "[empty_message]", "[self]", "[bad_group]"):
        broadcast(rig, lead, "Free", "Lead", "#", message=" ")
    with refused("bad_arguments"):
        broadcast(rig, lead)
    assert rig.query("SELECT id FROM messages") == []

    rig.archive(third)
    rig.send(free, full, "Unread", "context")
    outcomes = broadcast(rig, lead, "#all", delivery="context").value["recipients"]
    assert {each["session_id"]: each.get("code", each["outcome"]) for each in outcomes} == {
        full: "inbox_full",
        free: "parked",
    }
    card(rig, free, groups=[])
    with refused("none_sent", "[inbox_full]"):
        broadcast(rig, lead, "#all")


def test_a_broadcast_is_not_taken_for_the_answer_to_a_question(start_embedded):
    rig = start_embedded(ROWS | {"handoff": {}})
    lead, worker = rig.session("Lead"), rig.session("Worker")
    news = Call("session_broadcast", to=[lead], message="Deploying now.")
    rig.model.scripts[worker] = lambda step: news if step.relays else "8080"
    begin_ask(rig, lead, worker)
    rig.idle()
    assert results(rig, lead)[0].endswith("<msg>\n8080\n</msg>\n")
    assert rig.received(lead) == ["Deploying now."]


def test_replies_go_to_the_latest_unanswered_sender_across_a_restart(start):
    rig = start(ROWS)
    first, second, third, worker = (rig.session(title) for title in ("First", "Second", "Third", "Worker"))
    ids = []
    for sender in (first, second, third):
        ids.append(rig.send(sender, worker, "Status?")["message_id"])
        until(lambda: rig.state(ids[-1]) == "read")
    rig.idle()
    unread = rig.send(first, worker, "Not read yet", "context")["message_id"]
    rig.restart()

    for caller, key in ((worker, unread), (first, ids[1]), (worker, "m0")):
        with refused("not_found"):
            rig.call(caller, "session_reply", message="No.", message_id=key)
    rig.call(worker, "session_reply", message="for second", message_id=ids[1])
    rig.call(worker, "session_reply", message="for third")
    rig.call(worker, "session_reply", message="for first")
    with refused("nothing_to_answer"):
        rig.call(worker, "session_reply", message="for nobody")
    rig.idle()
    assert [rig.received(each) for each in (first, second, third)] == [["for first"], ["for second"], ["for third"]]


def test_a_reply_skips_an_answer_that_came_as_a_tool_result(start_embedded):
    rig = start_embedded(ROWS | {"handoff": {}})
    lead, worker, expert = rig.session("Lead"), rig.session("Worker"), rig.session("Expert")
    rig.send(lead, worker, "Find the port.")
    rig.idle()
    rig.call(worker, "session_ask", session_id=expert, message="Which port?")
    assert rig.call(worker, "session_reply", message="8080").value["session_id"] == lead


def test_a_reply_finds_its_target_after_the_history_is_compacted(start_dsh):
    rig = start_dsh(ROWS)
    lead, worker = rig.session("Lead"), rig.session("Worker")
    rig.send(lead, worker, "The secret word is heron. " + "Background. " * 2000)
    rig.idle()
    rig.prompt(worker, "something else")
    rig.idle()
    assert rig.command(worker, "/compact")["text"].startswith("Compacted")

    rig.model.scripts[worker] = lambda step: None if step.result else Call("session_reply", message="Done.")
    rig.prompt(worker, "answer now")
    assert until(lambda: rig.received(lead)) == ["Done."]
    assert "heron" not in str(rig.model.seen(worker, "answer now")[0].request)
