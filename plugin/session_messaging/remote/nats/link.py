"""The one connection of a home. One process holds it; when that one goes, another takes it over."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from itertools import cycle

from session_messaging.errors import Refusal, StoreError
from session_messaging.hookspecs import hookimpl
from session_messaging.messaging import Messaging
from session_messaging.remote.nats.channels import Channels
from session_messaging.remote.nats.config import Config
from session_messaging.remote.nats.departures import NAME_TAKEN, Departures
from session_messaging.remote.nats.exchange import Exchange
from session_messaging.remote.nats.roster import Roster
from session_messaging.remote.nats.server import Server
from session_messaging.runtime import Context
from session_messaging.values import Session

FIRST_RETRY_SECONDS = 0.2
LAST_RETRY_SECONDS = 5.0

log = logging.getLogger(__name__)


class Link:
    def __init__(
        self,
        context: Context,
        config: Config,
        channels: Channels,
        roster: Roster,
        departures: Departures,
        exchange: Callable[[Server], Exchange],
    ) -> None:
        self._context, self._store, self._me = context, context.store, context.peers.id
        self._config, self._channels, self._roster, self._new_exchange = config, channels, roster, exchange
        self._departures = departures
        self._exchange: Exchange | None = None
        self._contested = False
        self._rung = asyncio.Event()
        self._delay = FIRST_RETRY_SECONDS
        self._logged: set[str] = set()

    async def claim(self) -> bool:
        """Whether this process holds the connection, which it takes if nobody does."""
        holder = "SELECT process FROM nats_home"
        if self._store.one(holder) is None:
            sql = "UPDATE nats_home SET process = ? WHERE process IS NULL"
            await self._store.write(self._store.run, sql, (self._me,))
        self._channels.leading = bool(self._store.one(holder) == self._me)
        return self._channels.leading

    async def release(self) -> None:
        with suppress(StoreError):  # It is released anyway once this process is gone.
            sql = "UPDATE nats_home SET process = NULL WHERE process = ?"
            await self._store.write(self._store.run, sql, (self._me,))
            self._context.peers.ring()

    async def run(self) -> None:
        await self._context.require(Messaging).ready()
        for address in cycle(self._config.servers):
            self._exchange = None
            try:
                while not await self.claim():
                    await self._rung.wait()
                    self._rung.clear()
                async with Server.connect(self._config, address) as server:
                    self._exchange = self._new_exchange(server)
                    await self._exchange.run(contested=self._contested)
            except Refusal as refusal:
                await self._note_failure(refusal)
            await self._context.clock.sleep(self._delay)
            self._delay = min(2 * self._delay, LAST_RETRY_SECONDS)

    @hookimpl
    def store_changed(self) -> None:
        self._rung.set()
        self._channels.written.set()

    @hookimpl
    def session_changed(self, after: Session) -> None:
        if self._exchange and not after.machine and not after.subagent:
            self._store.after_commit(self._exchange.news.set)

    async def _note_failure(self, refusal: Refusal) -> None:
        """Each problem is logged once for each outage, which begins when a connection that worked breaks."""
        problem = str(refusal)
        self._contested |= refusal.code == NAME_TAKEN
        if self._exchange and self._exchange.settled and refusal.code == "nats_unreachable":
            self._logged.clear()
            self._delay = FIRST_RETRY_SECONDS
        if problem not in self._logged:
            self._logged.add(problem)
            log.warning("%s", problem)

        def write() -> None:
            self._store.run("UPDATE nats_home SET connected = 0, problem = ?", (problem,))
            self._roster.silence(self._roster.online())

        with suppress(StoreError):
            if self._channels.leading and self._store.one("SELECT problem FROM nats_home") != problem:
                await self._store.write(write)
            if refusal.code == NAME_TAKEN:
                await self._store.write(self._departures.warn_name_taken)
