"""The one way in for every message, and every change of its state."""

import json
import secrets
import time
from collections.abc import Collection
from typing import Any

from attrs import evolve

from session_messaging.errors import Refusal
from session_messaging.messaging.causes import SPENT, Causes, new_cause
from session_messaging.messaging.config import Config
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.load import check_load
from session_messaging.messaging.mapping import MESSAGES
from session_messaging.messaging.message_queries import NEXT_TO_ANSWER, PARKED, MessageQueries, digest_of
from session_messaging.runtime import Context
from session_messaging.values import (
    Admission,
    CauseId,
    Draft,
    Hold,
    Message,
    MessageId,
    Outcome,
    Reply,
    Request,
    SessionId,
)

#: The pause after each failed attempt at delivery. They add up to about five minutes, after which the message fails.
ATTEMPT_PAUSES = (0.5, 1, 2, 4, 8, 15, *[30] * 9)
BEHIND = Hold("behind", "an earlier message to this session is held")
#: The `unanswered` column of a message that has just been read.
_URGENCY: dict[Reply, int] = {"none": 0, "optional": 1, "expected": 1, "awaited": 2}
_QUEUED = {"state": "queued", "outcome": "queued", "code": "", "reason": "", "expires": None}
_NO_MORE_TURNS = "a person said no to more turns for the prompt behind it"


def new_message_id() -> MessageId:
    """Ids rise with time, which keeps their index compact."""
    return MessageId(f"m{time.time_ns() // 1_000_000:x}{secrets.token_hex(6)}")


def notice_id(message: MessageId, topic: str) -> MessageId:
    """The id of the one notice on `topic` that a message can have."""
    return MessageId(f"{message}.{topic}")


