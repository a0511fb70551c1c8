"""What a plugin may change in the main row. Each change commits with the rest of the transaction that it is given."""

from session_messaging.messaging.holds import Held
from session_messaging.messaging.outbox import new_message_id
from session_messaging.messaging.parts import Parts
from session_messaging.store import Transaction
from session_messaging.values import (
    NO_CAUSE,
    Answer,
    CauseId,
    Draft,
    Hold,
    Message,
    MessageId,
    Session,
    SessionId,
    Text,
)


class Transitions:
    _parts: Parts

    def post(self, tx: Transaction, draft: Draft, hold: Hold | None = None) -> tuple[Message, bool]:
        """Admit and store a message. Also says whether it is a repeat, and so not new.

        A `Refusal` leaves nothing behind. `hold` is your own reason to leave the message to a person.
        """
        return tx.atomically(self._parts.outbox.post, draft, hold)

    def fail(self, tx: Transaction, message: MessageId, code: str, reason: str) -> Message | None:
        """It will never be read, and leaves any inbox that it is in. Gives None if it was settled already."""
        return self._parts.outbox.fail(message, code, reason)

    def remove(self, tx: Transaction, message: MessageId) -> Message | None:
        """A person takes an unread message back. Gives None if it was too late."""
        return self._parts.outbox.remove(message)

    def release(self, tx: Transaction, message: MessageId, at: float | None = None) -> Message | None:
        """Only on a person's yes to this one held message, given now or `at` an earlier time."""
        return self._parts.outbox.release(message, at)

    def decide(self, tx: Transaction, held: Held, answer: Answer) -> int:
        """Only on a person's answer to all that `held` shows. Says how many messages it settled."""
        return self._parts.holds.decide(tx, held, answer)

    def pause(self, tx: Transaction) -> None:
        """Only on a person's word: stop the turns that mail started, and park all mail, in every process."""
        self._parts.pausing.pause(tx)

    def resume(self, tx: Transaction) -> None:
        """Only on a person's word: end a pause."""
        self._parts.pausing.resume(tx)

    def notify(
        self,
        tx: Transaction,
        recipient: SessionId,
        text: str,
        *,
        about: Session,
        wake: bool = True,
        hop: int = 1,
        cause: CauseId = NO_CAUSE,
        at: float | None = None,
        key: MessageId | None = None,
        regarding: MessageId | None = None,
        topic: str = "",
        shown: Text | None = None,
    ) -> MessageId:
        """Tell `recipient` something in the library's own voice. With a `key`, it is told only once.

        No guard sees a notice, so `text` must hold nothing that another agent wrote but a quoted title.
        `cause` is by default that of the latest turn of `about`. `at` is when it happened: old news wakes no one.
        `shown` is the same news for a person, with no ids and no orders. The page puts the title of `about` above it.
        """
        key = key or new_message_id()
        notices = self._parts.notices
        notices.notify(
            key,
            recipient,
            text,
            about=about,
            wake=wake,
            hop=hop,
            cause=cause,
            at=at,
            regarding=regarding,
            topic=topic,
            shown=shown,
        )
        return key

    def tell_sender(
        self,
        tx: Transaction,
        message: Message,
        topic: str,
        text: str,
        *,
        wake: bool = True,
        at: float | None = None,
        shown: Text | None = None,
    ) -> None:
        """A notice to the sender of `message`, regarding it, once for each `topic`."""
        self._parts.notices.tell_sender(tx, message, topic, text, wake=wake, at=at, shown=shown)

    def close_request(self, tx: Transaction, request: MessageId) -> None:
        """Its reader no longer owes an answer."""
        self._parts.requests.close(tx, request)

    def cancel_request(self, tx: Transaction, request: MessageId) -> None:
        """The same, and end the turn and the background jobs that work on it, unless a person has joined in.

        That happens when the reader is next sent anything, so also tell it with `notify`.
        """
        if message := self._parts.outbox.get(request):
            self._parts.cancelling.record(tx, message)

    def reopen_request(self, tx: Transaction, request: MessageId) -> None:
        """Its reader, who has read it, owes an answer again."""
        if message := self._parts.outbox.get(request):
            self._parts.requests.reopen(tx, message)
