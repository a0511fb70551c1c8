"""The live connection of one published session: the hub rings on it, and hears that the session is there."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import socketio  # type: ignore[import-untyped]

from session_messaging.remote.hapi.client import MAX_ANSWER_BYTES, TIMEOUT_SECONDS, Hub
from session_messaging.remote.hapi.wire import dig, whole

_NAMESPACE = "/cli"
_FAULTS = (socketio.exceptions.SocketIOError, aiohttp.ClientError, OSError, ValueError, TypeError, KeyError)
_GOODBYE_SECONDS = 0.2
#: The library logs whole packets, the token among them. This logger is outside the tree that applications configure.
_SILENT = logging.Logger("hapi.socket", logging.CRITICAL + 1)


class Connection:
    """`on_message` is given the place of each new message, and `dropped` is called when the connection ends."""

    def __init__(self, hub: Hub, key: str, on_message: Callable[[int], None], dropped: Callable[[], None]) -> None:
        self._hub, self._key, self._on_message, self._dropped = hub, key, on_message, dropped
        self._socket: Any = None

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        """Raises `HubError` when the connection cannot be made, or fails inside the block."""
        url, token = self._hub.access.url, self._hub.access.token
        socket = socketio.AsyncClient(
            reconnection=False,
            handle_sigint=False,
            logger=_SILENT,
            engineio_logger=_SILENT,
            http_session=self._hub.http,
            websocket_extra_options={"max_msg_size": MAX_ANSWER_BYTES},
        )
        socket.on("update", self._update, _NAMESPACE)
        socket.on("disconnect", lambda *_: self._dropped(), _NAMESPACE)
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                await socket.connect(
                    url,
                    auth={"token": token, "clientType": "session-scoped", "sessionId": self._key},
                    transports=["websocket"],
                    namespaces=[_NAMESPACE],
                    socketio_path=f"{urlsplit(url).path}/socket.io",
                    wait_timeout=TIMEOUT_SECONDS,
                )
            _raise_if_cancelled()
            self._socket = socket
            yield
        except _FAULTS as error:
            raise self._hub.unavailable(f"keeps no live connection ({type(error).__name__})") from None
        finally:
            self._socket = None
            await _hang_up(socket)

    async def tell(self, event: str, **facts: object) -> None:
        """Lost if the connection is down."""
        if self._socket:
            with suppress(socketio.exceptions.BadNamespaceError):
                await self._socket.emit(event, {"sid": self._key, **facts}, _NAMESPACE)

    async def confirm(self) -> None:
        """Wait until the hub has heard all that it was told. This is how a dead connection is noticed."""
        await self._socket.call("ping", namespace=_NAMESPACE, timeout=TIMEOUT_SECONDS)
        _raise_if_cancelled()

    def _update(self, update: object = None, *_: object) -> None:
        if dig(update, "body", "t") == "new-message" and (seq := whole(update, "body", "message", "seq")):
            self._on_message(seq)


async def _hang_up(socket: Any) -> None:
    """A reload waits for this, so a hub that has stopped answering gets only a moment."""
    try:
        with suppress(*_FAULTS):
            async with asyncio.timeout(_GOODBYE_SECONDS):
                await socket.disconnect()
    finally:
        for task in filter(None, (socket.eio.read_loop_task, socket.eio.write_loop_task)):
            task.cancel()
    _raise_if_cancelled()


def _raise_if_cancelled() -> None:
    """The socket library can swallow one, and switching the row off would then wait for ever."""
    if (task := asyncio.current_task()) and task.cancelling():
        raise asyncio.CancelledError
