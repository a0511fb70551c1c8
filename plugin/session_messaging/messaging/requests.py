"""Requests: messages that await an answer, and what happens when a reader finishes without giving one.

A request is followed from when it is read. Its plugin decides what silence means, in `request_unanswered`.
"""

from collections.abc import Sequence

from attrs import evolve

from session_messaging.messaging.audience import EndedTurn
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.open_requests import OpenRequest, OpenRequests
from session_messaging.messaging.outbox import Outbox
from session_messaging.messaging.waits import Waits, is_in_turn
from session_messaging.runtime import Context
from session_messaging.store import Transaction
from session_messaging.timing import DAY, MINUTE
from session_messaging.values import CauseId, Message, MessageId, Session, SessionId, Silence, TurnEnd, Wait

#: How often to look for waits that ended without a word, and for requests whose row was off.
REVIEW_SECONDS = MINUTE
#: How long a reader may be idle in a wait that may never end, before its request counts as delayed.
IDLE_SECONDS = 2 * MINUTE


class Requests:
    def __init__(
        self, context: Context, directory: Directory, outbox: Outbox, table: OpenRequests, waits: Waits
    ) -> None:
        self._store, self._hooks, self._clock = context.store, context.hooks, context.clock
        self._directory, self._outbox, self._table, self._waits = directory, outbox, table, waits

    def open(self, tx: Transaction, request: Message, at: float, cause: CauseId) -> None:
        """Its reader has it in hand since `at`, in a turn of `cause`. A question is not held up by earlier waits."""
        earlier_waits = self._hooks.unexplained_waits(request.recipient) if request.request == "until_reply" else []
        self._table.add(tx, request.id, at, earlier_waits, cause)

    def reopen(self, tx: Transaction, request: Message) -> None:
        self.open(tx, request, self._clock.now(), request.cause)

    def close(self, tx: Transaction, request: MessageId) -> None:
        self._table.remove(tx, request)

    def after_turn(self, tx: Transaction, turn: TurnEnd) -> set[SessionId]:
        """Gives the senders whose requests' plugins have dealt with the end of this turn."""
        if not self._table.exist():
            return set()
        read = [message for message in map(self._outbox.get, turn.messages) if message]
        ended = EndedTurn(turn, read, all(map(self._is_remark, read)), self._of(turn.session.id))
        for request, message in ended.requests:
            self._table.save(tx, ended.applied_to(request, message))
        told = self._review(tx, turn.session.id)
        for sender in dict.fromkeys(message.sender for message in read):  # It may have waited for this very turn.
            self._review_if_idle(tx, sender)
        return told

    def interrupt(self, tx: Transaction, requests: Sequence[OpenRequest]) -> None:
        """Work for these was lost between two turns, and does not carry on."""
        for request in requests:
            self._table.save(tx, evolve(request, ending="interrupted", started=False))
        for reader in {request.reader for request in requests}:
            self._review(tx, reader)

    async def review_all(self) -> float:
        """Says when to do so next."""
        if self._table.exist():
            await self._store.transact(self._review_all)
        now = self._clock.now()
        idle_since = self._table.first_idle_after(now - IDLE_SECONDS)
        return min(now + REVIEW_SECONDS, (idle_since or now) + IDLE_SECONDS)

    def _review_all(self, tx: Transaction) -> None:
        for reader in self._table.readers():
            self._review_if_idle(tx, reader)

    def _review_if_idle(self, tx: Transaction, key: SessionId) -> None:
        reader = self._directory.get(key)
        if not (reader and is_in_turn(reader)):
            self._review(tx, key)

    def _review(self, tx: Transaction, key: SessionId) -> set[SessionId]:
        """Gives the senders whose requests were dealt with. One answer serves all that a sender wrote for one turn."""
        told: set[SessionId] = set()
        answered: set[tuple[SessionId, str | None]] = set()
        newest_first = reversed(self._of(key))
        for request, message in sorted(newest_first, key=lambda pair: pair[1].reply != "awaited"):
            reader, words = self._directory.get(key), (message.sender, request.last_words)
            if reader is None or self._is_answered(message):
                self.close(tx, message.id)
                answered.add(words)
            elif wait := self._wait(request, reader):
                self._report_delay(tx, request, _silence(request, message, reader), wait)
            elif message.reply == "expected" and words in answered:
                self.close(tx, message.id)
            elif self._report_silence(tx, request, _silence(request, message, reader)):
                told.add(message.sender)
                if message.wants_last_words:
                    answered.add(words)
        return told

    def _wait(self, request: OpenRequest, reader: Session) -> Wait | None:
        """What keeps the request open. A wait that may never end is given a day."""
        if request.ending != "completed":
            return None
        wait = self._waits.of(reader, request.since, request.waits)
        is_given_up = wait == "open_ended" and request.delayed and self._clock.now() - request.at > DAY
        return None if is_given_up else wait

    def _report_delay(self, tx: Transaction, request: OpenRequest, silence: Silence, wait: Wait) -> None:
        if wait == "open_ended" and not request.delayed and self._clock.now() - request.at >= IDLE_SECONDS:
            self._table.save(tx, evolve(request, delayed=True))
            self._hooks.request_delayed(tx, silence)

    def _report_silence(self, tx: Transaction, request: OpenRequest, silence: Silence) -> bool:
        """Says whether a plugin dealt with it."""
        verdict = self._hooks.request_unanswered(tx, silence)
        if verdict == "close" or (verdict is None and _gets_the_usual_notice(silence)):
            self.close(tx, request.message)
        elif verdict == "keep":  # A bad ending is news only once.
            self._table.save(tx, evolve(request, ending="completed"))
        return verdict is not None

    def _is_remark(self, message: Message) -> bool:
        answered = self._outbox.get(message.answers) if message.answers and not message.request else None
        return answered is not None and not answered.request

    def _is_answered(self, message: Message) -> bool:
        return message.request == "until_reply" and not self._outbox.awaits_answer(message.id)

    def _of(self, reader: SessionId) -> list[tuple[OpenRequest, Message]]:
        pairs = ((request, self._outbox.get(request.message)) for request in self._table.of(reader))
        return [(request, message) for request, message in pairs if message]


def _silence(request: OpenRequest, message: Message, reader: Session) -> Silence:
    return Silence(message, reader, request.ending, request.at, request.last_words, request.started, request.for_sender)


def _gets_the_usual_notice(silence: Silence) -> bool:
    """Its sender is told that the turn which it started went wrong, and needs no more than that."""
    return silence.ending != "completed" and silence.started and silence.request.request == "until_reply"
