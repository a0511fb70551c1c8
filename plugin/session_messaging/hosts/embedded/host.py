"""The embedded sessions as a `Host`."""

import asyncio
from collections.abc import Collection, Sequence
from pathlib import Path

from session_messaging.errors import Refusal
from session_messaging.hosts.embedded.agent import Agent, Surroundings
from session_messaging.hosts.embedded.applications import Application
from session_messaging.hosts.embedded.following import Followers
from session_messaging.hosts.embedded.history import STEPS, History, opening
from session_messaging.hosts.embedded.home_loop import HomeLoop
from session_messaging.hosts.embedded.tool_calls import ToolCalls
from session_messaging.hosts.embedded.turn import TurnFunction
from session_messaging.markers import hookimpl
from session_messaging.messaging.hosted import HostedSessions
from session_messaging.messaging.unconfined import run_unconfined
from session_messaging.ports import Command, Host, Output
from session_messaging.runtime import Clock, Runtime
from session_messaging.store import Transaction, migrate
from session_messaging.values import Capability, Entry, Json, Rights, Session, SessionId


class EmbeddedHost(Host):
    """Its sessions are the directory's own rows, so there is nothing to fall out of step with."""

    name = "embedded"
    capabilities = Capability.ALL

    def __init__(
        self, run_turn: TurnFunction, application: str, folder: Path, models: Sequence[str], clock: Clock | None
    ) -> None:
        self.runtime = Runtime(self, folder, clock)
        self.sessions = HostedSessions(self.runtime)
        self.tools = ToolCalls(self.runtime, self.sessions)
        self.application = Application(self.runtime, application)
        self.agents: dict[SessionId, Agent] = {}
        self.home, self.followers = HomeLoop(), Followers()
        self._models = models
        self._surroundings = Surroundings(
            self.runtime, self.sessions, self.tools, self.application, run_turn, self.home, self.followers
        )

    def inbox(self, session: SessionId) -> Agent:
        if session not in self.agents:
            self.agents[session] = Agent(self._surroundings, session)
        return self.agents[session]

    @hookimpl
    def session_changed(self, tx: Transaction, before: Session | None, after: Session) -> None:
        if before is None and after.host == self.name:
            self.application.enter(tx, after)

    async def prepare(self) -> None:
        await self.sessions.open()
        await migrate(self.runtime.store, self.name, STEPS)
        await self.runtime.store.transact(self.application.join, self.sessions)

    async def reconcile(self) -> None:
        def recover(tx: Transaction) -> None:
            for key, agent in self.agents.items():
                session = self.sessions.get(key)
                if session and session.owner == self.runtime.peers.id:
                    agent.recover(tx, session)

        await self.runtime.store.transact(recover)

    async def settings(self, creator: Session) -> Json:
        history = History(self.runtime.store, creator.id)
        return opening(history.settings(), history.model())

    async def models(self) -> list[str]:
        return list(self._models)

    def with_rights(self, settings: Json, rights: Rights) -> Json:
        return settings

    async def run(self, command: Command) -> Output:
        return await run_unconfined(command)

    async def workspaces(self) -> list[str]:
        return [path for (path,) in self.runtime.store.all("SELECT path FROM embedded_workspaces")]

    async def forget_workspace(self, workspace: str) -> None:
        await self.runtime.store.transact(
            Transaction.run, "DELETE FROM embedded_workspaces WHERE path = ?", (workspace,)
        )

    async def transcript(self, session: SessionId, limit: int) -> list[Entry]:
        return History(self.runtime.store, session).entries(limit)

    async def archive(self, session: SessionId) -> None:
        await self.update(session, archived=True)
        if session in self.agents:
            await self.agents[session].stop()

    async def interrupt(self, session: SessionId, *, turn: bool, jobs_since: float | None) -> None:
        if turn:
            self.inbox(session).interrupt()

    async def last_active(self, session: SessionId) -> float:
        return self.inbox(session).active_at

    async def delete(self, session: SessionId) -> None:
        """It is archived first, so that no turn can begin while it is being stopped."""

        def archive(tx: Transaction) -> None:
            self.sessions.update(tx, self.require_not_elsewhere(session), archived=True)

        def forget(tx: Transaction) -> None:
            self.sessions.forget(tx, self.require_not_elsewhere(session))
            History(self.runtime.store, session).delete(tx)

        await self.runtime.store.transact(archive)
        await self.inbox(session).stop()
        await self.runtime.store.transact(forget)
        self.agents.pop(session, None)
        self.runtime.agent_disposed(session)

    def require_not_elsewhere(self, key: SessionId) -> Session:
        session = self.sessions.require(key)
        if session.owner not in (None, self.runtime.peers.id):
            raise Refusal("session_busy", "Another process has that session open.", "Close that process first.")
        return session

    async def update(self, session: SessionId, **facts: object) -> None:
        await self.runtime.store.transact(lambda tx: self.sessions.update(tx, self.sessions.require(session), **facts))

    def watch_tools(self, names: Collection[str]) -> None:
        self.tools.watched = names

    async def close(self) -> None:
        """Turns that are running are cut short, and reported as interrupted by whoever next opens the store."""
        self._surroundings.closing = True
        runners = [agent.runner for agent in self.agents.values() if agent.runner]
        for runner in runners:
            runner.cancel()
        try:
            await asyncio.gather(*runners, return_exceptions=True)
            await self.runtime.close()
        finally:
            self.followers.close()
            await self.home.close()
