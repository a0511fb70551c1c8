"""The embedded sessions as a `Host`, and as the plugin that resolves them."""

import asyncio
from collections.abc import Collection
from pathlib import Path

from session_messaging.errors import Refusal
from session_messaging.hookspecs import hookimpl
from session_messaging.hosts.embedded.agent import Agent
from session_messaging.hosts.embedded.applications import Application
from session_messaging.hosts.embedded.history import STEPS, History
from session_messaging.hosts.embedded.turn import TurnFunction
from session_messaging.messaging import Directory, Messaging, tables
from session_messaging.messaging.journal import Read
from session_messaging.ports import Inbox
from session_messaging.runtime import MAIN_ROW, Clock, Runtime, Tool
from session_messaging.store import migrate
from session_messaging.values import FILE_CHANGE, Entry, Json, MessageId, Result, Session, SessionId

#: An application's tool changes a file if it is named as one of DSH's is. With each, the argument that has the path.
_FILE_TOOLS = {"write": "file_path", "edit": "file_path", "str_replace_editor": "path"}


class EmbeddedHost:
    """Its sessions are the directory's own rows, so there is nothing to fall out of step with."""

    name = "embedded"
    directory: Directory
    application: Application

    def __init__(self, run_turn: TurnFunction, application: str, folder: Path, clock: Clock | None) -> None:
        self.run_turn, self._application_name = run_turn, application
        self.runtime = Runtime(self, folder, clock)
        self.agents: dict[SessionId, Agent] = {}
        self.closing = False
        self._watched: Collection[str] = ()

    def session(self, key: str) -> Session:
        session = self.directory.get(key)
        if session is None or session.host != self.name:
            raise Refusal("not_found", f"No embedded session has the id {key!r}.")
        return session

    def agent(self, key: SessionId) -> Agent:
        return self.agents.get(key) or self.agents.setdefault(key, Agent(self, key))

    def tools(self, session: Session) -> list[Tool]:
        denied = self.runtime.agent_created(session)
        return [tool for name, tool in self.runtime.tools.items() if name not in denied]

    async def call(self, key: SessionId, name: str, arguments: object, *, by_agent: bool = False) -> Result:
        """Run a tool. Whoever stores its result then calls `mark_carried`.

        A call that an agent makes after its turn has ended still descends from that turn.
        """
        tool, caller = await self.runtime.tool(name), self.session(key)
        return await self.runtime.call(tool, caller.continuing if by_agent else caller, arguments)

    def mark_carried(self, key: SessionId, messages: Collection[MessageId]) -> None:
        """Inside `Store.write`: the session has read these messages, as the results of tools."""
        if messages and (messaging := self.runtime.find(Messaging)):
            now = self.runtime.clock.now()
            messaging.journal.record(self.session(key), [Read(message, now, carried=True) for message in messages])

    def check(self, session: Session, name: str, arguments: Json) -> None:
        if name in self._watched:
            self.runtime.hooks.before_host_tool(session, name, arguments)
        if FILE_CHANGE in self._watched and (path := _changed_file(name, arguments)):
            self.runtime.hooks.before_host_tool(session, FILE_CHANGE, {"path": path})

    @hookimpl
    def session_resolve(self, session: Session) -> Inbox | None:
        return self.agent(session.id) if session.host == self.name else None

    @hookimpl
    def session_changed(self, before: Session | None, after: Session) -> None:
        if before is None and after.host == self.name:
            self.application.enter(after)

    async def prepare(self) -> None:
        store = self.runtime.store
        self.directory = Directory(store, self.runtime.hooks)
        await migrate(store, MAIN_ROW, tables.STEPS)  # Sessions exist even while messaging is switched off.
        await migrate(store, self.name, STEPS)
        self.application = Application(store, self._application_name)
        await store.write(self.application.join, self.runtime.peers.id)

    async def reconcile(self) -> None:
        def recover() -> None:
            for session in self.directory.select("WHERE owner = ? AND reading IS NOT NULL", (self.runtime.peers.id,)):
                if session.id in self.agents:
                    self.agents[session.id].recover(session)

        await self.runtime.store.write(recover)

    async def refresh(self, session: SessionId) -> None:
        """The directory is the record."""

    async def settings(self, creator: Session) -> Json:
        return History(self.runtime.store, creator.id).settings()

    async def workspaces(self) -> list[str]:
        return [path for (path,) in self.runtime.store.all("SELECT path FROM embedded_workspaces")]

    async def forget_workspace(self, workspace: str) -> None:
        store = self.runtime.store
        await store.write(store.run, "DELETE FROM embedded_workspaces WHERE path = ?", (workspace,))

    async def transcript(self, session: SessionId, limit: int) -> list[Entry]:
        return History(self.runtime.store, session).entries(limit)

    async def archive(self, session: SessionId) -> None:
        await self.runtime.store.write(lambda: self.directory.update(self.session(session), archived=True))
        if session in self.agents:
            await self.agents[session].stop()

    def watch_tools(self, names: Collection[str]) -> None:
        self._watched = names

    async def close(self) -> None:
        """Turns that are running are cut short, and reported as interrupted by whoever next opens the store."""
        self.closing = True
        runners = [agent.runner for agent in self.agents.values() if agent.runner]
        for runner in runners:
            runner.cancel()
        await asyncio.gather(*runners, return_exceptions=True)
        await self.runtime.close()


def _changed_file(name: str, arguments: Json) -> str | None:
    """Malformed arguments are left for the tool itself to reject."""
    if name not in _FILE_TOOLS or arguments.get("command") == "view":
        return None
    path = arguments.get(_FILE_TOOLS[name])
    return path if isinstance(path, str) else None
