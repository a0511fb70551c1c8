"""A yes covers what the person was shown, and is never lost."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from session_messaging import Rights, hookimpl
from session_messaging.store import database
from session_messaging.testing import Call, until
from session_messaging.timing import DAY
from tests.support import main, refused


class Person:
    """Keeps each question open until the test answers it."""

    def __init__(self):
        self.questions, self._answers = [], []

    @hookimpl
    def ask_person(self, question):
        self._answers.append(asyncio.get_running_loop().create_future())
        self.questions.append(question)
        return self._answers[-1]

    def answer(self, answer):
        self._answers[-1].get_loop().call_soon_threadsafe(self._answers[-1].set_result, answer)


@pytest.fixture
def person():
    return Person()


def sidebar(rig, session, section):
    sections = rig.look(lambda: rig.app.runtime.hooks.sidebar_sections(rig.app.runtime.host.sessions.require(session)))
    return next(each.items for each in sections if each.id == section)


def press(rig, session, *button):
    runtime = rig.app.runtime
    rig.run(
        lambda: runtime.store.transact(runtime.hooks.sidebar_action, runtime.host.sessions.require(session), *button)
    )


def test_a_yes_in_the_prompt_leaves_a_later_message_held_and_asks_again(start_embedded, person):
    rig = start_embedded(main(inbound="hold"), plugins=[person])
    sender, recipient = rig.session("A"), rig.session("B")
    rig.send(sender, recipient, "shown")
    until(lambda: person.questions)
    unseen = rig.send(sender, recipient, "never shown")["message_id"]

    person.answer(True)

    until(lambda: len(person.questions) == 2)
    rig.idle()
    assert (rig.received(recipient), rig.state(unseen)) == (["shown"], "held")
    assert "never shown" in person.questions[1].detail


def test_the_sidebar_shows_whole_messages_and_its_yes_covers_only_those(start_embedded):
    rig = start_embedded(main(inbound="hold"))
    sender, recipient = rig.session("A"), rig.session("B")
    bodies = [f"{'x' * 30_000} end {number}" for number in range(3)]
    first, *_ = (rig.send(sender, recipient, body)["message_id"] for body in bodies)

    [item] = sidebar(rig, sender, "holds")
    assert (item.state.en, [body in item.body for body in bodies]) == ("2 of 3 messages", [True, True, False])
    press(rig, sender, "holds", item.id, "allow")
    rig.idle()
    assert (rig.state(first), rig.received(recipient)) == ("read", bodies[:2])

    rig.send(sender, recipient, "fourth")
    [item] = sidebar(rig, sender, "holds")
    rig.run(lambda: rig.app.remove(rig.app.held()[0].id))
    with refused("not_held", "changed"):
        press(rig, sender, "holds", item.id, "allow")


def test_an_applications_yes_covers_what_held_gave_it(start_embedded):
    rig = start_embedded(main(inbound="hold"))
    sender, recipient = rig.session("A"), rig.session("B")
    rig.send(sender, recipient, "one")
    rig.send(sender, recipient, "two")
    first, _ = rig.look(rig.app.held)
    rig.send(sender, recipient, "three")

    rig.run(lambda: rig.app.decide(first.id, allow=True))

    rig.idle()
    assert rig.received(recipient) == ["one", "two"]


def test_a_message_that_only_waited_behind_a_hold_goes_on_when_that_ends(start_embedded):
    rig = start_embedded(main(approvalWorkspaces=["main"]))
    sender, recipient = rig.session("A"), rig.session("B")
    rig.send(sender, recipient, "expires")
    rig.configure({})
    assert rig.send(sender, recipient, "behind it")["reason"] == "an earlier message to this session is held"

    rig.clock.advance(301)

    assert until(lambda: rig.received(recipient)) == ["behind it"]


def test_a_yes_outlasts_a_locked_store(start_embedded, person, monkeypatch, caplog):
    monkeypatch.setattr(database, "LOCK_SECONDS", 0.05)
    rig = start_embedded(main(inbound="hold"), plugins=[person])
    sender, recipient = rig.session("A"), rig.session("B")
    rig.send(sender, recipient, "hello")
    until(lambda: person.questions)

    with closing(sqlite3.connect(rig.home / "session-messaging/messages.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        person.answer(True)
        until(lambda: "store_locked" in caplog.text)

    assert until(lambda: rig.received(recipient)) == ["hello"]
    assert len(person.questions) == 1


def test_a_standing_yes_is_offered_listed_and_can_be_revoked(start_embedded, person):
    rig = start_embedded(plugins=[person])
    near, far = rig.session("Near"), rig.session("Far", "other")
    rig.send(near, far, "one")
    [question] = until(lambda: person.questions)
    assert question.wider.startswith("Always between these two workspaces")
    assert all(str(rig.workspace(name)) in question.detail for name in ("main", "other"))
    person.answer("wider")
    [standing] = until(lambda: sidebar(rig, far, "trusted"))

    press(rig, far, "trusted", standing.id, "revoke")

    assert rig.send(near, far, "two")["outcome"] == "held"


def test_mail_in_an_inbox_is_judged_again_when_its_recipient_may_write(start_embedded):
    rig = start_embedded()
    sender, far = rig.session("A"), rig.session("Far", "other", Rights.READ_ONLY)
    rig.busy(far)
    message = rig.send(sender, far, "write f.txt", "queue")["message_id"]

    rig.run(lambda: rig.app.update(far, rights=Rights.WORKSPACE_WRITE))

    assert until(lambda: rig.state(message) == "held")


def test_a_link_put_in_place_of_a_subfolder_leads_nowhere_unasked(start_embedded):
    rig = start_embedded()
    sender, inner = rig.session("A"), rig.session("Inner", "main/sub")
    assert rig.send(sender, inner, "inside")["outcome"] == "started"
    assert rig.send(rig.session("Deep", "main/sub"), sender, "upwards")["outcome"] == "held"
    link = rig.workspace("main/sub")
    link.rmdir()
    link.symlink_to(rig.workspace("other"))

    assert rig.send(sender, inner, "write f.txt")["outcome"] == "held"


def test_a_spent_allowance_is_one_question_and_a_late_yes_still_wakes(start_embedded, person):
    rig = start_embedded(main(maxTurns=2), plugins=[person])
    lead, *others = (rig.session(title) for title in ("Lead", "B", "C", "D", "E"))
    calls = [Call("session_send_message", session_id=other, message="go", reply=False) for other in others]
    rig.model.scripts[lead] = lambda step: calls.pop(0) if calls else None
    rig.model.pause(others[0])
    rig.prompt(lead, "tell them all")
    [question] = until(lambda: len(rig.look(rig.app.held)) == 2 and person.questions)
    rig.model.resume()
    rig.idle()

    assert question.session.id == lead
    assert 'Allow 2 more turns for the prompt in "Lead"?' in question.text
    assert "It has set off 2 turns" in question.detail
    [item] = sidebar(rig, lead, "holds")
    assert "which used 14 tokens. Messages waiting: 2." in item.note.en
    rig.clock.advance(3 * DAY)
    person.answer(True)
    assert until(lambda: all(rig.received(other) for other in others))
    assert len(person.questions) == 1


def test_a_receipt_says_that_its_recipient_waits_for_a_person(start_embedded):
    rig = start_embedded()
    sender, recipient = rig.session("A"), rig.session("B")
    rig.busy(recipient)
    rig.run(lambda: rig.app.runtime.host.inbox(recipient).show("waiting"))

    receipt = rig.send(sender, recipient, "hello")

    assert receipt["outcome"] == "queued"
    assert "only once the user answers" in receipt["reason"]
