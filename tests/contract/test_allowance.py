"""One prompt sets off `maxTurns` turns at most, until a person allows more."""

import itertools
import threading

import pytest

from session_messaging.testing import Call, until
from tests.support import main

WORDS = itertools.count()


def woken(rig, sessions):
    """How many turns mail has started. These scripts end each turn with a word, and one in each is a person's."""
    entries = [entry for session in sessions for entry in rig.history(session)]
    return sum(entry.role == "agent" for entry in entries) - sum(entry.role == "person" for entry in entries)


def held(rig):
    return rig.query("SELECT id, code FROM messages WHERE state = 'held' ORDER BY seq")


def fan_out(rig, sessions):
    """Each session answers every message by writing to two others."""
    unsent = {session: [] for session in sessions}

    def script(step):
        others = [session for session in sessions if session != step.session]
        if step.relays or "begin" in step.text:
            unsent[step.session] += others[:2]
        if unsent[step.session]:
            to, news = unsent[step.session].pop(), f"news {next(WORDS)}"
            # An answer that joins a running turn starts none, so with answers the count would not be exact.
            return Call("session_send_message", session_id=to, message=news, delivery="queue", reply=False)
        return None

    rig.model.script = script


def write_back(step, delivery):
    sender, text = step.relays[0][0], f"and {next(WORDS)}"
    return Call("session_send_message", session_id=sender, message=text, delivery=delivery, reply=False)


def test_a_fan_out_stops_at_the_allowance_and_a_yes_grants_as_many_again(start):
    rig = start(main(maxTurns=12, maxMessagesPerMinute=1000))
    sessions = [rig.session(f"S{number}") for number in range(3)]
    fan_out(rig, sessions)
    rig.idle()  # On DSH, the store exists only once the child has started.

    rig.prompt(sessions[0], "begin")
    until(lambda: held(rig))
    rig.idle()
    assert woken(rig, sessions) == 12
    assert {code for _, code in held(rig)} == {"allowance"}
    [(turns, tokens)] = rig.query("SELECT turns, tokens FROM causes")
    assert (turns, tokens) == (12, 2 * (len(rig.model.steps) - 3))

    rig.restart()
    rig.decide(sessions[0], held(rig)[0][0], allow=True)
    until(lambda: woken(rig, sessions) >= 24)
    rig.idle()
    assert woken(rig, sessions) == 24

    rig.decide(sessions[0], held(rig)[0][0], allow=False)
    rig.idle()
    assert (woken(rig, sessions), held(rig)) == (24, [])


def test_each_prompt_has_an_allowance_of_its_own(start):
    rig = start(main(maxTurns=1))
    asker, helper = rig.session("A"), rig.session("B")
    rig.model.scripts[asker] = lambda step: (
        "ask" in step.text
        and Call("session_send_message", session_id=helper, message=f"news {next(WORDS)}", reply=False)
    )

    for count in (1, 2, 3):
        rig.prompt(asker, "ask")
        until(lambda: len(rig.received(helper)) == count)  # noqa: B023
        rig.idle()

    assert held(rig) == []


def test_a_pair_that_a_person_lets_go_on_passes_max_hops_until_the_allowance_ends(start):
    rig = start(main(maxHops=2, maxTurns=9))
    pair = [rig.session("A"), rig.session("B")]
    rig.model.script = lambda step: step.relays and write_back(step, "queue")
    rig.send(*pair, "begin")
    [(message, code)] = until(lambda: held(rig))
    assert code == "hops"

    rig.decide(pair[0], message, allow=True, always=True)

    until(lambda: [code for _, code in held(rig)] == ["allowance"])
    rig.idle()
    assert sum(len(rig.received(session)) for session in pair) == 9


@pytest.mark.parametrize(("delivery", "code"), [("steer", "allowance"), ("context", "hops")])
def test_such_a_pair_also_stops_if_neither_ever_ends_its_turn(start, delivery, code):
    rig = start(main(maxHops=2, maxTurns=6))
    pair, over = [rig.session("A"), rig.session("B")], threading.Event()

    def script(step):
        if step.relays:
            return write_back(step, "steer" if "begin" in step.text else delivery)  # The first wakes A.
        return not over.wait(0.05) and Call("session_list")

    rig.model.script = script
    rig.send(*pair, "begin")
    [(first, _)] = until(lambda: held(rig))

    rig.decide(pair[0], first, allow=True, always=True)

    [(_, held_for)] = until(lambda: [each for each in held(rig) if each[0] != first])
    over.set()
    rig.idle()
    assert held_for == code
    assert sum(len(rig.received(session)) for session in pair) == 6
