"""Helpers for the tests of the handoff row."""

import re

from session_messaging.testing import Call, until

ROWS = {"handoff": {}}


def plain(text):
    """Text for a model, without what differs from run to run."""
    text = re.sub(r"session-[0-9a-f-]{36}", "ID", text)
    return re.sub(r"\d+[sm] ago", "AGE", re.sub(r"(msg|log)-[0-9a-f]+", r"\1", text))


def begin_ask(rig, asker, asked, question="Which port?", **options):
    """Have the model of `asker` call `session_ask` in a turn, and return once the question is stored."""
    before = len(asks(rig))
    call = Call("session_ask", session_id=asked, message=question, **options)
    rig.model.scripts[asker] = lambda step: call if "go and ask" in step.text else None
    rig.prompt(asker, "go and ask")
    return until(lambda: asks(rig)[before:])[0]


def asks(rig):
    return [key for (key,) in rig.query("SELECT id FROM messages WHERE kind = 'ask' ORDER BY seq")]


def results(rig, session):
    """The tool results that the model of `session` has read."""
    return [plain(step.result) for step in rig.model.seen(session) if step.result]


def say(rig, session, words):
    rig.model.scripts[session] = lambda step: words


def waiters(rig):
    return [waiter for (waiter,) in rig.query("SELECT waiter FROM handoff_waits")]
