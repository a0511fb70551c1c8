"""`session_reply`. It chooses its own recipient, so a retry must be known before that choice is made."""

from attrs import frozen

from session_messaging.api import (
    Context,
    Draft,
    Message,
    MessageId,
    Messaging,
    Refusal,
    Result,
    Session,
    Transaction,
    TurnEnd,
    hookimpl,
    quote,
    recently,
)

_INSTEAD = "Use session_send_message with the session's id."


@frozen
class _Earlier:
    """A reply in the same words as the call in hand."""

    reply: Message
    #: The message that was next in line for an answer once it was sent.
    next_in_line: MessageId | None
    #: Its sender has completed a turn since, and so has seen the receipt.
    confirmed: bool


class Replying:
    def __init__(self, context: Context, messaging: Messaging) -> None:
        self._store, self._clock = context.store, context.clock
        self._messaging = messaging

    async def to_message(self, caller: Session, body: str, key: str) -> Result:
        original = self._messaging.message(key)
        if original is None or original.recipient != caller.id or original.state != "read" or original.is_notice:
            raise Refusal("not_found", "You have read no message from a session with that id.", _INSTEAD)
        return (await self._messaging.send(await self._draft(caller, body, original))).result

    async def to_latest(self, caller: Session, body: str) -> Result:
        original, earlier = self._messaging.next_to_answer(caller.id), self._earlier(caller, body)
        if earlier and (original is None or original.id == earlier.next_in_line):
            return await self._repeat(caller, earlier.reply, original)
        if original is None:
            raise Refusal("nothing_to_answer", "No message is waiting for your answer.", _INSTEAD)
        if earlier and not earlier.confirmed and original.sender != earlier.reply.recipient:
            sent = f"You already sent these words to {earlier.reply.recipient}, so they were not sent again."
            raise Refusal("ambiguous", sent, _still_waiting(original))
        if (latest := self._messaging.latest_unanswered(caller.id)) and latest.id != original.id:
            gone = f"The latest message is from {quote(latest.sender_title)}, which is archived or gone."
            raise Refusal("ambiguous", f"{gone} Nothing was sent.", _still_waiting(original))
        draft = await self._draft(caller, body, original)
        reply, repeat = await self._store.transact(self._post, draft)
        return (await self._messaging.receipt(reply, draft.recipient, repeat=repeat)).result

    @hookimpl
    def turn_ended(self, tx: Transaction, turn: TurnEnd) -> None:
        if turn.ending == "completed":
            sql = "UPDATE team_replies SET confirmed = 1 WHERE sender = ? AND confirmed = 0"
            tx.run(sql, (turn.session.id,))

    async def _draft(self, caller: Session, body: str, original: Message) -> Draft:
        return Draft(caller, await self._messaging.find(caller, original.sender), body, answers=original.id)

    def _post(self, tx: Transaction, draft: Draft) -> tuple[Message, bool]:
        reply, repeat = self._messaging.post(tx, draft)
        waiting = self._messaging.next_to_answer(reply.sender)
        row = (reply.id, reply.sender, reply.created, waiting.id if waiting else None)
        tx.run("REPLACE INTO team_replies VALUES (?, ?, ?, ?, 0)", row)
        return reply, repeat

    def _earlier(self, caller: Session, body: str) -> _Earlier | None:
        """The latest reply in these words that is under a minute old, or whose receipt may have been lost."""
        rows = self._store.all(
            """SELECT message, next_in_line, confirmed FROM team_replies
            WHERE sender = ? AND (confirmed = 0 OR at BETWEEN ? AND ?) ORDER BY rowid DESC""",
            (caller.id, *recently(self._clock.now())),
        )
        for key, next_in_line, confirmed in rows:
            reply = self._messaging.message(key)
            if reply and reply.body == body and reply.state != "failed":
                return _Earlier(reply, next_in_line, bool(confirmed))
        return None

    async def _repeat(self, caller: Session, reply: Message, waiting: Message | None) -> Result:
        recipient = await self._messaging.find(caller, reply.recipient)
        receipt = await self._messaging.receipt(reply, recipient, repeat=True)
        return Result(f"{receipt.text} {_still_waiting(waiting)}", receipt.value) if waiting else receipt.result


def _still_waiting(message: Message) -> str:
    return f'To answer {quote(message.sender_title)} in the same words, call again with message_id="{message.id}".'
