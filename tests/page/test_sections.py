"""The core's sections, without a browser."""

from session_messaging.hosts.dsh.drawing import MAX_FOLDED, count_urgent, drawn
from session_messaging.messaging import Messaging
from session_messaging.messaging.mapping import MESSAGES
from session_messaging.sidebar import OPEN, PAGE_SIZE, Item, Section, Selection, Text, View
from session_messaging.testing.rig import until
from session_messaging.values import Message, Rights, Session
from tests.page.support import page
from tests.support import UNINDEXED, refused


def entry(rig, session):
    return rig.app.runtime.require(Messaging).directory.get(session)


def sections(rig, session):
    found = rig.look(lambda: rig.app.runtime.hooks.sidebar_sections(entry(rig, session)))
    return {section.id: section.items for section in found}


def press(rig, session, item, action):
    runtime = rig.app.runtime
    rig.run(lambda: runtime.store.transact(runtime.hooks.sidebar_action, entry(rig, session), "holds", item, action))


def test_only_a_party_to_a_hold_sees_and_answers_it_once(start_embedded):
    rig = start_embedded()
    sender, other, root = rig.session("A"), rig.session("B"), rig.session("Root", rights=Rights.FULL_ACCESS)
    body = "x" * 5 * MAX_FOLDED
    held = rig.send(sender, root, body)["message_id"]
    assert [item.body for item in sections(rig, root)["holds"]] == [body]
    assert sections(rig, other)["holds"] == ()
    for session, action in ((other, "allow"), (root, "maybe")):
        with refused("bad_arguments"):
            press(rig, session, held, action)
    assert rig.state(held) == "held"
    press(rig, root, held, "allow")
    until(lambda: rig.received(root) == [body])
    with refused("not_held"):
        press(rig, sender, held, "refuse")


def test_peers_are_those_within_reach(start_embedded):
    rig = start_embedded({"session-messaging": {"crossWorkspace": False}})
    me, near, far = rig.session("Me"), rig.session("Near"), rig.session("Far", "elsewhere")
    runtime = rig.app.runtime
    directory = runtime.require(Messaging).directory
    rig.run(lambda: runtime.store.write(directory.update, entry(rig, far), status="waiting"))
    assert [item.link for item in sections(rig, me)["peers"]] == [near]


def test_sections_are_bounded_and_their_work_does_not_grow_with_the_store(start_embedded):
    rig = start_embedded(UNINDEXED)
    me, stalled = rig.session("Me"), rig.session("Stalled")
    runtime = rig.app.runtime
    messaging = runtime.require(Messaging)

    def fill(numbers):
        mine = entry(rig, me)
        messaging.directory.update(entry(rig, stalled), status="waiting", active_at=1)
        for number in numbers:
            peer = Session(f"s{number}", mine.host, "Peer", mine.workspace, mine.place, active_at=2 + number)
            messaging.directory.add(peer)
            for key, pair in enumerate([(me, peer.id), (peer.id, me), (peer.id, stalled)]):
                message = Message(f"m{number}.{key}", "message", pair[0], "", 1, pair[1], "steer", 1, number, "read")
                MESSAGES.insert(runtime.store.transaction, message, unanswered=False, settled=number)

    def steps(numbers):
        rig.run(lambda: runtime.store.write(fill, numbers))
        counted = []
        rig.look(lambda: runtime.store._db.set_progress_handler(lambda: counted.append(1), 10))
        shown = sections(rig, me)
        for part in ("attention", "work", "history"):
            page(rig, part)
        page(rig, "history", me, messages=Selection(filter="failed"))
        rig.look(lambda: runtime.store._db.set_progress_handler(None, 10))
        assert len(shown["peers"]) == len(shown["messages"]) == PAGE_SIZE
        assert shown["peers"][0].id == stalled
        assert shown["messages"][0].id == f"m{numbers[-1]}.1"
        return len(counted)

    small = steps(range(100))
    assert 0 < steps(range(100, 3000)) <= 2 * small


def test_a_plugins_whole_list_is_counted_filtered_searched_and_paged():
    odd, even = Text("Odd", "奇"), Text("Even", "偶")
    items = tuple(Item(str(number), f"Number {number}", state=odd if number % 2 else even) for number in range(45))
    section = Section("numbers", Text("Numbers", "数"), items, filters=True, search=True, urgent=True)

    def shown(**chosen):
        [found] = drawn([section], View(None, {"numbers": Selection(**chosen)}), bool)
        return [item["id"] for item in found["items"]], found["paging"]["next"], found["paging"]["total"]

    assert shown()[1:] == (20, 45)
    assert shown(filter="Odd", start=20) == (["41", "43"], 0, 45)
    assert shown(search="44 NUMBER") == (["44"], 0, 45)
    assert count_urgent([section]) == 45


def test_a_long_text_is_cut_until_it_is_opened_and_a_dead_link_is_removed():
    item = Item("long", "Long", body="x" * 5 * MAX_FOLDED, link="gone", actions=(OPEN,))

    def shown(*opened, urgent=False):
        section = Section("list", Text("List", "表"), (item,), urgent=urgent)
        [found] = drawn([section], View(None, {"list": Selection(opened=opened)}), lambda key: False)[0]["items"]
        assert (found["link"], found["actions"]) == (None, ())
        return len(found["body"]), found["cut"]

    assert shown() == (MAX_FOLDED + 1, True)
    assert shown("long") == shown(urgent=True) == (5 * MAX_FOLDED, False)
