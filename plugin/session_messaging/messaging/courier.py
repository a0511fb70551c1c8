"""When rounds of delivery run: one at a time for each session, after every change, and again after a failure."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from attrs import define, field

from session_messaging.errors import Refusal, StoreError, Unreachable
from session_messaging.markers import hookimpl
from session_messaging.messaging.delivery import RETRYING, Deliverer, Watchers
from session_messaging.messaging.outbox import Outbox
from session_messaging.runtime import Context
from session_messaging.store import Transaction
from session_messaging.timing import Backoff
from session_messaging.values import Capability, Message, MessageId, Outcome, Session, SessionId, TurnEnd

LONGEST_PAUSE = 30.0

Delivered = tuple[Outcome | None, str]

log = logging.getLogger(__name__)


@define(eq=False)
class _Route:
    """The rounds for one session. It exists only while one is due, running or waiting to be retried."""

    due: bool = True
    #: This process changed the mail, so if it cannot deliver, the others must hear of it.
    news: bool = False
    task: asyncio.Task[None] | None = None
    retry: asyncio.TimerHandle | None = None
    backoff: Backoff = field(factory=lambda: Backoff(longest=LONGEST_PAUSE))
    #: Callers who wait for the next round: each for its own message, or with None for the round's end.
    waiting: list[tuple[MessageId | None, asyncio.Future[Delivered]]] = field(factory=list)


class Courier:
    def __init__(self, context: Context, outbox: Outbox, deliverer: Deliverer) -> None:
        self._context, self._store, self._peers = context, context.store, context.peers
        self._outbox, self._deliverer = outbox, deliverer
        self._routes: dict[SessionId, _Route] = {}
        #: Sessions with mail in their inboxes, which another process may withdraw.
        self._occupied: set[SessionId] = set()
        self._expected: dict[asyncio.Future[Message], tuple[SessionId, Callable[[Message], bool]]] = {}
        #: Messages on their way to a session as a tool's result.
        self._carried: dict[MessageId, SessionId] = {}
        self._closed = False
        context.defer(self._close)

    def kick(self, session: SessionId) -> None:
        """Have a round run for `session` soon."""
        if not self._closed:
            route = self._routes.get(session) or self._routes.setdefault(session, _Route())
            route.due = True
            route.task = route.task or self._context.spawn(self._drive(session, route))

    def round(self, session: SessionId, message: MessageId | None = None) -> asyncio.Future[Delivered]:
        """Kick, and learn what that round does with `message`. An outcome of None means: nothing."""
        self.kick(session)
        future: asyncio.Future[Delivered] = asyncio.get_running_loop().create_future()
        if self._closed:
            future.set_result((None, ""))
        else:
            self._routes[session].waiting.append((message, future))
        return future

    def busy(self) -> list[asyncio.Task[None]]:
        """The tasks that are running rounds now."""
        return [route.task for route in self._routes.values() if route.task]

    @contextmanager
    def expect(self, session: SessionId, match: Callable[[Message], bool]) -> Iterator[asyncio.Future[Message]]:
        """See `Messaging.expect`."""
        future: asyncio.Future[Message] = asyncio.get_running_loop().create_future()
        self._expected[future] = (session, match)
        try:
            yield future
        except BaseException:
            if future.done() and not future.cancelled() and not future.exception():
                self._carried.pop(future.result().id, None)
                self.kick(session)
            raise
        finally:
            del self._expected[future]

    @hookimpl
    def store_changed(self) -> None:
        due = self._store.all(
            """SELECT DISTINCT recipient FROM messages INDEXED BY messages_unread
            LEFT JOIN sessions ON sessions.id = recipient
            WHERE settled IS NULL AND state IN ('queued', 'delivered') AND (owner IS NULL OR owner = ?1)
            UNION SELECT id FROM sessions INDEXED BY sessions_mid_turn WHERE reading IS NOT NULL AND owner IS NULL
            UNION SELECT id FROM requests CROSS JOIN sessions ON id = reader WHERE background_at AND owner IS NULL
            UNION SELECT id FROM pause CROSS JOIN sessions WHERE owner = ?1 AND status IN ('running', 'waiting')""",
            (self._peers.id,),
        )
        for session in self._occupied.union(session for (session,) in due):
            self.kick(session)

    @hookimpl
    def message_changed(self, tx: Transaction, message: Message) -> None:
        if message.state in ("queued", "failed"):
            tx.after_commit(partial(self._announce, message.recipient))
        elif message.state == "read" and self._outbox.paused_since():  # It may have started a turn as the pause began.
            tx.after_commit(partial(self.kick, message.recipient))
        if message.id in self._carried and message.state in ("read", "failed"):
            tx.after_commit(partial(self._carried.pop, message.id, None))

    @hookimpl
    def turn_ended(self, tx: Transaction, turn: TurnEnd) -> None:
        for key in [key for key, session in self._carried.items() if session == turn.session.id]:
            tx.after_commit(partial(self._carried.pop, key, None))
            tx.after_commit(partial(self.kick, turn.session.id))

    @hookimpl
    def session_changed(self, tx: Transaction, before: Session | None, after: Session) -> None:
        if before is None:
            return
        was_archived = after.archived and not before.archived
        was_unloaded = before.owner and not after.owner
        fell_asleep = before.is_busy and not after.is_busy and not after.can(Capability.WAKE)
        if was_archived or was_unloaded or fell_asleep or after.rights > before.rights:
            tx.after_commit(partial(self._announce, after.id))

    def _announce(self, session: SessionId) -> None:
        self.kick(session)
        if route := self._routes.get(session):
            route.news = True

    def _retry(self, session: SessionId, route: _Route) -> None:
        """The pause grows with time, and not with the number of sends that failed meanwhile."""
        route.backoff.grow()
        self.kick(session)

    async def _drive(self, session: SessionId, route: _Route) -> None:
        await self._context.mounted()
        while route.due:
            route.due, news, route.news = False, route.news, False
            if route.retry:
                route.retry.cancel()
            route.retry, waiting, route.waiting = None, route.waiting, []
            reason, again = "", False
            try:
                reason, again = await self._round(session, Watchers(self._take, partial(_report, waiting)))
            finally:
                for _, future in waiting:
                    if not future.done():
                        future.set_result((None, reason))
            if reason and news:
                self._peers.ring()
            if again:
                route.retry = asyncio.get_running_loop().call_later(route.backoff.seconds, self._retry, session, route)
        route.task = None
        if not route.retry:
            del self._routes[session]

    async def _round(self, session: SessionId, watchers: Watchers) -> tuple[str, bool]:
        """Why the mail still waits, if it does, and whether to try again unprompted."""
        try:
            try:
                self._occupied.discard(session)
                if await self._deliverer.round(session, watchers):
                    self._occupied.add(session)
            except Refusal as refusal:
                if self._outbox.unread(session):
                    await self._store.write(self._fail_all, session, refusal)
            except (Unreachable, StoreError):
                raise
            except Exception as error:
                log.warning("Delivery to %s failed: %r", session, error)
                return RETRYING, await self._store.write(self._count, session, error)
        except Unreachable as wait:
            return str(wait), wait.retry
        except StoreError as error:
            log.warning("%s", error)
            return "it is delivered when the message store works again", True
        return "", False

    def _fail_all(self, session: SessionId, refusal: Refusal) -> None:
        for message in self._outbox.unread(session):
            self._outbox.fail(message.id, refusal.code, refusal.text.rstrip("."))

    def _count(self, session: SessionId, error: Exception) -> bool:
        mail = [message for message in self._outbox.unread(session) if message.state in ("queued", "delivered")]
        for message in mail:
            self._outbox.count_attempt(message.id, str(error)[:200])
        return bool(mail)

    def _take(self, message: Message) -> bool:
        for future, (session, match) in self._expected.items():
            is_free = message.id not in self._carried and not future.done()
            if is_free and session == message.recipient and match(message):
                self._carried[message.id] = session
                future.set_result(message)
        return message.id in self._carried

    def _close(self) -> None:
        self._closed = True
        for route in self._routes.values():
            if route.retry:
                route.retry.cancel()
            for _, future in route.waiting:
                with suppress(asyncio.InvalidStateError):
                    future.set_result((None, ""))
        for expected in self._expected:
            with suppress(asyncio.InvalidStateError):
                expected.set_exception(
                    Refusal("reloaded", "Messaging was reloaded.", "Any answer arrives as a message.")
                )


def _report(
    waiting: list[tuple[MessageId | None, asyncio.Future[Delivered]]], message: MessageId, outcome: Outcome, reason: str
) -> None:
    for awaited, future in waiting:
        if awaited == message and not future.done():
            future.set_result((outcome, reason))
