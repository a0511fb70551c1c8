"""The processes that share a store: who is alive, and a doorbell for each.

Every process listens on an owner-only socket (a named pipe on Windows) and connects to all the others. A byte means
"look in the store", and says nothing more. A closed connection means that the process is gone.
"""

import asyncio
import logging
import secrets
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from session_messaging.errors import StoreError
from session_messaging.store.database import Store
from session_messaging.store.migrations import migrate

_TABLES = [["CREATE TABLE processes (id TEXT PRIMARY KEY, address TEXT NOT NULL)"]]
#: The longest socket path that every system takes.
_MAX_ADDRESS_BYTES = 100
_RETRY_SECONDS = 1.0

log = logging.getLogger(__name__)


class _Link(asyncio.Protocol):
    def __init__(self, links: set["_Link"], wake: Callable[[], None]) -> None:
        self._links, self._wake = links, wake

    def connection_made(self, transport: Any) -> None:
        self.transport: asyncio.WriteTransport = transport
        self._links.add(self)

    def data_received(self, data: bytes) -> None:
        self._wake()

    def connection_lost(self, error: Exception | None) -> None:
        self._links.discard(self)
        self._wake()


class Peers:
    """This process among the others. `changed` is called when one of them rings or dies."""

    def __init__(self, store: Store, changed: Callable[[], None]) -> None:
        self.id = secrets.token_hex(6)
        self._store, self._changed = store, changed
        self._links: set[_Link] = set()
        self._known: dict[str, _Link] = {}
        self._stirred = asyncio.Event()
        self._servers: list[Any] = []
        self._task: asyncio.Task[None] | None = None

    async def start(self) -> None:
        await migrate(self._store, "processes", _TABLES)
        loop: Any = asyncio.get_running_loop()
        if sys.platform == "win32":
            self._address = rf"\\.\pipe\session-messaging-{self.id}"
            self._servers = await loop.start_serving_pipe(self._link, self._address)
        else:
            self._address = str(self._store.folder.resolve() / f"{self.id}.sock")
            if len(self._address.encode()) > _MAX_ADDRESS_BYTES:
                self._address = str(Path(tempfile.gettempdir(), f"session-messaging-{self.id}.sock"))
            self._servers = [await loop.create_unix_server(self._link, self._address)]
            Path(self._address).chmod(0o600)
        await self._store.write(self._store.run, "INSERT INTO processes VALUES (?, ?)", (self.id, self._address))
        await self._call_roll()
        self._task = asyncio.create_task(self._listen())

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
        if self._servers:
            with suppress(StoreError):  # The next process to find the socket gone does it.
                await self._bury(self.id, self._address)
        for server in self._servers:
            server.close()
        for link in list(self._links):
            link.transport.abort()

    def ring(self) -> None:
        """Tell the other processes to look in the store."""
        for link in self._known.values():
            if link in self._links and not link.transport.get_write_buffer_size():
                link.transport.write(b"!")

    def _link(self) -> _Link:
        return _Link(self._links, self._stirred.set)

    async def _listen(self) -> None:
        while True:
            await self._stirred.wait()
            self._stirred.clear()
            try:
                await self._call_roll()
                self._changed()
            except (StoreError, OSError) as error:
                log.warning("Cannot check on the other processes: %s", error)
                await asyncio.sleep(_RETRY_SECONDS)
                self._stirred.set()

    async def _call_roll(self) -> None:
        """Connect to every registered process that is not connected. One that does not answer is dead."""
        loop: Any = asyncio.get_running_loop()
        connect = loop.create_pipe_connection if sys.platform == "win32" else loop.create_unix_connection
        self._known = {peer: link for peer, link in self._known.items() if link in self._links}
        for peer, address in self._store.all("SELECT id, address FROM processes WHERE id != ?", (self.id,)):
            if peer not in self._known:
                try:
                    transport, self._known[peer] = await connect(self._link, address)
                except (ConnectionError, FileNotFoundError):
                    await self._bury(peer, address)
                else:
                    transport.write(b"!")  # For whatever was committed before this link existed.

    async def _bury(self, peer: str, address: str) -> None:
        """Foreign keys release whatever the process owned."""
        if sys.platform != "win32":
            Path(address).unlink(missing_ok=True)
        await self._store.write(self._store.run, "DELETE FROM processes WHERE id = ?", (peer,))
