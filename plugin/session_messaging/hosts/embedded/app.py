"""The application's side of the embedded host: what a person can do, as methods."""

import asyncio
import os
import sys
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from session_messaging.errors import Refusal
from session_messaging.hosts.embedded.applications import default_name
from session_messaging.hosts.embedded.host import EmbeddedHost
from session_messaging.hosts.embedded.turn import TurnFunction
from session_messaging.messaging import Messaging
from session_messaging.messaging.holds import Held
from session_messaging.runtime import Clock, Layer, Runtime
from session_messaging.runtime.reloading import Reloader
from session_messaging.store import FOLDER
from session_messaging.values import Answer, Entry, Json, Message, MessageId, Result, Rights, Session, SessionId

StrPath = str | os.PathLike[str]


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
        self._layers = [Path(each).absolute() if isinstance(each, str | os.PathLike) else each for each in patches]
        self._shown: list[Held] = []
        for index, plugin in enumerate(plugins):
            self.runtime.hooks.register(plugin, f"application:{index}")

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
        key, host = SessionId(f"session-{uuid.uuid4()}"), self._host
        session = Session(
            key,
            host.name,
            title,
            str(Path(workspace).expanduser().resolve()),
            rights=rights,
            parent=parent,
            subagent=parent is not None,
            active_at=self.runtime.clock.now(),
            opening=settings or {},
        )

        def enter() -> None:
            host.directory.add(session)
            host.agent(key).load()

        await self.runtime.store.write(enter)
        return key

    async def adopt(self, session: SessionId) -> None:
        """Make a session this application's, as after a change of `name`. It must not be open in another process."""

        def take() -> None:
            if self._host.session(session).owner not in (None, self.runtime.peers.id):
                raise Refusal("session_busy", "Another process has that session open. Close that process first.")
            self._host.application.adopt(session)

        await self.runtime.store.write(take)
        if messaging := self.runtime.find(Messaging):
            messaging.courier.kick(session)

    def sessions(self) -> list[Session]:
        """Every embedded session of this home, most recently active first."""
        return self._host.directory.select("WHERE host = ? ORDER BY active_at DESC", (self._host.name,))

    def history(self, session: SessionId) -> list[Entry]:
        return self._host.agent(self._host.session(session).id).history.entries()

    async def prompt(self, session: SessionId, text: str) -> str:
        """Write as a person, after the current turn. Returns the turn's last words, or raises what it raised."""
        if self._host.session(session).archived:
            raise Refusal("archived", "That session is archived. Restore it with update(session, archived=False).")
        return await self._host.agent(session).prompt(text.encode().decode())

    async def call(self, session: SessionId, name: str, /, **arguments: object) -> Result:
        """Run a tool as `session`, outside its turns."""
        result = await self._host.call(session, name, arguments)
        if result.carries:
            await self.runtime.store.write(self._host.mark_carried, session, result.carries)
        return result

    async def idle(self) -> None:
        """Wait until no session of this process is running, and no delivery is under way."""
        while True:
            await self.runtime.store.write(lambda: None)
            busy = [agent.runner for agent in self._host.agents.values() if agent.runner]
            if messaging := self.runtime.find(Messaging):
                await messaging.ready()
                busy += messaging.courier.busy()
            if not busy:
                return
            await asyncio.wait(busy)

    async def stop(self, session: SessionId) -> None:
        """A person's Stop: cancel the running turn. Mail is then parked until a person writes."""
        await self._host.agent(self._host.session(session).id).stop()

    async def archive(self, session: SessionId) -> None:
        await self._host.archive(session)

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
        await self.runtime.store.write(lambda: self._host.directory.update(self._host.session(session), **changes))
        self.runtime.agent_disposed(session)

    async def remove(self, message: MessageId) -> bool:
        """A person removes an unread message. False if it was too late."""
        outbox = self._messaging.outbox
        return bool(await self.runtime.store.write(outbox.fail, message, "removed", "a person removed it"))

    def held(self) -> list[Message]:
        """The messages that wait for a person."""
        self._shown = self._messaging.holds.waiting(whole=True)
        return [message for held in self._shown for message in held.messages]

    async def decide(self, message: MessageId, *, allow: bool, always: bool = False) -> None:
        """A person's answer to a hold. Never offer this to a model.

        It covers `message`, and the others between the same two sessions that `held` last gave with it. With `always`,
        it also allows further messages that would be held for going to that workspace, or past `maxHops`.
        """
        holds = self._messaging.holds
        shown = next((held for held in self._shown if any(each.id == message for each in held.messages)), None)
        answer: Answer = "wider" if allow and always else allow
        await self.runtime.store.write(lambda: holds.decide(shown or holds.find(message), answer))

    @property
    def _messaging(self) -> Messaging:
        return self.runtime.require(Messaging)
