"""One connection to one NATS server: its subjects, and what went wrong in words that hold no secret."""

import asyncio
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Literal

import nats.errors
from nats.aio.msg import Msg
from nats.js.errors import APIError, ServiceUnavailableError

from session_messaging.api import Problem, Refusal
from session_messaging.remote.nats.client import SturdyClient, heed
from session_messaging.remote.nats.config import Config
from session_messaging.remote.nats.credentials import client_options
from session_messaging.remote.nats.stream import (
    NODES_DOWN,
    OPTIONAL_SUBJECTS,
    ROOT,
    STREAM,
    TIMEOUT_SECONDS,
    Stream,
    unreplicated,
)
from session_messaging.remote.nats.wire import MACHINE, MAX_PAYLOAD

_PING_SECONDS = 1


class Server:
    def __init__(self, name: str) -> None:
        self._name, self._client = name, SturdyClient()
        self.stream = Stream(self._client, name)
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
            raise await server._refusal(errors.exceptions[0], address) from None
        finally:
            await server._client.hang_up()

    async def listen(self) -> None:
        await self._subscribe(f"{ROOT}.beat.*")

    async def collect(self, store: str, process: str) -> None:
        """Start taking mail. A fresh consumer gets what an earlier one left unacknowledged at once, and in order."""
        await self.stream.delete_consumer()
        await self._subscribe(inbox := self._client.new_inbox())
        await self.stream.add_consumer(inbox, store, process)

    async def check_stream(self) -> None:
        """Set up the stream as a machine that connects would, without taking any mail."""
        consumer = await self.stream.consumer()
        if consumer is None:
            consumer = await self.stream.add_consumer(self._client.new_inbox(), store="", process="")
            await self.stream.delete_consumer()
        if consumer.lacks_replicas and not await self.stream.replicate():
            raise unreplicated()

    async def inbound(self) -> AsyncIterator[tuple[Literal["beat", "mail"], str, bytes]]:
        """What arrives, with the machine that its subject names. Mail is acknowledged when the next is asked for."""
        while True:
            message = await self._inbound.get()
            topic, _, machine = message.subject.rpartition(".")
            if MACHINE.fullmatch(machine) and topic in (f"{ROOT}.beat", f"{ROOT}.mail.{self._name}"):
                yield "beat" if topic == f"{ROOT}.beat" else "mail", machine, message.data
            if self.stream.is_acknowledgement(message.reply):
                await heed(self._client.publish(message.reply))

    async def beat(self, payload: bytes) -> None:
        await heed(self._client.publish(f"{ROOT}.beat.{self._name}", payload))

    async def mail(self, machine: str, payload: bytes) -> None:
        await heed(self._client.publish(f"{ROOT}.mail.{machine}.{self._name}", payload))

    async def watch(self) -> None:
        """Raises when the connection is lost, or is denied something that it needs."""
        await self._lost.wait()
        raise ConnectionError

    async def _open(self, config: Config, address: str) -> None:
        async def failed(error: Exception) -> None:
            if not _is_harmless(error):
                self._error = error
                self._lost.set()

        async def closed() -> None:
            self._lost.set()

        connecting = self._client.connect(
            address,
            name=f"{ROOT} {self._name}",
            inbox_prefix=f"_INBOX.{self._name}",
            error_cb=failed,
            closed_cb=closed,
            connect_timeout=TIMEOUT_SECONDS,
            allow_reconnect=False,
            max_reconnect_attempts=1,
            reconnect_time_wait=0,
            **client_options(config),
        )
        await heed(connecting)
        self._error = None
        self._lost.clear()
        if self._client.max_payload < MAX_PAYLOAD:
            raise Refusal("nats_payload", f"{address} carries less than 1 MB a message.", "Set its max_payload to 1MB.")

    async def _subscribe(self, subject: str) -> None:
        await heed(self._client.subscribe(subject, cb=self._inbound.put, pending_bytes_limit=32 * MAX_PAYLOAD))

    async def _refusal(self, error: BaseException, address: str) -> Problem:
        if isinstance(error, Problem):
            return error
        error = self._error or error
        if isinstance(error, nats.errors.TimeoutError) and await self._answers():
            return _nodes_down(address)
        return _explain(error, address)

    async def _answers(self) -> bool:
        with suppress(nats.errors.Error, OSError):
            await heed(self._client.flush(_PING_SECONDS))
            return True
        return False


def _is_harmless(error: Exception) -> bool:
    denied_an_option = any(subject.lower() in str(error).lower() for subject in OPTIONAL_SUBJECTS)
    return denied_an_option or isinstance(error, nats.errors.SlowConsumerError)


def _nodes_down(address: str) -> Refusal:
    cause = f"{address} answers, but the nodes of its cluster that keep the stream {STREAM} do not."
    return Refusal("nats_jetstream", cause, "Start the nodes that are down.")


def _explain(error: BaseException, address: str) -> Refusal:
    said = str(error).lower()
    if isinstance(error, ssl.SSLError | nats.errors.SecureConnWantedError):
        cause = getattr(error, "verify_message", None) or getattr(error, "reason", None) or "the server has no TLS"
        return Refusal("nats_tls", f"TLS with {address} failed ({cause}).", "Check caFile, certFile and the host name.")
    if "authoriz" in said or "authenticat" in said:
        return Refusal("nats_credentials", f"{address} rejected this machine's credentials.", "Check credentialsFile.")
    if "permissions violation" in said:
        return Refusal(
            "nats_permissions",
            f"{address} denies this machine a subject that it needs.",
            "Check its user's permissions, and machine.",
        )
    if isinstance(error, APIError) and error.err_code in NODES_DOWN:
        return _nodes_down(address)
    if isinstance(error, ServiceUnavailableError) and not error.err_code:
        return Refusal("nats_jetstream", f"JetStream is not available on {address}.", "Start the server with -js.")
    if isinstance(error, APIError):
        text = f"JetStream on {address} refused the stream {STREAM} (error {error.err_code})."
        return Refusal("nats_jetstream", text, "Check the account's limits, and the server's log.")
    if not isinstance(error, OSError | nats.errors.Error):  # Its text could quote anything.
        return Refusal(
            "nats_failed",
            f"The connection to {address} failed ({type(error).__name__}).",
            "Check the row's settings and files.",
        )
    cure = "Check the address, that the server runs, and whether it wants a certFile."
    return Refusal("nats_unreachable", f"{address} does not answer.", cure)
