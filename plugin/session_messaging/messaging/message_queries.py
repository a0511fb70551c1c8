"""Every question that the core asks about messages."""

import json
from collections.abc import Collection
from hashlib import blake2b

from session_messaging.messaging.directory import Directory
from session_messaging.messaging.mapping import MESSAGES
from session_messaging.runtime import Context
from session_messaging.store.database import Parameters
from session_messaging.timing import DAY, recently
from session_messaging.values import Capability, CauseId, Draft, Message, MessageId, Session, SessionId

NEXT_TO_ANSWER = "ORDER BY unanswered DESC, seq DESC LIMIT 1"
#: Why a message wakes no one, by the code that `parking` gives.
PARKED = {
    "context": "it was sent as context",
    "old": "it is over 24 hours old",
    "stopped": "a person stopped that session",
    "cannot_wake": "the program that runs that session cannot wake it",
    "paused": "a person has paused all work between sessions",
}
#: Its parameter is a JSON list of ids.
UNREAD_AMONG = "SELECT id FROM messages WHERE id IN (SELECT value FROM json_each(?)) AND +settled IS NULL"
#: Its parameters are a message's id, sender and recipient.
_WRITTEN_BACK = """messages INDEXED BY messages_to
    WHERE recipient = ?2 AND sender = ?3 AND seq > (SELECT seq FROM messages WHERE id = ?1)"""
_HELD = "INDEXED BY messages_held WHERE state = 'held'"


