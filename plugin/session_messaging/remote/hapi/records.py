"""What the store keeps about the hub. Methods that change something run inside `Store.write`."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

from session_messaging.errors import Refusal
from session_messaging.hookspecs import hookimpl
from session_messaging.messaging import Directory
from session_messaging.messaging.framing import DAY
from session_messaging.remote.hapi.wire import Peer
from session_messaging.runtime import Context
from session_messaging.values import NO_CAUSE, CauseId, Message, Rights, Session, SessionId, quote, shorten

HOST = "hapi"
#: No folder is spelt like this, so to `crossWorkspace`, `scope` and `allowCwds` the hub is always elsewhere.
PLACE = "hapi:"
#: The sender of whatever comes from the hub without a name.
NOBODY = SessionId("hapi-hub")
#: Starts the id of every message that comes from the hub.
ARRIVAL = "hapi-"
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
    ],
]


class Records:
    def __init__(self, context: Context, directory: Directory, url: str) -> None:
        self._store, self._clock, self._me = context.store, context.clock, context.peers.id
        self._directory, self._machine = directory, urlsplit(url).netloc

    def note(self, peer: Peer) -> Session:
        """Enter a hub session in the directory, where it can be addressed by id."""
        if (known := self._directory.get(peer.id)) and known.host != HOST:
            raise Refusal("ambiguous", f"{peer.id} is also the id of {known.label}. Use session_send_message for that.")
        return self._note(
            SessionId(peer.id), title=peer.name, workspace=peer.path, status=peer.status, rights=peer.rights
        )

    def nobody(self) -> Session:
        return self._note(NOBODY, title="HAPI hub", rights=Rights.READ_ONLY)

    def published_as(self, key: str) -> SessionId | None:
        """The local session behind a hub session."""
        found: SessionId | None = self._store.one("SELECT session FROM hapi_published WHERE id = ?", (key,))
        return found

    def current(self, key: str) -> str:
        """The id that a hub session has had since it was last resumed."""
        return self._store.one("SELECT successor FROM hapi_moved WHERE id = ?", (key,)) or key

    def move(self, session: SessionId, successor: str) -> None:
        self._store.run("UPDATE hapi_moved SET successor = ? WHERE successor = ?", (successor, self.current(session)))
        self._store.run("REPLACE INTO hapi_moved VALUES (?, ?)", (session, successor))

    def count_hops(self, mail: Iterable[Message]) -> None:
        for message in mail:
            row = (message.sender, message.hop, self._clock.now(), message.cause)
            self._store.run("REPLACE INTO hapi_hops VALUES (?, ?, ?, ?)", row)

    def descent(self, recipient: Session) -> tuple[int, CauseId]:
        """The hop and the cause of a message with no sender, which may be the echo of anything lately sent to the hub.

        A person's word to that sender, or to the recipient, starts the count afresh.
        """
        [(highest, cause)] = self._store.all(
            """SELECT max(sent.hop), sent.cause FROM hapi_hops AS sent CROSS JOIN sessions ON sessions.id = sent.session
            WHERE sent.at > ? AND sent.at > sessions.person_at""",
            (max(self._clock.now() - DAY, recipient.person_at),),
        )
        return (highest or 0) + 1, cause or NO_CAUSE

    def add_news(self, key: str, text: str) -> None:
        """A session that has left the hub counts as `live` again, so that the publisher visits it once more."""
        self._store.run("INSERT INTO hapi_news (id, text) VALUES (?, ?)", (key, text))
        self._store.run("UPDATE hapi_published SET live = 1 WHERE id = ?", (key,))

    def leased_to_another(self, name: str) -> bool:
        return self._store.one("SELECT owner FROM hapi_leases WHERE name = ?", (name,)) not in (None, self._me)

    @asynccontextmanager
    async def lease(self, name: str) -> AsyncIterator[bool]:
        """Whether this process, alone among those of the home, has `name` until the block ends or it dies."""
        store, mine = self._store, (name, self._me)
        try:
            await store.write(store.run, "INSERT OR IGNORE INTO hapi_leases VALUES (?, ?)", mine)
            yield not self.leased_to_another(name)
        finally:
            # Not awaited, so that it cannot hold up a cancellation. If it fails, this process's next use frees it.
            release = store.write(store.run, "DELETE FROM hapi_leases WHERE name = ? AND owner = ?", mine)
            release.add_done_callback(lambda done: done.cancelled() or done.exception())

    @hookimpl
    def message_changed(self, message: Message) -> None:
        if message.sender == NOBODY and message.released and message.state == "queued":
            self._store.run("DELETE FROM hapi_hops")
        if message.state == "failed" and message.id.startswith(ARRIVAL) and not message.is_notice:
            news = f"Not delivered: {quote(shorten(message.body, _EXCERPT))}, because {message.reason}."
            for (key,) in self._store.all("SELECT id FROM hapi_published WHERE session = ?", (message.recipient,)):
                self.add_news(key, news)

    @hookimpl
    def prune(self, before: float) -> None:
        self._store.run("DELETE FROM hapi_hops WHERE at < ?", (before,))
        self._store.run("DELETE FROM hapi_published WHERE NOT live AND session NOT IN (SELECT id FROM sessions)")
        unused = """WHERE host = ? AND active_at < ? AND NOT EXISTS
            (SELECT 1 FROM messages WHERE settled IS NULL AND sessions.id IN (recipient, sender))"""
        for session in self._directory.select(unused, (HOST, before)):
            self._directory.remove(session)

    def _note(self, key: SessionId, **facts: object) -> Session:
        """As blank, which keeps it out of listings and titles: only the hub knows how its sessions stand now."""
        where = {"place": PLACE, "machine": self._machine, "blank": True, "active_at": self._clock.now()}
        return self._directory.note(key, HOST, **where, **facts)
