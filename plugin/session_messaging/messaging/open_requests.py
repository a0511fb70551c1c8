"""The table of requests that have been read, and are still open."""

import json
from collections.abc import Collection

from attrs import asdict, field, frozen

from session_messaging.store import Store, Transaction
from session_messaging.values import CauseId, Ending, MessageId, SessionId


@frozen
class OpenRequest:
    message: MessageId
    reader: SessionId
    #: When it was read.
    since: float
    #: The sessions that its reader already waited for then.
    waits: list[SessionId]
    #: When and how its reader's latest turn ended.
    at: float
    ending: Ending
    #: As in `Silence`.
    last_words: str | None
    started: bool = field(converter=bool)
    for_sender: bool = field(converter=bool)
    #: That of the turn that read it.
    cause: CauseId
    #: How many jobs and sub-agents from before `since` outlived its reader's latest turn.
    earlier_jobs: int
    #: `request_delayed` has been called for it.
    delayed: bool = field(converter=bool)


class OpenRequests:
    def __init__(self, store: Store) -> None:
        self._store = store

    def exist(self) -> bool:
        return bool(self._store.one("SELECT 1 FROM requests LIMIT 1"))

    def readers(self) -> list[SessionId]:
        return [reader for (reader,) in self._store.all("SELECT DISTINCT reader FROM requests")]

    def get(self, message: MessageId) -> OpenRequest | None:
        return next(iter(self._select("WHERE message = ?", message)), None)

    def of(self, reader: SessionId) -> list[OpenRequest]:
        """Oldest first."""
        return self._select("WHERE reader = ? ORDER BY rowid", reader)

    def is_open_between(self, sender: SessionId, reader: SessionId) -> bool:
        sql = "SELECT 1 FROM requests CROSS JOIN messages ON id = message WHERE reader = ? AND sender = ?"
        return bool(self._store.one(sql, (reader, sender)))

    def first_idle_after(self, moment: float) -> float | None:
        """The earliest end of a reader's turn that is later than `moment`, among requests not yet delayed."""
        at: float | None = self._store.one("SELECT min(at) FROM requests WHERE at > ? AND NOT delayed", (moment,))
        return at

    def add(
        self, tx: Transaction, message: MessageId, since: float, waits: Collection[SessionId], cause: CauseId
    ) -> None:
        """Does nothing unless the message has been read."""
        tx.run(
            """INSERT OR IGNORE INTO requests (message, reader, since, waits, at, cause)
            SELECT id, recipient, min(settled, ?1), ?2, ?1, ?3 FROM messages WHERE id = ?4 AND state = 'read'""",
            (since, json.dumps(list(waits)), cause, message),
        )

    def save(self, tx: Transaction, request: OpenRequest) -> None:
        tx.run(
            """UPDATE requests SET at = :at, ending = :ending, last_words = :last_words, started = :started,
            for_sender = :for_sender, earlier_jobs = :earlier_jobs, delayed = :delayed WHERE message = :message""",
            asdict(request),
        )

    def remove(self, tx: Transaction, message: MessageId) -> None:
        tx.run("DELETE FROM requests WHERE message = ?", (message,))

    def _select(self, clause: str, key: str) -> list[OpenRequest]:
        rows = self._store.all(f"SELECT * FROM requests {clause}", (key,))
        return [
            OpenRequest(message, reader, since, json.loads(waits), *rest)
            for message, reader, since, waits, *rest in rows
        ]
