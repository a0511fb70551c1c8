"""Keep the most recently active sessions addressable on the hub, from one process of the home."""

import asyncio
import logging
import socket
from collections.abc import Awaitable, Callable, Mapping

from session_messaging.errors import Refusal, StoreError
from session_messaging.hookspecs import hookimpl
from session_messaging.remote.hapi.intake import Intake, Parts
from session_messaging.remote.hapi.records import PLACE
from session_messaging.remote.hapi.wire import PUBLISHED_MARK, permission_mode
from session_messaging.values import Session, SessionId

#: Each takes a socket, because the hub pushes only one session's messages on each.
MAX_PUBLISHED = 50
#: The hub gives a session up after 30 silent seconds.
_BEAT_SECONDS = 10.0
_REST_SECONDS = 0.25
_LEAVING_AT_ONCE = 4
#: Within the hub's limit of 255 UTF-16 units, whatever the script.
_MAX_NAME = 120
_LEASE = "publisher"

log = logging.getLogger(__name__)


class Publisher:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._context, self._store = parts, parts.context, parts.context.store
        self._stirred = asyncio.Event()
        self._staying: dict[str, tuple[_Presence, asyncio.Task[None]]] = {}
        self._leaving: dict[str, asyncio.Task[None]] = {}
        self._exits = asyncio.Semaphore(_LEAVING_AT_ONCE)
        self._leading = False

    async def run(self) -> None:
        await self._context.mounted()
        await self._parts.messaging.ready()
        while True:
            if not self._parts.records.leased_to_another(_LEASE):
                try:
                    async with self._parts.records.lease(_LEASE) as self._leading:
                        while self._leading:
                            await self._review()
                            await self._rest()
                except StoreError as error:
                    log.warning("%s", error)
            await self._rest()

    @hookimpl
    def store_changed(self) -> None:
        self._stirred.set()

    @hookimpl
    def session_changed(self, before: Session | None, after: Session) -> None:
        if not after.machine:
            self._store.after_commit(self._stirred.set)
            if not self._leading and (not before or _shown(before) != _shown(after)):
                self._store.after_commit(self._context.peers.ring)

    async def _rest(self) -> None:
        clock = self._context.clock
        await clock.sleep(_REST_SECONDS)
        await clock.wait(self._stirred, until=clock.now() + _BEAT_SECONDS)

    def _wanted(self) -> Mapping[str, Session]:
        """Those that a session in some unrelated workspace could reach."""
        directory, reach = self._parts.messaging.directory, self._parts.messaging.reach
        places = [] if reach.unbounded else [place for place in directory.places() if reach.allows(PLACE, place)]
        within = "1" if reach.unbounded else f"place IN ({', '.join('?' * len(places))})"
        clause = f"WHERE listed AND machine IS NULL AND {within} ORDER BY active_at DESC LIMIT {MAX_PUBLISHED}"
        return {self._parts.hub.access.hub_id(session.id): session for session in directory.select(clause, places)}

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
        self._intake = Intake(parts, key, session, stirred=self._changed.set)
        self._line = self._intake.line
        self._delay = _REST_SECONDS

    def show(self, session: Session) -> None:
        if (_shown(session), session.status) != (_shown(self._session), self._session.status):
            self._changed.set()
        self._session = session

    async def stay(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._persist(self._keep_alive))
            while await self._intake.due.wait():
                await self._persist(self._intake.catch_up)

    async def leave(self, exits: asyncio.Semaphore) -> None:
        """Have the hub stop accepting messages, and only then take in the last of them."""

        async def end() -> None:
            async with exits, self._line.connected():
                await self._line.tell("session-end", time=self._milliseconds())
                await self._intake.tell_news()
            await self._intake.catch_up()
            sql = "UPDATE hapi_published SET live = EXISTS (SELECT 1 FROM hapi_news WHERE id = ?1) WHERE id = ?1"
            await self._store.write(self._store.run, sql, (self._key,))

        await self._persist(end)

    async def _keep_alive(self) -> None:
        # With a runner's own host name here, pinging a session that has left would make that runner start an agent.
        about = {"host": socket.gethostname() + PUBLISHED_MARK, "flavor": "dsh"}
        name = self._name()
        peer = await self._hub.register(self._key, about | {"name": name, "path": self._session.workspace})
        name = peer.name if peer else name
        sql = "INSERT INTO hapi_published (id, session, live) VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET live = 1"
        await self._store.write(self._store.run, sql, (self._key, self._session.id))
        async with self._line.connected():
            self._intake.missed()
            while True:
                busy, mode = self._session.status == "running", permission_mode(self._session.rights)
                await self._line.tell("session-alive", time=self._milliseconds(), thinking=busy, permissionMode=mode)
                await self._intake.tell_news()
                if name != self._name():
                    await self._hub.rename(self._key, name := self._name())
                self._delay = _REST_SECONDS
                await self._clock.wait(self._changed, until=self._clock.now() + _BEAT_SECONDS)

    async def _persist(self, work: Callable[[], Awaitable[None]]) -> None:
        """Until it has worked, however long the hub or the store is down."""
        while True:
            try:
                return await work()
            except Refusal as error:
                self._hub.report(error)
            await self._clock.sleep(self._delay)
            self._delay = min(2 * self._delay, _BEAT_SECONDS)

    def _name(self) -> str:
        return " ".join(self._session.title.split())[:_MAX_NAME].strip() or self._session.id

    def _milliseconds(self) -> int:
        return int(self._clock.now() * 1000)


def _shown(session: Session) -> tuple[object, ...]:
    return session.title, session.rights, session.blank, session.archived