class MessageQueries:
    def __init__(self, context: Context, directory: Directory) -> None:
        self._store, self._clock, self._directory = context.store, context.clock, directory

    def get(self, message: str) -> Message | None:
        found = self._select("WHERE id = ?", (message,))
        return found[0] if found else None

    def unread(self, recipient: SessionId, since: int = 0) -> list[Message]:
        """Oldest first, from the row `since` on, held ones included."""
        clause = "INDEXED BY messages_unread WHERE recipient = ? AND settled IS NULL AND seq >= ? ORDER BY seq"
        return self._select(clause, (recipient, since))

    def held(self) -> list[Message]:
        """Every message that is held, oldest first."""
        return self._select(f"{_HELD} ORDER BY seq")

    def expired(self) -> list[Message]:
        return self._select(f"{_HELD} AND expires <= ?", (self._clock.now(),))

    def next_expiry(self) -> float | None:
        expiry: float | None = self._store.one(f"SELECT min(expires) FROM messages {_HELD}")
        return expiry

    def deferred(self) -> list[Message]:
        """The notices that will wake their recipients later, soonest first."""
        return self._select("INDEXED BY messages_deferred WHERE wakes_at > 0 AND settled IS NULL ORDER BY wakes_at")

    def last_sent(self, sender: SessionId) -> Message | None:
        clause = "INDEXED BY messages_from WHERE sender = ? AND digest IS NOT NULL ORDER BY seq DESC LIMIT 1"
        return next(iter(self._select(clause, (sender,))), None)

    def is_for(self, recipient: SessionId, message: MessageId) -> bool:
        return bool(self._store.one("SELECT 1 FROM messages WHERE id = ? AND recipient = ?", (message, recipient)))

    def awaits(self, recipient: SessionId, message: MessageId) -> bool:
        """Whether `message` is for `recipient`, and neither settled nor held."""
        sql = "SELECT 1 FROM messages WHERE id = ? AND recipient = ? AND settled IS NULL AND state != 'held'"
        return bool(self._store.one(sql, (message, recipient)))

    def unanswered(self, recipient: SessionId) -> Message | None:
        """The message that `recipient` has read and should answer next, among those whose senders can be reached."""
        found = self._select(
            f"""INDEXED BY messages_unanswered_to WHERE recipient = ? AND unanswered
            AND EXISTS (SELECT 1 FROM sessions WHERE sessions.id = sender AND NOT archived) {NEXT_TO_ANSWER}""",
            (recipient,),
        )
        return found[0] if found else None

    def latest_unanswered(self, recipient: SessionId) -> Message | None:
        """The same, whether or not its sender can still be reached."""
        clause = f"INDEXED BY messages_unanswered_to WHERE recipient = ? AND unanswered {NEXT_TO_ANSWER}"
        return next(iter(self._select(clause, (recipient,))), None)

    def repeat_span(self, sender: Session) -> tuple[float, float]:
        """When a call must have been made for the same call now to be its repeat."""
        since, until = recently(self._clock.now())
        last = self.get(sender.turn.unconfirmed) if sender.turn.unconfirmed else None
        if last:  # A retry after a crash may come much later.
            return min(since, last.created - 1), max(until, last.created + 1)
        return since, until

    def repeated(self, draft: Draft) -> Message | None:
        """The message that `draft` would duplicate. After an answer, the same words are new.

        Not so if the sender never saw the receipt, or if its model cannot have read that answer yet.
        """
        if draft.id:
            return self.get(draft.id)
        sender, turn = draft.sender, draft.sender.turn
        found = self._store.one(
            """SELECT id FROM messages AS first INDEXED BY messages_between
            WHERE sender = ?1 AND recipient = ?2 AND created > ?3 AND created < ?4 AND digest = ?5 AND state != 'failed'
            AND (id = ?6 OR NOT EXISTS (
                SELECT 1 FROM messages INDEXED BY messages_to WHERE recipient = ?1 AND seq > first.seq AND sender = ?2
                AND iif(kind = 'notice', topic = 'ended' AND first.state = 'read',
                        state = 'read' OR NOT (?7 OR kind = 'answer'))
            ))""",
            (
                sender.id,
                draft.recipient.id,
                *self.repeat_span(sender),
                digest_of(draft),
                turn.unconfirmed,
                bool(turn.cause),
            ),
        )
        return self.get(found) if found else None

    def parking(self, message: Message, recipient: Session) -> str:
        """The code of the reason why `message` may not wake `recipient` now, if there is one."""
        if message.delivery == "context":
            return "context"
        paused_since = self.paused_since(recipient)
        if is_old(message, paused_since or self._clock.now()):  # Mail does not age during a pause.
            return "old"
        if recipient.attention.stopped_at > message.released:
            sender = self._directory.get(message.sender)
            if not sender or sender.attention.person_at <= recipient.attention.stopped_at:
                return "stopped"
        if not recipient.can(Capability.WAKE) and not (recipient.is_busy and message.delivery == "steer"):
            return "cannot_wake"
        return "paused" if paused_since else ""

    def paused_since(self, session: Session | None = None) -> float | None:
        """When a person paused all work. That does not reach a `session` on another machine."""
        since: float | None = None if session and session.machine else self._store.one("SELECT since FROM pause")
        return since

    def wakes(self, message: Message, recipient: Session) -> bool:
        """Whether it starts a turn or keeps one going, now or as soon as a pause ends."""
        return message.state != "held" and self.parking(message, recipient) in ("", "paused")

    def will_wake(self, session: Session) -> bool:
        return any(self.wakes(each, session) for each in self.unread(session.id))

    def waking(self) -> list[Message]:
        """All the unread mail that is neither held nor sent as context, oldest first."""
        unread = "settled IS NULL AND delivery != 'context' AND state != 'held'"
        return self._select(f"INDEXED BY messages_waking WHERE {unread} ORDER BY seq")

    def unsettled(self, keys: Collection[str]) -> set[MessageId]:
        """Those of these messages that are still to be read."""
        return {key for (key,) in self._store.all(UNREAD_AMONG, (json.dumps(list(keys)),))}

    def awaits_answer(self, message: MessageId) -> bool:
        """Whether it is still to be read, or was read and has had no answer."""
        sql = "SELECT 1 FROM messages WHERE id = ? AND (settled IS NULL OR unanswered)"
        return bool(self._store.one(sql, (message,)))

    def has_mail(self, session: SessionId) -> bool:
        """Whether any message to or from it is still kept."""
        sql = "SELECT 1 FROM messages WHERE sender = ?1 UNION ALL SELECT 1 FROM messages WHERE recipient = ?1 LIMIT 1"
        return bool(self._store.one(sql, (session,)))

    def sent_since(self, sender: SessionId, since: float) -> list[Message]:
        """What it has sent that might be answered. A plugin follows its own unwatched messages."""
        return self._select(
            """INDEXED BY messages_from WHERE sender = ?1 AND watched AND delivery != 'context' AND state != 'failed'
            AND seq > coalesce((
                SELECT seq FROM messages INDEXED BY messages_from
                WHERE sender = ?1 AND kind != 'notice' AND created < ?2 ORDER BY seq DESC LIMIT 1
            ), 0)""",
            (sender, since),
        )

    def has_heard_back(self, message: Message) -> bool:
        """Whether its recipient has since written to its sender, with more than its words so far."""
        sql = f"SELECT 1 FROM {_WRITTEN_BACK} AND kind NOT IN ('notice', 'interim')"
        return bool(self._store.one(sql, (message.id, message.sender, message.recipient)))

    def has_answer(self, message: Message) -> bool:
        """Whether any message is linked to it as an answer."""
        sql = f"SELECT 1 FROM {_WRITTEN_BACK} AND answers = ?1"
        return bool(self._store.one(sql, (message.id, message.sender, message.recipient)))

    def is_any_from(self, sender: SessionId, keys: Collection[MessageId]) -> bool:
        """Whether `sender` wrote any of these messages, apart from those that it sent as context."""
        sql = """SELECT 1 FROM json_each(?) CROSS JOIN messages ON messages.id = value
            WHERE sender = ? AND kind != 'notice' AND delivery != 'context'"""
        return bool(keys and self._store.one(sql, (json.dumps(list(keys)), sender)))

    def last_read(self, recipient: SessionId) -> list[MessageId]:
        """The latest message that it has read, if there is one."""
        sql = "SELECT id FROM messages INDEXED BY messages_to WHERE recipient = ? AND state = 'read' ORDER BY seq DESC"
        return [key for (key,) in self._store.all(f"{sql} LIMIT 1", (recipient,))]

    def parked_by_stop(self, sender: SessionId) -> list[Message]:
        parked = "settled IS NULL AND state = 'parked' AND code = 'stopped'"
        return self._select(f"INDEXED BY messages_unread WHERE {parked} AND sender = ?", (sender,))

    def starters(self, session: Session) -> list[Message]:
        """The messages that started the current turn of `session`."""
        found = [self.get(key) for key, started in session.turn.reading.items() if started]
        return [message for message in found if message and message.delivery != "context"]

    def first_held(self, message: Message) -> Message | None:
        """The oldest held message between the same two sessions. Notices are no part of that order."""
        pair = "sender = ? AND recipient = ? AND kind != 'notice'"
        key = self._store.one(
            f"SELECT id FROM messages {_HELD} AND {pair} ORDER BY seq LIMIT 1", (message.sender, message.recipient)
        )
        return self.get(key) if key else None

    def held_for(self, code: str, cause: CauseId) -> list[Message]:
        return self._select(f"{_HELD} AND code = ? AND cause = ? ORDER BY seq", (code, cause))

    def _select(self, clause: str, parameters: Parameters = ()) -> list[Message]:
        return MESSAGES.select(self._store, clause, parameters)


def is_old(message: Message, now: float) -> bool:
    return now - max(message.created, message.released, message.renewed) > DAY


def digest_of(draft: Draft) -> int:
    call = f"{draft.kind}\0{draft.delivery}\0{draft.body}".encode()
    return int.from_bytes(blake2b(call, digest_size=8).digest(), signed=True)
