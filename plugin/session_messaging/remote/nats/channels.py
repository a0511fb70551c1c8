"""Letters between two machines arrive once and in order, whatever the server loses or repeats.

A letter is written in the transaction of its cause, and kept until a beat of its machine confirms it. Each names the
unconfirmed one before it, so the far side can tell a gap, and takes nothing past one.

A store may be restored, copied or replaced, and a clock may be wrong. So numbers from different sources are never
compared: the far side remembers which ones it took, and confirms a letter by its exact number.
"""

import asyncio
import secrets

from session_messaging.api import Context, Transaction
from session_messaging.remote.nats.wire import Envelope, Inquiry, Letter, write_letter

MAX_MACHINES = 200
#: A machine that leaves this many letters unconfirmed is not listened to, so it cannot fill the store with reports.
MAX_UNCONFIRMED = 10_000
#: For each machine. It is more than a sender leaves unconfirmed.
MAX_REMEMBERED = 3 * MAX_UNCONFIRMED
_BATCH = 32
_LONGEST_STEP = 1 << 20


class Channels:
    def __init__(self, context: Context) -> None:
        self._store, self._peers, self._clock = context.store, context.peers, context.clock
        #: There may be letters to publish.
        self.written = asyncio.Event()
        #: This process holds the connection.
        self.leading = False

    def write(self, tx: Transaction, machine: str, letter: Letter) -> int:
        """Gives the letter's number, which no other copy of this store is likely to use.

        It is the time in microseconds. If that is behind the last number, it is a random step further.
        """
        sql = "UPDATE nats_home SET last_letter = iif(last_letter < ?1, ?1, last_letter + ?2) RETURNING last_letter"
        [(number,)] = tx.run(sql, (int(self._clock.now() * 1e6), 1 + secrets.randbelow(_LONGEST_STEP)))
        sql = "INSERT INTO nats_letters SELECT ?, name, ? FROM nats_machines WHERE name = ?"
        tx.run(sql, (number, write_letter(letter), machine))
        tx.after_commit(self.written.set if self.leading else self._peers.ring)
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

    def awaits(self, machine: str, number: int) -> bool:
        """Whether this is one of the letters that `machine` has yet to confirm."""
        return bool(self._store.one("SELECT 1 FROM nats_letters WHERE machine = ? AND number = ?", (machine, number)))

    def confirm(self, tx: Transaction, machine: str, number: int) -> None:
        """`machine` has this letter, and so all of ours before it. Any other number says nothing about them."""
        if self.awaits(machine, number):
            tx.run("DELETE FROM nats_letters WHERE machine = ? AND number <= ?", (machine, number))

    def inquire(self, tx: Transaction, machine: str, inquiry: Inquiry) -> None:
        """It replaces the last one, so that inquiries do not pile up for a machine that is away."""
        sql = "DELETE FROM nats_letters WHERE number = (SELECT inquiry FROM nats_machines WHERE name = ?)"
        tx.run(sql, (machine,))
        number = self.write(tx, machine, inquiry)
        tx.run("UPDATE nats_machines SET inquiry = ? WHERE name = ?", (number, machine))

    def meet(self, tx: Transaction, machine: str) -> bool:
        """Note that `machine` exists. False if there is no room for another."""
        sql = """INSERT INTO nats_machines (name, heard_at) SELECT ?1, ?2
            WHERE (SELECT count(*) FROM nats_machines WHERE name != ?1) < ?3
            ON CONFLICT DO UPDATE SET heard_at = ?2 RETURNING 1"""
        return bool(tx.run(sql, (machine, self._clock.now(), MAX_MACHINES)))

    def take(self, tx: Transaction, machine: str, envelope: Envelope) -> bool:
        """Whether this letter from `machine` is in turn and new. One that is in turn is confirmed, new or not."""
        if not self.meet(tx, machine) or self._is_too_far_behind(machine):
            return False
        if envelope.after and not self._has_taken(machine, envelope.after):
            return False
        tx.run("UPDATE nats_machines SET taken = ? WHERE name = ?", (envelope.number, machine))
        if self._has_taken(machine, envelope.number):
            return False
        position = 1 + (self._store.one("SELECT max(position) FROM nats_taken WHERE machine = ?", (machine,)) or 0)
        tx.run("INSERT INTO nats_taken VALUES (?, ?, ?)", (machine, position, envelope.number))
        sql = "DELETE FROM nats_taken WHERE machine = ? AND position <= ?"
        tx.run(sql, (machine, position - MAX_REMEMBERED))
        return True

    def taken(self) -> dict[str, int]:
        """The last letter that came in turn from each machine."""
        return dict(self._store.all("SELECT name, taken FROM nats_machines"))

    def _has_taken(self, machine: str, number: int) -> bool:
        return bool(self._store.one("SELECT 1 FROM nats_taken WHERE machine = ? AND number = ?", (machine, number)))

    def _is_too_far_behind(self, machine: str) -> bool:
        unconfirmed: int = self._store.one("SELECT count(*) FROM nats_letters WHERE machine = ?", (machine,))
        return unconfirmed >= MAX_UNCONFIRMED
