"""Every tool, sidebar request and command at 10,000 sessions and 100,000 messages, against 100 and 1,000."""

import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median

from bench.figures import Figure, median_ms
from bench.floor import bare_list_ms, body
from bench.homes import add_messages, add_sessions, scratch, timed, wait_for_index
from bench.workload import ROWS, SEARCH, Workload
from session_messaging.testing import DshRig, EmbeddedRig, until

SIZES = {"tiny": (10, 10), "small": (100, 1000), "large": (10_000, 100_000)}
PASSES = 15
START = "From start-up to the first tool result"
HISTORY_EVENTS = 10_000
COMMAND = Path(sys.executable).with_name("session-messaging")


def page_requests(rig, session):
    def ask(request, params, _run):
        assert not {"error", "down"} & (answer := rig.page(request, **params)).keys(), answer

    here = {"session": session}
    requests = {"sidebar": here, "attention": here, "mentions": here | {"query": "pe"}, "health": {}}
    return {f"page: {name}": median_ms(partial(ask, name, params), 30) for name, params in requests.items()}


def commands(rig, session):
    """`purge` is timed on its search alone: it finds nothing that old."""

    def run(arguments, _run):
        subprocess.run([COMMAND, *arguments, "--home", rig.home], check=True, stdout=subprocess.DEVNULL)

    lines = [["log"], ["log", "--session", session], ["report"], ["doctor"], ["purge", "--older-than", "29d", "--yes"]]
    return {
        f"CLI: {' '.join(line[:2]).removesuffix(' --older-than')}": median_ms(partial(run, line), 3) for line in lines
    }


def at_size(host, sessions, messages):
    """The median milliseconds of each kind of call, and of DSH's own list."""
    with scratch() as home, host(home, ROWS, **{"installed": True} if host is DshRig else {}) as rig:
        stored = add_sessions(rig, sessions - 2)
        rig.restart()
        rig.idle()
        wait_for_index(rig, stored[0])
        rig.restart()  # The indexes are on disk by now, as they are on any day but the first.
        began, me = time.perf_counter(), rig.session("Me")
        rig.call(me, "session_list")
        first_ms, peer = 1000 * (time.perf_counter() - began), rig.session("Peer")
        rig.idle()
        add_messages(home, [me, peer, *stored], messages)
        work = Workload(rig, me, peer)
        for number in range(PASSES):
            work.one_pass()
            work.use(
                me,
                "session_send_message",
                "Send to a stored session",
                session_id=stored[number % len(stored)],
                message=body(),
            )
        for _ in range(PASSES):
            work.use(me, "session_send_message", "Send 64 KB", session_id=peer, message=body(65_000))
        found = {label: median(times) for label, times in work.times.items()} | {START: first_ms}
        if host is not DshRig:
            return found, None
        return found | page_requests(rig, me) | commands(rig, me), bare_list_ms(rig)


def long_history(host):
    """A recipient with a long history, against one with a short one."""
    with scratch() as home, host(home, ROWS) as rig:
        me, short, long = rig.session("Me"), rig.session("Short"), rig.session("Long")
        if host is DshRig:
            rig.js(_GROW, id=long, events=HISTORY_EVENTS)
        else:
            rig.model.steps.clear()
            for _ in range(HISTORY_EVENTS // 2):
                rig.run(lambda: rig.app.prompt(long, "go on"))
        for session in (short, long):
            rig.busy(session)
        for name, arguments in [("session_send_message", lambda: {"message": body()}), ("session_inspect", dict)]:
            times = [
                median(timed(rig, me, name, session_id=to, **arguments())[0] for _ in range(30)) for to in (long, short)
            ]
            yield f"{name}, {HISTORY_EVENTS:,}-event history against a short one", *times


#: Real turns would take DSH many minutes, as each request repeats all before it.
_GROW = """const { session } = ctx.agents.get(a.id)
const message = { role: 'user', content: [{ type: 'text', text: 'go on' }], source: { kind: 'user' } }
while (session.seq < a.events) {
  session.append('user/message', { ...message, id: crypto.randomUUID() }, { surfaceOp: 'append' })
}
await ctx.sessions.flush(session)"""


def concurrent_senders():
    with scratch() as home, DshRig(home, ROWS) as rig:
        senders, recipient = add_sessions(rig, 100), rig.session("Recipient")
        rig.js("for (const id of a.ids) await ctx.get('sessionController').resolveAgent(id)", ids=senders)
        rig.idle()
        began = time.time()
        rig.js(_ALL_AT_ONCE, ids=senders, to=recipient)
        until(lambda: sum(len(step.relays) for step in rig.model.seen(recipient)) == len(senders))
        yield Figure("DSH: 100 concurrent senders, until all are read", 1000 * (rig.model.steps[-1].at - began), "ms")


_ALL_AT_ONCE = """await Promise.all(a.ids.map(id => ctx.tools.execute({
  callId: id, name: 'session_send_message', arguments: { session_id: a.to, message: id },
  agent: ctx.agents.get(id), signal: new AbortController().signal,
})))"""


def fixed_commands():
    """Those that no store makes slower."""
    with scratch() as home:
        profile = ["--profile", "web", "--home", home]
        for line in (["patch"], ["install", *profile], ["uninstall", *profile], ["demo", "--embedded"], ["demo"]):
            began = time.perf_counter()
            subprocess.run([COMMAND, *line], check=True, stdout=subprocess.DEVNULL)
            yield Figure(
                f"CLI: {' '.join(line[:2]).removesuffix(' --profile')}", 1000 * (time.perf_counter() - began), "ms"
            )


def measure():
    bare_list = None
    for name, host in {"DSH": DshRig, "Embedded": EmbeddedRig}.items():
        (tiny, _), (small, bare), (large, _) = (at_size(host, *size) for size in SIZES.values())
        bare_list = bare_list or bare
        for label, ms in large.items():
            title = f"{name}: {label} ({tiny[label]:.3g} ms at 10)"
            if label == SEARCH:
                yield Figure(f"{title}, against DSH's bare list of 100", ms, "ms", bare_list, at_most=1)
            else:
                yield Figure(
                    title, ms, "ms", small[label], at_most=None if label.startswith(("page", "CLI", START)) else 2
                )
        for label, long, short in long_history(host):
            yield Figure(f"{name}: {label}", long, "ms", short)
    yield from concurrent_senders()
    yield from fixed_commands()
