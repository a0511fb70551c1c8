"""Mends for nats-py. Only this file uses its private members, for which `pyproject.toml` pins one version."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import TypeVar

from nats.aio.client import Client

T = TypeVar("T")

_NO_RESPONDERS = b"NATS/1.0 503\r\n\r\n"


class SturdyClient(Client):
    async def _process_msg(self, sid: int, subject: bytes, reply: bytes, data: bytes, headers: bytes) -> None:
        """The client stops reading for good at a broken header, or a subject that is not UTF-8, from any publisher."""
        subject, reply = (each.decode(errors="replace").encode() for each in (subject, reply))
        await super()._process_msg(sid, subject, reply, data, headers if headers == _NO_RESPONDERS else b"")

    async def hang_up(self) -> None:
        """A polite close may wait on a dead server, or fail halfway and leave its tasks running."""
        with suppress(OSError, TimeoutError):
            async with asyncio.timeout(1):
                await self.close()
        for subscription in self._subs.values():
            subscription._stop_processing()
        if writer := getattr(self._transport, "_io_writer", None):
            writer.transport.abort()


async def heed(call: Awaitable[T]) -> T:
    """The client can swallow a cancellation, which would leave a loop running after its row is switched off."""
    result = await call
    if (task := asyncio.current_task()) and task.cancelling():
        raise asyncio.CancelledError
    return result
