"""Addresses, titles and arguments as models write them, and receipts that say what to do."""

from session_messaging import Rights
from session_messaging.testing import Call, until
from tests.support import listed, main, refused


def test_an_address_may_be_copied_with_its_decoration(start):
    rig = start()
    me, peer = rig.session("Me"), rig.session('研究员 "One" (new)')
    receipt = rig.call(me, "session_send_message", session_id=peer, message="hi", delivery="context").text
    rig.send(peer, me, "hello")
    [header] = until(lambda: [each.text.split("\n")[0] for each in rig.history(me) if each.role == "relay"])
    line = rig.call(me, "session_list").text.split("\n")[1]

    for address in (receipt, header, line, f"`{peer}`", f"研究员（{peer}）", '「研究员 "One" (new)」', [peer]):
        assert rig.send(me, address, f"to {address}", "context")["session_id"] == peer


def test_a_label_that_could_mean_two_sessions_is_refused_and_a_near_title_is_offered(start):
    rig = start(main(crossWorkspace=False))
    me, login, billing = rig.session("Me"), rig.session("Login timeout"), rig.session("Billing")
    rig.session("Login secrets", "other")

    with refused("ambiguous", login, billing):
        rig.send(me, f'"Billing" ({login})', "hi")
    with refused("not_found"):
        rig.send(me, f"Review of {login}", "hi")
    for address in ("login", "Logn timeout"):
        with refused("not_found", f'Did you mean "Login timeout" ({login})?') as caught:
            rig.send(me, address, "hi")
        assert "secrets" not in caught.value.text


def test_a_long_title_is_shortened_and_a_title_in_use_is_pointed_out(start):
    rig = start()
    lead, title = rig.session("Lead"), "排查登录超时" * 8

    first = rig.call(lead, "session_create", title=title, message="begin")
    rig.idle()
    assert list(listed(rig, lead)) == [title[:25] + "…"]
    assert rig.send(lead, title, "by its whole title", "context")["session_id"] == first.value["session_id"]

    second = rig.call(lead, "session_create", title=title, message="begin again")
    assert ["this title too" in each.text for each in (first, second)] == [False, True]


def test_a_model_may_write_numbers_and_flags_as_text(start):
    rig = start()
    me, _, _ = rig.session("Me"), rig.session("Near"), rig.session("Far", "other")
    rig.model.script = lambda step: step.text and Call("session_list", all_workspaces="true", limit="1", query=" ")

    rig.prompt(me, "who is there?")

    [result] = until(lambda: [step.result for step in rig.model.seen(me) if step.result])
    assert '"Far"' in result and "1 more matched" in result


def test_a_held_receipt_says_how_a_person_releases_it(start):
    rig = start()
    sender, wide = rig.session("A"), rig.session("B", rights=Rights.FULL_ACCESS)

    text = rig.call(sender, "session_send_message", session_id=wide, message="hi").text

    assert "/messages" in text or text.endswith("Tell the user that it needs their approval.")


def test_news_that_a_message_is_parked_is_withdrawn_once_it_is_read(start):
    rig = start()
    sender, recipient = rig.session("A"), rig.session("B")
    rig.busy(recipient)
    message = rig.send(sender, recipient, "next", "queue")["message_id"]
    rig.stop(recipient)
    rig.model.resume(recipient)
    until(lambda: rig.query("SELECT 1 FROM messages WHERE topic = 'parked'"))

    rig.prompt(recipient, "go on")
    until(lambda: rig.state(message) == "read")
    rig.idle()
    rig.prompt(sender, "any news?")
    until(lambda: rig.model.seen(sender, "any news?"))

    assert rig.notices(sender) == []
