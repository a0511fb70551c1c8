"""What goes on while connected: letters out, beats out, and both in."""

import asyncio
import logging

from session_messaging.api import Context, Refusal
from session_messaging.remote.nats import wire
from session_messaging.remote.nats.arrivals import Arrivals
from session_messaging.remote.nats.channels import Channels
from session_messaging.remote.nats.departures import NAME_TAKEN
from session_messaging.remote.nats.presence import BEAT_SECONDS, Presence
from session_messaging.remote.nats.server import Server
from session_messaging.remote.nats.stream import Consumer, unreplicated

#: Changes within this time share one beat.
_GATHER_SECONDS = 0.3
_REPLICATE_SECONDS = 60.0

log = logging.getLogger(__name__)


class Exchange:
    def __init__(
        self, context: Context, name: str, channels: Channels, arrivals: Arrivals, presence: Presence, server: Server
    ) -> None:
        self._store, self._clock, self._name = context.store, context.clock, name
        self._channels, self._arrivals, self._presence, self._server = channels, arrivals, presence, server
        #: The next beat should come early.
        self.news = asyncio.Event()
        #: The connection got as far as working.
        self.settled = False
        self._stuck: set[str] = set()
        self._warned_at = 0.0

    async def run(self, *, contested: bool) -> None:
        """It ends only by raising. `contested` says that another home has been heard under this name before."""
        await self._server.listen()
        consumer = await self._earlier_consumer()
        if consumer and self._may_be_another_homes(consumer, contested):
            await self._check_name()
        await self._server.collect(self._presence.store_id, self._presence.process_id)
        await self._store.transact(self._presence.begin)
        self.settled = True
        async with asyncio.TaskGroup() as tasks:
            for work in (self._publish, self._beat, self._check_regularly, self._read, self._replicate):
                tasks.create_task(work())
            await self._server.watch()  # Here, or on Python 3.11 a failure would leave this task marked as cancelled.

    async def _earlier_consumer(self) -> Consumer | None:
        """One that gained its replicas later can be left without a leader for good when a node dies. It is replaced."""
        try:
            return await self._server.stream.consumer()
        except TimeoutError:
            await self._check_name()
            await self._server.stream.delete_consumer()
            return None

    def _may_be_another_homes(self, consumer: Consumer, contested: bool) -> bool:
        """A copy of this home has the same store id, so only its connection tells it from our own earlier process."""
        if consumer.process == self._presence.process_id:
            return False
        return consumer.store != self._presence.store_id or consumer.listening or contested

    async def _check_name(self) -> None:
        """If another home is still beating under this name, the two would split the mail."""
        waits = [asyncio.create_task(each) for each in (self._hear_same_name(), self._clock.sleep(2 * BEAT_SECONDS))]
        try:
            done, _ = await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for wait in waits:
                wait.cancel()
        if waits[0] in done:
            raise Refusal(
                NAME_TAKEN, f'Another home is connected as the machine "{self._name}".', 'Give each its own "machine".'
            )

    async def _hear_same_name(self) -> None:
        async for _, machine, _ in self._server.inbound():
            if machine == self._name:
                return

    async def _publish(self) -> None:
        """A new connection starts from the oldest unconfirmed letter, as the server may have lost any of them."""
        published = 0
        while True:
            self._channels.written.clear()
            while self._stuck:
                await self._send(0, self._stuck.pop())
            published = await self._send(published)
            await self._channels.written.wait()

    async def _send(self, past: int, only: str | None = None) -> int:
        while letters := self._channels.unconfirmed(past, only):
            for _, machine, envelope in letters:
                await self._server.mail(machine, envelope)
            past = letters[-1][0]
        return past

    async def _beat(self) -> None:
        while True:
            await self._server.beat(wire.encode(self._presence.beat()))
            await self._clock.wait(self.news, self._clock.now() + BEAT_SECONDS - _GATHER_SECONDS)
            await self._clock.sleep(_GATHER_SECONDS)
            self.news.clear()

    async def _check_regularly(self) -> None:
        while True:
            await self._presence.expire()
            if self._arrivals.behind():
                await self._store.transact(self._arrivals.catch_up)
            await self._clock.sleep(BEAT_SECONDS)
            consumer = await self._server.stream.consumer()
            if consumer is None or consumer.process != self._presence.process_id:
                raise Refusal(
                    "nats_jetstream", "The server no longer keeps this machine's mail.", "It is set up again."
                )

    async def _replicate(self) -> None:
        """The stream may be older than the cluster, or was created while a node was down."""
        stream, warned = self._server.stream, False
        while (consumer := await stream.consumer()) and consumer.lacks_replicas:
            if not await stream.replicate() and not warned:
                log.warning("%s", unreplicated())
                warned = True
            await self._clock.sleep(_REPLICATE_SECONDS)

    async def _read(self) -> None:
        async for topic, machine, payload in self._server.inbound():
            try:
                if machine == self._name:
                    continue
                if topic == "mail":
                    await self._store.transact(self._arrivals.receive, machine, wire.read_envelope(payload))
                    continue
                if await self._presence.hear(machine, wire.read_beat(payload, self._name)):
                    self.news.set()
                if await self._presence.stuck(machine):
                    self._stuck.add(machine)
                    self._channels.written.set()
            except wire.Malformed as error:
                if self._clock.now() - self._warned_at > 60:
                    self._warned_at = self._clock.now()
                    log.warning("Malformed input from the machine %s was dropped (%s).", machine, error)
