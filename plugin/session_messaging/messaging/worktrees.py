"""The record of each session's worktree. It is written before git runs, so that a crash leaves nothing unknown."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from attrs import astuple, evolve

from session_messaging.errors import Problem, Refusal
from session_messaging.markers import hookimpl
from session_messaging.messaging.checkouts import Checkout, Worktree
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.leases import Leases
from session_messaging.runtime import Context
from session_messaging.store import Transaction
from session_messaging.values import MessageId, Session, SessionId

#: Between two looks at a repository that another process is working in.
_PAUSE_SECONDS = 0.1

log = logging.getLogger(__name__)


class Worktrees:
    def __init__(self, context: Context, directory: Directory, leases: Leases) -> None:
        self._context, self._store, self._host = context, context.store, context.host
        self._directory, self._leases = directory, leases
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def get(self, session: SessionId) -> Worktree | None:
        rows = self._store.all("SELECT * FROM worktrees WHERE session = ?", (session,))
        return Worktree(*rows[0]) if rows else None

    def add(self, tx: Transaction, worktree: Worktree) -> None:
        row = astuple(worktree)
        tx.run(f"REPLACE INTO worktrees VALUES ({', '.join('?' for _ in row)})", row)

    async def make(self, planned: Worktree, first_message: MessageId) -> None:
        """Make it from its source as that is now. Raises `Refusal`, and then leaves nothing behind."""
        async with self._alone_in(planned):
            worktree = self.get(planned.session)
            if worktree is None or worktree.ready:
                return
            await self._undo(worktree)
            worktree = await Checkout(self._host, evolve(worktree, base="")).start()
            await self._store.transact(self.add, worktree)
            try:
                await Checkout(self._host, worktree).make()
            except Refusal:
                await self._undo(worktree)
                raise
            await self._store.transact(self.add, evolve(worktree, ready=True, first_message=first_message))

    async def clear(self, known: Worktree) -> str:
        """Remove it, unless that would lose something. Gives the reason why it stays, if it does."""
        async with self._alone_in(known):
            if (worktree := self.get(known.session)) is None:
                return ""
            try:
                if not worktree.ready:
                    await self._undo(worktree)
                elif reason := await self._remove_if_spent(worktree):
                    return reason
            except Refusal as refusal:
                return f"it could not be removed ({refusal.cause.rstrip('.')})"
            await self._store.transact(self._forget, worktree.session)
            return ""

    async def sweep(self) -> None:
        """Clear the worktrees of sessions that no longer exist, such as one whose first message was withdrawn."""
        await self._context.mounted()
        await self._context.scheduler.retry(self._sweep)

    @hookimpl
    def session_changed(self, tx: Transaction, after: Session) -> None:
        if after.archived and self.get(after.id):
            tx.after_commit(lambda: self._context.spawn(self.sweep()))

    async def _sweep(self) -> None:
        sql = "SELECT * FROM worktrees WHERE host = ? AND session NOT IN (SELECT id FROM sessions)"
        for row in self._store.all(sql, (self._host.name,)):
            worktree = Worktree(*row)
            if reason := await self.clear(worktree):
                log.warning("The worktree %s has lost its session, and stays because %s.", worktree.folder, reason)
                await self._store.transact(self._forget, worktree.session)

    async def _undo(self, worktree: Worktree) -> None:
        """For one that is not ready, and so has never had a session in it."""
        if worktree.base:
            await Checkout(self._host, worktree).undo()
            await self._store.transact(self.add, evolve(worktree, base=""))

    async def _remove_if_spent(self, worktree: Worktree) -> str:
        sql = "SELECT 1 FROM sessions WHERE instr(cwd, ?) = 1 AND NOT (archived OR subagent)"
        if self._store.one(sql, (worktree.folder,)):
            return "another session works in it"
        checkout = Checkout(self._host, worktree)
        if work := await checkout.work_left():
            return f"it has {work}"
        await checkout.remove()
        return ""

    def _forget(self, tx: Transaction, key: SessionId) -> None:
        """If its session is restored, that works in its workspace."""
        tx.run("DELETE FROM worktrees WHERE session = ?", (key,))
        if session := self._directory.get(key):
            self._directory.update(session, cwd="")

    @asynccontextmanager
    async def _alone_in(self, worktree: Worktree) -> AsyncIterator[None]:
        """Two gits that add or remove worktrees at once can each fail on the other's half-written files."""
        lease = f"worktrees of {worktree.git_folder}"
        async with self._locks[lease]:
            try:
                while not await self._store.transact(self._leases.take, lease):
                    await asyncio.sleep(_PAUSE_SECONDS)
                yield
            finally:
                with suppress(Problem):  # The lease then ends at its next use, or with this process.
                    await self._store.transact(self._leases.release, lease)
