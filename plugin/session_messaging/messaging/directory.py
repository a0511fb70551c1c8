"""The index of sessions. Hosts and transports keep it current; everything else reads it."""

import json
import unicodedata
from collections.abc import Collection
from typing import Any

from attrs import evolve

from session_messaging.messaging.mapping import SESSIONS
from session_messaging.messaging.places import canonical
from session_messaging.runtime import Hooks
from session_messaging.store import Store
from session_messaging.store.database import Parameters
from session_messaging.values import Session, SessionId, Text

_UNTITLED = Text("Untitled session", "未命名会话")
_GONE = Text("Removed session", "已移除的会话")
_NEWSWORTHY = frozenset({"title", "status", "rights", "archived", "owner", "workspace", "blank"})


def fold(text: str) -> str:
    """Text as it is compared: without case, width or spacing differences."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def peers_of(caller: Session, places: Collection[str] | None) -> tuple[str, dict[str, object]]:
    """The SQL condition for the other listed sessions in `places` (None for all), and its parameters."""
    within, values = _within(places)
    return f"listed AND {within} AND id != :caller", values | {"caller": caller.id}


def _within(places: Collection[str] | None) -> tuple[str, dict[str, object]]:
    if places is None:
        return "1", {}
    values: dict[str, object] = {f"p{index}": place for index, place in enumerate(places)}
    return f"place IN ({', '.join(f':{name}' for name in values)})", values


class Directory:
    """A method that changes something uses the transaction that is open, and raises if there is none."""

    def __init__(self, store: Store, hooks: Hooks) -> None:
        self._store, self._hooks = store, hooks

    def get(self, session: str) -> Session | None:
        found = self._select("WHERE id = ?", (session,))
        return found[0] if found else None

    def get_all(self, keys: Collection[str]) -> list[Session]:
        """Those of these sessions that exist."""
        return self._select("WHERE id IN (SELECT value FROM json_each(?))", (json.dumps(list(keys)),))

    def name_of(self, key: SessionId, last_known: str = "") -> Text:
        title: str | None = self._store.one("SELECT title FROM sessions WHERE id = ?", (key,))
        if title or last_known:
            return Text.of(title or last_known)
        return _GONE if title is None else _UNTITLED

    def of_host(self, host: str) -> list[Session]:
        """Most recently active first."""
        return self._select("WHERE host = ? ORDER BY active_at DESC", (host,))

    def ids_of_host(self, host: str) -> list[SessionId]:
        return [key for (key,) in self._store.all("SELECT id FROM sessions WHERE host = ?", (host,))]

    def titled(self, folded: str) -> list[Session]:
        return self._select("WHERE folded = ? AND (listed OR archived OR opening IS NOT NULL)", (folded,))

    def with_prefix(self, start: str) -> list[Session]:
        return self._select("WHERE id > ?1 AND id < ?1 || char(1114111) LIMIT 100", (start,))

    def waiting_for_person(self) -> list[Session]:
        return self._select("INDEXED BY sessions_waiting WHERE status = 'waiting' AND listed ORDER BY active_at DESC")

    def local(self, places: Collection[str] | None, limit: int) -> list[Session]:
        """This machine's listed sessions in `places` (None for all), most recently active first."""
        within = "1" if places is None else f"place IN ({', '.join('?' for _ in places)})"
        clause = f"WHERE listed AND machine IS NULL AND {within} ORDER BY active_at DESC LIMIT ?"
        return self._select(clause, (*(places or ()), limit))

    def among(self, keys: Collection[str], places: Collection[str] | None, limit: int) -> list[Session]:
        """Those of these sessions that are in `places` (None for all) and not archived."""
        return self._select(
            """WHERE id IN (SELECT value FROM json_each(?1)) AND NOT archived
            AND (?2 IS NULL OR place IN (SELECT value FROM json_each(?2))) LIMIT ?3""",
            (json.dumps(list(keys)), None if places is None else json.dumps(list(places)), limit),
        )

    def opened_like(self, session: Session, root: SessionId, since: float, until: float) -> list[Session]:
        """The sessions that were opened in that span by the same creator, with the same title and workspace."""
        return self._select(
            "WHERE root = ? AND opened_at BETWEEN ? AND ? AND creator = ? AND title = ? AND workspace = ?",
            (root, since, until, session.origin.creator, session.title, session.workspace),
        )

    def unused(self, host: str, before: float) -> list[Session]:
        """The sessions of `host` that were last active before then, and have no unread mail either way."""
        return self._select(
            """WHERE host = ? AND active_at < ? AND NOT EXISTS
            (SELECT 1 FROM messages WHERE settled IS NULL AND sessions.id IN (recipient, sender))""",
            (host, before),
        )

    def add(self, session: Session, **more: object) -> Session:
        """Enter a session that is not here yet. Its `place`, unless given, is worked out from its workspace."""
        session = evolve(session, place=session.place or canonical(session.workspace))
        SESSIONS.insert(self._store.transaction, session, folded=fold(session.title), **more)
        self._hooks.session_changed(None, session)
        return session

    def update(self, session: Session, **facts: Any) -> Session:
        """Change fields of `session`, which was read in this transaction."""
        if "workspace" in facts and "place" not in facts and facts["workspace"] != session.workspace:
            facts["place"] = canonical(facts["workspace"])
        return self.save(session, session.changed(**facts))

    def save(self, session: Session, after: Session) -> Session:
        """Store `after`, a changed copy of `session`, which was read in this transaction."""
        if not (changes := SESSIONS.differences(session, after)):
            return session
        if "title" in changes:
            changes["folded"] = fold(after.title)
        if "reading" in changes:
            changes["reading"] = json.dumps(after.turn.reading) if after.turn.reading else None
        SESSIONS.update(self._store.transaction, session.id, changes)
        # A wait for a person may be heard of before the messages that led to it.
        if not _NEWSWORTHY.isdisjoint(changes) or ("reading" in changes and after.status == "waiting"):
            self._hooks.session_changed(session, after)
        return after

    def note(self, session: SessionId, host: str, **facts: Any) -> Session:
        """Record what a host or a transport says of a session, whether or not it is known."""
        if (known := self.get(session)) is None:
            return self.add(Session(session, host).changed(**facts))
        facts["active_at"] = max(known.active_at, facts.get("active_at", 0))
        return self.update(known, **facts)

    def remove(self, session: Session) -> None:
        """Forget a session that no longer exists."""
        self.update(session, archived=True)
        self._store.run("DELETE FROM sessions WHERE id = ?", (session.id,))

    def predate_prompts(self, at: float, now: float) -> None:
        """A clock that was put back leaves prompts in the future. Date them `at`, or they would outrank a Stop then."""
        self._store.run("UPDATE sessions SET person_at = ? WHERE person_at > ?", (at, now))

    def places(self) -> list[str]:
        return [place for (place,) in self._store.all("SELECT place FROM places WHERE listed")]

    def recent(self, caller: Session, places: Collection[str] | None, limit: int) -> tuple[list[Session], int]:
        """The caller's peers in `places` (None for all), most recently active first, and how many there are."""
        peers, values = peers_of(caller, places)
        found = self._select(f"WHERE {peers} ORDER BY active_at DESC LIMIT :limit", values | {"limit": limit})
        if len(found) < limit:
            return found, len(found)
        within, _ = _within(places)
        count = f"""SELECT coalesce(sum(listed), 0)
            - (SELECT count(*) FROM sessions WHERE id = :caller AND listed AND {within})
            FROM places WHERE {within}"""
        return found, self._store.one(count, values)

    def _select(self, clause: str, parameters: Parameters = ()) -> list[Session]:
        return SESSIONS.select(self._store, clause, parameters)
