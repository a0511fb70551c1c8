"""Work that only one process of a home may do at a time, such as holding a transport's connection."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from session_messaging.markers import hookimpl
from session_messaging.messaging.directory import Directory
from session_messaging.runtime import Context
from session_messaging.store import Transaction


class Leases:
    """A lease ends when it is released, or its process dies.

    One that is named after a transport stands for that transport's connection. When it ends, nothing keeps that
    transport's sessions current, so they leave the listings.
    """

    def __init__(self, context: Context, directory: Directory) -> None:
        self._context, self._store, self._directory = context, context.store, directory
        self._me = context.peers.id

    def holder(self, name: str) -> str | None:
        holder: str | None = self._store.one("SELECT owner FROM leases WHERE name = ?", (name,))
        return holder

    def take(self, tx: Transaction, name: str) -> bool:
        """Says whether this process has it now."""
        self.clear_abandoned(tx)
        tx.run("INSERT OR IGNORE INTO leases VALUES (?, ?)", (name, self._me))
        return self.holder(name) == self._me

    def release(self, tx: Transaction, name: str) -> None:
        tx.run("DELETE FROM leases WHERE name = ? AND owner = ?", (name, self._me))

    @asynccontextmanager
    async def held(self, name: str) -> AsyncIterator[bool]:
        """Whether this process has it until the block ends."""
        try:
            yield await self._store.transact(self.take, name)
        finally:
            # Not awaited, so that it cannot hold up a cancellation. If it fails, this process's next use frees it.
            release = self._store.transact(self.release, name)
            release.add_done_callback(lambda done: done.cancelled() or done.exception())

    def abandon(self, tx: Transaction, name: str) -> None:
        """Release a transport's connection, as if this process had died."""
        tx.run("UPDATE leases SET owner = NULL WHERE name = ? AND owner = ?", (name, self._me))
        self.clear_abandoned(tx)
        tx.after_commit(self._context.peers.ring)

    def clear_abandoned(self, tx: Transaction) -> None:
        for (name,) in tx.run("DELETE FROM leases WHERE owner IS NULL RETURNING name"):
            for session in self._directory.of_host(name):
                if session.machine and not session.blank:
                    self._directory.update(session, status="offline", blank=True)

    @hookimpl
    def store_changed(self) -> None:
        if self._store.one("SELECT 1 FROM leases WHERE owner IS NULL"):
            self._context.spawn(self._context.scheduler.retry(lambda: self._store.transact(self.clear_abandoned)))