class Outbox(MessageQueries):
    """A method that changes something uses the transaction that is open, and raises if there is none."""

    def __init__(self, context: Context, config: Config, directory: Directory, causes: Causes) -> None:
        super().__init__(context, directory)
        self._hooks, self._kinds, self._config, self._causes = context.hooks, context.kinds, config, causes

    def post(self, draft: Draft, hold: Hold | None = None) -> tuple[Message, bool]:
        """Admit and store a message, or raise `Refusal`. Also says whether it is a repeat, and so not new.

        `hold` is the caller's own reason to leave it to a person.
        """
        if first := self.repeated(draft):
            return first, True
        sender, recipient, now = draft.sender, draft.recipient, self._clock.now()
        answers, first_answer = self._answer(draft)
        message, size = self._compose(draft, answers, first_answer), len(draft.body.encode())
        if verdict := self._hooks.admit_message(Admission(message, sender, recipient, first=True)):
            hold = _combined(verdict, hold)
        if draft.metered:
            check_load(self._store, self._config, draft, size, now)
        spent = self._causes.check(self._store.transaction, message)
        if spent and (hold is None or hold.code == "hops"):  # One question, and not one for each pair of sessions.
            hold = spent
        if hold is None and self._is_behind(message):
            hold = BEHIND
        if hold:
            message = evolve(message, **self._held(hold))
        elif code := self.parking(message, recipient):
            message = evolve(message, outcome="parked", code=code, reason=PARKED[code])
        self._insert(message, size, digest_of(draft) if draft.metered or not draft.id else None)
        self._store.run("UPDATE sessions SET active_at = ?1 WHERE id = ?2 AND active_at < ?1", (now, recipient.id))
        return message, False

    def post_notice(self, notice: Message) -> None:
        """Store the library's own word. No policy sees it, but the turn that it starts counts like any other."""
        try:
            if spent := self._causes.check(self._store.transaction, notice):
                notice = evolve(notice, **self._held(spent))
        except Refusal:
            notice = evolve(notice, delivery="context")
        self._insert(notice, len(notice.body.encode()), None)

    def end_deferral(self, notice: Message) -> None:
        """Its `wakes_at` has come. The turn that it starts counts like any other."""
        try:
            spent = self._causes.check(self._store.transaction, evolve(notice, delivery="steer"))
        except Refusal:
            self._change(notice.id, wakes_at=0)
        else:
            self._change(notice.id, wakes_at=0, delivery="steer", **(self._held(spent) if spent else _QUEUED))

    def judge(self, draft: Draft) -> Hold | None:
        """What the policies would say to `draft`, without sending it. Raises `Refusal`."""
        message = self._compose(draft, draft.answers, False)
        return self._hooks.admit_message(Admission(message, draft.sender, draft.recipient, first=True))

    def mark_read(self, message: MessageId, *, carried: bool = False) -> Message | None:
        """Like the other changes of state, this does nothing to a settled message, and then gives None.

        One that was `carried` by a tool's result awaits no reply.
        """
        return self._change(message, not carried, state="read", code="", reason="")

    def mark_read_elsewhere(self, message: MessageId) -> None:
        """Another machine says that it was read. Whether it started a turn is not known, so it counts as one."""
        self.withdraw_news(message, "held")
        if (read := self.mark_read(message)) and read.delivery != "context":
            self._causes.count_turn(self._store.transaction, read.cause)

    def fail(self, message: MessageId, code: str, reason: str) -> Message | None:
        """It will never be read. If it is in an inbox, the courier takes it out."""
        if failed := self._change(message, state="failed", code=code, reason=reason):
            self._admit_those_behind(failed)
        return failed

    def withdraw_news(self, message: MessageId, topic: str) -> None:
        """The notice on `topic` is no longer true, so the sender is spared it if it has not read it yet."""
        self.fail(notice_id(message, topic), "withdrawn", "its news is out of date")

    def remove(self, message: MessageId) -> Message | None:
        return self.fail(message, "removed", "a person removed it")

    def hold(self, message: MessageId, hold: Hold) -> Message | None:
        return self._change(message, **self._held(hold))

    def release(self, message: MessageId, at: float | None = None) -> Message | None:
        """A person said yes, now or `at` an earlier time, which also starts the hop count afresh.

        With an earlier yes, it does not wait behind the messages that were held since.
        """
        found = self.get(message)
        if found is None or found.state != "held":
            return None
        released = self._end_hold(found, in_order=at is None, released=at or self._clock.now(), hop=1)
        self._admit_those_behind(found)
        return released

    def reconsider(self, message: MessageId) -> None:
        """A person has allowed messages like this held one. It goes on if no policy holds it any more."""
        found = self.get(message)
        if found is None or found.state != "held":
            return
        sender, recipient = self._directory.get(found.sender), self._directory.get(found.recipient)
        found = self._with_exemption(found)
        try:
            if not (sender and recipient) or self._hooks.admit_message(Admission(found, sender, recipient, first=True)):
                return
        except Refusal:
            return
        self._end_hold(found, hop=found.hop)
        self._admit_those_behind(found)

    def extend_allowance(self, cause: CauseId) -> int:
        """A person's yes. What was held for it goes on, oldest first, as far as it reaches. Says how many waited."""
        self._causes.extend(self._store.transaction, cause)
        held = self.held_for(SPENT.code, cause)
        for message in held:
            self._end_hold(message, renewed=self._clock.now())
            self._admit_those_behind(message, renewed=self._clock.now())
        return len(held)

    def refuse_allowance(self, cause: CauseId) -> int:
        """A person's no. Says how many messages failed."""
        self._causes.refuse(self._store.transaction, cause)
        held = self.held_for(SPENT.code, cause)
        for message in held:
            if message.is_notice:  # Its news is still true, and can wait for the session's next turn.
                self._change(message.id, delivery="context", **_QUEUED)
            else:
                self.fail(message.id, "refused", _NO_MORE_TURNS)
        return len(held)

    def restart_hops(self, recipient: SessionId) -> None:
        """A person wrote to `recipient`, so the mail that waits for it is part of an exchange that starts afresh."""
        waiting = "recipient = ? AND settled IS NULL AND state != 'held' AND hop > 0"
        self._store.run(f"UPDATE messages INDEXED BY messages_unread SET hop = 0 WHERE {waiting}", (recipient,))

    def mark_delivered(self, message: MessageId, outcome: Outcome = "queued") -> None:
        """It is in its recipient's inbox. `outcome` is what its sender is told, unless it has been told already."""
        self._store.run(
            """UPDATE messages SET outcome = iif(outcome = 'queued', ?, outcome),
            state = iif(state IN ('queued', 'parked'), 'delivered', state) WHERE id = ?""",
            (outcome, message),
        )

    def park(self, message: MessageId, code: str) -> Message | None:
        return self._change(message, state="parked", code=code, reason=PARKED[code])

    def requeue(self, message: MessageId) -> Message | None:
        return self._change(message, state="queued", code="", reason="")

    def renew(self, message: Message) -> None:
        """A pause has ended. Its age counts from now, and it goes on if only the pause parked it."""
        unparked = {"state": "queued", "code": "", "reason": ""} if message.code == "paused" else {}
        self._change(message.id, renewed=self._clock.now(), **unparked)

    def note_edit(self, key: MessageId, body: str) -> None:
        """A person changed what its recipient will read. What its sender wrote is kept too."""
        if (message := self.get(key)) and not message.is_settled:
            MESSAGES.update(self._store.transaction, key, {"data": json.dumps(message.data | {"person_edit": body})})

    def stop_awaiting(self, messages: Collection[MessageId]) -> None:
        """The turn that read them is over, so they no longer come before later ones."""
        for key in messages:
            self._store.run("UPDATE messages SET unanswered = 1 WHERE id = ? AND unanswered > 1", (key,))

    def is_resting(self, message: Message) -> bool:
        """Whether it is too soon after a failed attempt to make another."""
        return 0 < message.retry_at - self._clock.now() <= max(ATTEMPT_PAUSES)

    def count_attempt(self, key: MessageId, problem: str) -> None:
        """An attempt at delivery came to nothing. One made too soon does not count, and the last fails the message."""
        message = self.get(key)
        if message is None or message.is_settled or self.is_resting(message):
            return
        if message.attempts >= len(ATTEMPT_PAUSES):
            self.fail(key, "undeliverable", f"every attempt to deliver it failed, for five minutes ({problem})")
        else:
            retry_at = self._clock.now() + ATTEMPT_PAUSES[message.attempts]
            MESSAGES.update(self._store.transaction, key, {"attempts": message.attempts + 1, "retry_at": retry_at})

    def _insert(self, message: Message, size: int, digest: int | None) -> None:
        MESSAGES.insert(self._store.transaction, message, unanswered=False, size=size, digest=digest)
        self._hooks.message_changed(message)

    def _end_hold(self, message: Message, *, in_order: bool = True, **changes: Any) -> Message | None:
        """Its own reason to wait is gone. It may still have to wait for the allowance, or for an earlier message."""
        try:
            hold = self._causes.check(self._store.transaction, message)
        except Refusal:
            return self._change(message.id, state="failed", code="refused", reason=_NO_MORE_TURNS)
        if hold is None and in_order and self._is_behind(message):
            hold = BEHIND
        return self._change(message.id, **changes, **(self._held(hold) if hold else _QUEUED))

    def _is_behind(self, message: Message) -> bool:
        first = self.first_held(message)
        return first is not None and first.id != message.id and not message.is_notice

    def _admit_those_behind(self, message: Message, **changes: Any) -> None:
        while (first := self.first_held(message)) and first.code == BEHIND.code:
            self._end_hold(first, **changes)

    def _with_exemption(self, message: Message) -> Message:
        exempt = message.hop > self._config.max_hops and self._causes.is_exempt_from_hops(message)
        return evolve(message, hop=1) if exempt else message

    def _compose(self, draft: Draft, answers: MessageId | None, first_answer: bool) -> Message:
        sender = draft.sender
        message = Message(
            id=draft.id or new_message_id(),
            kind=draft.kind,
            sender=sender.id,
            sender_title=sender.title,
            sender_rights=sender.rights,
            recipient=draft.recipient.id,
            delivery=draft.delivery,
            hop=sender.turn.hop + 1 if draft.hop is None else draft.hop,
            created=self._clock.now() if draft.created is None else draft.created,
            invited=draft.invited or first_answer,
            watched=draft.watched,
            answers=answers,
            reply=draft.reply,
            hint=draft.hint,
            data=draft.data,
            body=draft.body,
            cause=draft.cause or sender.turn.cause or new_cause(),
            recipient_rights=draft.recipient.rights,
            via=draft.via,
            request=self._request(draft),
        )
        return self._with_exemption(message)

    def _request(self, draft: Draft) -> Request:
        if (kind := self._kinds.get(draft.kind)) and kind.request:
            return kind.request
        return "until_reply" if draft.reply in ("expected", "awaited") else ""

    def _change(self, key: MessageId, answerable: bool = False, /, **changes: Any) -> Message | None:
        message = self.get(key)
        if message is None or message.is_settled:
            return None
        was_parked = message.code in PARKED
        message = evolve(message, **changes)
        if was_parked and message.code not in PARKED:
            self.withdraw_news(key, "parked")
        if message.is_settled:
            changes |= {"settled": self._clock.now(), "unanswered": _URGENCY[message.reply] if answerable else 0}
        MESSAGES.update(self._store.transaction, key, changes)
        self._hooks.message_changed(message)
        return message

    def _held(self, hold: Hold) -> dict[str, Any]:
        expires = None if hold.seconds is None else self._clock.now() + hold.seconds
        return {"state": "held", "outcome": "held", "code": hold.code, "reason": hold.reason, "expires": expires}

    def _answer(self, draft: Draft) -> tuple[MessageId | None, bool]:
        """The message that `draft` answers, and whether that invites it, whatever the two sessions' rights are.

        A message invites one answer. Before that, a request also invites one question back, or the words so far.
        """
        pair = "recipient = ?1 AND sender = ?2 AND unanswered"
        which = f"coalesce(?3, (SELECT id FROM messages INDEXED BY messages_unanswered WHERE {pair} {NEXT_TO_ANSWER}))"
        parties = (draft.sender.id, draft.recipient.id, draft.answers)
        key = self._store.one(f"SELECT id FROM messages WHERE id = {which} AND {pair}", parties)
        asked = self.get(key) if key else None
        if asked is None:
            return draft.answers, False
        asks_back = draft.reply == "expected" and asked.reply == "expected"
        if asks_back or draft.kind == "interim":
            return asked.id, not self.has_answer(asked)
        self._store.run("UPDATE messages SET unanswered = 0 WHERE id = ?", (asked.id,))
        return asked.id, True


def _combined(verdict: Hold, own: Hold | None) -> Hold:
    """A policy's hold, which also gives the caller's own reason."""
    if own is None or own == verdict:
        return verdict
    return evolve(verdict, reason=f"{verdict.reason}, and {own.reason}")
