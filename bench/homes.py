"""Scratch homes of a given size, and a stopwatch inside each host."""

import asyncio
import sqlite3
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

from session_messaging import Message
from session_messaging.messaging.mapping import MESSAGES
from session_messaging.store import FOLDER, Store
from session_messaging.testing import DshRig

NO_LIMITS = dict.fromkeys(
    ("maxMessagesPerMinute", "maxUnread", "maxUnreadBytes", "maxHops", "maxTurns", "createLimit"), 10**12
)
MAIN = {"session-messaging": NO_LIMITS}

#: Copies of a real session's log, each with its own title and words, written by DSH itself.
_COPY = """const model = ctx.agents.get(a.id).session, { cwd, agentPreset } = model.header, ids = []
const events = JSON.stringify(Array.from({ length: model.seq }, (_, seq) => model.eventAt(seq)))
for (let at = 0; at < a.sessions.length; at += 25) await Promise.all(a.sessions.slice(at, at + 25).map(async each => {
  const sessionId = `session-${crypto.randomUUID()}`
  const seed = JSON.parse(events.replaceAll(a.id, sessionId).replace('"Model"', JSON.stringify(each.title)))
  const asked = seed.filter(event => event.type === 'user/message' && event.data.source.kind === 'user')
  const answered = seed.filter(event => event.type === 'assistant/message')
  each.turns.forEach(([request, conclusion], turn) => {
    asked[turn].data.content[0].text = request
    const text = JSON.stringify(answered[turn].data).replaceAll('"CONCLUSION"', () => JSON.stringify(conclusion))
    answered[turn].data = JSON.parse(text)
  })
  const handle = await ctx.agents.create({ sessionId, seed, meta: { cwd, agentPreset } })
  await ctx.sessions.flush(handle.agent.session)
  await handle.dispose()
  ids.push(sessionId)
}))
return ids"""

_FINISH = "const agent = ctx.agents.get(a.id); await agent.whenIdle(); await ctx.sessions.flush(agent.session)"

_TIMED = """const agent = ctx.agents.get(a.id), signal = new AbortController().signal, began = performance.now()
const epoch = performance.timeOrigin + began
const result = await ctx.tools.execute({ callId: String(began), name: a.name, arguments: a.arguments, agent, signal })
if (result.isError) throw new Error(result.content[0].text)
return [performance.now() - began, epoch / 1000, result.value]"""


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory(prefix="bench-") as folder:
        yield Path(folder)


def add_sessions(rig, count: int) -> list[str]:
    """Stored sessions in the main workspace, which is the worst case for listing. Restart the host afterwards."""
    titles = [f"会话 {number} {'登录' if number % 10 == 0 else 'misc'}" for number in range(count)]
    if isinstance(rig, DshRig):
        return rig.js(_COPY, id=rig.session("Model"), sessions=[{"title": title, "turns": []} for title in titles])
    return rig.run(lambda: asyncio.gather(*(rig.app.open(title, rig.workspace("main")) for title in titles)))


def add_conversations(rig: DshRig, conversations: list[dict]) -> list[str]:
    """Stored sessions in the main workspace, each with a `title` and `turns`. Restart the host afterwards."""
    rig.model.script = lambda step: "CONCLUSION"
    template = rig.session("Model")
    for _ in range(len(conversations[0]["turns"]) - 1):
        rig.prompt(template, "hello")
        rig.js(_FINISH, id=template)
    rig.model.script = lambda step: None
    ids = []
    for start in range(0, len(conversations), 500):
        ids += rig.js(_COPY, id=template, sessions=conversations[start : start + 500])
    return ids


def wait_for_index(rig, caller: str) -> None:
    """Until every conversation that `caller` may search has been read."""
    while rig.call(caller, "session_list", query="anything").value["unindexed"]:
        time.sleep(2)


def add_messages(home: Path, sessions: list[str], count: int) -> None:
    """Messages read over the past week. A tenth are between the first two sessions, which do the timed work."""

    def insert(tx):
        for number in range(count):
            pair = [number // 10 % 2, 1 - number // 10 % 2] if number % 10 == 0 else [number * 7, number * 7 + 1]
            sender, recipient = (sessions[index % len(sessions)] for index in pair)
            at = time.time() - 3600 - 7 * 86400 * (1 - number / count)
            message = Message(
                f"old{number}", "message", sender, "", 1, recipient, "steer", 1, at, "read", body="x" * 200
            )
            MESSAGES.insert(tx, message, settled=at, unanswered=number % 2, digest=number)

    async def write():
        await store.transact(insert)

    with closing(Store(home / FOLDER)) as store:
        asyncio.run(write())


def timed(rig, session: str, name: str, /, **arguments) -> tuple[float, float, dict]:
    """One tool call, timed inside the host: its milliseconds, when it began, and its value."""
    if isinstance(rig, DshRig):
        return tuple(rig.js(_TIMED, id=session, name=name, arguments=arguments))

    async def call():
        at, began = time.time(), time.perf_counter()
        result = await rig.app.call(session, name, **arguments)
        return 1000 * (time.perf_counter() - began), at, result.value

    return rig.run(call)


def bare_commits_per_second(folder: Path, commits: int = 3000) -> float:
    with closing(sqlite3.connect(folder / "bare.db", isolation_level=None)) as database:
        database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE IF NOT EXISTS t (body)"
        )
        began = time.perf_counter()
        for _ in range(commits):
            database.execute("INSERT INTO t VALUES (?)", ("x" * 20,))
        return commits / (time.perf_counter() - began)
