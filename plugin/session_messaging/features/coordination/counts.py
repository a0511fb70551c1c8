"""Hourly counts of what messaging cost and what it caught, for `session-messaging report`. They hold no text."""

from collections.abc import Sequence
from typing import Literal, get_args

from session_messaging.api import HOUR, Context, Message, SessionId, Store, Transaction, TurnEnd, hookimpl

Event = Literal["turns", "collisions", "refutations", "deadlocks", "loops"]

KEEP_DAYS = 365


def totals(store: Store, since: float) -> dict[Event, int]:
    """How often each event happened since then, to the hour."""
    sql = "SELECT event, sum(count) FROM coordination_tally WHERE hour >= ? GROUP BY event"
    return dict.fromkeys(get_args(Event), 0) | dict(store.all(sql, (since // HOUR,)))


class EventCounts:
    def __init__(self, context: Context) -> None:
        self._store, self._clock = context.store, context.clock
        self._last_cycle: frozenset[SessionId] = frozenset()
        self._last_cycle_at = 0.0

    def count(self, tx: Transaction, event: Event) -> None:
        tx.run(
            "INSERT INTO coordination_tally VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1",
            (self._clock.now() // HOUR, event),
        )

    @hookimpl
    def turn_ended(self, tx: Transaction, turn: TurnEnd) -> None:
        if any(turn.session.turn.reading.values()):
            self.count(tx, "turns")

    @hookimpl
    def message_changed(self, tx: Transaction, message: Message) -> None:
        if message.state == "held" and message.code == "hops":
            self.count(tx, "loops")

    @hookimpl
    def deadlock_found(self, cycle: Sequence[SessionId]) -> None:
        """In a write of its own, because a refusal undoes the one in hand. Meeting it again soon is not news."""
        members, now = frozenset(cycle), self._clock.now()
        if members != self._last_cycle or now - self._last_cycle_at > HOUR:
            self._last_cycle, self._last_cycle_at = members, now
            self._store.transact(self.count, "deadlocks")

    @hookimpl
    def prune(self, tx: Transaction) -> None:
        tx.run("DELETE FROM coordination_tally WHERE hour < ?", (self._clock.now() // HOUR - 24 * KEEP_DAYS,))
