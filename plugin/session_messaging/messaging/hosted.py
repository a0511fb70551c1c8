"""A host's side of the directory. It works even while messaging is switched off."""

import asyncio
from collections.abc import Iterable, Mapping
from typing import Any

from session_messaging.errors import Refusal
from session_messaging.events import Ended, Event
from session_messaging.messaging import tables
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.parts import Parts
from session_messaging.messaging.plugin import Messaging
from session_messaging.runtime import MAIN_ROW, Runtime
from session_messaging.store import Transaction, migrate
from session_messaging.values import MessageId, Session, SessionId


class HostedSessions:
    """The sessions of the host that `runtime` was made for."""

    _directory: Directory

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._host = runtime, runtime.host

    async def open(self) -> None:
        """Call this first in `Host.prepare`."""
        await migrate(self._runtime.store, MAIN_ROW, tables.STEPS)
        self._directory = Directory(self._runtime.store, self._runtime.hooks)

    def get(self, key: str) -> Session | None:
        session = self._directory.get(key)
        return session if session and session.host == self._host.name else None

    def require(self, key: str) -> Session:
        if (session := self.get(key)) is None:
            raise Refusal("not_found", f"No {self._host.name} session has the id {key!r}.")
        return session

    def all(self) -> list[Session]:
        """Most recently active first."""
        return self._directory.of_host(self._host.name)

    def ids(self) -> list[SessionId]:
        return self._directory.ids_of_host(self._host.name)

    def places(self) -> list[str]:
        """The workspaces that have a listed session of any host."""
        return self._directory.places()

    def note(self, tx: Transaction, key: SessionId, **facts: Any) -> Session:
        """Enter a session, or update it. `facts` are fields of `Session` or of its parts."""
        return self._directory.note(key, self._host.name, capabilities=self._host.capabilities.value, **facts)

    def update(self, tx: Transaction, session: Session, **facts: Any) -> Session:
        """The same, for a session that was read in this transaction."""
        return self._directory.update(session, **facts)

    def claim(self, tx: Transaction, key: SessionId) -> bool:
        """Make this process the session's owner. False if another process is."""
        session, me = self.require(key), self._runtime.peers.id
        if session.owner not in (None, me):
            return False
        self._directory.update(session, owner=me)
        return True

    def forget(self, tx: Transaction, session: Session) -> None:
        """It no longer exists."""
        self._directory.remove(session)

    def record(self, tx: Transaction, session: Session, events: Iterable[Event], /, **facts: Any) -> Session:
        """Report what happened in a session, and change `facts` along the way.

        While messaging is off, only the facts and the time of its last activity are changed.
        """
        if parts := self._parts():
            return parts.turns.record(tx, session, events, **facts)
        active_at = max([session.active_at, *(event.at for event in events if isinstance(event, Ended))])
        return self._directory.update(session, **{"active_at": active_at, **facts})

    def is_due(self, session: SessionId, message: MessageId) -> bool:
        """Whether `session` may read this message now. One that was withdrawn or held may still lie in its inbox."""
        parts = self._parts()
        return parts is not None and parts.outbox.awaits(session, message)

    def is_for(self, session: SessionId, message: MessageId) -> bool:
        """Whether this message was sent to `session`, whatever has become of it."""
        return self._runtime.require(Messaging).outbox.is_for(session, message)

    def record_faults(self, tx: Transaction, lacking: Mapping[str, Refusal]) -> None:
        """Let other processes and `doctor` know what this one found broken. With "deliver", sends are refused."""
        if parts := self._parts():
            parts.host_checks.record(tx, lacking)

    def deliver_soon(self, session: SessionId) -> None:
        """Have a round of delivery run for `session`, if messaging is on."""
        if messaging := self._runtime.find(Messaging):
            messaging.deliver_soon(session)

    async def deliver(self, session: SessionId) -> None:
        """The same, and wait for that round to end."""
        if parts := self._parts():
            await parts.courier.round(session)

    async def deliveries(self) -> list[asyncio.Task[None]]:
        """The tasks that are running rounds of delivery, once messaging has recovered."""
        if (messaging := self._runtime.find(Messaging)) is None:
            return []
        await messaging.ready()
        return messaging.courier.busy()

    def _parts(self) -> Parts | None:
        messaging = self._runtime.find(Messaging)
        return messaging._parts if messaging else None
