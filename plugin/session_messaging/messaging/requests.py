"""Requests: messages that await an answer, and what happens when a reader finishes without giving one.

A request is followed from when it is read. Its plugin decides what silence means, in `request_unanswered`.
"""

import json

from attrs import field, frozen

from session_messaging.messaging.directory import Directory
from session_messaging.messaging.outbox import Outbox
from session_messaging.messaging.waits import Waits, is_in_turn, is_response
from session_messaging.runtime import Context
from session_messaging.store import Transaction
from session_messaging.values import Ending, Message, MessageId, SessionId, Silence, TurnEnd

#: How often to look for waits that ended without a word, and for requests whose row was off.
REVIEW_SECONDS = 60.0


@frozen
class _Open:
    """A row of `requests`."""

    message: MessageId
    reader: SessionId
    since: float
    waits: str
    at: float
    ending: Ending
    last_words: str | None
    started: bool = field(converter=bool)
    for_sender: bool = field(converter=bool)


class Requests:
    def __init__(self, context: Context, directory: Directory, outbox: Outbox, waits: Waits) -> None:
        self._store, self._hooks, self._clock = context.store, context.hooks, context.clock
        self._directory, self._outbox, self._waits = directory, outbox, waits

    def open(self, tx: Transaction, request: Message) -> None:
        """Its reader has read it, and has it in hand. A question is not held up by waits that began before it."""
        earlier_waits = self._hooks.unexplained_waits(request.recipient) if request.request == "until_reply" else []
        tx.run(
            """INSERT OR IGNORE INTO requests (message, reader, since, waits, at)
            SELECT id, recipient, settled, ?, ? FROM messages WHERE id = ? AND state = 'read'""",
            (json.dumps(earlier_waits), self._clock.now(), request.id),
        )

    def close(self, tx: Transaction, request: MessageId) -> None:
        tx.run("DELETE FROM requests WHERE message = ?", (request,))

    def after_turn(self, tx: Transaction, turn: TurnEnd) -> set[MessageId]:
        """Gives the requests whose plugins have dealt with the end of this turn."""
        if not self._any():
            return set()
        read = [message for message in map(self._outbox.get, turn.messages) if message]
        for each in self._of(turn.session.id):
            self._note_turn(tx, each, turn, read)
        dealt_with = {each.message for each in self._of(turn.session.id) if self._review(tx, each)}
        for sender in dict.fromkeys(message.sender for message in read):  # It may have waited for this very turn.
            self._review_if_idle(tx, sender)
        return dealt_with

    async def review_all(self) -> None:
        if self._any():
            await self._store.transact(self._review_all)

    def _review_all(self, tx: Transaction) -> None:
        for (reader,) in self._store.all("SELECT DISTINCT reader FROM requests"):
            self._review_if_idle(tx, reader)

    def _review_if_idle(self, tx: Transaction, key: SessionId) -> None:
        reader = self._directory.get(key)
        if not (reader and is_in_turn(reader)):
            for each in self._of(key):
                self._review(tx, each)

    def _note_turn(self, tx: Transaction, each: _Open, turn: TurnEnd, read: list[Message]) -> None:
        """A turn worked on a request if it read that, or news of it, or an answer that its reader was waiting for."""
        tx.run("UPDATE requests SET ending = ?, at = ? WHERE message = ?", (turn.ending, turn.at, each.message))
        request = self._outbox.get(each.message)
        if request and (request.id in turn.messages or any(map(is_response, read))):
            starters = {message.sender for message in self._outbox.starters(turn.session)}
            for_sender = starters == {request.sender} and not turn.session.turn.attended
            started = turn.session.turn.reading.get(request.id, False)
            sql = "UPDATE requests SET last_words = ?, started = ?, for_sender = ? WHERE message = ?"
            tx.run(sql, (turn.text, started, for_sender, request.id))

    def _review(self, tx: Transaction, each: _Open) -> bool:
        """Says whether a plugin dealt with it."""
        request, reader = self._outbox.get(each.message), self._directory.get(each.reader)
        if request is None or reader is None or self._is_answered(request):
            self.close(tx, each.message)
            return False
        if each.ending == "completed" and not self._waits.is_finished(reader, each.since, json.loads(each.waits)):
            return False
        silence = Silence(request, reader, each.ending, each.at, each.last_words, each.started, each.for_sender)
        verdict = self._hooks.request_unanswered(tx, silence)
        if verdict == "close" or (verdict is None and _gets_the_usual_notice(silence)):
            self.close(tx, request.id)
        elif verdict == "keep":  # A bad ending is news only once.
            tx.run("UPDATE requests SET ending = 'completed' WHERE message = ?", (request.id,))
        return verdict is not None

    def _is_answered(self, request: Message) -> bool:
        return request.request == "until_reply" and not self._outbox.awaits_answer(request.id)

    def _any(self) -> bool:
        return bool(self._store.one("SELECT 1 FROM requests LIMIT 1"))

    def _of(self, reader: SessionId) -> list[_Open]:
        rows = self._store.all("SELECT * FROM requests WHERE reader = ? ORDER BY rowid", (reader,))
        return [_Open(*row) for row in rows]


def _gets_the_usual_notice(silence: Silence) -> bool:
    """Its sender is told that the turn which it started went wrong, and needs no more than that."""
    return silence.ending != "completed" and silence.started and silence.request.request == "until_reply"
