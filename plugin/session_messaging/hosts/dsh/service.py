"""What the bridge may ask of Python, and tell it."""

import asyncio
import json
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from session_messaging.config.patch_editing import write_config
from session_messaging.errors import Problem, Refusal
from session_messaging.events import Read
from session_messaging.hosts.dsh import command, settings
from session_messaging.hosts.dsh.host import DshHost
from session_messaging.hosts.dsh.index import fields_of
from session_messaging.hosts.dsh.page import Page
from session_messaging.hosts.dsh.problems import drawn_problem, words_of
from session_messaging.hosts.dsh.profile import Profile
from session_messaging.hosts.dsh.wire import Wire
from session_messaging.messaging import Messaging
from session_messaging.runtime.reloading import Reloader
from session_messaging.values import FILE_CHANGE, Json, Session, SessionId


class Service:
    def __init__(self, wire: Wire, home: Path) -> None:
        self._wire = wire
        self._host = host = DshHost(wire, home)
        self._runtime, self._sessions, self._process = host.runtime, host.sessions, host.process
        self._rows: Sequence[Json] = ()
        self._started_at, self._applied_at = time.time(), 0.0
        self._reloader: Reloader | None = None
        self.methods: dict[str, Callable[..., Any]] = {
            "ping": lambda: None,
            "configure": self.configure,
            "missing": self.missing,
            "toolRejected": self.tool_rejected,
            "sessions": self.sessions,
            "archived": host.index.archived,
            "logged": self.logged,
            "created": self.created,
            "call": self.call,
            "beforeTool": self.before_tool,
            "beforeFileChange": self.before_file_change,
            "command": self.command,
            "settled": self.settled,
            "page": Page(host).answer,
            "settingsForm": settings.form,
            "settingsChange": self.change_settings,
        }

    async def close(self) -> None:
        if self._reloader:
            await self._reloader.close()
        await self._runtime.close()

    async def configure(self, profile: Json, rows: Sequence[Json]) -> None:
        """DSH has mounted `rows`, and no others."""
        if self._rows and _code_edited_since(self._started_at):
            sys.exit()  # The bridge starts a new child, which imports the code as it is now.
        self._process.profile, self._rows = Profile(**profile), rows
        self._reloader = self._reloader or Reloader(self._process.profile.watched_files, self._apply)
        await self._apply()

    def missing(self, missing: Mapping[str, Sequence[str]]) -> None:
        """What this DSH release lacks, by capability."""
        self._host.release.note(missing)
        self._record_release()

    def tool_rejected(self, name: str, error: str) -> None:
        self._host.release.note_rejected_tool(name, error)
        self._record_release()

    def sessions(self, sessions: Sequence[Json]) -> None:
        """The facts of these sessions changed."""
        self._host.index.changed(sessions)
        for facts in sessions:
            if not facts.get("live"):
                self._runtime.agent_disposed(facts["id"])
                self._host.inboxes.pop(facts["id"], None)

    def logged(self, id: SessionId) -> None:
        """A session's log has news."""
        self._host.inbox(id).behind = True
        self._sessions.deliver_soon(id)

    async def created(self, id: SessionId) -> list[str]:
        """An agent is about to run. Put its mail in order first, and say which tools it is denied."""
        await self._runtime.steady.wait()
        facts, messaging = self._host.index.live[id], self._runtime.find(Messaging)
        if messaging and not facts["blank"] and not facts["dependent"] and not self._host.inbox(id).loading:
            with suppress(Problem):
                await self._host.index.save()
                await self._sessions.deliver(id)
        return self._denied(facts)

    async def call(self, id: SessionId, name: str, arguments: str, logged: bool, nested: bool = False) -> Json:
        """`logged` says that the result goes into the session's log, which then shows what it carried as read.

        A `nested` call comes from a program that the agent started, which may have outlived its turn.
        """
        tool = await self._runtime.tool(name)
        try:
            given = json.loads(arguments)
        except (ValueError, RecursionError) as error:
            raise Refusal("bad_arguments", "The arguments are nested too deeply.", "Pass plain values.") from error
        caller = await self._session(id)
        result = await self._runtime.call(tool, caller.continuing if nested else caller, given)
        if result.carries and not logged:
            reads = [Read(key, self._runtime.clock.now(), carried=True) for key in result.carries]
            await self._runtime.store.transact(self._sessions.record, caller, reads)
        return {**result.value, "text": result.text, "carries": result.carries}

    async def before_tool(self, id: SessionId, name: str, arguments: Json) -> str | None:
        """The reason to deny one of DSH's own tools, if there is one."""
        await self._host.index.save()
        session = self._entry(id)  # Not a policy's verdict: if this fails, the bridge lets the tool run.
        try:
            self._runtime.hooks.before_host_tool(session, name, arguments)
        except Problem as problem:
            return str(problem)
        return None

    async def before_file_change(self, id: SessionId, path: str) -> str | None:
        return await self.before_tool(id, FILE_CHANGE, {"path": path})

    async def command(self, line: str) -> Json:
        await self._runtime.steady.wait()
        try:
            text = await command.run(self._runtime.require(Messaging), self._runtime.store, line, self._host.say)
        except Problem as problem:
            return {"kind": "error", "text": self._host.say(words_of(problem))}
        return {"kind": "success", "text": text}

    def change_settings(self, row: str, written: Any, config: Any, changes: Json, off: bool) -> Json:
        """The row's new `config`, or `errors`. DSH writes it, except for a row that is `off`, where it refuses to."""
        result = settings.change(row, written, config, changes)
        if "config" in result:
            profile = self._process.profile
            try:
                profile.require_own_config(row)
                if off:
                    write_config(Path(profile.files[0]), row, result["config"])
            except Problem as problem:
                return {"error": drawn_problem(problem)}
        return result

    async def settled(self) -> float:
        """Wait for the deliveries under way, then say when config was last applied."""
        await self._runtime.steady.wait()
        if messaging := self._runtime.find(Messaging):
            await messaging.ready()
            await self._host.index.save()
            if busy := await self._sessions.deliveries():
                await asyncio.wait(busy)
        return self._applied_at

    def _record_release(self) -> None:
        if self._runtime.find(Messaging):  # Otherwise it is recorded when that row starts.
            self._host.record_release()

    async def _apply(self) -> None:
        before = self._runtime.rows
        await self._runtime.apply(self._process.profile.layers(self._rows))
        if self._runtime.rows is not before:
            self._applied_at = self._runtime.clock.now()
        tools = [tool.definition for tool in self._runtime.tools.values()]
        denied = {key: self._denied(facts) for key, facts in self._host.index.live.items()}
        self._wire.notify("tools", tools=tools, denied=denied)

    async def _session(self, key: SessionId) -> Session:
        """The caller as of now: its rights and its hop count must not lag behind its own turn."""
        await self._runtime.require(Messaging).ready()
        await self._host.index.save()
        if (inbox := self._host.inboxes.get(key)) and (inbox.behind or inbox.reading):
            await self._sessions.deliver(key)
        return self._entry(key)

    def _entry(self, key: SessionId) -> Session:
        if (session := self._runtime.require(Messaging).session(key)) is None:
            raise Refusal("no_caller", "Only an agent of a session can call this tool.")
        return session

    def _denied(self, facts: Json) -> list[str]:
        return sorted(self._runtime.agent_created(Session(facts["id"], self._host.name).changed(**fields_of(facts))))


def _code_edited_since(moment: float) -> bool:
    files = [Path(file) for module in list(sys.modules.values()) if (file := getattr(module, "__file__", None))]
    return any(file.exists() and moment < file.stat().st_mtime <= time.time() for file in files)
