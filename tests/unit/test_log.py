"""The fold of DSH's log, on the sequences that are hard to bring about on purpose."""

from session_messaging.events import Dropped, Ended, PersonWrote, Read, Reloaded, Removed, Woken
from session_messaging.hosts.dsh.log import Position


def event(kind, **fields):
    return {"type": kind, "time": 1000, **fields}


def splice(*inserted, removed=0, canceled=False):
    fields = {"target": "next-step", "start": 0, "text": "edited"}
    return event("agent/inbox/spliced", inserted=list(inserted), removed=removed, canceled=canceled, **fields)


def end(reason, cause=None):
    return event("turn/end", reason=reason, cause=cause, error=None, text="", background=[])


ADD, CLAIM, DISCARD = splice("m"), splice(removed=1), splice(removed=1, canceled=True)
STEP, RELOAD = event("step/start", step=1), event("session/end-seed")
READ = event("user/message", id="m", source="agent-message", followUps=[])
PERSON = event("user/message", id=None, source="user", followUps=[])
CUT_SHORT = Ended("interrupted", 1, cut_short=True)


def fold(*events):
    return list(Position().advance(events))


def test_a_discard_is_a_persons_unless_only_a_reload_follows():
    assert fold(ADD, DISCARD) == [Removed("m")]
    assert fold(ADD, DISCARD, STEP, RELOAD) == [Removed("m"), Reloaded()]
    assert fold(ADD, DISCARD, RELOAD) == [Reloaded()]
    assert fold(ADD, DISCARD, end("aborted", "disposed"), RELOAD) == [CUT_SHORT, Reloaded()]
    assert fold(ADD, DISCARD, ADD) == []


def test_a_claim_is_not_a_read():
    position = Position()
    assert (list(position.advance([ADD, CLAIM, STEP])), position.slots) == ([], {"m": "taken"})
    assert (list(position.advance([READ])), position.slots) == ([Read("m", 1, started=True), Woken()], {})
    assert fold(ADD, CLAIM, end("interrupted"), RELOAD) == [Dropped("m"), CUT_SHORT, Reloaded()]
    assert fold(ADD, CLAIM, end("aborted", "user")) == [Ended("stopped", 1)]
    assert fold(end("aborted", "hook")) == [Ended("interrupted", 1)]


def test_a_message_read_with_a_prompt_did_not_start_the_turn():
    assert fold(ADD, CLAIM, STEP, READ, PERSON) == [Read("m", 1), PersonWrote(1)]
