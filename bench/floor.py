"""Listing and sending on real DSH, against DSH's own calls in the same process."""

import itertools
import json
import time
from statistics import median

from bench.figures import Figure
from bench.homes import MAIN, add_sessions, scratch, timed, wait_for_index
from session_messaging.testing import DshRig, until

LOCAL_ROWS = {"handoff": {}, "team": {}, "tasks": {}, "coordination": {}}

#: The least that a plugin written in JavaScript could do.
_BARE_TOOL = """ctx.tools.register({
  name: 'bare_send', description: 'The floor.', parameters: { type: 'object' },
  output: { schema: { type: 'object' }, render: () => [{ type: 'text', text: 'sent' }] },
  async execute({ session_id, message }, exec) {
    const { agent } = await ctx.get('sessionController').resolveAgent(session_id)
    const source = { kind: 'agent-message', form: 'relay', senderSessionId: exec.agent.id }
    const content = [{ type: 'text', text: message }]
    ctx.agents.withoutInitiator(() => agent.steer({ id: crypto.randomUUID(), role: 'user', content, source }))
    await ctx.sessions.flush(agent.session)
    return {}
  },
})"""
_BARE_LIST = """const began = performance.now()
await ctx.get('sessionController').list({}, new AbortController().signal)
return performance.now() - began"""

_numbers = itertools.count()


def body(size: int = 20) -> str:
    return f"#{next(_numbers)}#".ljust(size, "x")


def bare_list_ms(rig) -> float:
    return median(rig.js(_BARE_LIST) for _ in range(7))


def to_request_ms(rig, sender, tool, recipient) -> float:
    """From the sender's tool call to the idle recipient's model request."""
    text, seen = body(), len(rig.model.steps)
    _, began, _ = timed(rig, sender, tool, session_id=recipient, message=text, reply=False)
    [step] = until(lambda: [step for step in rig.model.steps[seen:] if text in step.text])
    time.sleep(0.1)
    return 1000 * (step.at - began)


def in_turns(runs, *measures):
    """The median of each measure. They take turns, so that noise falls on all alike."""
    return [median(column) for column in zip(*([measure() for measure in measures] for _ in range(runs)), strict=True)]


def listing():
    with scratch() as home, DshRig(home, MAIN) as rig:
        add_sessions(rig, 1000)
        rig.restart()
        me = rig.session("Me")
        rig.idle()
        wait_for_index(rig, me)
        ours = median(timed(rig, me, "session_list")[0] for _ in range(101))
        yield Figure("session_list, 1,000 stored sessions", ours, "ms", bare_list_ms(rig), at_most=0.01)


def sending():
    with scratch() as home, DshRig(home, MAIN) as rig:
        rig.js(_BARE_TOOL)
        sender = rig.session("Sender")

        def send(tool, size, running):
            recipient = rig.session("Recipient")
            if running:
                rig.busy(recipient)

            def measure():
                time.sleep(0.01 if running else 0.12)
                return timed(rig, sender, tool, session_id=recipient, message=body(size), reply=False)[0]

            return measure

        tools = ("session_send_message", "bare_send")
        for name, size, running, runs in [
            ("running session", 20, True, 100),
            ("idle session", 20, False, 40),
            ("running session, 64 KB", 65_000, True, 30),
        ]:
            ours, bare = in_turns(runs, *(send(tool, size, running) for tool in tools))
            yield Figure(f"Send to a live, {name}, on disk", ours, "ms", bare, at_most=2)


def latency():
    with scratch() as home, DshRig(home, MAIN) as rig, DshRig(home, model=rig.model) as other:
        rig.js(_BARE_TOOL)
        sender, near, plain, far = rig.session("Sender"), rig.session("Near"), rig.session("Bare"), other.session("Far")
        other.idle()
        ours, bare, across = in_turns(
            60,
            lambda: to_request_ms(rig, sender, "session_send_message", near),
            lambda: to_request_ms(rig, sender, "bare_send", plain),
            lambda: to_request_ms(rig, sender, "session_send_message", far),
        )
        yield Figure("Tool call to the recipient's model request", ours, "ms", bare, at_most=1.2)
        yield Figure("The same, across processes", across, "ms", bare, at_most=1.5)


def host_tools():
    """DSH's own `write`, with the coordination row on, against a DSH without the plugin."""

    def write(rig, session):
        return lambda: timed(rig, session, "write", file_path=body(), content="x")[0]

    with scratch() as home, DshRig(home / "with", LOCAL_ROWS) as rig, DshRig(home / "bare", patches=[]) as bare:
        writers = [write(each, each.session("Writer")) for each in (rig, bare)]
        holder = rig.session("Holder")
        for name in ("nothing is claimed", "another path is claimed"):
            rig.idle()
            ours, floor = in_turns(200, *writers)
            yield Figure(f"DSH's write tool while {name}", ours, "ms", floor)
            rig.call(holder, "session_claim", resource="elsewhere")


def tokens():
    """Measured in the requests that the model really gets."""

    def schema_bytes(rig):
        rig.idle()
        [step] = rig.model.seen(rig.session("x" * 20))
        tools = [tool for tool in step.request["tools"] if tool["name"].startswith("session_")]
        return len(json.dumps(tools, ensure_ascii=False, separators=(",", ":")).encode())

    with scratch() as home, DshRig(home) as rig:
        yield Figure("Tool schemas, by default", schema_bytes(rig), "bytes", at_most=2000)
        recipient = rig.session("Recipient")
        rig.send(rig.model.steps[0].session, recipient, "x", reply=True)
        [relay] = until(lambda: [entry for entry in rig.history(recipient) if entry.id])
        yield Figure("Framing, 20-byte title", len(relay.text.encode()) - 1, "bytes", at_most=330)
        rig.configure(LOCAL_ROWS)
        yield Figure("Tool schemas, five local rows", schema_bytes(rig), "bytes", at_most=12_000)


def measure():
    for part in (listing, sending, latency, host_tools, tokens):
        yield from part()
