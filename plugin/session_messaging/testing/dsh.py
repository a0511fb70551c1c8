"""Real DSH as a `Rig`. Only the model is scripted."""

import json
import re
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, OpenerDirector, ProxyHandler, build_opener

from session_messaging.errors import Refusal
from session_messaging.hosts.dsh.bundle import patch_path
from session_messaging.hosts.dsh.host import entry_of
from session_messaging.hosts.dsh.installer import install
from session_messaging.runtime import MAIN_ROW
from session_messaging.testing.dsh_process import DshProcess
from session_messaging.testing.model import Model
from session_messaging.testing.rig import Rig, Rows, until
from session_messaging.values import Entry, Json, Result, Rights

_PRESETS = {Rights.READ_ONLY: "read-only", Rights.FULL_ACCESS: "danger-full-access"}
_CONTROL = "const control = ctx.get('sessionController'), signal = new AbortController().signal\n"
_AGENT = (
    _CONTROL
    + """const found = ctx.agents.get(a.id) ? { agent: ctx.agents.get(a.id) } : await control.resolveAgent(a.id)
if (found.error) throw found.error
const { agent } = found
"""
)
#: Defines `execute`, which runs one tool call. From 0.2.2, DSH takes a list of calls and gives a list of results.
_EXECUTE = """const execute = async (agent, name, given) => {
  const id = crypto.randomUUID(), signal = new AbortController().signal
  const calls = [{ type: 'tool-call', id, name, arguments: JSON.stringify(given) }]
  const done = await ctx.tools.execute({ callId: id, name, arguments: given, calls, agent, signal })
  return done.results ? done.results[0].result : done
}
"""


