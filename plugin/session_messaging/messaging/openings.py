"""Sessions that an agent has asked for, and that wait for their first message before the host opens them."""

from session_messaging.errors import Unreachable
from session_messaging.markers import hookimpl
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.outbox import Outbox
from session_messaging.messaging.worktrees import Worktrees
from session_messaging.runtime import Context
from session_messaging.store import Transaction
from session_messaging.values import Message, Session, SessionId

#: The kind of the first message of `session_create`.
CREATE = "create"


class Openings:
    def __init__(self, context: Context, directory: Directory, outbox: Outbox, worktrees: Worktrees) -> None:
        self._store, self._directory, self._outbox, self._worktrees = context.store, directory, outbox, worktrees

    def expect(self, tx: Transaction, session: SessionId, kind: str) -> None:
        tx.run("INSERT INTO openings VALUES (?, ?)", (session, kind))

    async def prepare(self, session: Session, *, load: bool) -> bool:
        """Before a round opens an inbox. Raises `Unreachable` if the session must not be opened yet.

        Says whether it made a worktree, which takes long enough for anything to have changed.
        """
        if not _is_unopened(session):
            return False
        first = self._first(session)
        if first is None:
            raise Unreachable("that session is opened only once its work begins")
        if first.state == "held":
            raise Unreachable("that session is opened only once a person allows its first message")
        worktree = self._worktrees.get(session.id)
        if worktree is None or worktree.ready:
            return False
        if not load and session.owner is None:  # Its mail is parked.
            return False
        await self._worktrees.make(worktree, first.id)
        return True

    def drop(self, tx: Transaction, key: SessionId) -> bool:
        """Says whether it was still unopened."""
        session = self._directory.get(key)
        if session is None or not _is_unopened(session):
            return False
        self._directory.remove(session)
        return True

    @hookimpl(trylast=True)
    def message_changed(self, message: Message) -> None:
        """A session whose first message failed before it came to exist never will.

        A plugin that withdraws its own first message may send it again, or else drops the session itself.
        """
        is_final = message.state == "failed" and (message.kind == CREATE or message.code != "withdrawn")
        session = self._directory.get(message.recipient) if is_final else None
        if session and _is_unopened(session) and self._is_first(session, message) and not self._first(session):
            self._directory.remove(session)

    def _first(self, session: Session) -> Message | None:
        return next((each for each in self._outbox.unread(session.id) if self._is_first(session, each)), None)

    def _is_first(self, session: Session, message: Message) -> bool:
        if message.sender != session.origin.creator:
            return False
        return bool(message.kind == self._store.one("SELECT kind FROM openings WHERE session = ?", (session.id,)))


def _is_unopened(session: Session) -> bool:
    return session.origin.opening is not None and session.origin.creator is not None
