"""How one process wakes another. A byte means "look in the store", and says nothing more.

A process listens in two places. Its socket file, on Unix, is reached from any container that has the store's folder.
Its loopback port is reached on Windows too, and when the file was deleted or its path is too long for a socket.
Anyone on the machine can connect to a port, so a caller there must begin with a password.
"""

import asyncio
import hmac
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

#: Connections that have not given the password yet. Past this, the oldest is cut off.
MAX_STRANGERS = 32
_LOOPBACK = "127.0.0.1"
_CONNECT_SECONDS = 5.0
_RETRY_SECONDS = 0.1


class Doorbell:
    """Listens from the start, and calls `rung` when a process connects or rings."""

    def __init__(self, file: Path, password: bytes, rung: Callable[[], None]) -> None:
        self.port: int | None = None
        self._password, self._rung = password, rung
        self._tasks: set[asyncio.Task[None]] = set()
        self._strangers: dict[socket.socket, asyncio.Task[None]] = {}
        if sys.platform != "win32":
            with suppress(OSError):
                listener = socket.create_server(str(file), family=socket.AF_UNIX, backlog=socket.SOMAXCONN)
                self._accept_from(listener, trusted=True)
                file.chmod(0o600)
        try:
            listener = _listen_on_port()
        except OSError:
            if not self._tasks:
                raise
        else:
            self.port = listener.getsockname()[1]
            self._accept_from(listener, trusted=False)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _accept_from(self, listener: socket.socket, *, trusted: bool) -> None:
        self._own(listener, asyncio.create_task(self._accept(listener, trusted=trusted)))

    def _own(self, connection: socket.socket, task: asyncio.Task[None]) -> None:
        """The socket closes when its task ends, even if the task was cancelled before it began."""
        self._tasks.add(task)
        task.add_done_callback(partial(self._release, connection))

    def _release(self, connection: socket.socket, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        self._strangers.pop(connection, None)
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)  # A forked child may have a copy, which would keep it open.
        connection.close()

    async def _accept(self, listener: socket.socket, *, trusted: bool) -> None:
        """Not asyncio's server, which on Windows stops listening for good when one caller hangs up early."""
        listener.setblocking(False)
        while True:
            try:
                connection, _ = await asyncio.get_running_loop().sock_accept(listener)
            except OSError:
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            task = asyncio.create_task(self._hear(connection))
            self._own(connection, task)
            if not trusted:
                self._strangers[connection] = task
            await asyncio.sleep(0)  # A password that has already arrived is read now.
            if len(self._strangers) > MAX_STRANGERS:
                next(iter(self._strangers.values())).cancel()

    async def _hear(self, connection: socket.socket) -> None:
        receive = partial(asyncio.get_running_loop().sock_recv, connection)
        with suppress(OSError):
            if connection in self._strangers:
                if not hmac.compare_digest(await receive(len(self._password)), self._password):
                    return
                del self._strangers[connection]
                self._rung()
            while await receive(4096):
                self._rung()


async def connect(file: Path, port: int | None, password: bytes) -> socket.socket | None:
    """Connect to a `Doorbell`, which rings it. None if nothing listens there.

    A doorbell never writes, and hangs up only as it closes or on a wrong password.
    """
    async with asyncio.timeout(_CONNECT_SECONDS):
        if sys.platform != "win32":
            with suppress(OSError):
                return await _connect(socket.AF_UNIX, str(file), password)
        if port:
            with suppress(ConnectionError):
                return await _connect(socket.AF_INET, (_LOOPBACK, port), password)
    return None


def ring(connection: socket.socket) -> None:
    with suppress(OSError):  # Either the other end is gone, or it has unread rings already.
        connection.send(b"!")


async def _connect(family: int, address: str | tuple[str, int], password: bytes) -> socket.socket:
    connection = socket.socket(family)
    try:
        connection.setblocking(False)
        if family == socket.AF_INET:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        await asyncio.get_running_loop().sock_connect(connection, address)
        connection.send(password)
    except BaseException:
        connection.close()
        raise
    return connection


def _listen_on_port() -> socket.socket:
    return socket.create_server((_LOOPBACK, 0), backlog=socket.SOMAXCONN)
