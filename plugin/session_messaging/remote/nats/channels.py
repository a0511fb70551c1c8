"""Letters between two machines arrive once and in order, whatever the server loses or repeats.

A letter is written in the transaction of its cause, and kept until a beat of its machine confirms it. Each names the
unconfirmed one before it, so the far side can tell a gap, and takes nothing past one.
"""

import asyncio

from session_messaging.remote.nats.wire import Envelope, Letter, write_letter
from session_messaging.runtime import Context

MAX_MACHINES = 200
#: A machine that leaves this many letters unconfirmed is not listened to, so it cannot fill the store with reports.
MAX_UNCONFIRMED = 10_000
_BATCH = 32


class Channels:
    """Methods that change something run inside `Store.write`."""

    def __init__(self, context: Context) -> None:
        self._store, self._peers, self._clock = context.store, context.peers, context.clock
        #: There may be letters to publish.
        self.written = asyncio.Event()
        #: This process holds the connection.
        self.leading = False

    def write(self, machine: str, letter: Letter) -> int:
        """Gives the letter's number. Numbers follow the clock, so they still rise after a store is deleted."""
        sql = "UPDATE nats_home SET last_letter = max(last_letter + 1, ?) RETURNING last_letter"
        [(number,)] = self._store.run(sql, (int(self._clock.now() * 1e6),))
        sql = "INSERT INTO nats_letters SELECT ?, name, ? FROM nats_machines WHERE name = ?"
        self._store.run(sql, (number, write_letter(letter), machine))
        self._store.after_commit(self.written.set if self.leading else self._peers.ring)
        return int(number)

    def unconfirmed(self, past: int, machine: str | None = None) -> list[tuple[int, str, bytes]]:
        """The next few letters after the number `past`: the number, the machine and the envelope of each."""
        rows = self._store.all(
            f"""SELECT number, machine, letter,
                (SELECT max(number) FROM nats_letters WHERE machine = this.machine AND number < this.number)
            FROM nats_letters AS this WHERE {"machine = :machine AND" if machine else ""} number > :past
            ORDER BY number LIMIT {_BATCH}""",
            {"past": past, "machine": machine},
        )
        envelope = b'{"number":%d,"after":%d,"letter":%b}'
        return [(number, to, envelope % (number, after or 0, letter)) for number, to, letter, after in rows]

    def oldest(self, machine: str) -> int | None:
        """The first letter that `machine` has not confirmed."""
        number: int | None = self._store.one("SELECT min(number) FROM nats_letters WHERE machine = ?", (machine,))
        return number

    def confirm(self, machine: str, number: int) -> None:
        self._store.run("DELETE FROM nats_letters WHERE machine = ? AND number <= ?", (machine, number))

    def meet(self, machine: str) -> bool:
        """Note that `machine` exists. False if there is no room for another."""
        sql = """INSERT INTO nats_machines (name, heard_at) SELECT ?1, ?2
            WHERE (SELECT count(*) FROM nats_machines WHERE name != ?1) < ?3
            ON CONFLICT DO UPDATE SET heard_at = ?2 RETURNING 1"""
        return bool(self._store.run(sql, (machine, self._clock.now(), MAX_MACHINES)))

    def take(self, machine: str, envelope: Envelope) -> bool:
        """Whether this is the next letter from `machine`, which then counts as taken."""
        sql = """UPDATE nats_machines SET taken = ?2 WHERE name = ?1 AND taken < ?2 AND taken >= ?3
            AND (SELECT count(*) FROM nats_letters WHERE machine = ?1) < ?4 RETURNING 1"""
        return self.meet(machine) and bool(
            self._store.run(sql, (machine, envelope.number, envelope.after, MAX_UNCONFIRMED))
        )

    def taken(self) -> dict[str, int]:
        """The last letter taken from each machine."""
        return dict(self._store.all("SELECT name, taken FROM nats_machines"))
