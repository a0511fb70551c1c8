"""The application's side of the embedded host: what a person can do, as methods."""

import asyncio
import os
import sys
import uuid
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Self

from session_messaging.errors import Refusal, as_refusal
from session_messaging.hosts.embedded.applications import default_name
from session_messaging.hosts.embedded.host import EmbeddedHost
from session_messaging.hosts.embedded.turn import TurnFunction
from session_messaging.messaging import Messaging
from session_messaging.messaging.holds import Held
from session_messaging.runtime import Clock, Layer, Runtime
from session_messaging.runtime.reloading import Reloader
from session_messaging.store import FOLDER, Transaction
from session_messaging.values import Answer, Entry, Json, Message, MessageId, Origin, Result, Rights, Session, SessionId

StrPath = str | os.PathLike[str]


@asynccontextmanager
async def _refusing() -> AsyncIterator[None]:
    """As a decorator: a fault of the store reaches the application as a `Refusal`."""
    with as_refusal():
        yield


class Embedded:
    """Use it with `async with`. State is kept in `home/session-messaging/`, which several processes may share.

    `patches` are patch files, applied in order and again whenever one changes, or lists of rows.
    `plugins` are objects with hook implementations, such as `ask_person`, that stay for the whole run.
    `name` says which application this is: only processes of the same name run its sessions.
    """

    def __init__(
        self,
        turn: TurnFunction,
        home: StrPath,
        *,
        name: str | None = None,
        patches: Iterable[StrPath | Layer] = (),
        plugins: Iterable[object] = (),
        clock: Clock | None = None,
    ) -> None:
        if isinstance(patches, str | os.PathLike):
            raise TypeError("patches is a list: write patches=[path]")
        self.name = name or default_name(turn, caller=sys._getframe(1).f_globals)
        self._host = EmbeddedHost(turn, self.name, Path(home, FOLDER).expanduser().absolute(), clock)
        self.runtime: Runtime = self._host.runtime
        self._sessions = self._host.sessions
        self._layers = [Path(each).absolute() if isinstance(each, str | os.PathLike) else each for each in patches]
        self._shown: list[Held] = []
        for index, plugin in enumerate(plugins):
            self.runtime.hooks.register(plugin, f"application:{index}")

    @_refusing()
    async def __aenter__(self) -> Self:
        await self.runtime.open()
        try:
            await self.reload()
        except BaseException:
            await self._host.close()
            raise
        self._reloader = Reloader([layer for layer in self._layers if isinstance(layer, Path)], self.reload)
        return self

    async def __aexit__(self, *exception: object) -> None:
        try:
            await self._reloader.close()
        finally:
            await self._host.close()

    async def reload(self) -> None:
        """Apply the patch files now, without waiting for the change to be noticed."""
        await self.runtime.apply(self._layers)

    @_refusing()
    async def open(
        self,
        title: str,
        workspace: StrPath = ".",
        *,
        rights: Rights = Rights.WORKSPACE_WRITE,
        settings: Json | None = None,
        parent: SessionId | None = None,
    ) -> SessionId:
        """Open a session. `settings` is any JSON, for `Turn.settings`. With a `parent`, it is a sub-agent."""
        key = SessionId(f"session-{uuid.uuid4()}")
        facts = {
            "title": title,
            "workspace": str(Path(workspace).expanduser().resolve()),
            "rights": rights,
            "subagent": parent is not None,
            "active_at": self.runtime.clock.now(),
            "origin": Origin(parent=parent, opening=settings or {}),
        }

        def enter(tx: Transaction) -> None:
            self._sessions.note(tx, key, **facts)
            self._host.inbox(key).load(tx)

        await self.runtime.store.transact(enter)
        return key

    @_refusing()
    async def adopt(self, session: SessionId) -> None:
        """Make a session this application's, as after a change of `name`. It must not be open in another process."""

        def take(tx: Transaction) -> None:
            if self._sessions.require(session).owner not in (None, self.runtime.peers.id):
                raise Refusal("session_busy", "Another process has that session open.", "Close that process first.")
            self._host.application.adopt(tx, session)

        await self.runtime.store.transact(take)
        self._sessions.deliver_soon(session)

    def sessions(self) -> list[Session]:
        """Every embedded session of this home, most recently active first."""
        with as_refusal():
            return self._sessions.all()

    def history(self, session: SessionId) -> list[Entry]:
        with as_refusal():
            return self._host.inbox(self._sessions.require(session).id).history.entries()

    @_refusing()
    async def prompt(self, session: SessionId, text: str) -> str:
        """Write as a person, after the current turn. Returns the turn's last words, or raises what it raised."""
        if self._sessions.require(session).archived:
            raise Refusal("archived", "That session is archived.", "Restore it with update(session, archived=False).")
        return await self._host.inbox(session).prompt(text.encode().decode())

    async def call(self, session: SessionId, name: str, /, **arguments: object) -> Result:
        """Run a tool as `session`, outside its turns."""
        result = await self._host.tools.call(session, name, arguments)
        if result.carries:
            with as_refusal():
                await self.runtime.store.transact(self._host.tools.mark_carried, session, result.carries)
        return result

    @_refusing()
    async def idle(self) -> None:
        """Wait until no session of this process is running, and no delivery is under way."""
        while True:
            await self.runtime.store.write(lambda: None)
            busy = [agent.runner for agent in self._host.agents.values() if agent.runner]
            busy += await self._sessions.deliveries()
            if not busy:
                return
            await asyncio.wait(busy)

    @_refusing()
    async def stop(self, session: SessionId) -> None:
        """A person's Stop: cancel the running turn. Mail is then parked until a person writes."""
        await self._host.inbox(self._sessions.require(session).id).stop()

    @_refusing()
    async def archive(self, session: SessionId) -> None:
        await self._host.archive(session)

    @_refusing()
    async def update(
        self,
        session: SessionId,
        *,
        title: str | None = None,
        rights: Rights | None = None,
        archived: bool | None = None,
    ) -> None:
        """Rename a session, change its rights, or restore it from the archive."""
        facts = {"title": title, "rights": rights, "archived": archived}
        changes = {name: value for name, value in facts.items() if value is not None}
        await self._host.update(session, **changes)
        self.runtime.agent_disposed(session)

    @_refusing()
    async def remove(self, message: MessageId) -> bool:
        """A person removes an unread message. False if it was too late."""
        return bool(await self.runtime.store.transact(self._messaging.remove, message))

    def held(self) -> list[Message]:
        """The messages that wait for a person."""
        with as_refusal():
            self._shown = self._messaging.held(whole=True)
        return [message for held in self._shown for message in held.messages]

    @_refusing()
    async def decide(self, message: MessageId, *, allow: bool, always: bool = False) -> None:
        """A person's answer to a hold. Never offer this to a model.

        It covers `message`, and the others between the same two sessions that `held` last gave with it. With `always`,
        it also allows further messages that would be held for going to that workspace, or past `maxHops`.
        """
        messaging = self._messaging
        shown = next((held for held in self._shown if any(each.id == message for each in held.messages)), None)
        answer: Answer = "wider" if allow and always else allow
        await self.runtime.store.transact(
            lambda tx: messaging.decide(tx, shown or messaging.find_held(message), answer)
        )

    @property
    def _messaging(self) -> Messaging:
        return self.runtime.require(Messaging)
