"""Reads conversations into the index, in the background. A turn's end only wakes it."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from session_messaging.errors import StoreError
from session_messaging.markers import hookimpl
from session_messaging.messaging.leases import Leases
from session_messaging.messaging.search.digests import Digest
from session_messaging.messaging.search.index import Index, Progress, Update
from session_messaging.runtime import Context
from session_messaging.store import Transaction
from session_messaging.timing import HOUR
from session_messaging.values import Capability, Session, SessionId, TurnEnd

#: Before each pass, so that start-up comes first and a burst of turns is read once.
SETTLE_SECONDS = 5.0
#: A search waits this long at most, and only for so few conversations that they cannot be a backlog.
CATCH_UP_SECONDS, CATCH_UP_SESSIONS = 0.5, 20
#: Until a conversation that could not be read is tried again, unless its session has another turn.
RETRY_SECONDS = HOUR
_READ_SECONDS = 30.0
#: Conversations that share a commit.
_BATCH = 10
#: How many entries are asked for: the latest, and all of them if those do not reach back to the bookmark.
_LATEST, _ALL = 64, 1_000_000

log = logging.getLogger(__name__)


class Indexer:
    def __init__(self, context: Context, index: Index, leases: Leases) -> None:
        self._context, self._index, self._leases = context, index, leases
        self._host, self._store, self._clock = context.host, context.store, context.clock
        self._lease = f"search {self._host.name}"
        self._changed = asyncio.Event()
        self._catching_up: asyncio.Task[None] | None = None
        #: The sessions whose conversations could not be read, and when that was.
        self._failed_at: dict[SessionId, float] = {}

    @hookimpl
    def turn_ended(self, tx: Transaction, turn: TurnEnd) -> None:
        if turn.at <= turn.session.active_at:  # The clock is coarse, or was put back.
            self._index.note_turn(tx, turn.session.id)
        self._failed_at.pop(turn.session.id, None)
        self._changed.set()

    @hookimpl
    def session_changed(self, tx: Transaction, before: Session | None, after: Session) -> None:
        if before and before.is_busy and not after.is_busy and not after.can(Capability.REPORT_TURNS):
            self._index.note_turn(tx, after.id)
        self._changed.set()

    def is_unreadable(self, session: SessionId) -> bool:
        return session in self._failed_at

    async def run(self, ready: asyncio.Event) -> NoReturn:
        await ready.wait()
        while True:
            await self._clock.sleep(SETTLE_SECONDS)
            self._changed.clear()
            if await self._context.scheduler.retry(self._pass):
                await self._clock.wait(self._changed, until=self._clock.now() + RETRY_SECONDS)

    async def catch_up(self, behind: Sequence[SessionId]) -> None:
        """For a search: take in the turns that have just ended. A backlog is left to the background."""
        self._changed.set()
        due = self._due(behind)
        if not due or len(due) > CATCH_UP_SESSIONS:
            return
        if self._catching_up is None or self._catching_up.done():
            self._catching_up = self._context.spawn(self._take_in_now(due))
        await asyncio.wait([self._catching_up], timeout=CATCH_UP_SECONDS)

    async def _take_in_now(self, sessions: Sequence[SessionId]) -> None:
        with suppress(StoreError):  # The search goes on without them, and says so.
            await self._take_in(sessions, gently=False)

    async def _pass(self) -> bool:
        """False if another process is at it, and so may have missed the latest turns of this one."""
        if self._leases.holder(self._lease) not in (None, self._context.peers.id):
            return False
        if not (due := self._due(self._index.behind(self._host.name))):
            return True
        async with self._leases.held(self._lease) as mine:
            if mine:
                for start in range(0, len(due), _BATCH):
                    await self._take_in(due[start : start + _BATCH], gently=True)
        return mine

    def _due(self, behind: Sequence[SessionId]) -> list[SessionId]:
        now = self._clock.now()
        self._failed_at = {key: at for key, at in self._failed_at.items() if 0 <= now - at < RETRY_SECONDS}
        return [key for key in behind if key not in self._failed_at]

    async def _take_in(self, sessions: Sequence[SessionId], *, gently: bool) -> None:
        """`gently` rests after each conversation for as long as it took."""
        updates = []
        for session in sessions:
            began = time.perf_counter()
            if update := await self._update_for(session):
                updates.append(update)
            await asyncio.sleep(time.perf_counter() - began if gently else 0)
        if updates:
            await self._store.transact(self._index.save, updates)

    async def _update_for(self, session: SessionId) -> Update | None:
        if (progress := self._index.progress(session)) is None:
            return None
        try:
            async with asyncio.timeout(_READ_SECONDS):
                return Update.of(progress, await self._read(progress))
        except StoreError:
            raise
        except Exception as error:
            level = logging.DEBUG if self._failed_at else logging.WARNING
            log.log(level, "The conversation of %s cannot be read, so it is not searched: %r", session, error)
            self._failed_at[session] = self._clock.now()
            return None

    async def _read(self, progress: Progress) -> Digest:
        known = self._index.digest(progress.number)
        if known.bookmark:
            unseen = known.unseen(await self._host.transcript(progress.session, _LATEST))
            if unseen is not None:
                return known.extended(unseen, progress.purged_before)
        return Digest().extended(await self._host.transcript(progress.session, _ALL), progress.purged_before)
