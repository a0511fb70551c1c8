"""Causes: each message from a person, and the allowance of turns that all which descends from it shares.

A turn is counted when it starts. Until then, each unread message that could start one reserves a turn, so the allowance
holds however many messages are on their way.
"""

import secrets
import time
from collections.abc import Collection

from attrs import frozen

from session_messaging.errors import Refusal
from session_messaging.markers import hookimpl
from session_messaging.runtime import Context
from session_messaging.store import Transaction
from session_messaging.timing import DAY
from session_messaging.values import CauseId, Hold, Message, MessageId, SessionId

#: The code of a message that is held until a person allows more turns.
ALLOWANCE_HOLD = "allowance"
SPENT = Hold(ALLOWANCE_HOLD, "the prompt behind it has used up its allowance of turns (maxTurns)")
#: How long a reminder or a goal that never comes up is remembered.
_FOLLOW_UP_SECONDS = 366 * DAY
_WAKING = "messages INDEXED BY messages_waking WHERE settled IS NULL AND delivery != 'context'"


def new_cause() -> CauseId:
    """Ids rise with time, which keeps their index compact."""
    return CauseId(f"c{time.time_ns() // 1_000_000:x}{secrets.token_hex(6)}")


@frozen
class Cost:
    """What a cause has spent."""

    #: Where the person wrote.
    session: SessionId
    turns: int
    tokens: int


class Causes:
    def __init__(self, context: Context, max_turns: int) -> None:
        self._store, self._clock, self.max_turns = context.store, context.clock, max_turns

    def check(self, tx: Transaction, message: Message) -> Hold | None:
        """The hold for a message that would wake a session past its cause's allowance.

        Raises `Refusal` if a person has said no to more.
        """
        if message.delivery == "context":
            return None
        found = self._store.all(
            f"""SELECT allowances, refused, turns + (SELECT count(*) FROM {_WAKING} AND cause = ?1 AND state != 'held')
            FROM causes WHERE id = ?1""",
            (message.cause,),
        )
        if not found:
            self._enter(tx, message)
            return None
        [(allowances, refused, reserved)] = found
        if refused:
            raise Refusal(
                "allowance_refused",
                "A person said no to more turns for the prompt behind this work.",
                "Stop, and tell the user.",
            )
        return SPENT if reserved >= allowances * self.max_turns else None

    def cost(self, cause: CauseId) -> Cost:
        cost = self.find_cost(cause)
        assert cost
        return cost

    def find_cost(self, cause: CauseId) -> Cost | None:
        rows = self._store.all("SELECT session, turns, tokens FROM causes WHERE id = ?", (cause,))
        return Cost(*rows[0]) if rows else None

    def latest(self, session: SessionId | None, most: int) -> list[tuple[CauseId, Cost, float, MessageId]]:
        """Of one session or of all, newest first. Each has its cost, its last activity and its first message."""
        rows = self._store.all(
            f"""SELECT id, session, turns, tokens, active_at, first_message FROM causes
            WHERE {"session = :session" if session else "1"} ORDER BY id DESC LIMIT :most""",
            {"session": session, "most": most},
        )
        return [(key, Cost(where, turns, tokens), at, first) for key, where, turns, tokens, at, first in rows]

    def count(self, session: SessionId | None) -> int:
        if session is None:
            return int(self._store.one("SELECT causes FROM cause_total"))
        return int(self._store.one("SELECT count(*) FROM causes WHERE session = ?", (session,)))

    def is_under_way(self, cause: CauseId) -> bool:
        """Whether an open session is still to read mail that reserves one of its turns."""
        open_here = "SELECT 1 FROM sessions WHERE id = recipient AND owner NOT NULL AND machine IS NULL"
        sql = f"SELECT 1 FROM {_WAKING} AND cause = ? AND state IN ('queued', 'delivered') AND EXISTS ({open_here})"
        return bool(self._store.one(sql, (cause,)))

    def count_turn(self, tx: Transaction, cause: CauseId, *, unless_in: SessionId | None = None) -> None:
        sql = "UPDATE causes SET turns = turns + 1, active_at = ? WHERE id = ? AND session IS NOT ?"
        tx.run(sql, (self._clock.now(), cause, unless_in))

    def count_tokens(self, tx: Transaction, cause: CauseId, tokens: int) -> None:
        tx.run("UPDATE causes SET tokens = tokens + ? WHERE id = ?", (tokens, cause))

    def extend(self, tx: Transaction, cause: CauseId) -> None:
        """A person's yes: as many turns again."""
        tx.run("UPDATE causes SET allowances = allowances + 1 WHERE id = ?", (cause,))
        tx.run("DELETE FROM hop_exemptions WHERE cause = ?", (cause,))

    def refuse(self, tx: Transaction, cause: CauseId) -> None:
        """A person's no: nothing that descends from `cause` wakes a session again."""
        tx.run("UPDATE causes SET refused = 1 WHERE id = ?", (cause,))

    def exempt_from_hops(self, tx: Transaction, message: Message) -> None:
        """A person lets the two sessions of `message` go on until the allowance ends."""
        self._enter(tx, message)
        tx.run("INSERT OR IGNORE INTO hop_exemptions VALUES (?, ?, ?)", _exemption(message))

    def is_exempt_from_hops(self, message: Message) -> bool:
        sql = """SELECT 1 FROM hop_exemptions JOIN causes ON causes.id = cause
            WHERE cause = ? AND first = ? AND second = ? AND turns < allowances * ?"""
        return bool(self._store.one(sql, (*_exemption(message), self.max_turns)))

    def note_follow_up(self, tx: Transaction, key: str, cause: CauseId, hop: int) -> None:
        tx.run("REPLACE INTO follow_ups VALUES (?, ?, ?, ?)", (key, cause, hop, self._clock.now()))

    def forget_follow_up(self, tx: Transaction, key: str) -> None:
        tx.run("DELETE FROM follow_ups WHERE id = ?", (key,))

    def follow_up(self, tx: Transaction, keys: Collection[str]) -> tuple[CauseId, int] | None:
        """These reminders or goals have come up. Gives the cause and the hop of the one that is furthest along."""
        sql = "UPDATE follow_ups SET active_at = ? WHERE id = ? RETURNING cause, hop"
        found = [row for key in keys for row in tx.run(sql, (self._clock.now(), key))]
        return max(found, key=lambda row: row[1], default=None)

    @hookimpl
    def prune(self, tx: Transaction, before: float) -> None:
        tx.run("DELETE FROM follow_ups WHERE active_at < ?", (self._clock.now() - _FOLLOW_UP_SECONDS,))
        tx.run(
            f"""DELETE FROM causes WHERE active_at < ? AND id NOT IN (SELECT cause FROM follow_ups)
            AND id NOT IN (SELECT cause FROM {_WAKING})""",
            (before,),
        )

    def _enter(self, tx: Transaction, message: Message) -> None:
        """A cause is entered with its first message, so a prompt that messages nobody costs nothing here."""
        sql = "INSERT OR IGNORE INTO causes (id, session, active_at, first_message) VALUES (?, ?, ?, ?)"
        tx.run(sql, (message.cause, message.sender, self._clock.now(), message.id))


def _exemption(message: Message) -> tuple[str, ...]:
    return (message.cause, *sorted((message.sender, message.recipient)))
