"""Stop the work that a session is doing for a request that no longer stands."""

from session_messaging.messaging.directory import Directory
from session_messaging.messaging.interruptions import is_resumption
from session_messaging.messaging.open_requests import OpenRequests
from session_messaging.messaging.outbox import Outbox
from session_messaging.runtime import Context
from session_messaging.store import Transaction
from session_messaging.values import Capability, Message, Session


class Cancelling:
    """Any process may record a cancellation. The one that has the session open acts on it, in a round of delivery."""

    def __init__(self, context: Context, directory: Directory, outbox: Outbox, requests: OpenRequests) -> None:
        self._store, self._host = context.store, context.host
        self._directory, self._outbox, self._requests = directory, outbox, requests

    def record(self, tx: Transaction, request: Message) -> None:
        opened = self._requests.get(request.id)
        self._requests.remove(tx, request.id)
        for notice in filter(is_resumption, self._outbox.unread(request.recipient)):
            if notice.regarding == request.id or request.id in notice.data["reading"]:
                self._outbox.fail(notice.id, "withdrawn", "its work was cancelled")
        reader = self._directory.get(request.recipient)
        if not (reader and reader.can(Capability.STOP)):
            return
        in_hand = request.id in reader.turn.reading or (opened is not None and reader.turn.cause == opened.cause)
        if opened or in_hand:
            self._directory.update(reader, cancelled=in_hand, cancel_since=opened.since if opened else request.created)

    async def carry_out(self, session: Session) -> None:
        """`session` is up to date with its host. A turn in which a person wrote goes on, and so do their jobs."""
        turn = session.turn
        if not turn.attended:
            person_joined = session.attention.person_at > turn.cancel_since
            jobs_since = None if person_joined else turn.cancel_since
            await self._host.interrupt(session.id, turn=turn.cancelled, jobs_since=jobs_since)
        await self._store.transact(self._done, session)

    def _done(self, tx: Transaction, session: Session) -> None:
        if fresh := self._directory.get(session.id):
            self._directory.update(fresh, cancel_since=0, cancelled=fresh.turn.cancelled and not fresh.turn.attended)
