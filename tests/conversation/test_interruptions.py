"""Which turns carry on after a restart, and how often."""

import pytest

from session_messaging import Refusal, hookimpl
from session_messaging.messaging.interruptions import MAX_RESUMPTIONS
from session_messaging.testing import Call, until
from session_messaging.timing import DAY
from tests.conversation.support import begin, kinds, react
from tests.support import fail
from tests.tasks.team import Team


@pytest.fixture
def rig(start_embedded):
    return start_embedded()


def crash(rig, seconds=0):
    rig.kill()
    rig.clock.advance(seconds)
    rig.start()


@pytest.mark.parametrize("reply", [True, False])
def test_a_turn_carries_on_three_times_and_then_its_sender_is_told(rig, reply):
    a, b = rig.session("A"), rig.session("B")
    begin(rig, a, b, "a long job", reply=reply)
    for count in range(1, MAX_RESUMPTIONS + 1):
        crash(rig)
        until(lambda: len(rig.model.seen(b, "Carry on")) == count)  # noqa: B023
        assert kinds(rig, a) == []

    crash(rig)
    rig.idle()

    [notice] = rig.notices(a)
    assert "was interrupted" in notice and len(rig.resumptions(b)) == MAX_RESUMPTIONS


def test_nothing_carries_on_or_wakes_after_a_day(rig):
    a, b = rig.session("A"), rig.session("B")
    begin(rig, a, b, "a long job")
    requests = len(rig.model.steps)

    crash(rig, DAY + 1)
    rig.idle()

    assert len(rig.model.steps) == requests
    assert rig.query("SELECT recipient, state FROM messages WHERE kind = 'notice'") == [(a, "parked")]


def test_a_stopped_turn_stays_stopped(rig):
    a, b = rig.session("A"), rig.session("B")
    begin(rig, a, b, "a long job")
    rig.stop(b)

    crash(rig)
    rig.idle()

    assert kinds(rig, b) == ["message"]


def test_the_sender_hears_if_the_turn_fails_after_carrying_on(rig):
    a, b = rig.session("A"), rig.session("B")
    begin(rig, a, b, "a long job", reply=False)
    rig.model.scripts[b] = fail
    crash(rig)
    rig.model.resume()
    rig.idle()

    [notice] = rig.notices(a)
    assert '"a long job"' in notice and "failed with an error" in notice


@pytest.mark.parametrize("reply", [True, False])
def test_the_sender_hears_once_if_the_word_to_carry_on_is_never_read(start_embedded, reply):
    class NoResuming:
        @hookimpl
        def turn_trigger(self, message):
            if message.topic == "resume":
                raise Refusal("no", "Not here.")

    rig = start_embedded(plugins=[NoResuming()])
    a, b = rig.session("A"), rig.session("B")
    begin(rig, a, b, "a long job", reply=reply)
    crash(rig)
    rig.idle()

    [notice] = rig.notices(a)
    assert "was interrupted" in notice


def test_words_stay_with_a_person_who_wrote_before_the_restart(start_dsh):
    rig = start_dsh()
    a, b = rig.session("A"), rig.session("B")
    begin(rig, a, b, "a long job")
    rig.js(
        """const content = [{ type: 'text', text: 'and my password?' }], requestId = crypto.randomUUID()
        await ctx.get('sessionController').prompt({ sessionId: a.id, requestId, mode: 'steer', content },
            new AbortController().signal)""",
        id=b,
    )
    rig.model.scripts[b] = lambda step: rig.model.pause(b) or Call("session_list")
    rig.model.resume(b)
    until(lambda: rig.model.seen(b, "and my password?"))
    rig.kill()
    rig.model.scripts[b] = lambda step: "It is swordfish."
    rig.model.resume()
    rig.start()

    assert "working for someone else" in until(lambda: rig.notices(a))[0]
    assert kinds(rig, a) == ["notice"]


def test_a_lead_that_was_reading_its_last_report_finishes_the_work(start):
    team = Team(start({"tasks": {}}))
    rig = team.rig
    react(rig, team.lead, Carry="All merged.")
    rig.model.pause(team.lead)
    team.give("Last")
    until(lambda: rig.model.seen(team.lead, "did Last"))

    rig.restart()
    rig.model.resume()

    until(lambda: rig.history(team.lead)[-1].text == "All merged.")
    assert len(rig.received(team.lead)) == 1
