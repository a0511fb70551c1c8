"""Beats: what this machine announces, and what it makes of the others'. It lasts as long as one connection."""

from hashlib import blake2b

from attrs import define, field

from session_messaging.api import DAY, KEEP_DAYS, Context, Transaction
from session_messaging.remote.nats import wire
from session_messaging.remote.nats.channels import Channels
from session_messaging.remote.nats.departures import Departures
from session_messaging.remote.nats.sessions import SessionLists

BEAT_SECONDS = 5.0
#: Noticed at the next beat of our own, so a dead machine shows as offline within 25 s.
SILENCE_SECONDS = 20.0
#: A letter is repeated about once a beat. After this many repeats, senders are told.
PATIENT_REPEATS = 12


@define
class _Machine:
    """One that is online."""

    heard_at: float
    saved_at: float = 0
    store: str = ""
    process: str = ""
    roster: str = ""
    sessions: frozenset[wire.Listed] = field(factory=frozenset)
    #: The oldest letter that it has not confirmed, and since when that has been so.
    owed: tuple[int | None, float] = (None, 0)
    #: How often that letter has been repeated.
    repeats: int = 0


class Presence:
    def __init__(
        self, context: Context, name: str, channels: Channels, lists: SessionLists, departures: Departures
    ) -> None:
        self._store, self._clock, self._name = context.store, context.clock, name
        self._channels, self._lists, self._departures = channels, lists, departures
        self._machines: dict[str, _Machine] = {}
        self._announced, self._wanted = "", False
        self._connected_at = self._clock.now()
        self.store_id: str = self._store.one("SELECT store FROM nats_home")
        self.process_id = context.peers.id

    def begin(self, tx: Transaction) -> None:
        """The connection works. A machine need not be online to be asked about our mail."""
        tx.run("UPDATE nats_home SET connected = 1, problem = '', problem_code = ''")
        for (name,) in self._store.all("SELECT name FROM nats_machines"):
            self._departures.inquire(tx, name)

    def beat(self) -> wire.Beat:
        sessions = self._lists.ours()
        digest = blake2b(wire.encode(sessions), digest_size=8).hexdigest()
        whole = self._wanted or digest != self._announced
        self._announced, self._wanted = digest, False
        taken = self._channels.taken()
        heard = {name: wire.Heard(taken[name], each.roster) for name, each in self._machines.items() if name in taken}
        return wire.Beat(self.store_id, digest, heard, sessions if whole else None, self.process_id)

    async def hear(self, name: str, beat: wire.Beat) -> bool:
        """Says whether our next beat should come early, because one side lacks the other's sessions."""
        now, heard = self._clock.now(), beat.heard[self._name]
        machine = self._machines.setdefault(name, _Machine(now))
        machine.heard_at = now
        restarted = (beat.store, beat.process) != (machine.store, machine.process)
        new_roster = beat.sessions is not None and beat.roster != machine.roster
        if restarted or new_roster or self._channels.awaits(name, heard.letter) or now - machine.saved_at > DAY:
            if not await self._store.transact(self._record, name, beat, machine.sessions, restarted=restarted):
                self._machines.pop(name, None)
                return False
            machine.saved_at, machine.store, machine.process = now, beat.store, beat.process
            if beat.sessions is not None:
                machine.roster, machine.sessions = beat.roster, frozenset(beat.sessions)
        self._wanted |= heard.roster != self._announced
        return self._wanted or beat.roster != machine.roster

    async def stuck(self, name: str) -> bool:
        """Whether a machine that is online has left a letter unconfirmed for so long that it must have been lost."""
        if (machine := self._machines.get(name)) is None:
            return False
        oldest, now = self._channels.oldest(name), self._clock.now()
        stuck = oldest is not None and oldest == machine.owed[0] and self._since(machine.owed[1]) > BEAT_SECONDS / 2
        if stuck or oldest != machine.owed[0]:
            machine.owed = (oldest, now)
            machine.repeats = machine.repeats + 1 if stuck else 0
        if stuck and machine.repeats >= PATIENT_REPEATS:
            await self._store.transact(self._departures.warn_ignored, name)
        return stuck

    async def expire(self) -> None:
        now = self._clock.now()
        self._machines = {
            name: each for name, each in self._machines.items() if self._since(each.heard_at) < SILENCE_SECONDS
        }
        if silent := self._lists.online() - self._machines.keys():
            await self._store.transact(self._lists.silence, silent)
        if now - self._connected_at > SILENCE_SECONDS:  # Until then, it may be this machine that was away.
            sql = "SELECT name FROM nats_machines WHERE heard_at < ?"
            for (name,) in self._store.all(sql, (now - KEEP_DAYS * DAY,)):
                await self._store.transact(self._abandon, name)

    def _since(self, moment: float) -> float:
        """Seconds. A clock that was put back counts as time gone by, or a wait would last until it had caught up."""
        return abs(self._clock.now() - moment)

    def _abandon(self, tx: Transaction, name: str) -> None:
        """A machine is remembered for as long as mail from it is unread here."""
        self._departures.give_up(tx, name)
        if not self._store.one("SELECT 1 FROM nats_arrivals WHERE machine = ?", (name,)):
            self._lists.forget(tx, name)

    def _record(
        self, tx: Transaction, name: str, beat: wire.Beat, unchanged: frozenset[wire.Listed], *, restarted: bool
    ) -> bool:
        if not self._channels.meet(tx, name):
            return False
        if self._store.one("SELECT store != ? FROM nats_machines WHERE name = ?", (beat.store, name)):
            self._departures.fail_confirmed(tx, name)
            tx.run("UPDATE nats_machines SET taken = 0 WHERE name = ?", (name,))
        tx.run("UPDATE nats_machines SET store = ? WHERE name = ?", (beat.store, name))
        self._channels.confirm(tx, name, beat.heard[self._name].letter)
        if restarted:
            self._departures.inquire(tx, name)
        if beat.sessions is not None:
            self._lists.show(tx, name, beat.sessions, unchanged)
        return True
