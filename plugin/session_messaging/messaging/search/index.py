"""The stored index of conversations. It needs only a store, so `purge` can use it too."""

import json
from collections.abc import Collection, Iterable

from attrs import astuple, frozen

from session_messaging.messaging.directory import peers_of
from session_messaging.messaging.search.digests import Digest, Passage
from session_messaging.messaging.search.query import Term
from session_messaging.messaging.search.tables import CONVERSATIONS
from session_messaging.messaging.search.terms import terms_of
from session_messaging.messaging.transcripts import readable_by
from session_messaging.store import Store, Transaction
from session_messaging.values import Capability, Session, SessionId

#: A session's id, its folded title, and the number of its conversation if that may be searched.
Candidate = tuple[SessionId, str, int | None]

_BUSY = "status IN ('running', 'waiting')"
_BEHIND = f"""(indexed_at IS NOT active_at OR (unindexed_turns AND NOT {_BUSY}))
    AND capabilities & {Capability.TRANSCRIPT.value}"""
_FORGET = "UPDATE sessions SET conversation = NULL, indexed_at = NULL"


@frozen
class Progress:
    """Where the index stood with a session just before its conversation was read."""

    session: SessionId
    number: int | None
    indexed_at: float | None
    purged_before: float
    active_at: float
    unindexed_turns: int
    busy: bool


@frozen
class Update:
    """A conversation's new row. It is made outside the transaction, because cutting terms takes time."""

    progress: Progress
    digest: Digest
    terms: str

    @staticmethod
    def of(progress: Progress, digest: Digest) -> "Update":
        text = "\n".join(passage.text for passage in digest.passages)
        return Update(progress, digest, " ".join(sorted(terms_of(text))))


class Index:
    def __init__(self, store: Store) -> None:
        self._store = store

    # Searching

    def candidates(self, caller: Session, places: Collection[str] | None, *, across: bool | None) -> list[Candidate]:
        """The caller's peers, most recently active first. With `across` None, no conversation may be searched."""
        peers, values = peers_of(caller, places)
        readable, more = ("0", {}) if across is None else readable_by(caller, across_workspaces=across)
        return self._store.all(
            f"SELECT id, folded, iif({readable}, conversation, NULL) FROM sessions WHERE {peers}"
            " ORDER BY active_at DESC",
            values | more,
        )

    def having(self, term: Term) -> list[int]:
        """The numbers of the conversations that have `term`. In quotes, no text is an operator of FTS5."""
        quoted = '"' + term.text.replace('"', '""') + '"'
        sql = "SELECT json_group_array(rowid) FROM conversations WHERE conversations MATCH ?"
        numbers: list[int] = json.loads(self._store.one(sql, (f"{quoted} *" if term.prefix else quoted,)))
        return numbers

    def digest(self, number: int | None) -> Digest:
        for passages, bookmark in self._store.all(
            "SELECT passages, bookmark FROM conversations WHERE rowid = ?", (number,)
        ):
            return Digest(tuple(Passage(*fields) for fields in json.loads(passages)), bookmark)
        return Digest()

    # Keeping it current

    def behind(self, host: str) -> list[SessionId]:
        """The sessions of `host` whose conversations have to be read, most recently active first."""
        return self._behind("listed AND host = :host AND machine IS NULL", {"host": host})

    def behind_for(self, caller: Session, places: Collection[str] | None, *, across: bool) -> list[SessionId]:
        """The same, among those that `caller` may search."""
        peers, values = peers_of(caller, places)
        readable, more = readable_by(caller, across_workspaces=across)
        return self._behind(f"{peers} AND {readable}", values | more)

    def progress(self, session: SessionId) -> Progress | None:
        """None if there is nothing to read."""
        rows = self._store.all(
            f"""SELECT id, conversation, indexed_at, purged_before, active_at, unindexed_turns, {_BUSY}
            FROM sessions, search_state WHERE id = ? AND listed AND {_BEHIND}""",
            (session,),
        )
        return Progress(*rows[0]) if rows else None

    def note_turn(self, tx: Transaction, session: SessionId) -> None:
        """Have a conversation read again, although its session's `active_at` has not changed."""
        tx.run("UPDATE sessions SET unindexed_turns = unindexed_turns + 1 WHERE id = ?", (session,))

    def save(self, tx: Transaction, updates: Iterable[Update]) -> None:
        """An update is dropped if its session was archived, purged or indexed while it was being made."""
        for update in updates:
            then, now = update.progress, self.progress(update.progress.session)
            if now and _basis(now) == _basis(then):
                self._save(tx, update)

    # Emptying it

    def exists(self) -> bool:
        """False for a store that an earlier release wrote, until a host has upgraded it."""
        return bool(self._store.one("SELECT 1 FROM sqlite_master WHERE name = 'search_state'"))

    def is_used(self) -> bool:
        return bool(self._store.one("SELECT used OR purged_before FROM search_state"))

    def clear(self, tx: Transaction) -> None:
        """Deleting rows would leave their terms in the table's pages. The pages of a dropped table are overwritten."""
        tx.run("DROP TABLE conversations")
        tx.run(CONVERSATIONS)
        tx.run(f"{_FORGET} WHERE conversation IS NOT NULL")
        tx.run("UPDATE search_state SET used = 0, purged_before = 0")

    def purge(self, tx: Transaction, before: float) -> None:
        """Forget what was said before then. What those sessions said later is read again by a host."""
        old = "SELECT rowid FROM conversations WHERE oldest < ?1"
        tx.run(f"{_FORGET} WHERE conversation IN ({old})", (before,))
        tx.run("DELETE FROM conversations WHERE oldest < ?", (before,))
        tx.run("INSERT INTO conversations (conversations) VALUES ('optimize')")  # Drops the terms of deleted rows.
        tx.run("UPDATE search_state SET purged_before = max(purged_before, ?)", (before,))

    def _behind(self, condition: str, values: dict[str, object]) -> list[SessionId]:
        """Most rows fail the test, so one pass over the table beats going through an index."""
        sql = f"SELECT id FROM sessions NOT INDEXED WHERE {_BEHIND} AND {condition} ORDER BY active_at DESC"
        return [key for (key,) in self._store.all(sql, values)]

    def _save(self, tx: Transaction, update: Update) -> None:
        progress, digest = update.progress, update.digest
        number = progress.number
        if number is None:
            [(number,)] = tx.run(
                "UPDATE search_state SET last_number = last_number + 1, used = 1 RETURNING last_number"
            )
        oldest = min((passage.at for passage in digest.passages), default=None)
        passages = json.dumps([astuple(passage) for passage in digest.passages], ensure_ascii=False)
        tx.run(
            "REPLACE INTO conversations (rowid, oldest, bookmark, passages, terms) VALUES (?, ?, ?, ?, ?)",
            (number, oldest, digest.bookmark, passages, update.terms),
        )
        # A turn that was under way may end while the plugin is off, so it counts as one still to be read.
        tx.run(
            """UPDATE sessions SET conversation = ?, indexed_at = ?, unindexed_turns = max(unindexed_turns - ?, 0) + ?
            WHERE id = ?""",
            (number, progress.active_at, progress.unindexed_turns, progress.busy, progress.session),
        )


def _basis(progress: Progress) -> tuple[int | None, float | None, float]:
    return progress.number, progress.indexed_at, progress.purged_before
