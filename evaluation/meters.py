"""Count and cap one job's model requests, on either host."""

import operator
import time
from typing import Protocol

from attrs import astuple, frozen

from session_messaging.testing import Call, DshRig, EmbeddedRig, Step
from session_messaging.values import Json

#: DSH logs the first for a request that was answered, and the second for one that failed.
_REQUEST_EVENTS = ("assistant/message", "assistant/attempt")

#: Every model request passes `llm/stream`, retries and sub-agents' too. One that is refused here is never sent.
_BEGIN = """if (!globalThis.meter) ctx.on('llm/stream', ({ sessionId }, next) => {
  const { meter } = globalThis
  if (meter.earlier.includes(sessionId)) throw new Error('The job is over.')
  if (sessionId && !meter.sessions.includes(sessionId)) meter.sessions.push(sessionId)
  meter.capped ||= meter.left === 0
  if (meter.capped) throw new Error('The job may make no more requests.')
  meter.left--
  return (async function* () {
    await meter.paused[sessionId]?.promise
    yield* next()
  })()
}, { prepend: true })
const earlier = globalThis.meter ? [...meter.earlier, ...meter.sessions] : []
globalThis.meter = { left: a.most, capped: false, sessions: [], earlier, paused: {} }"""

_END = """meter.left = 0
for (const pause of Object.values(meter.paused)) pause.resolve()
const agents = ctx.agents.list()
for (const agent of agents) agent.cancel({ kind: 'user' })
await Promise.all(agents.map(agent => agent.whenIdle()))"""

_ACTIVITY = """await ctx.get('sessionMessaging').settled()
const agents = ctx.agents.list()
return agents.every(({ status }) => status === 'idle') ? agents.map(({ session }) => session.seq) : null"""


@frozen
class Usage:
    requests: int = 0
    #: Cached ones included.
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(operator.add, astuple(self), astuple(other)))

    def __sub__(self, other: "Usage") -> "Usage":
        return Usage(*map(operator.sub, astuple(self), astuple(other)))


class Meter(Protocol):
    #: How long nothing must happen before a job that has not succeeded counts as over.
    patience: float

    def sessions(self) -> list[str]:
        """Those that have made a request, or tried to."""

    def is_capped(self) -> bool:
        """Whether a request has been refused."""

    def is_still(self) -> bool:
        """Whether no session is running."""

    def is_running(self, session: str) -> bool: ...

    def usage(self) -> Usage: ...

    def model_error(self) -> str:
        """Why a turn failed, if one did."""

    def pause(self, session: str) -> None:
        """Make the session's requests hang until `resume`."""

    def resume(self, session: str) -> None: ...

    def end(self) -> None:
        """Let no more requests through, and end those under way."""


class DshMeter:
    """It works inside DSH and counts from DSH's logs, so it is the same for a real model and a scripted one."""

    patience = 10.0

    def __init__(self, rig: DshRig, most: int) -> None:
        self._rig = rig
        rig.js(_BEGIN, most=most)

    def sessions(self) -> list[str]:
        return self._rig.js("return meter.sessions")

    def is_capped(self) -> bool:
        return self._rig.js("return meter.capped")

    def is_still(self) -> bool:
        before = self._rig.js(_ACTIVITY)
        time.sleep(0.2)
        return before is not None and self._rig.js(_ACTIVITY) == before

    def is_running(self, session: str) -> bool:
        return self._rig.js("return ctx.agents.get(a.id).status !== 'idle'", id=session)

    def usage(self) -> Usage:
        return sum((_usage_of(event.get("usage", {})) for event in self._events(*_REQUEST_EVENTS)), Usage())

    def model_error(self) -> str:
        reasons = [event["reason"] for event in self._events("turn/end")]
        return next((reason["error"]["message"] for reason in reasons if reason["kind"] == "error"), "")

    def pause(self, session: str) -> None:
        self._rig.js("meter.paused[a.id] = Promise.withResolvers()", id=session)

    def resume(self, session: str) -> None:
        self._rig.js("meter.paused[a.id].resolve()", id=session)

    def end(self) -> None:
        self._rig.js(_END)

    def _events(self, *kinds: str) -> list[Json]:
        return [event["data"] for session in self.sessions() for event in self._rig.events(session, *kinds)]


def _usage_of(logged: Json) -> Usage:
    cached = logged.get("cacheReadTokens", 0)
    fresh = logged.get("inputTokens", 0) + logged.get("cacheWriteTokens", 0)
    return Usage(1, fresh + cached, cached, logged.get("outputTokens", 0))


class EmbeddedMeter:
    """It stands in front of the rig's script, and counts no tokens."""

    patience = 0.0

    def __init__(self, rig: EmbeddedRig, most: int) -> None:
        self._rig, self._model, self._most = rig, rig.model, most
        self._script, self._first = rig.model.script, len(rig.model.steps)
        self._error = ""
        self._paused: set[str] = set()
        rig.model.script = self._answer

    def sessions(self) -> list[str]:
        return list(dict.fromkeys(step.session for step in self._model.steps[self._first :]))

    def is_capped(self) -> bool:
        return self._asked() > self._most

    def is_still(self) -> bool:
        if self._paused:
            return False
        self._rig.idle()
        return True

    def is_running(self, session: str) -> bool:
        return self._rig.query("SELECT status FROM sessions WHERE id = ?", session) != [("idle",)]

    def usage(self) -> Usage:
        return Usage(min(self._asked(), self._most))

    def model_error(self) -> str:
        return self._error

    def pause(self, session: str) -> None:
        self._paused.add(session)
        self._model.pause(session)

    def resume(self, session: str) -> None:
        self._paused.remove(session)
        self._model.resume(session)

    def end(self) -> None:
        for session in list(self._paused):
            self.resume(session)
        self._rig.idle()
        self._model.script = self._script

    def _asked(self) -> int:
        return len(self._model.steps) - self._first

    def _answer(self, step: Step) -> str | Call | None:
        if self.is_capped():
            raise RuntimeError("The job may make no more requests.")
        try:
            return self._script(step)
        except Exception as error:
            self._error = repr(error)
            raise