class DshRig(Rig):
    """The plugin is loaded with `--patch`, unless it is `installed` in the profile or `patches` are given instead.

    Without the web app, a session must stay loaded to be used. None in `env` unsets a variable.
    """

    def __init__(
        self,
        home: Path,
        rows: Rows | None = None,
        model: Model | None = None,
        *,
        profile: str = "web",
        patches: Sequence[str | Path] | None = None,
        env: Mapping[str, str | None] | None = None,
        installed: bool = False,
    ) -> None:
        super().__init__(home, rows, model)
        self.profile, self.env = profile, dict(env or {})
        self.patches = list(patches or ())
        if installed:
            install(self.home, profile)
        elif patches is None:
            self.patches.append(patch_path())
        self._dsh: DshProcess | None = None

    @property
    def dsh(self) -> DshProcess:
        if not self._dsh:
            raise ConnectionError("DSH is not running")
        return self._dsh

    def js(self, code: str, /, **arguments: object) -> Any:
        return self.dsh.js(code, **arguments)

    def start(self) -> None:
        self._dsh = DshProcess(self.home, self.model, self.profile, self.patches, self.env)
        self._applied = False
        self._browser: OpenerDirector | None = None

    def quit(self) -> None:
        self._end(DshProcess.quit)

    def kill(self) -> None:
        self._end(DshProcess.kill)

    def configure(self, rows: Rows) -> None:
        before = self._applied_at()
        self._write_rows(rows)
        off = rows.get(MAIN_ROW, {}) is None  # Installed, that ends the child, and so does a reload on its way.
        until(lambda: (now := self._applied_at()) != before and (now or off))

    def open(self, title: str, workspace: str = "main", rights: Rights = Rights.WORKSPACE_WRITE) -> str:
        """Open a session that has had no turn."""
        session: str = self.js(
            _CONTROL
            + """let id = `session-${crypto.randomUUID()}`
            const workspace = await ctx.get('workspaceRegistry')?.create(a.cwd)
            const agentOptions = ctx.get('agentDefaultModel').currentSelection()
            if (control) await control.create({ sessionId: id, workspaceId: workspace.id })
            else await ctx.agents.create({ sessionId: id, meta: { cwd: a.cwd }, agentOptions })
            const { session } = ctx.agents.get(id)
            ctx.get('sessionTitle').rename(session, a.title)
            if (a.preset) ctx.get('permissionPresets').set(session, a.preset)
            return id""",
            cwd=str(self.workspace(workspace)),
            title=title,
            preset=_PRESETS.get(rights),
        )
        return session

    def session(self, title: str, workspace: str = "main", rights: Rights = Rights.WORKSPACE_WRITE) -> str:
        session = self.open(title, workspace, rights)
        self.prompt(session, "hello")
        self.js(_AGENT + "await agent.whenIdle(); await ctx.sessions.flush(agent.session)", id=session)
        return session

    def prompt(self, session: str, text: str) -> None:
        self.js(
            _CONTROL
            + """const content = [{ type: 'text', text: a.text }], id = crypto.randomUUID()
            if (control) await control.prompt({ sessionId: a.id, requestId: id, mode: 'queue', content }, signal)
            else ctx.agents.get(a.id).followup({ id, role: 'user', content, source: { kind: 'user' } })""",
            id=session,
            text=text,
        )

    def call(self, session: str, name: str, /, **arguments: object) -> Result:
        if not self._applied:  # Tools that the manifest does not have are there once Python is.
            self._applied = bool(self._applied_at())
        result = self.js(
            _AGENT + _EXECUTE + "return execute(agent, a.name, a.given)", id=session, name=name, given=arguments
        )
        text = "".join(block.get("text", "") for block in result["content"])
        if result["isError"]:
            found = re.match(r"Error: \[(\w+)\] (.*)", text, re.DOTALL)
            raise Refusal(found[1], found[2]) if found else Refusal("host_error", text)
        value = result["value"] if isinstance(result["value"], dict) else {}
        return Result(text, {key: item for key, item in value.items() if key not in ("text", "carries")})

    def events(self, session: str, *kinds: str) -> list[Json]:
        """The session's log, or its events of these types, without waking it."""
        events: list[Json] = self.js(
            """const log = await ctx.get('sessionQuery').observeSession(a.id, { projectionMode: 'none' })
            const events = log.events.filter(({ type }) => !a.kinds.length || a.kinds.includes(type))
            log[Symbol.dispose]()
            return events""",
            id=session,
            kinds=kinds,
        )
        return events

    def history(self, session: str) -> list[Entry]:
        entries = []
        for event in self.events(session, "user/message", "assistant/message"):
            message = event["data"].get("message", event["data"])
            texts = [block["text"] for block in message["content"] if block["type"] == "text"]
            if texts and message["source"]["kind"] in ("user", "agent-message", "model"):
                entries.append(entry_of(message | {"texts": texts, "time": event["time"]}))
        return entries

    def stop(self, session: str) -> None:
        self.js(_AGENT + "await control.cancel({ sessionId: a.id }); await agent.whenIdle()", id=session)

    def rename(self, session: str, title: str) -> None:
        self.js(_AGENT + "ctx.get('sessionTitle').rename(agent.session, a.title)", id=session, title=title)

    def archive(self, session: str) -> None:
        self.js("await ctx.get('workspaceRegistry').archiveSession(a.id, { stopActivity: true })", id=session)

    def remove(self, session: str, message: str) -> None:
        self.update_queue(session, message, {"kind": "remove"})

    def update_queue(self, session: str, message: str, action: Json) -> None:
        """Remove, edit or promote a waiting message, as the page does."""
        self.js(_CONTROL + "await control.updateQueue(a)", sessionId=session, itemId=message, action=action)

    def command(self, session: str, line: str) -> Json:
        """Type a slash command. The answer has a `kind` and a `text`."""
        code = _AGENT + "return (await ctx.get('commands').execute(agent, a.line, [], signal)).result"
        answer: Json = self.js(code, id=session, line=line)
        return answer

    def page(self, request: str, /, **params: object) -> Json:
        """Ask what the browser half would ask, signed in."""
        if not self._browser:
            self._browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
            self._browser.open(self.dsh.url).close()
        body = json.dumps({"request": request, "params": params}).encode()
        with self._browser.open(urljoin(self.dsh.url, "/api/session-messaging/page"), body) as response:
            answer: Json = json.load(response)
        return answer

    def decide(self, session: str, message: str, *, allow: bool, always: bool = False) -> None:
        shown = re.findall(r"(?m)^  /messages allow (\S+)$", self.command(session, "/messages")["text"])
        ends = "SELECT sender, recipient FROM messages WHERE id = ? AND state = 'held'"
        pair = self.query(ends, message)
        key = next((key for key in shown if self.query(ends, key.partition("+")[0]) == pair), message)
        yes = "always" if always else "allow"
        answer = self.command(session, f"/messages {yes if allow else 'refuse'} {key}")
        if answer["kind"] != "success":
            raise Refusal("not_held", answer["text"])

    def idle(self) -> None:
        """DSH gives no sign that Python has nothing more to do, so this waits for the logs to stay still."""
        still = """await ctx.get('sessionMessaging')?.settled()
            return ctx.agents.list().map(({ status, session }) => status === 'idle' && session.seq)"""

        def quiet() -> bool:
            before = self.js(still)
            time.sleep(0.25)
            return all(seq is not False for seq in before) and self.js(still) == before

        until(quiet, 120)

    def _applied_at(self) -> Any:
        return self.js("return ctx.get('sessionMessaging')?.settled()")

    def _end(self, end: Callable[[DshProcess], str]) -> None:
        if dsh := self._dsh:
            self._dsh = None
            if "session-messaging:" in (output := end(dsh)):
                print(output, file=sys.stderr)
