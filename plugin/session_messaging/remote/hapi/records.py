"""What the store keeps about the hub."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from session_messaging.api import (
    DAY,
    NO_CAUSE,
    CauseId,
    Context,
    Message,
    Messaging,
    Report,
    Rights,
    Session,
    SessionId,
    Transaction,
    Transport,
    hookimpl,
    quote,
    shorten,
)
from session_messaging.remote.hapi.wire import Peer

HOST = "hapi"
#: The sender of whatever comes from the hub without a name.
NOBODY = SessionId("hapi-hub")
_EXCERPT = 60

STEPS = [
    [
        # `seq` and `at` are those of the last hub message taken in. While `live`, the hub may accept more.
        """CREATE TABLE hapi_published (id TEXT PRIMARY KEY, session TEXT NOT NULL, live INTEGER NOT NULL,
            seq INTEGER NOT NULL DEFAULT 0, at REAL NOT NULL DEFAULT 0)""",
        "CREATE INDEX hapi_live ON hapi_published (id) WHERE live",
        """CREATE TABLE hapi_moved (id TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
            successor TEXT NOT NULL)""",
        "CREATE TABLE hapi_hops (session TEXT PRIMARY KEY, hop INTEGER NOT NULL, at REAL NOT NULL)",
        "CREATE INDEX hapi_hops_recent ON hapi_hops (at)",
        "CREATE TABLE hapi_leases (name TEXT PRIMARY KEY, owner TEXT NOT NULL REFERENCES processes ON DELETE CASCADE)",
    ],
    [
        # Lines that are yet to be written in a published session's conversation on the hub.
        """CREATE TABLE hapi_news (
            seq INTEGER PRIMARY KEY, id TEXT NOT NULL REFERENCES hapi_published ON DELETE CASCADE, text TEXT NOT NULL
        )""",
        "ALTER TABLE hapi_hops ADD cause TEXT NOT NULL DEFAULT ''",
        "DROP TABLE hapi_leases",
    ],
]


class Records:
    def __init__(self, context: Context, messaging: Messaging, transport: Transport, url: str) -> None:
        self._store, self._clock = context.store, context.clock
        self._messaging, self._transport, self._machine = messaging, transport, urlsplit(url).netloc

    def note(self, tx: Transaction, peer: Peer) -> Session:
        """Enter a hub session in the directory, where it can be addressed by id."""
        return self._note(
            tx, SessionId(peer.id), title=peer.name, workspace=peer.path, status=peer.status, rights=peer.rights
        )

    def nobody(self, tx: Transaction) -> Session:
        return self._note(tx, NOBODY, title="HAPI hub", rights=Rights.READ_ONLY)

    def published_as(self, key: str) -> SessionId | None:
        """The local session behind a hub session."""
        found: SessionId | None = self._store.one("SELECT session FROM hapi_published WHERE id = ?", (key,))
        return found

    def current(self, key: str) -> str:
        """The id that a hub session has had since it was last resumed."""
        return self._store.one("SELECT successor FROM hapi_moved WHERE id = ?", (key,)) or key

    def move(self, tx: Transaction, session: SessionId, successor: str) -> None:
        tx.run("UPDATE hapi_moved SET successor = ? WHERE successor = ?", (successor, self.current(session)))
        tx.run("REPLACE INTO hapi_moved VALUES (?, ?)", (session, successor))

    def count_hops(self, tx: Transaction, mail: Iterable[Message]) -> None:
        for message in mail:
            row = (message.sender, message.hop, self._clock.now(), message.cause)
            tx.run("REPLACE INTO hapi_hops VALUES (?, ?, ?, ?)", row)

    def descent(self, recipient: Session) -> tuple[int, CauseId]:
        """The hop and the cause of a message with no sender, which may be the echo of anything lately sent to the hub.

        A person's word to that sender, or to the recipient, starts the count afresh.
        """
        since = max(self._clock.now() - DAY, recipient.attention.person_at)
        rows = self._store.all("SELECT session, hop, cause, at FROM hapi_hops WHERE at > ? ORDER BY hop DESC", (since,))
        for key, hop, cause, at in rows:
            sender = self._messaging.session(key)
            if sender and at > sender.attention.person_at:
                return hop + 1, cause
        return 1, NO_CAUSE

    def add_news(self, tx: Transaction, key: str, text: str) -> None:
        """A session that has left the hub counts as `live` again, so that the publisher visits it once more."""
        tx.run("INSERT INTO hapi_news (id, text) VALUES (?, ?)", (key, text))
        tx.run("UPDATE hapi_published SET live = 1 WHERE id = ?", (key,))

    @hookimpl
    def message_changed(self, tx: Transaction, message: Message) -> None:
        if message.sender == NOBODY and message.released and message.state == "queued":
            tx.run("DELETE FROM hapi_hops")

    @hookimpl
    def report_to_sender(self, tx: Transaction, report: Report) -> None:
        message = report.message
        if message.via == HOST and report.event == "failed":
            news = f"Not delivered: {quote(shorten(message.body, _EXCERPT))}, because {message.reason}."
            for (key,) in self._store.all("SELECT id FROM hapi_published WHERE session = ?", (message.recipient,)):
                self.add_news(tx, key, news)

    @hookimpl
    def prune(self, tx: Transaction, before: float) -> None:
        tx.run("DELETE FROM hapi_hops WHERE at < ?", (before,))
        for key, session in self._store.all("SELECT id, session FROM hapi_published WHERE NOT live"):
            if self._messaging.session(session) is None:
                tx.run("DELETE FROM hapi_published WHERE id = ?", (key,))
        self._transport.forget_unused(tx, before)

    def _note(self, tx: Transaction, key: SessionId, **facts: object) -> Session:
        """As blank, which keeps it out of listings and titles: only the hub knows how its sessions stand now."""
        where = {"place": self._transport.place, "blank": True, "active_at": self._clock.now()}
        return self._transport.note(tx, key, self._machine, **where, **facts)
