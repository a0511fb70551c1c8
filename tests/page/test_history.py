"""Every message can be found, and every count is true."""

import re
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from session_messaging import Messaging, Rights, Selection
from session_messaging.messaging.retention import delete_settled
from tests.page.support import counts, every_item, page, press
from tests.support import UNMETERED, refused


def test_a_failure_behind_many_messages_is_counted_and_found(start_embedded):
    rig = start_embedded(UNMETERED)
    a, b, c = rig.session("A"), rig.session("B"), rig.session("C")
    root = rig.session("Root", rights=Rights.FULL_ACCESS)
    rig.decide(a, rig.send(a, root, "the one that failed")["message_id"], allow=False)
    for number in range(45):
        rig.send(b, c if number % 3 else a, f"第 {number} 条 50%_off" if number == 7 else f"第 {number} 条")
    rig.send(a, root, "still held")
    rig.idle()

    def bodies(session=None, **chosen):
        return [item.body for item in every_item(rig, "history", "messages", session, **chosen)]

    assert counts(page(rig, "history")["messages"]) == {"held": 1, "read": 46, "failed": 1}
    assert counts(page(rig, "history", root)["messages"]) == {"held": 1, "failed": 1}
    assert [len(bodies(session)) for session in (None, a, b, c)] == [48, 18, 45, 30]
    assert bodies(filter="failed") == bodies(a, filter="failed") == ["the one that failed"]
    assert bodies(b, filter="failed") == []
    assert bodies(search="%_ 条") == ["第 7 条 50%_off"]

    second = page(rig, "history")["messages"].paging.next
    before = page(rig, "history", messages=Selection(start=second))["messages"].items
    rig.send(b, c, "newer")
    assert page(rig, "history", messages=Selection(start=second))["messages"].items == before


def test_the_totals_follow_every_change(start_embedded):
    rig = start_embedded(UNMETERED)
    sessions = [rig.session("A"), rig.session("B"), rig.session("Root", rights=Rights.FULL_ACCESS)]
    runtime, sent = rig.app.runtime, []
    messaging = runtime.require(Messaging)
    steps = st.tuples(st.sampled_from(["steer", "context", "removed", "withdrawn", "purge"]), st.permutations(sessions))

    @settings(max_examples=15)
    @given(st.lists(steps, max_size=8))
    def check(steps):
        for step, (sender, recipient, _) in steps:
            if step == "purge":
                rig.run(lambda: delete_settled(runtime.store, rig.clock.now() + 1))
            elif step in ("steer", "context"):
                sent.append(rig.send(sender, recipient, f"number {len(sent)}", step)["message_id"])
            elif sent:
                rig.run(lambda: runtime.store.transact(messaging.fail, sent[-1], step, "a test did"))  # noqa: B023
        rig.idle()
        for session in (None, *sessions):
            listed = Counter(item.state.en.lower() for item in every_item(rig, "history", "messages", session))
            assert counts(page(rig, "history", session)["messages"]) == listed
        assert page(rig, "work")["costs"].paging.total == rig.query("SELECT count(*) FROM causes")[0][0]

    check()


def test_a_notice_is_shown_in_a_persons_words_with_the_models_beside_it(start_embedded):
    rig = start_embedded()
    a, b = rig.session("甲"), rig.session("乙")
    rig.busy(b)
    queued = rig.send(a, b, "看看这个", "queue")["message_id"]

    press(rig, "messages", queued, "remove")

    with refused("too_late"):
        press(rig, "messages", queued, "remove")
    rig.rename(b, "丙")
    notice, message = page(rig, "history", a)["messages"].items
    assert (notice.title.zh, notice.body.zh) == ("关于「丙」的通知", "消息：看看这个\n不会被读到，原因：已被人移除。")
    assert b in notice.details[0][1]
    assert (message.title.zh, message.note.zh, message.actions) == ("发给「丙」", "已被人移除", ())
    assert every_item(rig, "history", "messages", search="不会被读到")[0].id == notice.id


def test_a_hold_for_a_new_folder_names_it_in_both_languages(start_embedded):
    rig = start_embedded({"session-messaging": {"approvalWorkspaces": ["fresh"]}})
    lead, folder = rig.session("甲"), str(rig.workspace("fresh"))
    rig.call(lead, "session_create", title="乙", message="开始", workspace=folder)

    [hold] = page(rig, "attention")["holds"].items

    assert hold.title.en == f'Let "甲" open the session "乙" in {folder}?'
    assert "尚不是工作区" in hold.note.zh
    assert not re.search("[A-Za-z]", (hold.title.zh + hold.note.zh).replace(folder, ""))
