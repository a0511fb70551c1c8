"""The processes that share a store: which are alive, and how to wake them.

Each process holds a lock on a file of its own, and stays connected to the doorbell of every other. When a connection
ends, the lock tells whether that process is dead. If the lock's file was deleted, the doorbell alone tells.
"""

import asyncio
import logging
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from session_messaging.errors import StoreError
from session_messaging.store import doorbell
from session_messaging.store.database import Store
from session_messaging.store.locks import Lock, hold, look_at
from session_messaging.store.migrations import migrate
from session_messaging.timing import Backoff

_TABLES = [
    ["CREATE TABLE processes (id TEXT PRIMARY KEY, address TEXT NOT NULL)"],
    ["ALTER TABLE processes ADD COLUMN port INTEGER"],
]

log = logging.getLogger(__name__)


class Peers:
    """This process among the others. `changed` is called when one of them rings or dies."""

    def __init__(self, store: Store, changed: Callable[[], None]) -> None:
        self.id = secrets.token_hex(6)
        self._store, self._changed = store, changed
        self._folder = store.folder.resolve()
        self._store_number = store.path.stat().st_ino
        self._lock: BinaryIO | None = None
        self._doorbell: doorbell.Doorbell | None = None
        self._listener: asyncio.Task[None] | None = None
        self._watchers: dict[str, asyncio.Task[None]] = {}
        self._connections: set[socket.socket] = set()
        self._look_again = asyncio.Event()

    async def start(self) -> None:
        """On return, dead processes have been removed and live ones can be rung."""
        await migrate(self._store, "processes", _TABLES)
        try:
            self._doorbell = doorbell.Doorbell(
                self._socket_file(self.id), self._password(self.id), self._look_again.set
            )
            await self._store.write(self._register)
        except OSError as error:
            text = f"This process cannot join the others that use {self._store.path}: {error}."
            cure = "Check that it may write to that folder and listen on 127.0.0.1."
            raise StoreError("store_unwritable", text, cure) from error
        for tried in self._watch_newcomers():
            await tried.wait()
        self._listener = asyncio.create_task(self._listen())

    async def close(self) -> None:
        tasks = [task for task in (self._listener, *self._watchers.values()) if task]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        if self._lock:
            self._lock.close()
        if self._doorbell:
            with suppress(StoreError):  # Then another process finds the lock free, and does it.
                await self._store.write(self._remove, self.id)
            await self._doorbell.close()

    def ring(self) -> None:
        """Tell the other processes to look in the store."""
        for connection in self._connections:
            doorbell.ring(connection)

    def running(self) -> list[str]:
        """The ids of all the processes, this one included."""
        return [key for (key,) in self._store.all("SELECT id FROM processes")]

    async def _listen(self) -> None:
        backoff = Backoff(longest=1)
        while True:
            await self._look_again.wait()
            self._look_again.clear()
            try:
                if not self._store.one("SELECT 1 FROM processes WHERE id = ?", (self.id,)):
                    await self._store.write(self._register)
                    self.ring()
                self._watch_newcomers()
                self._changed()
            except (StoreError, OSError) as error:
                log.warning("Cannot check on the other processes: %s", error)
                await asyncio.sleep(backoff.seconds)
                backoff.grow()
                self._look_again.set()

    def _watch_newcomers(self) -> list[asyncio.Event]:
        """Gives an event for each, which is set after the first attempt to reach it."""
        attempts = []
        for peer, port in self._store.all("SELECT id, port FROM processes WHERE id != ?", (self.id,)):
            if peer not in self._watchers:
                attempts.append(tried := asyncio.Event())
                self._watchers[peer] = asyncio.create_task(self._watch(peer, port, tried))
        return attempts

    async def _watch(self, peer: str, port: int | None, tried: asyncio.Event) -> None:
        """Until the process is dead. While it is alive and out of reach, each attempt stands in for its rings."""
        backoff = Backoff(first=0.01, longest=1)
        while True:
            try:
                if look_at(self._lock_file(peer)) is not Lock.FREE:
                    await self._stay_connected(peer, port, tried)
                if await self._store.write(self._remove_unless_locked, peer):
                    del self._watchers[peer]
                    return
            except (StoreError, OSError) as error:
                log.warning("Cannot check on another process: %r", error)
            finally:
                tried.set()
                self._look_again.set()
            await asyncio.sleep(backoff.seconds)
            backoff.grow()

    async def _stay_connected(self, peer: str, port: int | None, tried: asyncio.Event) -> None:
        if connection := await doorbell.connect(self._socket_file(peer), port, self._password(peer)):
            self._connections.add(connection)
            tried.set()
            try:
                with suppress(ConnectionError):  # Whatever answers is another program, on a port that became free.
                    await asyncio.get_running_loop().sock_recv(connection, 1)
            finally:
                self._connections.remove(connection)
                connection.close()

    def _register(self) -> None:
        """A write, as is the verdict on a lock, so that nobody judges the file between its creation and its lock."""
        assert self._doorbell
        if self._lock:
            self._lock.close()
        self._lock = hold(self._lock_file(self.id))
        row = (self.id, str(self._socket_file(self.id)), self._doorbell.port)
        self._store.run("INSERT INTO processes VALUES (?, ?, ?)", row)

    def _remove_unless_locked(self, peer: str) -> bool:
        if look_at(self._lock_file(peer)) is Lock.HELD:
            return False
        self._remove(peer)
        return True

    def _remove(self, peer: str) -> None:
        """Foreign keys release whatever the process owned."""
        self._store.run("DELETE FROM processes WHERE id = ?", (peer,))
        for file in (self._lock_file(peer), self._socket_file(peer)):
            with suppress(OSError):
                file.unlink()

    def _password(self, peer: str) -> bytes:
        """Only the store tells an id. With the file's number, a copy of the store cannot reach this one's processes."""
        return f"{peer} {self._store_number}\n".encode()

    def _lock_file(self, peer: str) -> Path:
        return self._folder / f"{peer}.lock"

    def _socket_file(self, peer: str) -> Path:
        return self._folder / f"{peer}.sock"
