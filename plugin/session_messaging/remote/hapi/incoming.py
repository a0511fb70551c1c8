"""Messages from the hub for one published session: read from a stored cursor, and posted as untrusted relays."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from functools import partial

from attrs import evolve, frozen

from session_messaging.api import (
    Backoff,
    Context,
    Draft,
    MessageId,
    Messaging,
    Overloaded,
    Refusal,
    Rights,
    SessionId,
    Transaction,
    Transport,
)
from session_messaging.remote.hapi.client import Hub, Unreadable
from session_messaging.remote.hapi.connection import Connection
from session_messaging.remote.hapi.records import NOBODY, Records
from session_messaging.remote.hapi.wire import AUTOMATIC, Peer, Post, agent_says, stamp_of, unframed

_PAGE = 50


@frozen
class Parts:
    """What publishing works with."""

    context: Context
    messaging: Messaging
    transport: Transport
    hub: Hub
    records: Records
    check_receipts: Callable[[SessionId], Awaitable[None]]


class Incoming:
    """A push only says where to read. Reading is the same for a live message and for one that was missed."""

    def __init__(self, parts: Parts, key: str, session: SessionId, changed: Callable[[], None]) -> None:
        """`changed` is called when the connection ends, and when there is something for `tell_news`."""
        self._parts, self._hub, self._store = parts, parts.hub, parts.context.store
        self._key, self._session, self._look_again = key, session, changed
        self.connection = Connection(parts.hub, key, self._on_message, changed)
        self.due = asyncio.Event()
        #: The hub's history may have been cut or replaced since the cursor was stored.
        self._in_doubt = True
        self._rewind: float = math.inf

    def missed(self) -> None:
        """Pushes may have been lost."""
        self._in_doubt = True
        self.due.set()

    async def catch_up(self) -> None:
        """Take in all that the hub has, waiting where a cap says so."""
        self.due.clear()
        after, self._rewind = int(min(self._cursor()[0], self._rewind)), math.inf
        doubted, self._in_doubt = self._in_doubt, False
        try:
            if doubted and not await self._cursor_holds():
                after = 0
            while page := await self._page(after):
                for post in page:
                    await self._take(post)
                    after = post.seq
        except BaseException:
            self._rewind, self._in_doubt = min(self._rewind, after), self._in_doubt or doubted
            raise

    async def tell_news(self) -> None:
        """Write the waiting lines in the hub's conversation, and wait until the hub has heard all that it was told."""
        news = self._store.all("SELECT seq, text FROM hapi_news WHERE id = ? ORDER BY seq", (self._key,))
        for _, text in news:
            await self.connection.tell("message", message=agent_says(f"[session-messaging] {text}"))
        await self.connection.confirm()
        if news:
            sql = "DELETE FROM hapi_news WHERE id = ? AND seq <= ?"
            await self._store.transact(Transaction.run, sql, (self._key, news[-1][0]))

    def _on_message(self, seq: int) -> None:
        """One behind the cursor was scheduled for later, or was never acknowledged, or reuses a freed place."""
        self._rewind = min(self._rewind, seq - 1)
        self.due.set()

    def _cursor(self) -> tuple[int, float]:
        [(seq, at)] = self._store.all("SELECT seq, at FROM hapi_published WHERE id = ?", (self._key,))
        return seq, at

    async def _cursor_holds(self) -> bool:
        seq, at = self._cursor()
        return not seq or [(post.seq, post.at) for post in await self._page(seq - 1, 1)] == [(seq, at)]

    async def _page(self, after: int, limit: int = _PAGE) -> list[Post]:
        try:
            return await self._hub.after(self._key, after, limit)
        except Unreadable:
            if limit > 1:
                return await self._page(after, 1)
        # A stand-in with no text takes the cursor past a row that cannot be read.
        return [Post("", after + 1, self._cursor()[1], "person", None, "", pending=False)]

    async def _take(self, post: Post) -> None:
        seq, at = self._cursor()
        ahead = post.seq > seq or post.at > at
        if not (ahead or post.pending):
            return
        sender = await self._claimed_sender(post)
        record = partial(self._store.transact, self._record, post, sender, ahead=ahead)
        await self._parts.context.scheduler.retry(record, on=Overloaded, backoff=Backoff(1, 1), report=lambda _: None)
        if post.pending:
            await self.connection.tell("messages-consumed", localIds=[post.local_id], clearQueuedThinkingGrace=True)

    async def _claimed_sender(self, post: Post) -> Peer | None:
        """The hub session that another home says this is from. Whoever has the token could act as it anyway."""
        stamp = stamp_of(post)
        if not stamp or self._parts.records.published_as(stamp.sender):
            return None
        if self._parts.messaging.unread(SessionId(stamp.sender)):
            await self._parts.check_receipts(SessionId(stamp.sender))  # So that an answer is known for one.
        return await self._hub.session(stamp.sender)

    def _record(self, tx: Transaction, post: Post, sender: Peer | None, *, ahead: bool) -> None:
        """Raises, leaving the cursor, when the message must wait."""
        if ahead:
            tx.run("UPDATE hapi_published SET seq = ?, at = ? WHERE id = ?", (post.seq, post.at, self._key))
        if post.role == "person" and (news := self._admit(tx, post, sender)):
            self._parts.records.add_news(tx, self._key, news)
            tx.after_commit(self._look_again)

    def _admit(self, tx: Transaction, post: Post, sender: Peer | None) -> str:
        """Gives news for whoever wrote it."""
        draft = None
        try:
            draft = self._draft(tx, post, sender)
            message, repeat = self._parts.transport.receive(tx, draft)
        except Overloaded:
            raise
        except Refusal as refusal:
            if draft and draft.watched:
                self._tell_other_home(tx, draft, refusal)
            return f"Not delivered: {refusal}"
        remarks = []
        if message.state == "held":
            remarks.append(f"Held until a person allows it: {message.reason}.")
        if post.has_attachments:
            remarks.append("Its attachments were left out: only text is passed on.")
        return "" if repeat else " ".join(remarks)

    def _tell_other_home(self, tx: Transaction, draft: Draft, refusal: Refusal) -> None:
        news = f"Your message to {draft.recipient.label} will never be read. {refusal.text}"
        key, hop = MessageId(f"{draft.id}.failed"), (draft.hop or 0) + 1
        self._parts.messaging.notify(
            tx, draft.sender.id, news, about=draft.recipient, hop=hop, key=key, regarding=draft.id, topic="failed"
        )

    def _draft(self, tx: Transaction, post: Post, peer: Peer | None) -> Draft:
        parts, stamp = self._parts, stamp_of(post)
        if (recipient := parts.messaging.session(self._session)) is None:
            raise Refusal("not_found", "That session no longer exists.")
        if post.text is None:
            raise Refusal("unreadable", "The message has no text, or is far too large.", "Send plain text.")
        sender = parts.records.note(tx, peer) if peer else parts.records.nobody(tx)
        body = unframed(post.text) if peer else None
        hop, cause = (stamp.hop, stamp.cause) if stamp else parts.records.descent(recipient)
        role = stamp.role if stamp and body is not None else ""
        draft = Draft(
            evolve(sender, rights=Rights.FULL_ACCESS),
            recipient,
            body or post.text,
            delivery=stamp.delivery if stamp else "steer",
            kind="no_answer" if peer and body is None else "ping",  # Unframed, it is another home's notice.
            hint="NO_SENDER" if sender.id == NOBODY else "",
            id=MessageId(f"hapi-{post.id}"),
            hop=hop,
            cause=cause,
            created=post.at or None,
            watched=body is not None,  # No notice about a notice.
        )
        if role in AUTOMATIC:
            return evolve(draft, kind=role, reply="none", watched=False)
        return evolve(draft, reply="expected") if role == "expected" else draft
