"""Model requests on real DSH, with the default tools and a scripted model that answers in plain words."""

from bench.figures import Figure
from bench.homes import scratch
from session_messaging.testing import Call, DshRig, until

ANSWER = "It listens on port 8321."


def asker(step):
    if step.relays:
        return f"Backend says: {step.relays[-1][1]}"
    if step.result:
        return "I have asked."
    return Call("session_send_message", session_id="Backend", message="Which port does the server listen on?")


def requests_for_a_question(rig) -> int:
    """The answer comes after the asker's turn has ended, which is the case that costs most."""
    me, backend = rig.session("Me"), rig.session("Backend")
    rig.model.scripts = {me: asker, backend: lambda step: ANSWER}
    before = len(rig.model.steps)
    rig.model.pause(backend)
    rig.prompt(me, "Ask Backend which port the server listens on.")
    until(lambda: rig.history(me)[-1].text == "I have asked.")
    rig.model.resume(backend)
    until(lambda: rig.history(me)[-1].text == f"Backend says: {ANSWER}")
    rig.idle()
    return len(rig.model.steps) - before


def measure():
    with scratch() as home, DshRig(home) as rig:
        yield Figure("A question and its answer", requests_for_a_question(rig), "requests", at_most=4)
