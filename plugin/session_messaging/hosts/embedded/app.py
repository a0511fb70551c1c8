"""The application's side of the embedded host: what a person can do, as methods."""

import asyncio
import os
import sys
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

from session_messaging.errors import Refusal, as_refusal
from session_messaging.hosts.embedded import arguments as checked
from session_messaging.hosts.embedded.applications import default_name
from session_messaging.hosts.embedded.following import Follower
from session_messaging.hosts.embedded.history import opening
from session_messaging.hosts.embedded.home_loop import in_loop_thread, on_loop
from session_messaging.hosts.embedded.host import EmbeddedHost
from session_messaging.hosts.embedded.turn import TurnFunction
from session_messaging.messaging import Messaging
from session_messaging.messaging.holds import Held
from session_messaging.messaging.places import canonical
from session_messaging.runtime import Clock, Layer, Runtime
from session_messaging.runtime.reloading import Reloader
from session_messaging.store import FOLDER, Transaction
from session_messaging.values import Answer, Entry, Json, Message, MessageId, Origin, Result, Rights, Session, SessionId

StrPath = str | os.PathLike[str]


class Embedded:
    """Use it with `async with`. State is kept in `home/session-messaging/`, which several processes may share.

    `patches` are patch files, applied in order and again whenever one changes, or lists of rows.
    `plugins` are objects with hook implementations, such as `ask_person`, that stay for the whole run.
    `name` says which application this is: only processes of the same name run its sessions.
    `models` are the names that an agent may choose from when it opens a session.

    Its methods may be called from any thread or event loop. They run on the loop that entered it.
    """

    def __init__(
        self,
        turn: TurnFunction,
        home: StrPath,
        *,
        name: str | None = None,
        models: Iterable[str] = (),
        patches: Iterable[StrPath | Layer] = (),
        plugins: Iterable[object] = (),
        clock: Clock | None = None,
    ) -> None:
        if isinstance(patches, str | os.PathLike):
            raise TypeError("patches is a list: write patches=[path]")
        if not callable(turn):
            raise TypeError("turn is an async function that runs one turn. For a pydantic-ai agent, use agent_turn")
        choices = list(models)
        if isinstance(models, str) or not all(isinstance(each, str) for each in choices):
            raise TypeError('models is a list of names: write models=["name"]')
        if not isinstance(name, str | None):
            raise TypeError("name is a str")
        self.name = name or default_name(turn, caller=sys._getframe(1).f_globals)
        self._host = EmbeddedHost(turn, self.name, Path(home, FOLDER).expanduser().absolute(), choices, clock)
        self._home = self._host.home
        self.runtime: Runtime = self._host.runtime
        self._sessions = self._host.sessions
        self._layers = [Path(each).absolute() if isinstance(each, str | os.PathLike) else each for each in patches]
        self._shown: list[Held] = []
        for index, plugin in enumerate(plugins):
            self.runtime.hooks.register(plugin, f"application:{index}")

    async def __aenter__(self) -> Self:
        with self._home.opening(), as_refusal():
            await self.runtime.open()
        try:
            await self.reload()
        except BaseException:
            await self._host.close()
            raise
        self._reloader = Reloader([layer for layer in self._layers if isinstance(layer, Path)], self.reload)
        return self

    async def __aexit__(self, *exception: object) -> None:
        if self._home.is_open:
            await self._close()

    @on_loop
    async def reload(self) -> None:
        """Apply the patch files now, without waiting for the change to be noticed."""
        await self.runtime.apply(self._layers)

    @on_loop
    async def open(
        self,
        title: str,
        workspace: StrPath = ".",
        *,
        rights: Rights = Rights.WORKSPACE_WRITE,
        model: str | None = None,
        settings: Json | None = None,
        parent: SessionId | None = None,
    ) -> SessionId:
        """Open a session. `settings` is any JSON, for `Turn.settings`. With a `parent`, it is a sub-agent."""
        key = SessionId(f"session-{uuid.uuid4()}")
        origin = Origin(
            parent=None if parent is None else checked.session_id("parent", parent),
            opening=opening(checked.settings(settings), _model(model)),
        )
        facts = {
            "title": checked.text("title", title),
            "workspace": checked.folder("workspace", workspace),
            "rights": checked.rights(rights),
            "subagent": parent is not None,
            "active_at": self.runtime.clock.now(),
            "origin": origin,
        }

        def enter(tx: Transaction) -> None:
            self._sessions.note(tx, key, **facts)
            self._host.inbox(key).load(tx)

        await self.runtime.store.transact(enter)
        return key

    @on_loop
    async def adopt(self, session: SessionId) -> None:
        """Make a session this application's, as after a change of `name`. It must not be open in another process."""
        key = self._known(session)

        def take(tx: Transaction) -> None:
            self._host.require_not_elsewhere(key)
            self._host.application.adopt(tx, key)

        await self.runtime.store.transact(take)
        self._sessions.deliver_soon(key)

    @in_loop_thread
    def sessions(self, workspace: StrPath | None = None) -> list[Session]:
        """Every embedded session of this home, or of one workspace, most recently active first."""
        place = _place(workspace)
        return [session for session in self._sessions.all() if place in (None, session.place)]

    @in_loop_thread
    def history(self, session: SessionId) -> list[Entry]:
        return self._host.inbox(self._known(session)).history.entries()

    def follow(self, session: SessionId | None = None, *, workspace: StrPath | None = None) -> Follower:
        """The events of the turns that this process runs from now on: all, or those of one session or workspace.

        Read them with `async for`. It may be called before the start, so as to miss no turn.
        """
        self._home.require_not_closed()
        key = None if session is None else checked.session_id("session", session)
        if key is not None and self._home.is_open:
            self._known(key)
        place = _place(workspace)
        return self._host.followers.add(lambda each: key in (None, each.id) and place in (None, each.place))

    @on_loop
    async def prompt(self, session: SessionId, text: str) -> Any:
        """Write as a person, after the current turn.

        Returns the turn's `output` if it set one, or else its last words. Raises what the turn raised.
        """
        return await self._host.inbox(self._known(session)).prompt(checked.text("The prompt", text))

    @on_loop
    async def call(self, session: SessionId, name: str, /, **arguments: object) -> Result:
        """Run a tool as `session`, outside its turns."""
        key = checked.session_id("session", session)
        result = await self._host.tools.call(key, checked.text("name", name), arguments)
        if result.carries:
            await self.runtime.store.transact(self._host.tools.mark_carried, key, result.carries)
        return result

    @on_loop
    async def idle(self) -> None:
        """Wait until no session of this process is running, and no delivery is under way."""
        for agent in self._host.agents.values():
            agent.require_outside_turn("idle")
        while True:
            await self.runtime.store.write(lambda: None)
            busy = [agent.runner for agent in self._host.agents.values() if agent.runner]
            busy += await self._sessions.deliveries()
            if not busy:
                return
            await asyncio.wait(busy)

    @on_loop
    async def stop(self, session: SessionId) -> None:
        """A person's Stop: cancel the running turn. Mail is then parked until a person writes."""
        await self._host.inbox(self._known(session)).stop()

    @on_loop
    async def pause(self) -> None:
        """A person's Pause all, for the whole home: stop the turns that mail started, and park all mail."""
        await self.runtime.store.transact(self._messaging.pause)

    @on_loop
    async def resume(self) -> None:
        """End a pause. The stopped turns carry on, and the parked mail is delivered."""
        await self.runtime.store.transact(self._messaging.resume)

    @on_loop
    async def archive(self, session: SessionId) -> None:
        await self._host.archive(self._known(session))

    @on_loop
    async def delete(self, session: SessionId) -> None:
        """Stop a session, and delete it with its history, state and settings. This cannot be undone."""
        # Stopping cancels the caller too, if that is the session's own turn.
        await asyncio.shield(self._host.delete(self._known(session)))

    @on_loop
    async def update(
        self,
        session: SessionId,
        *,
        title: str | None = None,
        rights: Rights | None = None,
        model: str | None = None,
        archived: bool | None = None,
    ) -> None:
        """Rename a session, change its rights or its model, or restore it. `model=""` means the default."""
        key, chosen = self._known(session), _model(model)
        facts: Json = {}
        if title is not None:
            facts["title"] = checked.text("title", title)
        if rights is not None:
            facts["rights"] = checked.rights(rights)
        if archived is not None:
            facts["archived"] = checked.flag("archived", archived)

        def change(tx: Transaction) -> None:
            found = self._sessions.update(tx, self._sessions.require(key), **facts)
            if model is None:
                return
            if found.origin.opening is not None:
                raise Refusal("not_open", "That session has not been opened yet.", "Change its model once it has.")
            self._host.inbox(key).history.set_model(tx, chosen)

        await self.runtime.store.transact(change)
        self.runtime.agent_disposed(key)

    @on_loop
    async def remove(self, message: MessageId) -> bool:
        """A person removes an unread message. False if it was too late."""
        return bool(await self.runtime.store.transact(self._messaging.remove, checked.message_id(message)))

    @in_loop_thread
    def held(self) -> list[Message]:
        """The messages that wait for a person."""
        self._shown = self._messaging.held(whole=True)
        return [message for held in self._shown for message in held.messages]

    @on_loop
    async def decide(self, message: MessageId, *, allow: bool, always: bool = False) -> None:
        """A person's answer to a hold. Never offer this to a model.

        It covers `message`, and the others between the same two sessions that `held` last gave with it. With `always`,
        it also allows further messages that would be held for going to that workspace, or past `maxHops`.
        """
        message = checked.message_id(message)
        allow, always = checked.flag("allow", allow), checked.flag("always", always)
        messaging = self._messaging
        shown = next((held for held in self._shown if any(each.id == message for each in held.messages)), None)
        answer: Answer = "wider" if allow and always else allow
        await self.runtime.store.transact(
            lambda tx: messaging.decide(tx, shown or messaging.find_held(message), answer)
        )

    @on_loop
    async def _close(self) -> None:
        try:
            await self._reloader.close()
        finally:
            await self._host.close()

    @in_loop_thread
    def _known(self, session: object) -> SessionId:
        return self._sessions.require(checked.session_id("session", session)).id

    @property
    def _messaging(self) -> Messaging:
        return self.runtime.require(Messaging)


def _model(model: object) -> str | None:
    return None if model is None else checked.text("model", model) or None


def _place(workspace: StrPath | None) -> str | None:
    return None if workspace is None else canonical(checked.folder("workspace", workspace))
