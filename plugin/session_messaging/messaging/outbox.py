"""The one way in for every message, and every change of its state. Methods that change something need `Store.write`."""

import math
import secrets
import time
from collections.abc import Collection
from hashlib import blake2b
from typing import Any

from attrs import evolve

from session_messaging.errors import Refusal
from session_messaging.messaging.config import Config
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.framing import DAY
from session_messaging.messaging.tables import MESSAGES
from session_messaging.runtime import Context
from session_messaging.store.database import Parameters
from session_messaging.values import Admission, Draft, Hold, Message, MessageId, Reply, Session, SessionId

MINUTE = 60.0
MAX_ATTEMPTS = 5
BEHIND = Hold("behind", "an earlier message to this session is held")
#: The `unanswered` column of a message that has just been read.
_URGENCY: dict[Reply, int] = {"none": 0, "optional": 1, "awaited": 2}
_NEXT_TO_ANSWER = "ORDER BY unanswered DESC, seq DESC LIMIT 1"
_PARKED = {
    "context": "it was sent as context",
    "old": "it is over 24 hours old",
    "stopped": "a person stopped that session",
}


def new_id() -> MessageId:
    """Ids rise with time, which keeps their index compact."""
    return MessageId(f"m{time.time_ns() // 1_000_000:x}{secrets.token_hex(6)}")


