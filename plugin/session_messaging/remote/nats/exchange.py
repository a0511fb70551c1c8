"""What goes on while connected: letters out, beats out, and both in."""

import asyncio
import logging

from session_messaging.errors import Refusal
from session_messaging.remote.nats import wire
from session_messaging.remote.nats.arrivals import Arrivals
from session_messaging.remote.nats.channels import Channels
from session_messaging.remote.nats.presence import BEAT_SECONDS, Presence
from session_messaging.remote.nats.server import Server
from session_messaging.runtime import Context

#: Changes within this time share one beat.
_GATHER_SECONDS = 0.3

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

    async def run(self) -> None:
        """It ends only by raising."""
        await self._server.listen()
        if await self._server.holder() not in (None, self._presence.store_id):
            await self._check_name()
        await self._server.collect(self._presence.store_id)
        await self._store.write(self._store.run, "UPDATE nats_home SET connected = 1, problem = ''")
        self.settled = True
        async with asyncio.TaskGroup() as tasks:
            for work in (self._publish, self._beat, self._patrol, self._read):
                tasks.create_task(work())
            await self._server.watch()  # Here, or on Python 3.11 a failure would leave this task marked as cancelled.

    async def _check_name(self) -> None:
        """Another store had this name. If that one is still beating, the two would split the mail."""
        waits = [asyncio.create_task(each) for each in (self._hear_namesake(), self._clock.sleep(2 * BEAT_SECONDS))]
        try:
            done, _ = await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for wait in waits:
                wait.cancel()
        if waits[0] in done:
            text = f'Another home is connected as the machine "{self._name}". Give each its own "machine".'
            raise Refusal("nats_name_taken", text)

    async def _hear_namesake(self) -> None:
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

    async def _patrol(self) -> None:
        while True:
            await self._presence.expire()
            if self._arrivals.behind():
                await self._store.write(self._arrivals.catch_up)
            await self._clock.sleep(BEAT_SECONDS)
            if await self._server.holder() != self._presence.store_id:
                raise Refusal("nats_jetstream", "The server no longer keeps this machine's mail. It is set up again.")

    async def _read(self) -> None:
        async for topic, machine, payload in self._server.inbound():
            try:
                if machine == self._name:
                    continue
                if topic == "mail":
                    await self._store.write(self._arrivals.receive, machine, wire.read_envelope(payload))
                    continue
                if await self._presence.hear(machine, wire.read_beat(payload, self._name)):
                    self.news.set()
                if self._presence.stuck(machine):
                    self._stuck.add(machine)
                    self._channels.written.set()
            except wire.Malformed as error:
                if self._clock.now() - self._warned_at > 60:
                    self._warned_at = self._clock.now()
                    log.warning("Malformed input from the machine %s was dropped (%s).", machine, error)
