"""One connection to one NATS server: subjects, the stream, and what went wrong in words that hold no secret."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager, suppress
from typing import Literal, TypeVar

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js import api
from nats.js.errors import APIError, NotFoundError, ServiceUnavailableError

from session_messaging.errors import Refusal
from session_messaging.messaging.framing import DAY
from session_messaging.remote.nats.config import Config
from session_messaging.remote.nats.credentials import client_options
from session_messaging.remote.nats.wire import MACHINE, MAX_PAYLOAD

T = TypeVar("T")

STREAM = "SESSION_MESSAGING"
_ROOT = "session-messaging"
_TIMEOUT_SECONDS = 5
_NO_RESPONDERS = b"NATS/1.0 503\r\n\r\n"
_STREAM = api.StreamConfig(
    name=STREAM,
    subjects=[f"{_ROOT}.mail.*.*"],
    retention=api.RetentionPolicy.WORK_QUEUE,
    max_age=7 * DAY,
    max_msgs_per_subject=10_000,
)


class _Client(Client):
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


class Server:
    def __init__(self, name: str) -> None:
        self._name, self._client = name, _Client()
        self._jetstream = self._client.jetstream(timeout=_TIMEOUT_SECONDS)
        self._inbound: asyncio.Queue[Msg] = asyncio.Queue(1)
        self._lost = asyncio.Event()
        self._error: BaseException | None = None

    @classmethod
    @asynccontextmanager
    async def connect(cls, config: Config, address: str) -> AsyncIterator["Server"]:
        """However the connection fails, now or later, the result is a `Refusal` with the cause and the cure."""
        server = cls(config.name)
        try:
            await server._open(config, address)
            yield server
        except* Exception as errors:
            first = errors.exceptions[0]
            raise first if isinstance(first, Refusal) else _explain(server._error or first, address) from None
        finally:
            await server._client.hang_up()

    async def holder(self) -> str | None:
        """The store that last took this machine's mail. Asking also shows that the server still answers."""
        try:
            consumer: api.ConsumerInfo = await _heed(self._jetstream.consumer_info(STREAM, self._name))
        except NotFoundError:
            return None
        return consumer.config.description

    async def listen(self) -> None:
        await self._subscribe(f"{_ROOT}.beat.*")

    async def collect(self, store: str) -> None:
        """Start taking mail. A fresh consumer gets what an earlier one left unacknowledged at once, and in order."""
        with suppress(NotFoundError):
            await _heed(self._jetstream.delete_consumer(STREAM, self._name))
        await self._subscribe(inbox := self._client.new_inbox())
        consumer = api.ConsumerConfig(
            name=self._name,
            durable_name=self._name,
            description=store,
            filter_subject=f"{_ROOT}.mail.{self._name}.*",
            deliver_subject=inbox,
            max_ack_pending=16,
        )
        try:
            await _heed(self._jetstream.add_consumer(STREAM, consumer))
        except NotFoundError:
            await _heed(self._jetstream.add_stream(_STREAM))
            await _heed(self._jetstream.add_consumer(STREAM, consumer))

    async def inbound(self) -> AsyncIterator[tuple[Literal["beat", "mail"], str, bytes]]:
        """What arrives, with the machine that its subject names. Mail is acknowledged when the next is asked for."""
        while True:
            message = await self._inbound.get()
            topic, _, machine = message.subject.rpartition(".")
            if MACHINE.fullmatch(machine) and topic in (f"{_ROOT}.beat", f"{_ROOT}.mail.{self._name}"):
                yield "beat" if topic == f"{_ROOT}.beat" else "mail", machine, message.data
            if message.reply.startswith(f"$JS.ACK.{STREAM}.{self._name}."):
                await _heed(self._client.publish(message.reply))

    async def beat(self, payload: bytes) -> None:
        await _heed(self._client.publish(f"{_ROOT}.beat.{self._name}", payload))

    async def mail(self, machine: str, payload: bytes) -> None:
        await _heed(self._client.publish(f"{_ROOT}.mail.{machine}.{self._name}", payload))

    async def watch(self) -> None:
        """Raises when the connection is lost, or is denied something that it needs."""
        await self._lost.wait()
        raise ConnectionError

    async def _open(self, config: Config, address: str) -> None:
        async def failed(error: Exception) -> None:
            if not isinstance(error, nats.errors.SlowConsumerError):
                self._error = error
                self._lost.set()

        async def closed() -> None:
            self._lost.set()

        connecting = self._client.connect(
            address,
            name=f"{_ROOT} {self._name}",
            inbox_prefix=f"_INBOX.{self._name}",
            error_cb=failed,
            closed_cb=closed,
            connect_timeout=_TIMEOUT_SECONDS,
            allow_reconnect=False,
            max_reconnect_attempts=1,
            reconnect_time_wait=0,
            **client_options(config),
        )
        await _heed(connecting)
        self._error = None
        self._lost.clear()
        if self._client.max_payload < MAX_PAYLOAD:
            raise Refusal("nats_payload", f"{address} carries less than 1 MB a message. Set its max_payload to 1MB.")

    async def _subscribe(self, subject: str) -> None:
        await _heed(self._client.subscribe(subject, cb=self._inbound.put, pending_bytes_limit=32 * MAX_PAYLOAD))


async def _heed(call: Awaitable[T]) -> T:
    """The client can swallow a cancellation, which would leave a loop running after its row is switched off."""
    result = await call
    if (task := asyncio.current_task()) and task.cancelling():
        raise asyncio.CancelledError
    return result


def _explain(error: BaseException, address: str) -> Refusal:
    said = str(error).lower()
    if isinstance(error, ssl.SSLError | nats.errors.SecureConnWantedError):
        cause = getattr(error, "verify_message", None) or getattr(error, "reason", None) or "the server has no TLS"
        return Refusal("nats_tls", f"TLS with {address} failed ({cause}). Check caFile, certFile and the host name.")
    if "authoriz" in said or "authenticat" in said:
        return Refusal("nats_credentials", f"{address} rejected this machine's credentials. Check credentialsFile.")
    if "permissions violation" in said:
        text = f"{address} denies this machine a subject that it needs. Check its user's permissions, and machine."
        return Refusal("nats_permissions", text)
    if isinstance(error, ServiceUnavailableError):
        return Refusal("nats_jetstream", f"JetStream is not available on {address}. Start the server with -js.")
    if isinstance(error, APIError):
        text = f"JetStream on {address} refused the stream {STREAM} (error {error.err_code}). See the server's log."
        return Refusal("nats_jetstream", text)
    if not isinstance(error, OSError | nats.errors.Error):  # Its text could quote anything.
        text = f"The connection to {address} failed ({type(error).__name__}). Check the row's settings and files."
        return Refusal("nats_failed", text)
    cure = "Check the address, that the server runs, and whether it wants a certFile."
    return Refusal("nats_unreachable", f"{address} does not answer. {cure}")
