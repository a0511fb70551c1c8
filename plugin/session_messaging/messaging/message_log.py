"""Queries for the command line. They need no running host, and work on a store that has not been upgraded."""

import json
import sqlite3
import time
from collections.abc import Collection, Iterator

from attrs import frozen

from session_messaging.errors import Refusal
from session_messaging.messaging.addressing import MIN_PREFIX
from session_messaging.messaging.directory import fold
from session_messaging.messaging.message_queries import UNREAD_AMONG
from session_messaging.store import Store, Transaction
from session_messaging.values import Json, MessageId, quote

POLL_SECONDS = 0.25
_BATCH = 1000
_FIELDS = (
    *("seq", "id", "kind", "state", "code", "reason", "delivery", "hop", "created", "settled"),
    *("sender", "sender_title", "recipient", "recipient_title", "answers", "body", "edited"),
)
_COMPUTED = {
    "recipient_title": "coalesce((SELECT title FROM sessions WHERE sessions.id = recipient), '')",
    "edited": "json_extract(data, '$.person_edit')",
}
_SELECT = f"SELECT {', '.join(_COMPUTED.get(name, name) for name in _FIELDS)} FROM messages"


def count_states(store: sqlite3.Connection) -> dict[str, int]:
    return dict(store.execute("SELECT state, count(*) FROM messages GROUP BY state"))


def count_messages(store: Store) -> int:
    return int(store.one("SELECT count(*) FROM messages"))


def is_in_use(store: Store) -> bool:
    """Whether a host is running on it, or was killed and has not been started since."""
    return bool(store.one("SELECT 1 FROM processes"))


def recorded_faults(store: sqlite3.Connection) -> list[tuple[str, str]]:
    """The cause and the cure of each thing that a process found broken in its host."""
    if not store.execute("SELECT 1 FROM sqlite_master WHERE name = 'host_checks'").fetchone():
        return []
    records = [json.loads(found) for (found,) in store.execute("SELECT lacking FROM host_checks")]
    return [(cause, cure) for record in records for cause, cure in record.values()]


def unread_among(tx: Transaction, messages: Collection[str]) -> list[MessageId]:
    """For a plugin's `delete_settled`: those of these messages that are still to be read."""
    return [key for (key,) in tx.run(UNREAD_AMONG, (json.dumps(list(messages)),))]


def find_session(store: Store, name: str) -> str:
    """By id, title or id prefix. A person may look at any session, even one that is archived or gone."""
    known = "SELECT 1 FROM sessions WHERE id = ?1 UNION ALL SELECT 1 FROM messages WHERE sender = ?1 OR recipient = ?1"
    if store.one(f"{known} LIMIT 1", (name,)):
        return name
    found = store.all("SELECT id, title FROM sessions WHERE folded = ? AND folded != '' LIMIT 10", (fold(name),))
    if not found and len(name) >= MIN_PREFIX:
        sql = "SELECT id, title FROM sessions WHERE instr(id, ?1) = 1 OR instr(id, 'session-' || ?1) = 1 LIMIT 10"
        found = store.all(sql, (name,))
    if not found:
        raise Refusal("not_found", f"No session has the id, id prefix or title {quote(name)}.")
    if len(found) > 1:
        listed = "; ".join(f"{quote(title)} ({key})" for key, title in found)
        raise Refusal("ambiguous", f"{quote(name)} could be {listed}.", "Use the full id.")
    return str(found[0][0])


@frozen
class MessageLog:
    """An empty filter lets everything through."""

    store: Store
    session: str | None
    states: tuple[str, ...]
    since: float | None
    text: str | None

    def messages(self, limit: int, end: int) -> Iterator[Json]:
        """The last `limit` up to `end`, or all for 0, oldest first. In batches, so no long read holds the store."""
        wanted = "seq <= :end AND (:states = '[]' OR state IN (SELECT value FROM json_each(:states)))"
        values = {"end": end, "states": json.dumps(self.states)}
        if limit:
            yield from reversed(self._select(wanted, f"DESC LIMIT {limit}", **values))
            return
        after = 0
        while batch := self._select(f"{wanted} AND seq > :after", f"LIMIT {_BATCH}", after=after, **values):
            yield from batch
            after = batch[-1]["seq"]

    def end(self, created: float = float("inf")) -> int:
        return self.store.one("SELECT seq FROM messages WHERE created <= ? ORDER BY seq DESC LIMIT 1", (created,)) or 0

    def follow(self, limit: int) -> Iterator[Json]:
        """The latest messages, then for ever each that is new or has changed its state."""
        version, end, at = None, self.end(), time.time()
        last = self._id_at(end)
        unsettled = "seq IN (SELECT seq FROM messages INDEXED BY messages_unread WHERE settled IS NULL) AND seq <= :end"
        states = {message["id"]: message["state"] for message in self._select(unsettled, "", end=end)}
        yield from self.messages(limit, end)
        while True:
            seen, version = version, self.store.one("PRAGMA data_version")
            if version == seen:
                time.sleep(POLL_SECONDS)
                continue
            after = end if self._id_at(end) == last else self.end(at)  # After a purge, numbers are used again.
            end, at = self.end(), time.time()
            last = self._id_at(end)
            changed = self._select("id IN (SELECT value FROM json_each(:ids))", "", ids=json.dumps(list(states)))
            for message in (*changed, *self._select("seq > :after AND seq <= :end", "", after=after, end=end)):
                if states.pop(message["id"], None) != message["state"] and self._in_state(message):
                    yield message
                if message["settled"] is None:
                    states[message["id"]] = message["state"]

    def _in_state(self, item: Json) -> bool:
        return not self.states or item["state"] in self.states

    def _id_at(self, seq: int) -> object:
        return self.store.one("SELECT id FROM messages WHERE seq = ?", (seq,))

    def _select(self, condition: str, order: str, **values: object) -> list[Json]:
        filters = {
            "(sender = :session OR recipient = :session)": self.session,
            "created >= :since": self.since,
            f"(instr(lower(body), lower(:text)) OR instr(lower({_COMPUTED['edited']}), lower(:text)))": self.text,
        }
        where = " AND ".join([condition, *(clause for clause, value in filters.items() if value)])
        values |= {"session": self.session, "since": self.since, "text": self.text}
        rows = self.store.all(f"{_SELECT} WHERE {where} ORDER BY seq {order}", values)
        return [dict(zip(_FIELDS, row, strict=True)) for row in rows]
