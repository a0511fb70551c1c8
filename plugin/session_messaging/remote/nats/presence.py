"""Beats: what this machine announces, and what it makes of the others'. It lasts as long as one connection."""

from hashlib import blake2b

from attrs import define, field

from session_messaging.messaging.framing import DAY
from session_messaging.messaging.upkeep import KEEP_DAYS
from session_messaging.remote.nats import wire
from session_messaging.remote.nats.channels import Channels
from session_messaging.remote.nats.departures import Departures
from session_messaging.remote.nats.roster import Roster
from session_messaging.runtime import Context

BEAT_SECONDS = 5.0
#: Noticed at the next beat of our own, so a dead machine shows as offline within 25 s.
SILENCE_SECONDS = 20.0


@define
class _Machine:
    """One that is online."""

    heard_at: float
    saved_at: float = 0
    store: str = ""
    roster: str = ""
    sessions: frozenset[wire.Listed] = field(factory=frozenset)
    #: The oldest letter that it has not confirmed, and since when that has been so.
    owed: tuple[int | None, float] = (None, 0)


class Presence:
    def __init__(self, context: Context, name: str, channels: Channels, roster: Roster, departures: Departures) -> None:
        self._store, self._clock, self._name = context.store, context.clock, name
        self._channels, self._roster, self._departures = channels, roster, departures
        self._machines: dict[str, _Machine] = {}
        self._announced, self._wanted = "", False
        self._since = self._clock.now()
        self.store_id: str = self._store.one("SELECT store FROM nats_home")

    def beat(self) -> wire.Beat:
        sessions = self._roster.ours()
        digest = blake2b(wire.encode(sessions), digest_size=8).hexdigest()
        whole = self._wanted or digest != self._announced
        self._announced, self._wanted = digest, False
        taken = self._channels.taken()
        heard = {name: wire.Heard(taken[name], each.roster) for name, each in self._machines.items() if name in taken}
        return wire.Beat(self.store_id, digest, heard, sessions if whole else None)

    async def hear(self, name: str, beat: wire.Beat) -> bool:
        """Says whether our next beat should come early, because one side lacks the other's sessions."""
        now, heard, oldest = self._clock.now(), beat.heard[self._name], self._channels.oldest(name)
        machine = self._machines.setdefault(name, _Machine(now))
        machine.heard_at = now
        news = beat.store != machine.store or (beat.sessions is not None and beat.roster != machine.roster)
        if news or (oldest and oldest <= heard.letter) or now - machine.saved_at > DAY:
            if not await self._store.write(self._record, name, beat, machine.sessions):
                self._machines.pop(name, None)
                return False
            machine.saved_at, machine.store = now, beat.store
            if beat.sessions is not None:
                machine.roster, machine.sessions = beat.roster, frozenset(beat.sessions)
        self._wanted |= heard.roster != self._announced
        return self._wanted or beat.roster != machine.roster

    def stuck(self, name: str) -> bool:
        """Whether a machine that is online has left a letter unconfirmed for so long that it must have been lost."""
        if (machine := self._machines.get(name)) is None:
            return False
        oldest, now = self._channels.oldest(name), self._clock.now()
        stuck = oldest is not None and oldest == machine.owed[0] and now - machine.owed[1] > BEAT_SECONDS / 2
        if stuck or oldest != machine.owed[0]:
            machine.owed = (oldest, now)
        return stuck

    async def expire(self) -> None:
        now = self._clock.now()
        self._machines = {name: each for name, each in self._machines.items() if now - each.heard_at < SILENCE_SECONDS}
        if silent := self._roster.online() - self._machines.keys():
            await self._store.write(self._roster.silence, silent)
        if now - self._since > SILENCE_SECONDS:  # Until then, it may be this machine that was away.
            sql = (
                "SELECT name FROM nats_machines WHERE heard_at < ? AND name NOT IN (SELECT machine FROM nats_arrivals)"
            )
            for (name,) in self._store.all(sql, (now - KEEP_DAYS * DAY,)):
                await self._store.write(self._roster.forget, name)

    def _record(self, name: str, beat: wire.Beat, unchanged: frozenset[wire.Listed]) -> bool:
        if not self._channels.meet(name):
            return False
        if self._store.one("SELECT store != ? FROM nats_machines WHERE name = ?", (beat.store, name)):
            self._departures.write_off(name)
        self._store.run("UPDATE nats_machines SET store = ? WHERE name = ?", (beat.store, name))
        self._channels.confirm(name, beat.heard[self._name].letter)
        if beat.sessions is not None:
            self._roster.show(name, beat.sessions, unchanged)
        return True
