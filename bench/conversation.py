"""Model requests and turns on real DSH, with a scripted model."""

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


def turns_for_a_team(rig) -> int:
    """The reports come after the lead's turn has ended, which is the case that costs most. DSH's logs are counted."""
    lead = rig.session("Lead")
    calls = [Call("session_task", title=f"Part {number}", message="Do it.", wake="all") for number in range(3)]

    def work(step):
        until(lambda: len(rig.events(lead, "turn/end")) > 1)
        return step.relays and Call("session_report", status="done", summary="Done.")

    rig.model.script = work
    rig.model.scripts = {lead: lambda step: calls.pop(0) if calls else "Given out."}
    rig.prompt(lead, "Split the work in three.")
    until(lambda: len(rig.received(lead)) == 3)
    rig.idle()
    sessions = [lead, *(key for (key,) in rig.query("SELECT assignee FROM tasks"))]
    return sum(len(rig.events(session, "turn/end")) for session in sessions) - 1  # The lead had one before.


def measure():
    with scratch() as home, DshRig(home) as rig:
        yield Figure("A question and its answer", requests_for_a_question(rig), "requests", at_most=4)
    with scratch() as home, DshRig(home, {"tasks": {}}) as rig:
        yield Figure("Three new workers, a task each, and the results", turns_for_a_team(rig), "turns", at_most=5)
