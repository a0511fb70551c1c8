"""The one connection of a home. One process holds it; when that one goes, another takes it over."""

import logging
from collections.abc import Callable
from contextlib import suppress
from itertools import cycle

from session_messaging.api import (
    Backoff,
    Context,
    Messaging,
    Problem,
    Session,
    StoreError,
    Transaction,
    Transport,
    hookimpl,
)
from session_messaging.remote.nats.channels import Channels
from session_messaging.remote.nats.config import Config
from session_messaging.remote.nats.departures import NAME_TAKEN, Departures
from session_messaging.remote.nats.exchange import Exchange
from session_messaging.remote.nats.server import Server
from session_messaging.remote.nats.sessions import SessionLists

log = logging.getLogger(__name__)


class Connector:
    def __init__(
        self,
        context: Context,
        config: Config,
        transport: Transport,
        channels: Channels,
        lists: SessionLists,
        departures: Departures,
        exchange: Callable[[Server], Exchange],
    ) -> None:
        self._context, self._store, self._config, self._transport = context, context.store, config, transport
        self._channels, self._lists, self._departures, self._new_exchange = channels, lists, departures, exchange
        self._exchange: Exchange | None = None
        self._contested = False
        self._backoff = Backoff()
        self._logged: set[str] = set()

    async def start(self) -> None:
        """If this process can lead at once, the other machines' sessions are listed from the start."""
        if await self._transport.try_to_lead():
            await self._store.transact(self._take_over)
        self._context.spawn(self._run())

    @hookimpl
    def store_changed(self) -> None:
        self._channels.written.set()

    @hookimpl
    def session_changed(self, tx: Transaction, after: Session) -> None:
        if self._exchange and not after.machine and not after.subagent:
            tx.after_commit(self._exchange.news.set)

    async def _run(self) -> None:
        scheduler = self._context.scheduler
        await self._context.require(Messaging).ready()
        if not self._channels.leading:
            await self._transport.lead()
            await scheduler.retry(lambda: self._store.transact(self._take_over))
        for address in cycle(self._config.servers):
            self._exchange = None
            try:
                async with Server.connect(self._config, address) as server:
                    self._exchange = self._new_exchange(server)
                    await self._exchange.run(contested=self._contested)
            except Problem as problem:
                await self._note_failure(problem)
            await scheduler.pause(self._backoff)

    def _take_over(self, tx: Transaction) -> None:
        self._channels.leading = True
        self._disconnect(tx, "", "")
        self._lists.list_again(tx)

    def _disconnect(self, tx: Transaction, code: str, text: str) -> None:
        tx.run("UPDATE nats_home SET connected = 0, problem_code = ?, problem = ?", (code, text))
        self._lists.silence(tx, self._lists.online())

    async def _note_failure(self, problem: Problem) -> None:
        """Each problem is logged once for each outage, which begins when a connection that worked breaks."""
        self._contested |= problem.code == NAME_TAKEN
        if self._exchange and self._exchange.settled and problem.code == "nats_unreachable":
            self._logged.clear()
            self._backoff.reset()
        if problem.text not in self._logged:
            self._logged.add(problem.text)
            log.warning("%s", problem)
        with suppress(StoreError):
            if self._store.one("SELECT problem FROM nats_home") != problem.text:
                await self._store.transact(self._disconnect, problem.code, problem.text)
            if problem.code == NAME_TAKEN:
                await self._store.transact(self._departures.warn_name_taken)