class Outbox:
    def __init__(self, context: Context, config: Config, directory: Directory) -> None:
        self._store, self._hooks, self._clock = context.store, context.hooks, context.clock
        self._config, self._directory = config, directory

    def get(self, message: str) -> Message | None:
        found = self.select("WHERE id = ?", (message,))
        return found[0] if found else None

    def select(self, clause: str, parameters: Parameters = ()) -> list[Message]:
        return MESSAGES.select(self._store, clause, parameters)

    def unread(self, recipient: SessionId, since: int = 0) -> list[Message]:
        """Oldest first, from the row `since` on, held ones included."""
        clause = "INDEXED BY messages_unread WHERE recipient = ? AND settled IS NULL AND seq >= ? ORDER BY seq"
        return self.select(clause, (recipient, since))

    def awaits(self, recipient: SessionId, message: MessageId) -> bool:
        """Whether `message` is for `recipient`, and neither settled nor held."""
        sql = "SELECT 1 FROM messages WHERE id = ? AND recipient = ? AND settled IS NULL AND state != 'held'"
        return bool(self._store.one(sql, (message, recipient)))

    def unanswered(self, recipient: SessionId) -> Message | None:
        """The message that `recipient` has read and should answer next, among those whose senders can be reached."""
        found = self.select(
            f"""INDEXED BY messages_unanswered_to WHERE recipient = ? AND unanswered
            AND EXISTS (SELECT 1 FROM sessions WHERE sessions.id = sender AND NOT archived) {_NEXT_TO_ANSWER}""",
            (recipient,),
        )
        return found[0] if found else None

    def latest_unanswered(self, recipient: SessionId) -> Message | None:
        """The same, whether or not its sender can still be reached."""
        clause = f"INDEXED BY messages_unanswered_to WHERE recipient = ? AND unanswered {_NEXT_TO_ANSWER}"
        return next(iter(self.select(clause, (recipient,))), None)

    def repeated(self, draft: Draft) -> Message | None:
        """The message that `draft` would duplicate."""
        if draft.id:
            return self.get(draft.id)
        found = self._store.one(
            """SELECT id FROM messages AS first INDEXED BY messages_between
            WHERE sender = ?1 AND recipient = ?2 AND created > ?3 AND digest = ?4 AND state != 'failed'
            AND NOT EXISTS (SELECT 1 FROM messages INDEXED BY messages_to
                            WHERE recipient = ?1 AND seq > first.seq AND sender = ?2
                            AND (kind != 'notice' OR id = first.id || '.ended'))""",
            (draft.sender.id, draft.recipient.id, self._clock.now() - MINUTE, _digest(draft)),
        )
        return self.get(found) if found else None

    def post(self, draft: Draft, hold: Hold | None = None) -> tuple[Message, bool]:
        """Admit and store a message, or raise `Refusal`. Also says whether it is a repeat, and so not new.

        `hold` is the caller's own reason to leave it to a person.
        """
        if first := self.repeated(draft):
            return first, True
        sender, recipient, now = draft.sender, draft.recipient, self._clock.now()
        answers, first_answer = self._answer(draft)
        message = self._compose(draft, answers, first_answer)
        if verdict := self._hooks.admit_message(Admission(message, sender, recipient, first=True)):
            hold = (
                evolve(verdict, reason=f"{verdict.reason}, and {hold.reason}") if hold and hold != verdict else verdict
            )
        if self._check_load(draft, now) and not hold:
            hold = BEHIND
        if hold:
            message = evolve(message, outcome="held", **self._held(hold))
        elif code := self.parking(message, recipient):
            message = evolve(message, outcome="parked", code=code, reason=_PARKED[code])
        self.insert(message, _digest(draft) if draft.metered or not draft.id else None)
        self._store.run("UPDATE sessions SET active_at = ?1 WHERE id = ?2 AND active_at < ?1", (now, recipient.id))
        return message, False

    def judge(self, draft: Draft) -> Hold | None:
        """What the policies would say to `draft`, without sending it. Raises `Refusal`."""
        message = self._compose(draft, draft.answers, False)
        return self._hooks.admit_message(Admission(message, draft.sender, draft.recipient, first=True))

    def insert(self, message: Message, digest: int | None = None) -> None:
        """Store a message without admission. That is for notices only."""
        MESSAGES.insert(self._store, message, unanswered=False, digest=digest)
        self._hooks.message_changed(message)

    def parking(self, message: Message, recipient: Session) -> str:
        """The code of the reason why `message` may not wake `recipient` now, if there is one."""
        if message.delivery == "context":
            return "context"
        if self._clock.now() - max(message.created, message.released) > DAY:
            return "old"
        if recipient.stopped_at > message.released:
            sender = self._directory.get(message.sender)
            if not sender or sender.person_at <= recipient.stopped_at:
                return "stopped"
        return ""

    def will_wake(self, session: Session) -> bool:
        """Whether it has mail that starts a turn, or keeps one going."""
        return any(each.state != "held" and not self.parking(each, session) for each in self.unread(session.id))

    def mark_read(self, message: MessageId, *, carried: bool = False) -> Message | None:
        """Like the other changes of state, this does nothing to a settled message, and then gives None.

        One that was `carried` by a tool's result awaits no reply.
        """
        return self._change(message, not carried, state="read", code="", reason="")

    def fail(self, message: MessageId, code: str, reason: str) -> Message | None:
        """It will never be read. If it is in an inbox, the courier takes it out."""
        return self._change(message, state="failed", code=code, reason=reason)

    def hold(self, message: MessageId, hold: Hold) -> Message | None:
        return self._change(message, outcome="held", **self._held(hold))

    def release(self, message: MessageId, at: float | None = None) -> Message | None:
        """A person said yes, now or `at` an earlier time, which also starts the hop count afresh."""
        now = at or self._clock.now()
        return self._change(message, state="queued", outcome="queued", code="", reason="", released=now, hop=1)

    def park(self, message: MessageId, code: str) -> Message | None:
        return self._change(message, state="parked", code=code, reason=_PARKED[code])

    def requeue(self, message: MessageId) -> Message | None:
        return self._change(message, state="queued", code="", reason="")

    def stop_awaiting(self, messages: Collection[MessageId]) -> None:
        """The turn that read them is over, so they no longer come before later ones."""
        for key in messages:
            self._store.run("UPDATE messages SET unanswered = 1 WHERE id = ? AND unanswered > 1", (key,))

    def count_attempt(self, message: MessageId, problem: str) -> None:
        """An attempt at delivery came to nothing. The last one fails the message."""
        sql = "UPDATE messages SET attempts = attempts + 1 WHERE id = ? AND settled IS NULL RETURNING attempts"
        if any(attempts >= MAX_ATTEMPTS for (attempts,) in self._store.run(sql, (message,))):
            self.fail(message, "undeliverable", f"{MAX_ATTEMPTS} attempts to deliver it failed ({problem})")

    def _compose(self, draft: Draft, answers: MessageId | None, first_answer: bool) -> Message:
        sender = draft.sender
        return Message(
            id=draft.id or new_id(),
            kind=draft.kind,
            sender=sender.id,
            sender_title=sender.title,
            sender_rights=sender.rights,
            recipient=draft.recipient.id,
            delivery=draft.delivery,
            hop=sender.hop + 1 if draft.hop is None else draft.hop,
            created=self._clock.now() if draft.created is None else draft.created,
            invited=draft.invited or first_answer,
            watched=draft.watched,
            answers=answers,
            reply=draft.reply,
            hint=draft.hint,
            data=draft.data,
            body=draft.body,
        )

    def _change(self, key: MessageId, answerable: bool = False, /, **changes: Any) -> Message | None:
        message = self.get(key)
        if message is None or message.state in ("read", "failed"):
            return None
        message = evolve(message, **changes)
        if message.state in ("read", "failed"):
            changes |= {"settled": self._clock.now(), "unanswered": answerable * _URGENCY[message.reply]}
        MESSAGES.update(self._store, key, changes)
        self._hooks.message_changed(message)
        return message

    def _held(self, hold: Hold) -> dict[str, Any]:
        expires = None if hold.seconds is None else self._clock.now() + hold.seconds
        return {"state": "held", "code": hold.code, "reason": hold.reason, "expires": expires}

    def _answer(self, draft: Draft) -> tuple[MessageId | None, bool]:
        """The message that `draft` answers, and whether this is the one answer to it."""
        pair = "recipient = ?1 AND sender = ?2 AND unanswered"
        which = f"coalesce(?3, (SELECT id FROM messages INDEXED BY messages_unanswered WHERE {pair} {_NEXT_TO_ANSWER}))"
        answered = self._store.run(
            f"UPDATE messages SET unanswered = 0 WHERE id = {which} AND {pair} RETURNING id",
            (draft.sender.id, draft.recipient.id, draft.answers),
        )
        return (answered[0][0], True) if answered else (draft.answers, False)

    def _check_load(self, draft: Draft, now: float) -> bool:
        """Refuse past the rate or the unread cap. Says whether a message of this pair is held."""
        config, pair = self._config, (draft.sender.id, draft.recipient.id)
        # Holds count only against their own sender, or a session that is always held could shut others out.
        [(unread, held, oldest)] = self._store.all(
            """SELECT count(*) FILTER (WHERE state != 'held' OR sender = ?1),
                count(*) FILTER (WHERE state = 'held' AND sender = ?1),
                (SELECT created FROM messages WHERE sender = ?1 AND recipient = ?2 AND created > ?3
                 AND digest IS NOT NULL ORDER BY created DESC LIMIT 1 OFFSET ?4)
            FROM messages INDEXED BY messages_unread WHERE recipient = ?2 AND settled IS NULL""",
            (*pair, now - MINUTE, min(config.max_messages_per_minute, 1 << 62) - 1),
        )
        if draft.metered and oldest is not None:
            raise Refusal(
                "rate_limited",
                f"You sent {draft.recipient.label} {config.max_messages_per_minute} messages in the last minute."
                f" Retry in {math.ceil(oldest + MINUTE - now)} s, with one message that says it all.",
            )
        if draft.metered and unread >= config.max_unread:
            raise Refusal(
                "inbox_full",
                f"{draft.recipient.label} has {unread} unread messages. It must read some before it can take more.",
            )
        return bool(held)


def _digest(draft: Draft) -> int:
    call = f"{draft.kind}\0{draft.delivery}\0{draft.body}".encode()
    return int.from_bytes(blake2b(call, digest_size=8).digest(), signed=True)
