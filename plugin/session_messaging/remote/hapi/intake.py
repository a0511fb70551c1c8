"""Messages from the hub for one published session: read from a stored cursor, and posted as untrusted relays."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from functools import partial

from attrs import evolve, frozen

from session_messaging.errors import Refusal, StoreError
from session_messaging.messaging import Messaging
from session_messaging.messaging.framing import DAY
from session_messaging.remote.hapi.client import Hub, Unreadable
from session_messaging.remote.hapi.line import Line
from session_messaging.remote.hapi.records import ARRIVAL, NOBODY, Records
from session_messaging.remote.hapi.wire import Peer, Post, agent_says, stamp_of, unframed
from session_messaging.runtime import Context
from session_messaging.values import Draft, MessageId, Rights, SessionId

_PAGE = 50
_FULL_SECONDS = 1.0
_NO_SENDER = "The hub names no sender: if the text gives a session id, reply there with ping_peer."


@frozen
class Parts:
    """What publishing works with."""

    context: Context
    messaging: Messaging
    hub: Hub
    records: Records
    check_receipts: Callable[[SessionId], Awaitable[None]]
    trust: bool


class Intake:
    """A push only says where to read. Reading is the same for a live message and for one that was missed."""

    def __init__(self, parts: Parts, key: str, session: SessionId, stirred: Callable[[], None]) -> None:
        """`stirred` is called when the connection ends, and when there is something for `tell_news`."""
        self._parts, self._hub, self._store = parts, parts.hub, parts.context.store
        self._key, self._session, self._stirred = key, session, stirred
        self.line = Line(parts.hub, key, self._rung, stirred)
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
            await self.line.tell("message", message=agent_says(f"[session-messaging] {text}"))
        await self.line.confirm()
        if news:
            sql = "DELETE FROM hapi_news WHERE id = ? AND seq <= ?"
            await self._store.write(self._store.run, sql, (self._key, news[-1][0]))

    def _rung(self, seq: int) -> None:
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
        while True:
            try:
                await self._store.write(self._record, post, sender, ahead=ahead)
                break
            except Refusal as refusal:
                if isinstance(refusal, StoreError):
                    raise
                await self._parts.context.clock.sleep(_FULL_SECONDS)
        if post.pending:
            await self.line.tell("messages-consumed", localIds=[post.local_id], clearQueuedThinkingGrace=True)

    async def _claimed_sender(self, post: Post) -> Peer | None:
        """The hub session that another home says this is from. Whoever has the token could act as it anyway."""
        stamp = stamp_of(post)
        if not stamp or self._parts.records.published_as(stamp.sender):
            return None
        if self._parts.messaging.outbox.unread(SessionId(stamp.sender)):
            await self._parts.check_receipts(SessionId(stamp.sender))  # So that an answer is known for one.
        return await self._hub.session(stamp.sender)

    def _record(self, post: Post, sender: Peer | None, *, ahead: bool) -> None:
        """Raises, leaving the cursor, when the message must wait."""
        if ahead:
            self._store.run("UPDATE hapi_published SET seq = ?, at = ? WHERE id = ?", (post.seq, post.at, self._key))
        if post.role == "person" and (news := self._admit(post, sender)):
            self._parts.records.add_news(self._key, news)
            self._store.after_commit(self._stirred)

    def _admit(self, post: Post, sender: Peer | None) -> str:
        """Gives news for whoever wrote it."""
        draft = None
        try:
            draft = self._draft(post, sender)
            message, repeat = self._store.atomically(partial(self._parts.messaging.outbox.post, draft))
        except Refusal as refusal:
            if isinstance(refusal, StoreError) or refusal.code in ("rate_limited", "inbox_full"):
                raise
            if draft and draft.watched:
                news = f"Your message to {draft.recipient.label} will never be read. {refusal.text}"
                notify, hop = self._parts.messaging.notices.notify, (draft.hop or 0) + 1
                notify(f"{draft.id}.failed", draft.sender.id, news, about=draft.recipient, hop=hop)
            return f"Not delivered: {refusal}"
        remarks = []
        if message.state == "held":
            remarks.append(f"Held until a person allows it: {message.reason}.")
        if post.has_attachments:
            remarks.append("Its attachments were left out: only text is passed on.")
        return "" if repeat else " ".join(remarks)

    def _draft(self, post: Post, peer: Peer | None) -> Draft:
        parts, stamp = self._parts, stamp_of(post)
        if (recipient := parts.messaging.directory.get(self._session)) is None:
            raise Refusal("not_found", "That session no longer exists.")
        if post.text is None:
            raise Refusal("unreadable", "The message has no text, or is far too large. Send plain text.")
        sender = parts.records.note(peer) if peer else parts.records.nobody()
        body = unframed(post.text) if peer else None
        hop, cause = (stamp.hop, stamp.cause) if stamp else parts.records.descent(recipient)
        return Draft(
            evolve(sender, rights=Rights.FULL_ACCESS if parts.trust else Rights.READ_ONLY),
            recipient,
            body or post.text,
            delivery=stamp.delivery if stamp else "steer",
            kind="no_answer" if peer and body is None else "ping",  # Unframed, it is another home's notice.
            hint=_NO_SENDER if sender.id == NOBODY else "",
            id=MessageId(ARRIVAL + post.id),
            hop=hop,
            cause=cause,
            # The hub's clock counts only to park old mail. A slow one must not lift the rate limit.
            created=post.at if 0 < post.at < parts.context.clock.now() - DAY else None,
            watched=body is not None,  # No notice about a notice.
        )
