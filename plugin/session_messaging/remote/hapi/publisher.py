"""Keep the most recently active sessions addressable on the hub, from one process of the home."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Mapping

from session_messaging.api import Backoff, Problem, Session, SessionId, Transaction, hookimpl
from session_messaging.remote.hapi.incoming import Incoming, Parts
from session_messaging.remote.hapi.wire import PUBLISHED_MARK, permission_mode

#: Each takes a socket, because the hub pushes only one session's messages on each.
MAX_PUBLISHED = 50
#: The hub gives a session up after 30 silent seconds.
_BEAT_SECONDS = 10.0
_REST_SECONDS = 0.25
_LEAVING_AT_ONCE = 4
#: Within the hub's limit of 255 UTF-16 units, whatever the script.
_MAX_NAME = 120


class Publisher:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._context, self._store = parts, parts.context, parts.context.store
        self._look_again = asyncio.Event()
        self._staying: dict[str, tuple[_Presence, asyncio.Task[None]]] = {}
        self._leaving: dict[str, asyncio.Task[None]] = {}
        self._exits = asyncio.Semaphore(_LEAVING_AT_ONCE)
        self._leading = False

    async def run(self) -> None:
        await self._parts.messaging.ready()
        await self._parts.transport.lead()
        self._leading = True
        while True:
            await self._context.scheduler.retry(self._review)
            await self._rest()

    @hookimpl
    def store_changed(self) -> None:
        self._look_again.set()

    @hookimpl
    def session_changed(self, tx: Transaction, before: Session | None, after: Session) -> None:
        if not after.machine:
            tx.after_commit(self._look_again.set)
            if not self._leading and (not before or _shown(before) != _shown(after)):
                tx.after_commit(self._context.peers.ring)

    async def _rest(self) -> None:
        clock = self._context.clock
        await clock.sleep(_REST_SECONDS)
        await clock.wait(self._look_again, until=clock.now() + _BEAT_SECONDS)

    def _wanted(self) -> Mapping[str, Session]:
        hub_id = self._parts.hub.access.hub_id
        return {hub_id(session.id): session for session in self._parts.transport.shared(MAX_PUBLISHED)}

    async def _review(self) -> None:
        wanted = self._wanted()
        over = [key for key, (_, task) in self._staying.items() if key not in wanted or task.done()]
        ended = [self._staying.pop(key)[1] for key in over]
        ended += [self._leaving.pop(key) for key, task in list(self._leaving.items()) if key in wanted or task.done()]
        for task in ended:
            task.cancel()
        await asyncio.gather(*ended, return_exceptions=True)
        for key, session in wanted.items():
            if key not in self._staying:
                presence = _Presence(self._parts, key, session.id)
                self._staying[key] = presence, self._context.spawn(presence.stay())
            self._staying[key][0].show(session)
        for key, local in self._store.all("SELECT id, session FROM hapi_published WHERE live"):
            if key not in wanted and key not in self._leaving:
                self._leaving[key] = self._context.spawn(_Presence(self._parts, key, local).leave(self._exits))


class _Presence:
    """One session's life on the hub."""

    def __init__(self, parts: Parts, key: str, session: SessionId) -> None:
        self._parts, self._hub, self._key = parts, parts.hub, key
        self._store, self._clock = parts.context.store, parts.context.clock
        self._session = Session(session, "")
        self._changed = asyncio.Event()
        self._incoming = Incoming(parts, key, session, changed=self._changed.set)
        self._connection = self._incoming.connection
        self._backoff = Backoff(_REST_SECONDS, _BEAT_SECONDS)

    def show(self, session: Session) -> None:
        if (_shown(session), session.status) != (_shown(self._session), self._session.status):
            self._changed.set()
        self._session = session

    async def stay(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._retry(self._keep_alive))
            while await self._incoming.due.wait():
                await self._retry(self._incoming.catch_up)

    async def leave(self, exits: asyncio.Semaphore) -> None:
        """Have the hub stop accepting messages, and only then take in the last of them."""

        async def end() -> None:
            async with exits, self._connection.connected():
                await self._connection.tell("session-end", time=self._milliseconds())
                await self._incoming.tell_news()
            await self._incoming.catch_up()
            sql = "UPDATE hapi_published SET live = EXISTS (SELECT 1 FROM hapi_news WHERE id = ?1) WHERE id = ?1"
            await self._store.transact(Transaction.run, sql, (self._key,))

        await self._retry(end)

    async def _keep_alive(self) -> None:
        # With a runner's own host name here, pinging a session that has left would make that runner start an agent.
        about = {"host": socket.gethostname() + PUBLISHED_MARK, "flavor": "dsh"}
        name = self._name()
        peer = await self._hub.register(self._key, about | {"name": name, "path": self._session.workspace})
        name = peer.name if peer else name
        sql = "INSERT INTO hapi_published (id, session, live) VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET live = 1"
        await self._store.transact(Transaction.run, sql, (self._key, self._session.id))
        async with self._connection.connected():
            self._incoming.missed()
            while True:
                busy, mode = self._session.status == "running", permission_mode(self._session.rights)
                await self._connection.tell(
                    "session-alive", time=self._milliseconds(), thinking=busy, permissionMode=mode
                )
                await self._incoming.tell_news()
                if name != self._name():
                    await self._hub.rename(self._key, name := self._name())
                self._backoff.reset()
                await self._clock.wait(self._changed, until=self._clock.now() + _BEAT_SECONDS)

    async def _retry(self, work: Callable[[], Awaitable[None]]) -> None:
        """Until it has worked, however long the hub or the store is down."""
        await self._parts.context.scheduler.retry(work, on=Problem, backoff=self._backoff, report=self._hub.report)

    def _name(self) -> str:
        return " ".join(self._session.title.split())[:_MAX_NAME].strip() or self._session.id

    def _milliseconds(self) -> int:
        return int(self._clock.now() * 1000)


def _shown(session: Session) -> tuple[object, ...]:
    return session.title, session.rights, session.blank, session.archived
